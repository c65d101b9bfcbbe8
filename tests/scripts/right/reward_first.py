import random

random.seed(0)


def move(s, a):
    reached = s + 1 if a else max(0, s - 1)
    return int(reached == 4), reached


Q = [[0.0, 0.0] for _ in range(5)]
for _ in range(40):
    s = 0
    while s < 4:
        a = random.randrange(2) if random.random() < 0.8 else Q[s].index(max(Q[s]))
        r, s2 = move(s, a)
        Q[s][a] += 0.5 * (r + 0.9 * max(Q[s2]) - Q[s][a])
        s = s2
print(Q)
