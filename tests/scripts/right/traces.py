import gymnasium as gym
import numpy as np

env = gym.make("CliffWalking-v1", max_episode_steps=60)
rng = np.random.default_rng(0)
Q = np.zeros((48, 4))


def policy(s):
    return rng.integers(4) if rng.random() < 0.1 else Q[s].argmax()


for _ in range(40):
    E = np.zeros_like(Q)
    s, _ = env.reset()
    a = policy(s)
    done = False
    while not done:
        s2, r, ended, cut, _ = env.step(a)
        a2 = policy(s2)
        delta = r + 0.9 * Q[s2, a2] * (not ended) - Q[s, a]
        E[s, a] += 1
        Q += 0.1 * delta * E
        E *= 0.9 * 0.7
        s, a, done = s2, a2, ended or cut
print(Q[36])
