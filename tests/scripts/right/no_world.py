import numpy as np

rng = np.random.default_rng(0)
rewards = np.full((4, 4), -1.0)
rewards[3, 3] = 20
q_values = np.zeros((4, 4, 4))
for _ in range(120):
    y, x = 0, 0
    while (y, x) != (3, 3):
        move = rng.integers(4) if rng.random() < 0.3 else np.argmax(q_values[y, x])
        old_y, old_x = y, x
        y = min(3, max(0, y + (0, 1, 0, -1)[move]))
        x = min(3, max(0, x + (-1, 0, 1, 0)[move]))
        reward = rewards[y, x]
        old = q_values[old_y, old_x, move]
        difference = reward + 0.9 * np.max(q_values[y, x]) - old
        q_values[old_y, old_x, move] = old + 0.8 * difference
print(q_values[0, 0])
