"""Where an agent can get to at all, and how well anyone could do."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.notation import plural
from rl_tui_agents.worlds.model import Model
from rl_tui_agents.worlds.world import World

_HOPELESS = 0.01


def reachable(model: Model, policy: Ints | None = None) -> list[int]:
    """The states in which an agent can come to act, following the policy if one is given."""
    sources, targets = _moves(model, policy)
    return sorted(_spread(model.start_states.tolist(), sources, targets))


def trapped(model: Model, policy: Ints) -> list[int]:
    """The states that the policy can reach, and from which it can never end an episode."""
    sources, targets = _moves(model, policy)
    exits = np.flatnonzero((_possible(model, policy) & model.terminated).any(axis=(1, 2)))
    return sorted(set(reachable(model, policy)) - _spread(exits.tolist(), targets, sources))


def best_success_rate(model: Model, enough: float = 1.0) -> float:
    """The most that any play can win within the step limit, even play that watches the clock.

    It stops early, with a lower bound, once that is `enough`.
    """
    at_once = (model.probability * model.success).sum(axis=2).T.copy()
    going_on = (model.probability * ~model.terminated).T.copy()
    next_state = model.next_state.T.astype(np.intp, order="C")
    chance = np.zeros(at_once.shape[1])
    best = 0.0
    for step in range(model.max_steps):
        before = chance
        chance = (at_once + (going_on * chance.take(next_state)).sum(axis=0)).max(axis=0)
        best = float(chance[model.start_states] @ model.start_probability)
        if best >= enough or (step % 16 == 0 and np.allclose(before, chance, rtol=1e-9, atol=0)):
            break
    return best


@lru_cache(maxsize=8)
def goal_trouble(world: World) -> tuple[str, str] | None:
    """Why the goal of a grid cannot be reached, or hardly: a title and the detail."""
    if (
        not (world.grid and world.has_model and world.has_success)
        or (best := best_success_rate(world.model, _HOPELESS)) >= _HOPELESS
    ):
        return None
    model = world.model
    limit = plural(world.max_steps, "step")
    if not (model.success & (model.probability > 0))[reachable(model)].any():
        return "The goal cannot be reached", "No path leads from the start to a goal."
    if best == 0:
        return "The goal cannot be reached", f"Every path is longer than {limit}. Raise --max-steps."
    detail = f"Even perfect play arrives within {limit} with a probability of only {best:.2g}."
    return "The goal is practically out of reach", detail


def _possible(model: Model, policy: Ints | None) -> Flags:
    possible: Flags = model.probability > 0
    if policy is not None:
        possible &= (np.arange(possible.shape[1]) == policy[:, np.newaxis])[..., np.newaxis]
    return possible


def _moves(model: Model, policy: Ints | None) -> tuple[list[int], list[int]]:
    going_on = _possible(model, policy) & ~model.terminated
    return going_on.nonzero()[0].tolist(), model.next_state[going_on].tolist()


def _spread(first: Iterable[int], sources: list[int], targets: list[int]) -> set[int]:
    onward: dict[int, set[int]] = {}
    for source, target in zip(sources, targets, strict=True):
        onward.setdefault(source, set()).add(target)
    seen = set(first)
    waiting = list(seen)
    while waiting:
        new = onward.get(waiting.pop(), set()) - seen
        seen |= new
        waiting += new
    return seen
