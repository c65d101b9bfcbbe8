"""A list of (state, action) cells in arrays of fixed size, for rules that write more than one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import Ints, States, compilable


class Cells(NamedTuple):
    states: States
    actions: NDArray[np.uint8]
    length: Ints  # one number


def no_cells(capacity: int) -> Cells:
    return Cells(np.zeros(capacity, np.uint32), np.zeros(capacity, np.uint8), np.zeros(1, np.int64))


@compilable
def append(cells: Cells, state: int, action: int) -> None:
    place = min(cells.length[0], len(cells.states) - 1)  # compiled code would not notice an overflow
    cells.states[place], cells.actions[place], cells.length[0] = state, action, place + 1


def listed(cells: Cells) -> list[tuple[int, int]]:
    length = cells.length[0]
    return list(zip(cells.states[:length].tolist(), cells.actions[:length].tolist(), strict=True))
