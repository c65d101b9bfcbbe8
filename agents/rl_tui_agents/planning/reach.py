"""Where an agent can get to at all, and how well anyone could do."""

from collections.abc import Iterable

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.worlds.world import Model


def reachable(model: Model, policy: Ints | None = None) -> list[int]:
    """The states in which an agent can come to act, following the policy if one is given."""
    sources, targets = _moves(model, policy)
    return sorted(_spread(model.start_states.tolist(), sources, targets))


def trapped(model: Model, policy: Ints) -> list[int]:
    """The states that the policy can reach, and from which it can never end an episode."""
    sources, targets = _moves(model, policy)
    exits = np.flatnonzero((_possible(model, policy) & model.terminated).any(axis=(1, 2)))
    return sorted(set(reachable(model, policy)) - _spread(exits.tolist(), targets, sources))


def best_success_rate(model: Model) -> float:
    """The most that any play can win within the step limit, even play that watches the clock."""
    at_once = (model.probability * model.success).sum(axis=2)
    going_on = model.probability * ~model.terminated
    chance = np.zeros(len(at_once))
    for _ in range(model.max_steps):
        before, chance = (
            chance,
            (at_once + np.einsum("sao,sao->sa", going_on, chance[model.next_state])).max(axis=1),
        )
        if np.allclose(before, chance, rtol=1e-9, atol=0):
            break
    return float(chance[model.start_states] @ model.start_probability)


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
