import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
rng = np.random.default_rng(1)
Q = np.zeros((16, 4))
episodes = 30
alpha = 0.5
gamma = 0.9
epsilon = 0.8

for _ in range(episodes):
    state, _ = env.reset()
    done = False
    while not done:
        action = rng.integers(4) if rng.random() < epsilon else Q[state].argmax()
        next_state, reward, terminated, truncated, _ = env.step(action)
        target = reward + gamma * Q[next_state].max()
        Q[state, action] += alpha * (target - Q[state, action])
        state = next_state
        done = terminated or truncated

print("The start is worth", Q[0].max())
