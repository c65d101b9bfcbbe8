import numpy as np

rng = np.random.default_rng(1)
won = np.zeros((5, 2))
tried = np.full((5, 2), 1e-9)
for _ in range(500):
    place, path = 2, []
    while 0 < place < 4:
        way = rng.integers(2) if rng.random() < 0.4 else (won[place] / tried[place]).argmax()
        path.append((place, way))
        place += 1 if way else -1
    for pair in path:
        won[pair] += place / 4
        tried[pair] += 1
print(won / tried)
