import gymnasium as gym
import numpy as np

env = gym.make("CliffWalking-v1")
rng = np.random.default_rng(0)
Q = np.zeros((48, 4))
n = 3
for _ in range(25):
    states = [env.reset()[0]]
    actions = [0]
    rewards = [0]
    end = 10**9
    t = 0
    while t - n + 1 < end:
        if t < end:
            s, r, ended, _, _ = env.step(actions[t])
            states.append(s)
            rewards.append(r)
            actions.append(rng.integers(4) if rng.random() < 0.1 else Q[s].argmax())
            end = t + 1 if ended else end
        tau = t - n + 1
        if tau >= 0:
            G = sum(0.9 ** (i - tau - 1) * rewards[i] for i in range(tau + 1, min(tau + n, end) + 1))
            if tau + n < end:
                G += 0.9**n * Q[states[tau + n], actions[tau + n]]
            Q[states[tau], actions[tau]] += 0.25 * (G - Q[states[tau], actions[tau]])
        t += 1
print(Q[36])
