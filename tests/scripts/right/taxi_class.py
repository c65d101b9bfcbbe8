import gymnasium as gym
import numpy as np


class Learner:
    def __init__(self, n_states, n_actions, lr=0.6, gamma=0.9):
        self.q_table = np.zeros([n_states, n_actions])
        self.lr = lr
        self.gamma = gamma
        self.epsilon = 0.3

    def select_action(self, state):
        if np.random.rand() > self.epsilon:
            best = np.flatnonzero(self.q_table[state] == self.q_table[state].max())
            return np.random.choice(best)
        return np.random.randint(6)

    def step(self, state, action, reward, next_state, done):
        old_value = self.q_table[state, action]
        next_max = 0 if done else np.max(self.q_table[next_state])
        new_value = (1 - self.lr) * old_value + self.lr * (reward + self.gamma * next_max)
        self.q_table[state, action] = new_value


def run_episode(env, agent):
    obs, _ = env.reset()
    total = 0
    for _ in range(60):
        action = agent.select_action(obs)
        next_obs, reward, terminated, _, _ = env.step(action)
        agent.step(obs, action, reward, next_obs, terminated)
        obs = next_obs
        total += reward
        if terminated:
            break
    return total, obs


np.random.seed(3)
env = gym.make("Taxi-v4")
env.reset(seed=3)
agent = Learner(500, 6)
for number in range(250):
    reward, last = run_episode(env, agent)
    agent.epsilon *= 0.995
print(number, reward, last)
