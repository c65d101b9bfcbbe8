import random

random.seed(0)
pairs = [(s, a) for s in range(4) for a in (0, 1)]
Q, total, count = (dict.fromkeys(pairs, 0) for _ in range(3))
for _ in range(80):
    s, history = 0, []
    for _ in range(8):
        a = random.randrange(2) if random.random() < 0.4 else max((0, 1), key=lambda a: Q[s, a])
        history.append((s, a, float(s == 3)))
        s = min(3, s + 1) if a else 0
    G = 0
    for s, a, r in reversed(history):
        G = r + 0.9 * G
        total[s, a] += G
        count[s, a] += 1
        Q[s, a] = total[s, a] / count[s, a]
print(Q)
