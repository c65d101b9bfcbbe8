"""Planning one sweep at a time, for watching (Sutton and Barto 2018, chapter 4)."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.planning.value_iteration import best_actions
from rl_tui_agents.worlds.world import World

SETTLED = 1e-6
_EVALUATED = 1e-4  # close enough to improve on; the last evaluation goes on to SETTLED

VALUE_ITERATION = "value iteration"
EVALUATION = "evaluation"
IMPROVEMENT = "improvement"


class Sweep(NamedTuple):
    """The values and the policy after one pass over all states."""

    phase: str
    number: int
    round: int
    v: Floats
    q: Floats  # one step ahead of the values before this sweep
    policy: Flags  # states × actions; it takes the marked actions equally often
    change: float  # the largest of a value, or the number of states whose policy changed
    v_before: Floats
    is_last: bool = False


def look_ahead(world: World, gamma: float, v: Floats) -> Floats:
    """Q(s,a) = Σ p · (r + γ V(s′)), where nothing follows termination."""
    model = world.model
    q = np.zeros((world.n_states, world.n_actions))
    onward = model.reward + gamma * v[model.next_state] * ~model.terminated
    q[world.playable] = (model.probability * onward).sum(axis=2)[world.playable]
    return world.masked(q)


def _mean_under(policy: Flags, q: Floats) -> Floats:
    mean: Floats = np.where(policy, q, 0).sum(axis=1) / policy.sum(axis=1)
    return mean


def first_sweep(world: World, phase: str) -> Sweep:
    shape = (world.n_states, world.n_actions)
    return Sweep(phase, 0, 1, np.zeros(shape[0]), np.zeros(shape), world.available, np.inf, np.zeros(shape[0]))


def value_iteration(world: World, gamma: float) -> Iterator[Sweep]:
    yield (sweep := first_sweep(world, VALUE_ITERATION))
    while not sweep.is_last:
        q = look_ahead(world, gamma, sweep.v)
        change = float(abs(q.max(axis=1) - sweep.v).max())
        found = (q.max(axis=1), q, best_actions(q), change)
        sweep = Sweep(VALUE_ITERATION, sweep.number + 1, 1, *found, sweep.v, change < SETTLED)
        yield sweep


def evaluate(world: World, gamma: float, sweep: Sweep, tolerance: float) -> Iterator[Sweep]:
    while True:
        q = look_ahead(world, gamma, sweep.v)
        v = _mean_under(sweep.policy, q)
        change = float(abs(v - sweep.v).max())
        sweep = sweep._replace(phase=EVALUATION, number=sweep.number + 1, v=v, q=q, change=change, v_before=sweep.v)
        yield sweep
        if change < tolerance:
            return


def policy_iteration(world: World, gamma: float) -> Iterator[Sweep]:
    """From the random policy."""
    yield (sweep := first_sweep(world, EVALUATION))
    tolerance = _EVALUATED
    for number in count(1):
        for evaluated in evaluate(world, gamma, sweep._replace(round=number), tolerance):
            yield evaluated
        q = look_ahead(world, gamma, evaluated.v)
        # A state changes only for a clear gain, or actions that tie would take turns for ever.
        gains = q.max(axis=1) - _mean_under(evaluated.policy, q) > 1e-9 * np.where(world.available, abs(q), 0).max(
            axis=1
        )
        policy = np.where(gains[:, np.newaxis], best_actions(q), evaluated.policy)
        is_last = not gains.any() and tolerance == SETTLED
        found = (evaluated.v, q, policy, int(gains.sum()))
        sweep = Sweep(IMPROVEMENT, evaluated.number + 1, number, *found, evaluated.v, is_last)
        yield sweep
        if is_last:
            return
        tolerance = tolerance if gains.any() else SETTLED
