MOVES = [(-1, 0), (1, 0), (0, -1), (0, 1)]
SQUARES = [(y, x) for y in range(3) for x in range(4) if (y, x) != (0, 3)]


def model(square, move):
    reached = (min(2, max(0, square[0] + move[0])), min(3, max(0, square[1] + move[1])))
    return reached, -1


def backup(values, square, move):
    reached, reward = model(square, move)
    return reward + 0.8 * values[reached]


policy = dict.fromkeys(SQUARES, MOVES[0])
for _ in range(6):
    values = dict.fromkeys([*SQUARES, (0, 3)], 0)
    for _ in range(20):
        newer = dict(values)
        for square in SQUARES:
            newer[square] = backup(values, square, policy[square])
        values = newer
    policy = {square: max(MOVES, key=lambda move: backup(values, square, move)) for square in SQUARES}
print(values[2, 0])
