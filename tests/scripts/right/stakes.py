import numpy as np

gamma = 1.0
V = np.zeros(11)
while True:
    delta = 0
    for coins in range(1, 10):
        worth = np.zeros(11)
        for stake in range(1, min(coins, 10 - coins) + 1):
            worth[stake] = 0.4 * ((coins + stake == 10) + gamma * V[coins + stake]) + 0.6 * gamma * V[coins - stake]
        old = V[coins]
        V[coins] = np.max(worth)
        delta = max(delta, abs(V[coins] - old))
    if delta < 1e-4:
        break
print(V)
