import gymnasium as gym
import numpy as np

P = gym.make("FrozenLake-v1").unwrapped.P
V = np.zeros(16)
for _ in range(40):
    newer = np.zeros(16)
    for s in range(16):
        for a in range(4):
            for p, t, r, _ in P[s][a]:
                newer[s] += 0.25 * p * (r + 0.9 * V[t])
    V = newer
print(V[14])
