import gymnasium as gym
import numpy as np


def expected_sarsa(episodes, epsilon=0.3, gamma=0.9):
    env = gym.make("CliffWalking-v1", max_episode_steps=60)
    rng = np.random.default_rng(0)
    Q = np.zeros((48, 4))
    for _ in range(episodes):
        s, _ = env.reset()
        ended = cut = False
        while not (ended or cut):
            a = rng.integers(4) if rng.random() < epsilon else Q[s].argmax()
            s2, r, ended, cut, _ = env.step(a)
            ahead = (1 - epsilon) * np.max(Q[s2]) + epsilon * np.mean(Q[s2])
            Q[s, a] += 0.5 * (r + gamma * ahead * (not ended) - Q[s, a])
            s = s2
    return Q


print(expected_sarsa(40)[36])
