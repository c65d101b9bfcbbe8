import random

random.seed(0)


def step(s, a):
    return max(0, s + a), -1.0, s + a == 4


V = [0.0] * 5
for _ in range(40):
    s, done, history = 0, False, []
    while not done:
        s, r, done = step(s, random.choice((-1, 1)))
        history.append((s, r))
    G = 0
    for s, r in reversed(history):
        V[s] += 0.1 * (G - V[s])
        G = r + 0.9 * G
print(V)
