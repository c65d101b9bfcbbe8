"""Compares SARSA with Q-learning, in the style of the old gym."""

import time

import gym
import numpy as np


def run(method, seed):
    env = gym.make("CliffWalking-v0")
    env.seed(seed)
    np.random.seed(seed)
    Q = np.zeros((env.nS, env.nA))
    for i in range(30):
        s = env.reset()
        a = np.argmax(Q[s] + np.random.randn(4) / (i + 1))
        for _ in range(200):
            s1, r, d, _ = env.step(a)
            a1 = np.argmax(Q[s1] + np.random.randn(4) / (i + 1))
            future = Q[s1, a1] if method == "sarsa" else np.max(Q[s1, :])
            Q[s, a] = Q[s, a] + 0.5 * (r + 0.99 * future - Q[s, a])
            s = s1
            a = a1
            if d:
                break
    env.render()
    time.sleep(100)
    return Q


for method in ("sarsa", "q"):
    print(run(method, 0)[36])
