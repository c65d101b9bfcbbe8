"""A world: a Markov decision process with named states and actions, and perhaps a geometry."""

import math
import string
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, InputError, Ints
from rl_tui_agents.worlds.grids import ARROWS, DIAGONALS, Grid
from rl_tui_agents.worlds.model import Model
from rl_tui_agents.worlds.naming import Naming, StateMap

MOST_PAIRS = 100_000
MOST_STEPS = 10_000  # of an episode
USUAL_STEP_LIMIT = 200  # for a world that has no limit of its own
USUAL_GAMMA = 0.99  # for a world that has no discount of its own
ACTION_SYMBOLS = string.digits + string.ascii_uppercase
_MOST_LIVE_OUTCOMES = 32


class Action(NamedTuple):
    """What an action is called: in one character, and in a word."""

    symbol: str
    name: str


def moves(arrows: str) -> tuple[Action, ...]:
    """Return the actions that these arrows stand for."""
    names = {arrow: name for name, arrow in (ARROWS | DIAGONALS).items()}
    return tuple(Action(arrow, names[arrow]) for arrow in arrows)


@dataclass(frozen=True, eq=False)
class World:
    """A place to learn in. It is played from its `exact_model`, or else in an environment that `open_env` makes."""

    title: str
    n_states: int
    actions: tuple[Action, ...]
    max_steps: int
    exact_model: Model | None = None
    why_no_model: str = ""  # the test that its table failed, if it has a table and no model
    has_estimated_starts: bool = False  # the model's chances of each start are shares of many resets
    state_attributes: tuple[str, ...] = ()  # setting these puts its environment into a state
    open_env: Callable[[], Any] | None = None
    arguments: str = ""  # of its environment, as JSON
    argument_names: tuple[str, ...] = ()  # those that `--env-args` can set
    grid: Grid | None = None
    naming: Naming | None = None  # else a state goes by its number
    counts_successes: bool = False  # else a policy is judged by its return
    has_success: bool = True  # else an episode only ends, and is neither won nor lost
    is_known_to_end: bool = True  # else it has no model, and random play has only ever run out of time
    is_replayable: bool = True
    offered: Flags | None = None  # states × actions, where not every state has every action
    gamma: float | None = None  # the discount that it is meant for
    value_map: Ints | None = None  # its states in rows and columns, for a script that has no values for actions

    @property
    def has_model(self) -> bool:
        return self.exact_model is not None

    @property
    def has_actions(self) -> bool:
        """Whether its table has a value for each action, and not only for each state."""
        return self.value_map is None

    @property
    def model(self) -> Model:
        self.require_model()
        assert self.exact_model is not None
        return self.exact_model

    def require_model(self) -> None:
        """Raise InputError, with the reason, if this world has no exact model."""
        if not self.has_model:
            why = self.why_no_model or "it has no table P of where each action leads"
            raise InputError(f"{self.title} has no exact model: {why}")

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
        """The most outcomes that one action can have."""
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
        """The state to show before the first step."""
        if self.grid:
            return self.grid.first_start
        return 0 if self.offered is None else int(self.model.start_states[0])

    def can_act_in(self, state: int) -> bool:
        if self.offered is not None and not self.offered[state].any():
            return False
        return not self.grid or self.grid.tiles[state].can_act

    @cached_property
    def available(self) -> Flags:
        """Which actions each state has. One in which no agent acts has them all, so that its highest value is 0."""
        if self.offered is None:
            return np.ones((self.n_states, self.n_actions), bool)
        return np.asarray(self.offered | ~self.offered.any(axis=1, keepdims=True))

    @cached_property
    def lacks_actions(self) -> bool:
        return not self.available.all()

    def masked(self, q: Floats) -> Floats:
        """Return the table with -inf for each action that a state lacks, so that no maximum or policy picks it."""
        return np.where(self.available, q, -np.inf) if self.lacks_actions else q

    @cached_property
    def pairs(self) -> Flags:
        """Which pairs of a state and an action can be played."""
        pairs = np.zeros_like(self.available)
        pairs[self.playable] = self.available[self.playable]
        return pairs

    def state_name(self, state: int) -> str:
        return self.naming.name(state) if self.naming else str(state)

    def describe(self, state: int) -> str:
        """Return a state in words, such as "hole 5", or else its number."""
        if self.naming:
            return self.naming.describe(state)
        if not self.grid or self.can_act_in(state):
            return str(state)
        tile = self.grid.tiles[state]
        if tile.is_exit:
            return f"exit on tile {state}"  # exits are labelled with their rewards, and "exit 1" reads as one
        return f"{tile.name} {state}"

    def maps(self) -> list[StateMap]:
        """Return the maps on which a policy is printed or drawn, if the states have such an order."""
        if self.grid:
            return [StateMap("", np.arange(self.n_states).reshape(self.grid.height, self.grid.width))]
        return self.naming.maps() if self.naming else []

    def checked_action(self, action: object) -> int:
        if not isinstance(action, int | np.integer) or action not in range(self.n_actions):
            raise InputError(f"the action must be from 0 to {self.n_actions - 1}, not {action!r}")
        return int(action)

    def action_named(self, text: str) -> int:
        """Read an action's name or symbol, such as `left` or `←`."""
        names = [name.lower() for name in (*self.action_names, *self.symbols)]
        if text.lower() not in names:
            raise InputError(f"must be one of {', '.join(self.action_names)}, not {text!r}")
        return names.index(text.lower()) % self.n_actions

    def highest_return(self, gamma: float) -> float:
        """Return a bound on any discounted return: the better of ending at once and never ending."""
        model = self.model
        possible = model.probability > 0
        possible[np.setdiff1d(np.arange(self.n_states), self.playable)] = False
        reward = model.reward + model.first_bonus
        at_once = reward[possible & model.terminated].max(initial=-math.inf)
        each_step = reward[possible & ~model.terminated].max(initial=-math.inf)
        if gamma < 1:
            return float(max(at_once, each_step / (1 - gamma)))
        for_ever = math.copysign(math.inf, each_step) if each_step else 0.0
        return float(max(at_once, for_ever))

    def is_same_as(self, other: "World") -> bool:
        """Return whether the two play alike, whatever settings they came from."""
        if self is other:
            return True
        if self.has_model != other.has_model:
            return False
        if self.has_model:
            pairs = zip(self.model, other.model, strict=True)
            return all(np.array_equal(np.asarray(mine), np.asarray(theirs)) for mine, theirs in pairs)
        return (self.title, self.max_steps, self.arguments) == (other.title, other.max_steps, other.arguments)

    def spell(self, policy: Ints) -> str:
        """Return a policy as one symbol for each state."""
        return "".join(self.symbols[action] for action in policy)

    def at_start(self, values: Floats) -> float:
        """Return the mean value of the states in which episodes begin."""
        return float(values[self.model.start_states] @ self.model.start_probability)
