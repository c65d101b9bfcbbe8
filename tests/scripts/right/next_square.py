import random

random.seed(0)
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
q = {(y, x): dict.fromkeys(MOVES, 0.0) for y in range(3) for x in range(3)}


def neighbour(square, move):
    down, across = MOVES[move]
    return min(2, max(0, square[0] + down)), min(2, max(0, square[1] + across))


for _ in range(100):
    square = (0, 0)
    while square != (2, 2):
        move = random.choice(list(MOVES)) if random.random() < 0.3 else max(q[square], key=q[square].get)
        reached = neighbour(square, move)
        q[square][move] += 0.5 * (-1 + 0.9 * max(q[reached].values()) - q[square][move])
        square = reached
print(q[0, 0])
