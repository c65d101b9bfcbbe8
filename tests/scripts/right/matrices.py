import numpy as np

# A ring of six rooms. Either way round, a move fails one time in five.
P = np.zeros((6, 2, 6))
for room in range(6):
    for way, turn in enumerate((-1, 1)):
        P[room, way, (room + turn) % 6] = 0.8
        P[room, way, room] = 0.2
R = P @ np.array([0, 0, 0, 1, 0, 0])
gamma = 0.7


def value_iteration():
    V = np.zeros(6)
    while True:
        before = V.copy()
        for room in range(6):
            V[room] = np.max(R[room] + gamma * P[room] @ before)
        if abs(V - before).max() < 1e-6:
            return V


print(value_iteration())
