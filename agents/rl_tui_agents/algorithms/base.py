"""What an algorithm is: tables, a rule that updates them, and an account of each update."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.random import Generator
from numpy.typing import NDArray

from rl_tui_agents.algorithms.explanation import Explanation, Sheet
from rl_tui_agents.basics import Floats
from rl_tui_agents.parsing import Setting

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
    is_first: bool = False  # of its episode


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
    table: int = 0  # which of the shown tables was written, where there are several


class Setup(NamedTuple):
    """What an agent may know before it starts."""

    own: Mapping[str, Any]  # the values of its own settings
    max_steps: int
    most_outcomes: int  # that one action can have
    width: int  # 0 unless the states form a grid
    seed: int
    gamma: float
    rng: Generator  # the one that its updates are given


class OneTable(NamedTuple):
    q: Floats


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    on_policy: bool

    update: Callable[[Any, Transition, Parameters, Generator], Update]
    explain: Callable[[Any, Transition, Parameters, Update, str], Explanation]
    """Given the tables just after the update and, last, the world's arrows."""

    make_tables: Callable[[Floats, Setup], Any] = lambda q, setup: OneTable(q)
    """Builds a named tuple from initial Q-values. The agent acts on its field `q`.

    Its writeable arrays, also those in nested named tuples, are all of the agent's state.
    """

    shown_tables: Callable[[Any], dict[str, NDArray[Any]]] = lambda tables: {"Q": tables.q}
    """The rows of the Q-table panel, by label. Each is states × actions, and the last is acted on."""

    overlays: Callable[[Any], dict[str, NDArray[Any]]] = lambda tables: {}
    """Further states × actions arrays that are worth seeing on the lake."""

    sheet: Callable[[Any, str], Sheet] | None = None
    """Whatever else it keeps, as a list."""

    act: Callable[[Any, int, Parameters, Generator], tuple[int, int]] | None = None
    """For an agent that explores in its own way. It is asked for a next action even at termination."""

    needs_next_action: bool = False
    """The next action is chosen before the update, and then played."""

    writes_elsewhere: bool = False
    """A step does not simply write the cell just played. The tables' field `touched` lists what it wrote."""

    is_optimistic: bool = False
    """It has no step size, and must start from values that no return can exceed."""

    compiles: bool = True

    settings: tuple[Setting, ...] = ()
    """Its own."""

    defaults: Mapping[str, object] = field(default_factory=dict)
    """Settings where this algorithm does better than with the common defaults."""
