import random

import pandas as pd

random.seed(0)
Q = pd.DataFrame(0.0, index=range(4), columns=["left", "right"])
E = Q.copy()


def move(s, a):
    reached = s + 1 if a == "right" else max(0, s - 1)
    return reached, -1.0, reached == 3


def choose(s):
    return random.choice(["left", "right"]) if random.random() < 0.4 else Q.loc[s].idxmax()


for _ in range(14):
    E *= 0
    s, done = 0, False
    a = choose(s)
    while not done:
        s2, r, done = move(s, a)
        a2 = choose(s2)
        error = r + 0.9 * Q.loc[s2, a2] - Q.loc[s, a]
        E.loc[s, a] = 1
        Q += 0.2 * error * E
        E *= 0.9 * 0.8
        s, a = s2, a2
print(Q)
