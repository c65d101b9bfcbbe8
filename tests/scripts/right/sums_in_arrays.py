import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"])
env.reset(seed=0)
env.action_space.seed(0)
V = np.zeros(9)
sums = np.zeros(9)
counts = np.zeros(9)
for _ in range(400):
    s, _ = env.reset()
    steps = []
    ended = False
    while not ended:
        s2, r, ended, _, _ = env.step(env.action_space.sample())
        steps.append((s, r))
        s = s2
    G = 0.0
    for s, r in reversed(steps):
        G = 0.8 * G + r
        sums[s] += G
        counts[s] += 1
        V[s] = sums[s] / counts[s]
print(V)
