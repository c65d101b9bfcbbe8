import numpy as np

V = np.zeros(6)
while True:
    Q = np.zeros((6, 2))
    for s in range(5):
        for a, reached in enumerate((max(0, s - 1), s + 1)):
            Q[s][a] += (reached == 5) + 0.9 * V[reached]
    policy = np.argmax(Q, axis=1)
    if np.abs(V - Q.max(axis=1)).max() < 1e-8:
        break
    V = np.max(Q, axis=1)
print(V, policy)
