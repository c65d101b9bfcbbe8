"""What an algorithm is: tables, a rule that updates them, and an account of each update."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.random import Generator

from rl_tui_agents.algorithms.explanation import Explanation
from rl_tui_agents.basics import Floats

NO_ACTION = -1


class Transition(NamedTuple):
    """One step of experience."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int  # NO_ACTION unless the algorithm needs it
    terminated: bool  # the world ended the episode, so nothing follows next_state
    truncated: bool  # only the step limit ended it, so next_state still has a value


class Parameters(NamedTuple):
    """The settings that an agent acts and learns by, as they stand in this episode."""

    alpha: float
    gamma: float
    epsilon: float
    exploration: int
    random_ties: bool


class Update(NamedTuple):
    """What a rule did to the cell (state, action)."""

    old: float
    read_action: int  # whose value in the next state was used
    bootstrap: float  # that value, or 0 at termination
    td_error: float
    new: float
    table: int = 0  # which table was written, where there are several


class OneTable(NamedTuple):
    q: Floats


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    on_policy: bool

    update: Callable[[Any, Transition, Parameters, Generator], Update]
    explain: Callable[[Transition, Parameters, Update, str], Explanation]
    """Its last argument is the world's arrows, one for each action."""

    make_tables: Callable[[Floats], Any] = OneTable
    """Builds a named tuple of arrays from initial Q-values. The agent acts on its field `q`."""

    shown_tables: Callable[[Any], dict[str, Floats]] = lambda tables: {"Q": tables.q}
    """What is worth watching, by label. Each is states × actions."""

    needs_next_action: bool = False
    """The next action is chosen before the update, and then played."""

    defaults: Mapping[str, object] = field(default_factory=dict)
    """Settings where this algorithm does better than with the common defaults."""
