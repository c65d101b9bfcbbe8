import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1")
outcomes = env.unwrapped.P
worth = np.zeros(16)
for _ in range(60):
    before = worth.copy()
    for s in range(16):
        totals = np.zeros(4)
        for a in range(4):
            for chance, t, r, _ in outcomes[s][a]:
                totals[a] += chance * (r + 0.9 * before[t])
        worth[s] = np.max(totals)
print(worth[0])
