import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=True)
env.reset(seed=0)
rng = np.random.default_rng(0)
Q = np.zeros((16, 4))
alpha = 0.2
gamma = 0.95
epsilon = 1.0
for episode in range(900):
    state, _ = env.reset()
    done = False
    while not done:
        if rng.random() < epsilon:
            action = rng.integers(4)
        else:
            action = np.argmax(Q[state])
        new_state, reward, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
        Q[state, action] = Q[state, action] + alpha * (reward + gamma * np.max(Q[new_state]) - Q[state, action])
        state = new_state
    epsilon = max(0.05, epsilon - 0.001)
    if episode % 300 == 0:
        print(episode, round(epsilon, 3))

wins = 0
for _ in range(20):
    here, _ = env.reset()
    for _ in range(100):
        here, paid, ended, _, _ = env.step(int(Q[here].argmax()))
        if ended:
            wins += paid
            break
print(wins, Q.round(3))
