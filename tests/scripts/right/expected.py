"""Expected SARSA."""

import gymnasium as gym
import numpy as np

EPSILON = 0.2
rng = np.random.default_rng(5)
env = gym.make("CliffWalking-v1", max_episode_steps=100)
Q = np.zeros((48, 4), dtype=np.float32)


def probabilities(state):
    chances = np.full(4, EPSILON / 4)
    chances[np.argmax(Q[state])] += 1 - EPSILON
    return chances


for _ in range(80):
    state, _ = env.reset()
    while True:
        action = rng.choice(4, p=probabilities(state))
        following, reward, terminated, truncated, _ = env.step(action)
        expected = 0.0
        for each, chance in enumerate(probabilities(following)):
            expected += chance * Q[following][each]
        Q[state][action] += 0.5 * (reward + expected - Q[state][action])
        state = following
        if terminated or truncated:
            break
print(Q[36])
