import numpy as np

V = np.zeros(10)
policy = np.full((10, 2), 0.5)


def backups(s):
    values = np.zeros(2)
    for a, reached in enumerate((max(0, s - 1), s + 1)):
        values[a] = -1 + 0.7 * V[reached] if reached < 10 else 5
    return values


stable = False
while not stable:
    for _ in range(12):
        for s in range(10):
            V[s] = (policy[s] * backups(s)).sum()
    stable = True
    for s in range(10):
        greedy = np.eye(2)[np.argmax(backups(s))]
        if (greedy != policy[s]).any():
            stable = False
        policy[s] = greedy
print(V)
