import random

random.seed(0)
gamma = 0.9
Q = [[0.0, 0.0] for _ in range(6)]
for _ in range(40):
    s = 1
    while s < 4:
        a = random.randrange(2)
        ahead = s + 2 * a - 1
        if ahead == 0:
            Q[s][a] += 0.5 * (-5 + 0.9 * max(Q[ahead]) - Q[s][a])
        else:
            Q[s][a] += 0.5 * (-1 + 0.9 * max(Q[ahead]) - Q[s][a])
            s = ahead
print(Q)
