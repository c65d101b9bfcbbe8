"""A list of (state, action) cells, for rules that remember or write more than one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import Ints, States
from rl_tui_agents.engine import compilable


@compilable
class Cells(NamedTuple):
    """A list of cells in arrays of a fixed size, because compiled code makes no new ones."""

    states: States
    actions: NDArray[np.uint8]
    length: Ints  # one number

    def append(self, state: int, action: int) -> None:
        """Add a cell. If the list is full, replace its last, since compiled code would write past the end unchecked."""
        place = min(self.length[0], len(self.states) - 1)
        self.states[place] = state
        self.actions[place] = action
        self.length[0] = place + 1

    def clear(self) -> None:
        self.length[0] = 0

    def at(self, place: int) -> tuple[int, int]:
        return self.states[place], self.actions[place]

    def listed(self) -> list[tuple[int, int]]:
        length = self.length[0]
        return list(zip(self.states[:length].tolist(), self.actions[:length].tolist(), strict=True))


def no_cells(capacity: int) -> Cells:
    """Return an empty list with room for so many cells."""
    return Cells(np.zeros(capacity, np.uint32), np.zeros(capacity, np.uint8), np.zeros(1, np.int64))
