import random


def step(s, a):
    reached = min(5, max(0, s + 2 * a - 1))
    return reached, float(reached == 5), reached == 5


random.seed(0)
Q = [[0.0, 0.0] for _ in range(6)]
for _ in range(60):
    s = 0
    done = False
    while not done:
        a = random.randrange(2) if random.random() < 0.8 else Q[s].index(max(Q[s]))
        reached, r, done = step(s, a)
        Q[s][a] += 0.5 * (r + 0.9 * max(Q[reached]) * (not done) - Q[s][a])
        s = reached
print(Q)
