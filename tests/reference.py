"""Independent implementations over Gymnasium's own `env.step`, written as a notebook would have them."""

import gymnasium
import numpy as np


def plain_q_learning(episodes, *, reseed):
    """The `classic-4x4` recipe. Returns the table and the number of steps."""
    env, rng = gymnasium.make("FrozenLake-v1"), np.random.default_rng(0)
    q, steps = np.zeros((16, 4)), 0
    for episode in range(episodes):
        epsilon = max(0.01, 1.0 - episode / (0.8 * episodes))
        state, _ = env.reset(seed=episode if reseed or not episode else None)
        done = False
        while not done:
            action = int(rng.integers(4)) if rng.random() < epsilon else int(np.argmax(q[state]))
            next_state, reward, terminated, truncated, _ = env.step(action)
            target = reward + (0.0 if terminated else 0.99 * np.max(q[next_state]))
            q[state, action] += 0.1 * (target - q[state, action])
            state, done, steps = next_state, terminated or truncated, steps + 1
    return q, steps
