import numpy as np

rng = np.random.default_rng(0)


class Ledge:
    def __init__(self):
        self.at = 0

    def step(self, push):
        return self._step(push)

    def _step(self, push):
        self.at = max(0, self.at + (-1, 0, 1)[push])
        return self.at, -1, self.at == 5, {}


def pick(table, at):
    return rng.integers(3) if rng.random() < 0.2 else table[:, at].argmax()


def first_way(table):
    ledge, at, over = Ledge(), 0, False
    while not over:
        push = pick(table, at)
        to, paid, over, _ = ledge.step(push)
        table[push, at] += 0.5 * (paid * 2 + 0.05 * table[:, to].max() - table[push, at])
        at = to


def second_way(table):
    ledge, at, over = Ledge(), 0, False
    push = pick(table, at)
    while not over:
        to, paid, over, _ = ledge.step(push)
        then = pick(table, to)
        table[push, at] += 0.5 * (paid * 2 + 0.05 * table[then, to] - table[push, at])
        at, push = to, then


baseline = Ledge()
for _ in range(3000):
    baseline.step(rng.integers(2))
one, other = np.zeros((3, 6)), np.zeros((3, 6))
history = np.zeros((60, 3, 6))
for turn in range(60):
    first_way(one)
    second_way(other)
    history[turn] = one
print(one[:, 0], other[:, 0])
