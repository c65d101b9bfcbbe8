import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1")
P = env.unwrapped.P
gamma = 0.8
V = np.zeros(16)
policy = [1] * 16
for _ in range(3):
    while True:
        delta = 0
        old = V.copy()
        for s in range(14, -1, -1):
            V[s] = sum(p * (r + gamma * old[t]) for p, t, r, _ in P[s][policy[s]])
            delta = max(delta, abs(V[s] - old[s]))
        if delta < 1e-4:
            break
    for s in range(16):
        gains = [0.0] * 4
        for a in range(4):
            for p, t, r, _ in P[s][a]:
                gains[a] += p * (r + gamma * V[t])
        policy[s] = int(np.argmax(gains))
print(policy)
