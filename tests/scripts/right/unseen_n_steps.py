import random

random.seed(0)
V = [0.0] * 12
for _ in range(25):
    path = [0]
    while path[-1] < 11:
        path.append(min(11, path[-1] + random.choice((1, 2))))
    for time, s in enumerate(path[:-1]):
        ahead = path[time + 1 : time + 4]
        V[s] += 0.1 * (-len(ahead) + V[ahead[-1]] - V[s])
print(V)
