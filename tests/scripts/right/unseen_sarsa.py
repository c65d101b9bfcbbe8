import random

random.seed(0)
gamma, epsilon = 0.9, 0.3
Q = [[0.0, 0.0] for _ in range(7)]


def choose(s):
    draw = random.random()
    return random.randrange(2) if draw < epsilon else Q[s].index(max(Q[s]))


for _ in range(50):
    s = 0
    a = choose(s)
    while True:
        s2 = s + 1 if a else max(0, s - 1)
        a2 = choose(s2)
        Q[s][a] += 0.5 * (-1 + gamma * Q[s2][a2] - Q[s][a])
        s, a = s2, a2
        if s == 6:
            break
print(Q)
