"""A world as tables, and drawing from them just as Gymnasium's `reset` and `step` do."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import Flags, Floats, Ints, States, compilable


class Model(NamedTuple):
    """The arrays up to `move` are states × actions × outcomes."""

    probability: Floats
    cumulative: Floats
    next_state: States
    reward: Floats
    terminated: Flags
    success: Flags
    move: Ints  # the direction really taken; it differs from the action after a slip
    start_states: States
    start_probability: Floats
    start_cumulative: Floats
    max_steps: int


@dataclass(frozen=True, eq=False)
class World:
    title: str
    rows: tuple[str, ...]  # S start, F frozen, H hole, G goal
    arrows: str  # one for each action
    model: Model

    @property
    def n_states(self) -> int:
        return int(self.model.reward.shape[0])

    @property
    def n_actions(self) -> int:
        return len(self.arrows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def tiles(self) -> str:
        """One letter for each state."""
        return "".join(self.rows)

    @cached_property
    def playable(self) -> list[int]:
        """The states in which an agent can ever act."""
        return [state for state, tile in enumerate(self.tiles) if tile not in "HG"]

    def highest_return(self, gamma: float) -> float:
        """No discounted return is higher. It lies between ending at once and never ending."""
        model, possible = self.model, self.model.probability > 0
        possible[np.setdiff1d(np.arange(self.n_states), self.playable)] = False
        at_once = model.reward[possible & model.terminated].max(initial=-math.inf)
        each_step = model.reward[possible & ~model.terminated].max(initial=-math.inf)
        for_ever = each_step / (1 - gamma) if gamma < 1 else each_step and math.copysign(math.inf, each_step)
        return float(max(at_once, for_ever))

    def spell(self, policy: Ints) -> str:
        return "".join(self.arrows[action] for action in policy)

    def at_start(self, values: Floats) -> float:
        """The mean of per-state values over where episodes begin."""
        return float(values[self.model.start_states] @ self.model.start_probability)


@compilable
def _draw(cumulative: Floats, rng: Generator) -> int:
    """The first index whose cumulative probability exceeds one draw, or 0 if rounding left none."""
    draw = rng.random()
    index = 0
    for candidate in range(len(cumulative)):
        index += int(cumulative[candidate] <= draw)
    return index if index < len(cumulative) else 0


@compilable
def draw_start(model: Model, rng: Generator) -> int:
    return int(model.start_states[_draw(model.start_cumulative, rng)])


@compilable
def draw_outcome(model: Model, state: int, action: int, rng: Generator) -> tuple[int, int, int]:
    """An index into the model's arrays."""
    return state, action, _draw(model.cumulative[state, action], rng)
