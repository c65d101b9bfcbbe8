from collections import defaultdict

import gymnasium as gym
import numpy as np

env = gym.make("Blackjack-v1", sab=True)
env.reset(seed=0)
env.action_space.seed(0)
rng = np.random.default_rng(0)
q_values = defaultdict(lambda: np.zeros(2))
visits = defaultdict(lambda: np.zeros(2))
for _ in range(2500):
    obs, info = env.reset()
    done = False
    while not done:
        action = env.action_space.sample() if rng.random() < 0.3 else int(np.argmax(q_values[obs]))
        next_obs, reward, terminated, truncated, info = env.step(action)
        visits[obs][action] += 1
        future = (not terminated) * np.max(q_values[next_obs])
        q_values[obs][action] += (reward + future - q_values[obs][action]) / visits[obs][action]
        done = terminated or truncated
        obs = next_obs
print(len(q_values))
