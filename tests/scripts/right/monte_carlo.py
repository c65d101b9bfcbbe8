from collections import defaultdict

import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
rng = np.random.default_rng(0)
Q = defaultdict(lambda: np.zeros(4))
totals = defaultdict(float)
counts = defaultdict(int)
for _ in range(800):
    state, _ = env.reset()
    episode = []
    while True:
        action = int(rng.integers(4) if rng.random() < 0.8 else np.argmax(Q[state]))
        reached, reward, terminated, truncated, _ = env.step(action)
        episode.append((state, action, reward))
        state = reached
        if terminated or truncated:
            break
    G = 0
    for time in reversed(range(len(episode))):
        s, a, r = episode[time]
        G = 0.9 * G + r
        if (s, a) not in [each[:2] for each in episode[:time]]:
            totals[s, a] += G
            counts[s, a] += 1
            Q[s][a] = totals[s, a] / counts[s, a]
print(Q[0])
