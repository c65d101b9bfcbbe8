import random

import gymnasium as gym
import numpy as np

random.seed(0)
env = gym.make("CliffWalking-v1", max_episode_steps=12)
Q = np.zeros((48, 4))
N = np.zeros((48, 4))
costs = []
for _ in range(100):
    s, _ = env.reset()
    steps = []
    for _ in range(12):
        a = random.randrange(4) if random.random() < 0.5 else Q[s].argmax()
        s2, r, _, _, _ = env.step(a)
        steps.append((s, a, r))
        s = s2
    G = 0
    for s, a, r in reversed(steps):
        G = r + 0.9 * G
        N[s, a] += 1
        Q[s, a] += (G - Q[s, a]) / N[s, a]
    costs.append(G)

smooth = np.zeros(100)
for _ in range(2):
    for i in range(100):
        smooth[i] = np.mean(costs[max(0, i - 9) : i + 1])
print(Q[36])
