"""A world: a Markov decision process with named states and actions, and perhaps a geometry."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import Flags, Floats, InputError, Ints, States
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Outcome
from rl_tui_agents.worlds.grids import ARROWS, Grid
from rl_tui_agents.worlds.naming import Naming

_MOST_LIVE_OUTCOMES = 32


class Action(NamedTuple):
    """What an action is called: in one character, and in a word."""

    symbol: str
    name: str


def moves(arrows: str) -> tuple[Action, ...]:
    names = {arrow: name for name, arrow in ARROWS.items()}
    return tuple(Action(arrow, names[arrow]) for arrow in arrows)


@compilable
class Model(NamedTuple):
    """A world's probabilities. It draws from them just as Gymnasium's `reset` and `step` do."""

    # These are states × actions × outcomes.
    probability: Floats
    cumulative: Floats
    next_state: States
    reward: Floats
    terminated: Flags
    success: Flags
    move: Ints
    # These have an entry for each state in which an episode can begin.
    start_states: States
    start_probability: Floats
    start_cumulative: Floats
    max_steps: int

    def reset(self, rng: Generator) -> int:
        return int(self.start_states[_draw(self.start_cumulative, rng)])

    def take(self, state: int, action: int, rng: Generator) -> Outcome:
        at = (state, action, _draw(self.cumulative[state, action], rng))
        return Outcome(
            self.next_state[at], self.reward[at], self.terminated[at], False, self.success[at], self.move[at]
        )

    def assume_sizes(self, n_actions: int, n_outcomes: int) -> None:
        assert self.cumulative.shape[1] == self.next_state.shape[1] == n_actions
        assert self.cumulative.shape[2] == self.next_state.shape[2] == n_outcomes


@compilable
def _draw(cumulative: Floats, rng: Generator) -> int:
    """The first index whose cumulative probability exceeds one draw, or 0 if rounding left none."""
    draw = rng.random()
    index = 0
    for candidate in range(len(cumulative)):
        index += 1 if cumulative[candidate] <= draw else 0
    return index if index < len(cumulative) else 0


@dataclass(frozen=True, eq=False)
class World:
    """It is played from its `exact_model` if it has one, and else in what `open_env` makes."""

    title: str
    n_states: int
    actions: tuple[Action, ...]
    max_steps: int
    exact_model: Model | None = None
    open_env: Callable[[], Any] | None = None
    arguments: str = ""  # of its environment, as JSON
    grid: Grid | None = None
    naming: Naming | None = None  # else a state goes by its number
    counts_successes: bool = False  # else a policy is judged by its return
    is_replayable: bool = True

    @property
    def has_model(self) -> bool:
        return self.exact_model is not None

    @property
    def model(self) -> Model:
        if self.exact_model is None:
            raise InputError(f"{self.title} has no faithful table of transitions, so nothing exact is known of it")
        return self.exact_model

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @cached_property
    def symbols(self) -> str:
        return "".join(action.symbol for action in self.actions)

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(action.name for action in self.actions)

    @property
    def most_outcomes(self) -> int:
        return self.model.reward.shape[2] if self.has_model else _MOST_LIVE_OUTCOMES

    @property
    def is_quick(self) -> bool:
        """Whether a policy can be scored between two frames."""
        return self.has_model and self.n_states * self.max_steps <= 20_000

    @cached_property
    def playable(self) -> list[int]:
        """The states in which an agent can ever act."""
        return list(filter(self.can_act_in, range(self.n_states)))

    @property
    def first_start(self) -> int:
        return self.grid.first_start if self.grid else 0

    def can_act_in(self, state: int) -> bool:
        return not self.grid or self.grid.tiles[state].can_act

    def state_name(self, state: int) -> str:
        return self.naming.name(state) if self.naming else str(state)

    def describe(self, state: int) -> str:
        """Such as "hole 5", a naming's words, or only the number."""
        if self.naming:
            return self.naming.describe(state)
        return str(state) if not self.grid or self.can_act_in(state) else f"{self.grid.tiles[state].name} {state}"

    def checked_action(self, action: object) -> int:
        if not isinstance(action, int | np.integer) or action not in range(self.n_actions):
            raise InputError(f"the action must be from 0 to {self.n_actions - 1}, not {action!r}")
        return int(action)

    def highest_return(self, gamma: float) -> float:
        """No discounted return is higher. It lies between ending at once and never ending."""
        model = self.model
        possible = model.probability > 0
        possible[np.setdiff1d(np.arange(self.n_states), self.playable)] = False
        at_once = model.reward[possible & model.terminated].max(initial=-math.inf)
        each_step = model.reward[possible & ~model.terminated].max(initial=-math.inf)
        for_ever = each_step / (1 - gamma) if gamma < 1 else each_step and math.copysign(math.inf, each_step)
        return float(max(at_once, for_ever))

    def is_same_as(self, other: "World") -> bool:
        if self is other or self.has_model != other.has_model:
            return self is other
        if self.has_model:
            pairs = zip(self.model, other.model, strict=True)
            return all(np.array_equal(np.asarray(mine), np.asarray(theirs)) for mine, theirs in pairs)
        return (self.title, self.max_steps, self.arguments) == (other.title, other.max_steps, other.arguments)

    def spell(self, policy: Ints) -> str:
        return "".join(self.symbols[action] for action in policy)

    def at_start(self, values: Floats) -> float:
        """The mean of per-state values over where episodes begin."""
        return float(values[self.model.start_states] @ self.model.start_probability)
