"""The optimum, by value iteration (Bellman, "Dynamic Programming", 1957)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.planning.evaluation import Score, score_policy
from rl_tui_agents.worlds.world import Model, World

# Both are relative, because a small γ makes far-off values tiny but no less telling.
_CONVERGED = 1e-14
_TIED = 1e-9

_MAX_SWEEPS = 200_000
_IMPATIENT_GAMMA = 0.99


@dataclass(frozen=True, eq=False)
class Optimum:
    q: Floats
    v: Floats
    optimal: Flags  # states × actions; every action that ties for the best
    policy: Ints
    start_value: float
    score: Score


@lru_cache(maxsize=16)
def solve(world: World, gamma: float = 0.99) -> Optimum:
    """The γ-optimal values and policy, and how that policy fares within the step limit."""
    q = _iterate(world.model, gamma, np.ones((world.n_states, world.n_actions), bool))
    v = q.max(axis=1)
    optimal = preferred = _best(q)
    if gamma == 1:
        # Undiscounted, pacing about for ever ties with arriving. Of the tied actions, take the promptest.
        preferred = _best(_iterate(world.model, _IMPATIENT_GAMMA, optimal))
    policy = preferred.argmax(axis=1)
    return Optimum(q, v, optimal, policy, world.at_start(v), score_policy(world.model, policy))


def _iterate(model: Model, gamma: float, allowed: Flags) -> Floats:
    immediate = np.where(allowed, (model.probability * model.reward).sum(axis=2), -np.inf)
    weight = gamma * model.probability * ~model.terminated
    v = np.zeros(len(immediate))
    for sweep in range(_MAX_SWEEPS):
        q: Floats = immediate + np.einsum("sao,sao->sa", weight, v[model.next_state])
        before, v = v, q.max(axis=1)
        if sweep % 8 == 0 and (abs(v - before) <= _CONVERGED * abs(v)).all():
            return q
    raise ArithmeticError(f"value iteration did not settle in {_MAX_SWEEPS:,} sweeps")


def _best(q: Floats) -> Flags:
    highest = q.max(axis=1, keepdims=True)
    best: Flags = q >= highest - _TIED * abs(highest)
    return best
