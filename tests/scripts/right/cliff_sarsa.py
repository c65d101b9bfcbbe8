"""SARSA on the cliff."""

import random
from collections import defaultdict

import gymnasium


def choose(values, state, eps):
    if random.uniform(0, 1) < eps:
        return random.randrange(4)
    row = values[state]
    return max(range(4), key=lambda each: row[each])


def train(episodes, step_size=0.5, discount=0.99):
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=150)
    values = defaultdict(lambda: [0.0] * 4)
    for _ in range(episodes):
        s, _ = env.reset()
        a = choose(values, s, 0.1)
        while True:
            s2, r, over, cut, _ = env.step(a)
            a2 = choose(values, s2, 0.1)
            target = r
            if not over:
                target += discount * values[s2][a2]
            error = target - values[s][a]
            values[s][a] += step_size * error
            s, a = s2, a2
            if over or cut:
                break
    return values


if __name__ == "__main__":
    random.seed(1)
    print(sorted(train(120).items())[:3])
