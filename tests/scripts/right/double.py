import gymnasium as gym
import numpy as np

rng = np.random.default_rng(5)
env = gym.make("CliffWalking-v1", max_episode_steps=100)
Q1 = np.zeros((48, 4))
Q2 = np.zeros((48, 4))
for _ in range(100):
    s, _ = env.reset()
    finished = False
    while not finished:
        a = int(rng.integers(4)) if rng.random() < 0.2 else int(np.argmax(Q1[s] + Q2[s]))
        t, r, term, trunc, _ = env.step(a)
        if rng.random() < 0.5:
            best = np.argmax(Q1[t])
            Q1[s, a] += 0.3 * (r + 0.95 * Q2[t, best] * (1 - term) - Q1[s, a])
        else:
            other = np.argmax(Q2[t])
            Q2[s, a] += 0.3 * (r + 0.95 * Q1[t, other] * (1 - term) - Q2[s, a])
        s = t
        finished = term or trunc
print((Q1 + Q2)[36])
