"""The two planners, one sweep over all states at a time. The planning view, `solve` and `compare` all run these.

Sutton and Barto, "Reinforcement Learning: An Introduction", 2nd edition (2018), sections 4.3 and 4.4.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.planning.bellman import TIED, LookAhead, best_actions, mean_under
from rl_tui_agents.worlds.world import World

TOLERANCE = 1e-6
_LONGEST_EVALUATION = 10_000  # sweeps at γ 1, where a policy that never arrives may have no finite value

VALUE_ITERATION = "value iteration"
EVALUATION = "evaluation"
IMPROVEMENT = "improvement"


class Sweep(NamedTuple):
    """The values and the policy after one pass over all states."""

    phase: str
    number: int
    round: int  # of policy iteration: an evaluation, and the improvement after it
    v: Floats
    q: Floats  # one step ahead of `v_before`
    policy: Flags  # states × actions; it takes the marked actions equally often
    change: float  # the largest change of a value; in an improvement, the number of states whose policy changed
    v_before: Floats
    is_last: bool = False

    @property
    def residual(self) -> float:
        """The largest gap between the two sides of Bellman's equation, V(s) = max Q(s,·)."""
        return float(abs(self.q.max(axis=1) - self.v_before).max())


def _before_the_first(world: World, phase: str) -> Sweep:
    """Return a sweep number 0, in which every value is 0 and the policy is random."""
    v = np.zeros(world.n_states)
    return Sweep(phase, 0, 1, v, np.zeros(world.available.shape), world.available, np.inf, v)


def value_iteration(world: World, gamma: float, tolerance: float = TOLERANCE) -> Iterator[Sweep]:
    """Give each state the value of its best action, until no value changes by as much as the tolerance."""
    look_ahead = LookAhead(world.model, gamma, world.pairs)
    sweep = _before_the_first(world, VALUE_ITERATION)
    yield sweep
    while not sweep.is_last:
        q = look_ahead(sweep.v)
        v = q.max(axis=1)
        change = float(abs(v - sweep.v).max())
        sweep = Sweep(VALUE_ITERATION, sweep.number + 1, 1, v, q, best_actions(q), change, sweep.v, change < tolerance)
        yield sweep


def policy_iteration(world: World, gamma: float, tolerance: float = TOLERANCE, rough: float = 0) -> Iterator[Sweep]:
    """Evaluate the random policy to within the tolerance, improve it, and repeat until the policy stays the same.

    While the policy still changes, a `rough` tolerance can take the place of that one, which leaves less to watch.
    """
    look_ahead = LookAhead(world.model, gamma, world.pairs)
    sweep = _before_the_first(world, EVALUATION)
    yield sweep
    for round_number in count(1):
        for sweeps_done in count(1):
            sweep = _evaluate(look_ahead, sweep, round_number)
            yield sweep
            if sweep.change < max(tolerance, rough) or (gamma == 1 and sweeps_done == _LONGEST_EVALUATION):
                break
        sweep = _improve(look_ahead, sweep, tolerance)
        yield sweep
        if sweep.is_last:
            return
        if not sweep.change:
            rough = 0


def _evaluate(look_ahead: LookAhead, last: Sweep, round_number: int) -> Sweep:
    """Give each state the mean value of the policy's actions."""
    q = look_ahead(last.v)
    v = mean_under(last.policy, q)
    change = float(abs(v - last.v).max())
    return Sweep(EVALUATION, last.number + 1, round_number, v, q, last.policy, change, last.v)


def _improve(look_ahead: LookAhead, last: Sweep, tolerance: float) -> Sweep:
    """Let each state take its best actions. It changes only for a clear gain, or ties would take turns for ever."""
    q = look_ahead(last.v)
    best = q.max(axis=1)
    gains = best - mean_under(last.policy, q) > TIED * np.where(np.isfinite(q), abs(q), 0).max(axis=1)
    policy = np.asfortranarray(np.where(gains[:, np.newaxis], best_actions(q), last.policy))  # laid out as q is
    is_last = not gains.any() and last.change < tolerance
    return Sweep(IMPROVEMENT, last.number + 1, last.round, last.v, q, policy, int(gains.sum()), last.v, is_last)


PLANNERS = {"value-iteration": value_iteration, "policy-iteration": policy_iteration}
