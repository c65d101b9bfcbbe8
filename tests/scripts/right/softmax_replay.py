import gymnasium as gym
import numpy as np

env = gym.make("CliffWalking-v1", max_episode_steps=60)
rng = np.random.default_rng(0)
Q = np.zeros((48, 4))
memory = []


def choose(row):
    odds = np.exp(row - row.max())
    return rng.choice(4, p=odds / odds.sum())


for _ in range(40):
    state, _ = env.reset()
    ended = cut = False
    while not (ended or cut):
        action = choose(Q[state])
        reached, reward, ended, cut, _ = env.step(action)
        memory.append((state, action, reward, reached, ended))
        for place in rng.integers(len(memory), size=2):
            s, a, r, t, over = memory[place]
            Q[s, a] += 0.3 * (r + 0.9 * (1 - over) * Q[t].max() - Q[s, a])
        state = reached
print(Q[36])
