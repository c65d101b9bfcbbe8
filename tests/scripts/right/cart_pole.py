import gymnasium as gym
import numpy as np

rng = np.random.default_rng(0)
env = gym.make("CartPole-v1")
env.reset(seed=0)
q_table = rng.uniform(-0.01, 0.01, (6, 6, 2))


def discretise(observation):
    return tuple(np.clip((observation[2:] / (0.07, 0.6) + 3).astype(int), 0, 5))


for _ in range(120):
    state = discretise(env.reset()[0])
    done = False
    while not done:
        action = np.argmax(q_table[state]) if rng.random() > 0.3 else rng.integers(2)
        observation, reward, fell, out_of_time, _ = env.step(action)
        done = fell or out_of_time
        next_state = discretise(observation)
        if fell:
            reward = -20
        ahead = 0 if fell else q_table[next_state].max()
        q_table[(*state, action)] += 0.1 * (reward + 0.95 * ahead - q_table[(*state, action)])
        state = next_state
print(q_table.sum())
