import numpy as np

rng = np.random.default_rng(0)
doors = {0: [1], 1: [0, 2, 3], 2: [1, 4], 3: [1, 4], 4: [2, 3, 5], 5: [4, 5]}
Q = np.zeros((6, 6))
for _ in range(600):
    room = int(rng.integers(6))
    door = int(rng.choice(doors[room]))
    reward = 10 * (door == 5)
    Q[room, door] = reward + 0.8 * Q[door].max()
print(Q.round())
