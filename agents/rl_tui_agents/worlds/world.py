"""A world, and drawing from its tables just as Gymnasium's `reset` and `step` do."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import Flags, Floats, InputError, Ints, States, compilable

LAKE, CLIFF, OTHER = "lake", "cliff", "other"
NO_STANDING = "HGC"  # hole, goal and cliff
_MOST_LIVE_OUTCOMES = 32
_DIRECTIONS = {"←": "left", "↓": "down", "→": "right", "↑": "up"}
_OWN_NAMES = {"↓↑→←PD": ("south", "north", "east", "west", "pickup", "dropoff"), "SH": ("stick", "hit")}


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


class Outcome(NamedTuple):
    next_state: int
    reward: float
    terminated: bool
    truncated: bool  # by the world itself; whoever plays keeps to the step limit
    success: bool
    move: int


@dataclass(frozen=True, eq=False)
class World:
    title: str
    kind: str
    n_states: int
    arrows: str  # one character for each action
    max_steps: int
    rows: tuple[str, ...] = ()  # of a grid: S start, F frozen, H hole, G goal, C cliff
    known: Model | None = None
    open_env: Callable[[], Any] | None = None  # where there is no grid
    is_replayable: bool = True
    arguments: str = ""  # of its environment, as JSON

    @property
    def model(self) -> Model:
        if self.known is None:
            raise InputError(
                f"{self.title} has no faithful table of transitions, so nothing exact is known of it"
            )
        return self.known

    @property
    def n_actions(self) -> int:
        return len(self.arrows)

    @property
    def action_names(self) -> tuple[str, ...]:
        return _OWN_NAMES.get(self.arrows) or tuple(
            _DIRECTIONS.get(arrow, str(action)) for action, arrow in enumerate(self.arrows)
        )

    @property
    def most_outcomes(self) -> int:
        return self.known.reward.shape[2] if self.known else _MOST_LIVE_OUTCOMES

    @property
    def width(self) -> int:
        """0 where it is not a grid."""
        return len(self.rows[0]) if self.rows else 0

    @property
    def counts_successes(self) -> bool:
        """Else a policy is judged by its return."""
        return self.kind == LAKE

    @property
    def is_quick(self) -> bool:
        """Whether a policy can be scored between two frames."""
        return self.known is not None and self.n_states * self.max_steps <= 20_000

    @cached_property
    def tiles(self) -> str:
        """One letter for each state."""
        return "".join(self.rows) or "F" * self.n_states

    @cached_property
    def playable(self) -> list[int]:
        """The states in which an agent can ever act."""
        return [state for state, tile in enumerate(self.tiles) if tile not in NO_STANDING]

    @cached_property
    def first_start(self) -> int:
        return max(0, self.tiles.find("S"))

    def highest_return(self, gamma: float) -> float:
        """No discounted return is higher. It lies between ending at once and never ending."""
        model, possible = self.model, self.model.probability > 0
        possible[np.setdiff1d(np.arange(self.n_states), self.playable)] = False
        at_once = model.reward[possible & model.terminated].max(initial=-math.inf)
        each_step = model.reward[possible & ~model.terminated].max(initial=-math.inf)
        for_ever = each_step / (1 - gamma) if gamma < 1 else each_step and math.copysign(math.inf, each_step)
        return float(max(at_once, for_ever))

    def is_same_as(self, other: "World") -> bool:
        if self is not other and self.known and other.known:
            return all(
                np.array_equal(np.asarray(mine), np.asarray(theirs))
                for mine, theirs in zip(self.known, other.known, strict=True)
            )
        return self is other or (
            (self.title, self.max_steps, self.arguments) == (other.title, other.max_steps, other.arguments)
            and not (self.known or other.known)
        )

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
def draw_outcome(model: Model, state: int, action: int, rng: Generator) -> Outcome:
    at = state, action, _draw(model.cumulative[state, action], rng)
    return Outcome(
        model.next_state[at], model.reward[at], model.terminated[at], False, model.success[at], model.move[at]
    )
