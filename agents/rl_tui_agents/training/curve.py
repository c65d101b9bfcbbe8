"""The record behind learning curves: the Q-table and the totals at marked episodes.

Every episode is marked at first, and then a fixed number for each doubling. So the record has a fixed size
and is only ever appended to: checkpoints leave it out, and hold just the number of points written.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints, compilable

_DOUBLINGS = 48


class Curve(NamedTuple):
    q: Floats  # points × states × actions
    successes: Ints  # running totals
    total_return: Floats
    edition: Ints  # of the world


def empty_curve(n_states: int, n_actions: int) -> Curve:
    """Larger tables are recorded less often."""
    size = n_states * n_actions
    points = _DOUBLINGS * (32 if size <= 1024 else 8 if size <= 8192 else 2)
    counts = np.zeros(points, np.int64)
    return Curve(np.zeros((points, n_states, n_actions)), counts, np.zeros(points), counts.copy())


def marks_of(curve: Curve) -> Ints:
    """The number of finished episodes at which each point is taken."""
    return _marks(len(curve.q) // _DOUBLINGS)


@cache
def _marks(per_doubling: int) -> Ints:
    doubling, place = np.divmod(np.arange((_DOUBLINGS - 1) * per_doubling), per_doubling)
    return np.concatenate([np.arange(per_doubling), (per_doubling + place) << doubling])


@compilable
def write_point(curve: Curve, now: np.void, q: Floats) -> None:
    point = now["curve_points"]
    for state in range(q.shape[0]):
        for action in range(q.shape[1]):
            curve.q[point, state, action] = q[state, action]
    curve.successes[point] = now["successes"]
    curve.total_return[point] = now["total_return"]
    curve.edition[point] = now["edition"]
    now["curve_points"] += 1
