import random

import gymnasium as gym
import numpy as np

random.seed(0)
env = gym.make("CliffWalking-v1", max_episode_steps=80)
Q = np.zeros((48, 4))
model = {}


def update(s, a, r, s2, ended):
    Q[s, a] += 0.5 * (r + (0 if ended else 0.95 * Q[s2].max()) - Q[s, a])


for _ in range(25):
    s, _ = env.reset()
    ended = cut = False
    while not (ended or cut):
        a = random.randrange(4) if random.random() < 0.1 else int(Q[s].argmax())
        s2, r, ended, cut, _ = env.step(a)
        update(s, a, r, s2, ended)
        model[s, a] = (r, s2, ended)
        for _ in range(3):
            pair = random.choice(list(model))
            update(*pair, *model[pair])
        s = s2
print(Q[36])
