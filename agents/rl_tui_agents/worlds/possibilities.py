"""Making a model from a list of what each action can lead to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.worlds.model import Model


class Possibility(NamedTuple):
    """One outcome of an action."""

    chance: float
    next_state: int
    reward: float = 0.0
    ends: bool = False
    success: bool = False
    move: int = -1  # the direction really taken, where that is not the action's own
    noise: float = 0.0  # the standard deviation of the reward
    first_bonus: float = 0.0


Possibilities = Mapping[tuple[int, int], Sequence[Possibility]]  # by state and action


def offered_in(possibilities: Possibilities, shape: tuple[int, int]) -> Flags:
    offered = np.zeros(shape, bool)
    offered[tuple(np.array(list(possibilities)).T)] = True
    return offered


def model_of(
    possibilities: Possibilities, shape: tuple[int, int], starts: Floats, max_steps: int, least_outcomes: int = 1
) -> Model:
    """An action that a state does not have stands for its first one. A state that has none is never left."""
    offered = offered_in(possibilities, shape)
    table = np.zeros((*shape, max(least_outcomes, *map(len, possibilities.values())), len(Possibility._fields)))
    for state, action in np.ndindex(shape):
        first = possibilities.get((state, int(offered[state].argmax())), [Possibility(1, state, ends=True)])
        listed = possibilities.get((state, action), first)
        table[state, action, : len(listed)] = listed
    chance, next_state, reward, ends, success, move, noise, first_bonus = np.moveaxis(table, -1, 0).copy()
    start_states = np.flatnonzero(starts).astype(np.uint32)
    return Model(
        probability=chance,
        cumulative=chance.cumsum(axis=-1),
        next_state=next_state.astype(np.uint32),
        reward=reward,
        terminated=ends > 0,
        success=success > 0,
        move=np.where(move < 0, np.arange(shape[1])[:, np.newaxis], move).astype(np.int64),
        noise=noise,
        first_bonus=first_bonus,
        start_states=start_states,
        start_probability=starts[start_states],
        start_cumulative=starts[start_states].cumsum(),
        max_steps=max_steps,
    )
