"""The record behind learning curves: the Q-table and the totals at marked episodes.

Every episode up to 64 is marked, and then 32 episodes for each doubling. So the record has a fixed size
and is only ever appended to: checkpoints leave it out, and hold just the number of points written.
"""

from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints, compilable

_PER_DOUBLING = 32
CAPACITY = _PER_DOUBLING * 48


class Curve(NamedTuple):
    q: Floats  # points × states × actions
    successes: Ints  # running totals
    total_return: Floats


def empty_curve(n_states: int, n_actions: int) -> Curve:
    return Curve(np.zeros((CAPACITY, n_states, n_actions)), np.zeros(CAPACITY, np.int64), np.zeros(CAPACITY))


@compilable
def marked_episode(point: int) -> int:
    """The number of finished episodes at which a point is taken."""
    if point < _PER_DOUBLING:
        return point
    return (_PER_DOUBLING + point % _PER_DOUBLING) << (point // _PER_DOUBLING - 1)


MARKED_EPISODES = np.array([marked_episode(point) for point in range(CAPACITY)])


@compilable
def write_point(curve: Curve, now: np.void, q: Floats) -> None:
    point = now["curve_points"]
    for state in range(q.shape[0]):
        for action in range(q.shape[1]):
            curve.q[point, state, action] = q[state, action]
    curve.successes[point] = now["successes"]
    curve.total_return[point] = now["total_return"]
    now["curve_points"] += 1
