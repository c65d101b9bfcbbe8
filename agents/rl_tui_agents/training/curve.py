"""The record behind learning curves: the Q-table, the visits and the totals at marked episodes.

Every episode is marked at first, and then a fixed number for each doubling. So the record has a fixed size
and is only ever appended to: checkpoints leave it out, and hold just the number of points written.
"""

from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.engine import compilable, compiled_as

_DOUBLINGS = 48


def _keep_cell_by_cell(tables: Floats | Ints, point: int, table: Floats | Ints) -> None:
    for state in range(table.shape[0]):
        for action in range(table.shape[1]):
            tables[point, state, action] = table[state, action]


@compiled_as(_keep_cell_by_cell)
def _keep(tables: Floats | Ints, point: int, table: Floats | Ints) -> None:
    """Copy a table into the curve. Compiled code goes cell by cell, which would be slow in plain Python."""
    tables[point] = table


@compilable
class Curve(NamedTuple):
    """The points of a learning curve. Each array has an entry for each point."""

    episodes: Ints  # the marks: how many are finished when the point is taken
    q: Floats
    visits: Ints
    successes: Ints  # running totals
    total_return: Floats
    world_version: Ints

    def add_point_if_due(self, now: np.void, q: Floats, visits: Ints) -> None:
        point = now["curve_points"]
        if now["episodes"] == self.episodes[point]:
            _keep(self.q, point, q)
            _keep(self.visits, point, visits)
            self.successes[point] = now["successes"]
            self.total_return[point] = now["total_return"]
            self.world_version[point] = now["world_version"]
            now["curve_points"] += 1


def empty_curve(n_states: int, n_actions: int) -> Curve:
    """Return a curve with no points yet. Larger tables are recorded less often."""
    size = n_states * n_actions
    per_doubling = 32 if size <= 1024 else 8 if size <= 8192 else 2
    # With 32, the marks are 0, 1 … 63, then 64, 66 … 126, then 128, 132 … 252, and so on.
    doubling, place = np.divmod(np.arange((_DOUBLINGS - 1) * per_doubling), per_doubling)
    marks = np.concatenate([np.arange(per_doubling), (per_doubling + place) << doubling])
    marks.flags.writeable = False
    counts = np.zeros(len(marks), np.int64)
    shape = (len(marks), n_states, n_actions)
    return Curve(marks, np.zeros(shape), np.zeros(shape, np.int64), counts, np.zeros(len(marks)), counts.copy())
