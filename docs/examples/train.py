"""Q-learning on the frozen lake. It has one fault, for docs/scripts.md to find."""

import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
rng = np.random.default_rng(0)
Q = np.zeros((16, 4))
alpha = 0.5
gamma = 0.9

for episode in range(1000):
    epsilon = max(0.1, 1 - episode / 800)
    state, _ = env.reset()
    done = False
    while not done:
        action = rng.integers(4) if rng.random() < epsilon else Q[state].argmax()
        next_state, reward, terminated, truncated, _ = env.step(action)
        target = reward + gamma * Q[state].max()
        Q[state, action] += alpha * (target - Q[state, action])
        state = next_state
        done = terminated or truncated

print("The start is worth", Q[0].max())
