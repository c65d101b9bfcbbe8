from collections import defaultdict

import gymnasium as gym
import numpy as np

env = gym.make("Blackjack-v1")
env.reset(seed=0)
returns = defaultdict(list)
V = defaultdict(float)
for _ in range(500):
    hand, _ = env.reset()
    hands = []
    over = False
    while not over:
        hands.append(hand)
        hand, reward, over, _, _ = env.step(int(hand[0] < 20))
    for hand in hands:
        returns[hand].append(reward)
        V[hand] = np.mean(returns[hand])
print(len(V))
