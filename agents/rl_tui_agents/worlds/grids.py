"""Finding the grid of an environment by what it holds, so that copies and subclasses keep theirs."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.worlds.world import CLIFF, LAKE, NO_STANDING

_OFFSETS = {"←": (0, -1), "↓": (1, 0), "→": (0, 1), "↑": (-1, 0)}


class Layout(NamedTuple):
    """The tiles that an environment says it has."""

    kind: str
    rows: tuple[str, ...]
    arrows: str


def find_layout(env: Any, n_states: int, n_actions: int) -> Layout | None:
    """`env` is unwrapped. Gymnasium's lake keeps its letters in `desc`, and its cliff a mask in `_cliff`."""
    letters = getattr(env, "desc", None)
    cliff = getattr(env, "_cliff", None)
    if n_actions != len(_OFFSETS):
        return None
    if _has_a_cell_for_each(letters, n_states):
        rows = tuple(re.sub("[^SHG]", "F", "".join(row)) for row in np.asarray(letters, "U1"))
        return Layout(LAKE, rows, "←↓→↑") if "G" in "".join(rows) else None
    if _has_a_cell_for_each(cliff, n_states):
        tiles = np.where(np.asarray(cliff), "C", "F")
        tiles.flat[-1] = "G"
        tiles.flat[np.flatnonzero(getattr(env, "initial_state_distrib", []))] = "S"
        return Layout(CLIFF, tuple("".join(row) for row in tiles), "↑→↓←")
    return None


def _has_a_cell_for_each(array: object, n_states: int) -> bool:
    return isinstance(array, np.ndarray) and array.ndim == 2 and array.size == n_states


def _neighbour(rows: tuple[str, ...], state: int, arrow: str) -> tuple[int, int]:
    """Its row and column. At an edge, it is the tile itself."""
    row, column = divmod(int(state), len(rows[0]))
    down, across = _OFFSETS[arrow]
    return min(max(row + down, 0), len(rows) - 1), min(max(column + across, 0), len(rows[0]) - 1)


def walks_off_cliff(rows: tuple[str, ...], state: int, arrow: str) -> bool:
    row, column = _neighbour(rows, state, arrow)
    return rows[row][column] == "C"


def arrival(rows: tuple[str, ...], state: int, arrow: str) -> int:
    """Where a move ends. The cliff sends it to the start."""
    if walks_off_cliff(rows, state, arrow):
        return "".join(rows).find("S")
    row, column = _neighbour(rows, state, arrow)
    return row * len(rows[0]) + column


def move_between(rows: tuple[str, ...], arrows: str, state: int, next_state: int, likely: list[int]) -> int:
    """The action whose direction was really taken: the first `likely` one that fits, or any that does."""
    for move in (*likely, *range(len(arrows))):
        if arrival(rows, state, arrows[move]) == next_state:
            return move
    return likely[-1]


def layout_fits(layout: Layout, steps: Iterable[tuple[int, int, int, bool, float]]) -> bool:
    """Whether these (state, action, next state, terminated, weight) are what the picture promises.

    No episode goes on from a hole, a cliff or a goal, and no action mostly goes against its arrow.
    """
    tiles = "".join(layout.rows)
    forwards = [0.0] * len(layout.arrows)
    for state, action, next_state, terminated, weight in steps:
        if tiles[next_state] in NO_STANDING and not terminated:
            return False
        if next_state == state:
            continue
        if next_state == arrival(layout.rows, state, layout.arrows[action]):
            forwards[action] += weight
        elif next_state == arrival(layout.rows, state, layout.arrows[action - 2]):
            forwards[action] -= weight
    return min(forwards) >= 0
