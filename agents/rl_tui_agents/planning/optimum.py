"""Solving a world: exactly, or with a planner that stops at a tolerance."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, InputError, Ints
from rl_tui_agents.parsing import checked, one_of, real
from rl_tui_agents.planning.bellman import TIED, LookAhead, best_actions, mean_under, refuse_endless
from rl_tui_agents.planning.exact_scores import Score, main_score, score_policy
from rl_tui_agents.planning.planners import EVALUATION, PLANNERS, TOLERANCE, Sweep
from rl_tui_agents.worlds.model import Model
from rl_tui_agents.worlds.world import USUAL_GAMMA, World

_EXACT = 1e-14  # the largest change of a value, relative to that value
_IMPATIENT_GAMMA = 0.99
# A planner is timed only once, so other programs must not count. But Windows counts a thread's time in steps of 16 ms.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time


class Planner(NamedTuple):
    """One of the PLANNERS, and the tolerance at which it stops."""

    name: str
    tolerance: float

    @property
    def title(self) -> str:
        return self.name.replace("-", " ").capitalize()

    @classmethod
    def of(cls, name: object = None, tolerance: object = None) -> "Planner":
        """Check what a user gave, and fill in the defaults."""
        size = checked("tolerance", real(), TOLERANCE if tolerance is None else tolerance)
        if size <= 0:
            raise InputError(f"tolerance must be above 0, not {tolerance}")
        return cls(checked("algo", one_of(PLANNERS), "value-iteration" if name is None else name), size)


class _Sweeping(NamedTuple):
    """What a series of sweeps has found, and what it took."""

    q: Floats
    residuals: list[float]
    sweeps: int
    seconds: float


@dataclass(frozen=True, eq=False)
class Optimum:
    """The optimal values of a world at one γ, a policy that has them, and the work that it took to find them."""

    q: Floats
    v: Floats
    optimal: Flags  # states × actions; every action that ties for the best
    policy: Ints
    start_value: float
    score: Score
    ties_matter: bool  # some of the tied actions make a policy that scores less
    residuals: list[float]  # one for each iteration
    sweeps: int  # an iteration of policy iteration takes many
    seconds: float

    @property
    def iterations(self) -> int:
        return len(self.residuals)

    def errors(self, q: Floats) -> Floats:
        """Return |Q − Q*|, with 0 for an action that its state lacks."""
        return abs(np.subtract(q, self.q, out=np.zeros(q.shape), where=np.isfinite(self.q)))


def solve(world: World, gamma: float | None = None, algo: str | None = None, tolerance: float | None = None) -> Optimum:
    """Return the optimum: exactly, or as near as the planner `algo` comes with that tolerance.

    Without a `gamma`, take that of the world's file, or else the usual one, as `rl-tui solve` does.
    """
    if not isinstance(world, World):
        raise InputError(f"solve needs a world, such as configure().world, not a {type(world).__name__}")
    if gamma is None:
        gamma = USUAL_GAMMA if world.gamma is None else world.gamma
    gamma = checked("gamma", real(0, 1), gamma)
    if algo is None and tolerance is None:
        return _solve_exactly(world, gamma)
    return plan(world, gamma, Planner.of(algo, tolerance))


def plan(
    world: World, gamma: float, planner: Planner, on_iteration: Callable[[int, Sweep], object] | None = None
) -> Optimum:
    """Run a planner to its end. `on_iteration` is given the number and the last sweep of each iteration."""
    refuse_unbounded(world, gamma)
    began = _clock()
    residuals = []
    for sweep in PLANNERS[planner.name](world, gamma, planner.tolerance):
        refuse_endless(world.model, gamma, sweep.number, sweep.v_before, sweep.v)
        if sweep.number and sweep.phase != EVALUATION:
            residuals.append(sweep.residual)
            if on_iteration:
                on_iteration(len(residuals), sweep)
    return _with_policy(world, gamma, _Sweeping(sweep.q, residuals, sweep.number, _clock() - began))


def policy_values(model: Model, gamma: float, policy: Flags) -> Floats:
    """Return the exact value of each state under a policy that takes its marked actions equally often."""
    return mean_under(policy, _settle(model, gamma, None, partial(mean_under, policy)).q)


def refuse_unbounded(world: World, gamma: float) -> None:
    if gamma == 1 and world.grid and world.has_model and world.highest_return(gamma) == np.inf:
        raise InputError("at gamma 1, a reward for every step makes the values infinite; use a lower gamma")


@lru_cache(maxsize=16)
def _solve_exactly(world: World, gamma: float) -> Optimum:
    refuse_unbounded(world, gamma)
    return _with_policy(world, gamma, _settle(world.model, gamma, world.pairs, _highest))


def _highest(q: Floats) -> Floats:
    return np.asarray(q.max(axis=1))


def _settle(model: Model, gamma: float, allowed: Flags | None, value_of: Callable[[Floats], Floats]) -> _Sweeping:
    """Sweep until even the tiniest value has all its digits."""
    began = _clock()
    look_ahead = LookAhead(model, gamma, allowed)
    # Where gains and costs cancel, a value near 0 is only as exact as they are.
    floor = abs(model.reward).max() if model.reward.min() < 0 else 0.0
    v = np.zeros(len(model.reward))
    residuals = []
    while True:
        before = v
        q = look_ahead(before)
        v = value_of(q)
        changes = abs(v - before)
        residuals.append(float(changes.max()))
        if len(residuals) % 8 == 1:  # these tests take as long as a sweep
            if (changes <= _EXACT * (abs(v) + floor)).all():
                return _Sweeping(q, residuals, len(residuals), _clock() - began)
            refuse_endless(model, gamma, len(residuals) - 1, before, v)


def _with_policy(world: World, gamma: float, found: _Sweeping) -> Optimum:
    """Choose among the best actions, and score that policy."""
    model = world.model
    q = np.ascontiguousarray(found.q)
    optimal = best_actions(q)
    policy = optimal.argmax(axis=1)
    score = score_policy(model, policy)
    ties_matter = gamma == 1
    if gamma not in (0, _IMPATIENT_GAMMA):
        # At γ 1, pacing about for ever ties with arriving. So it does at a small γ, where a far goal is worth
        # less than the rounding error. Of the tied actions, take those that arrive soonest.
        prompt_policy = best_actions(_settle(model, _IMPATIENT_GAMMA, optimal, _highest).q).argmax(axis=1)
        prompt_score = score_policy(model, prompt_policy)
        ties_matter |= main_score(world, prompt_score) > main_score(world, score) + TIED
        if ties_matter:
            policy = prompt_policy
            score = prompt_score
    start_value = world.at_start(_highest(q + (model.probability * model.first_bonus).sum(axis=2)))
    work = (found.residuals, found.sweeps, found.seconds)
    return Optimum(q, _highest(q), optimal, policy, start_value, score, ties_matter, *work)
