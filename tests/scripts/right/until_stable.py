import gymnasium as gym
import numpy as np

P = gym.make("FrozenLake-v1").unwrapped.P
V = np.zeros(16)
policy = np.ones(16, int)


def worth(s, a):
    return sum(p * (r + 0.7 * V[t]) for p, t, r, _ in P[s][a])


while True:
    while True:
        delta = 0
        for s in range(16):
            old = V[s]
            V[s] = worth(s, policy[s])
            delta = max(delta, abs(old - V[s]))
        if delta < 1e-5:
            break
    before = policy.copy()
    for s in range(16):
        policy[s] = np.argmax([round(worth(s, a), 9) for a in range(4)])
    if np.array_equal(before, policy):
        break
print(policy)
