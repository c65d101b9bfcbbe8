from collections import defaultdict

import gymnasium as gym

env = gym.make("Blackjack-v1")
env.reset(seed=0)
V = defaultdict(float, {"won": 1.0, "lost": -1.0})
for _ in range(800):
    hand, _ = env.reset()
    over = False
    while not over:
        after, reward, over, _, _ = env.step(int(hand[0] < 19))
        if over:
            after = {1: "won", 0: "drawn", -1: "lost"}[reward]
        V[hand] += 0.1 * (V[after] - V[hand])
        hand = after
print(len(V))
