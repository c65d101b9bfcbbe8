from collections import defaultdict

import gymnasium as gym
import numpy as np

env = gym.make("Blackjack-v1")
env.reset(seed=0)
seen = defaultdict(list)
V = {}
for _ in range(600):
    state, _ = env.reset()
    hands = []
    over = False
    while not over:
        after, reward, over, _, _ = env.step(int(state[0] < 19))
        hands.append((state, reward))
        state = after
    total = 0.0
    for hand, paid in reversed(hands):
        total = paid + 0.95 * total
        seen[hand].append(total)
        V[hand] = np.mean(seen[hand])
print(len(V))
