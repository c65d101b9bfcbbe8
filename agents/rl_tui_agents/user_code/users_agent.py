"""Running a user's agent class: checking each call of it, catching what it prints, and copying its state."""

import copy
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import Floats
from rl_tui_agents.experience.steps import Transition
from rl_tui_agents.user_code.agent_files import SIGNATURES, agent_class, agents_inherited_from, short_name
from rl_tui_agents.user_code.blame import AgentError, blame
from rl_tui_agents.user_code.calls import Call
from rl_tui_agents.user_code.randomness import noticing_other_randomness

_LINES_KEPT = 200
_LONGEST_LINE = 300
_BYTES_PER_ITEM = 64
_CALLS_WATCHED = 150  # for other randomness; watching is slow
_THE_GENERATOR = object()  # stands for `rng` in a copy, which belongs to no run


class Snapshot(NamedTuple):
    """A user's agent as it was at one step."""

    agent: object
    output: tuple[tuple[int, str], ...]
    steps: int
    size: int  # roughly, in bytes
    has_own_randomness: bool


class UsersAgent:
    """The wrapper through which rl-tui calls one user's agent. None of the user's code runs until `start`."""

    echoes: ClassVar[bool] = False  # whether what agents print also goes to stderr

    def __init__(self, path: str, shape: tuple[int, int], gamma: float, rng: Generator) -> None:
        self.path = path
        self.name = short_name(path)
        self.shape = shape
        self.gamma = gamma
        self.rng = rng
        self.output: deque[tuple[int, str]] = deque(maxlen=_LINES_KEPT)  # with the step of each line
        self.steps = 0
        self.may_write = True  # not while it replays steps that it has taken before
        self.logged_steps = 0  # that it took before it was saved
        self.has_own_randomness = False
        self.instance: Any = None
        self._calls = 0

    def start(self) -> None:
        """Make the agent, and refuse the usual mistakes in making its table."""
        make = agent_class(self.path, self._new_call())
        self.instance = self._call(make, "__init__", *self.shape, self.gamma, self.rng)
        q = getattr(self.instance, "q", None)
        if isinstance(q, list) and len(q) > 1 and len(set(map(id, q))) < len(q):  # `[[0] * actions] * states`
            raise AgentError(f"{self.name}: the rows of q are one and the same list; make q with np.zeros")
        if q is not None and q is getattr(type(self.instance), "q", None):
            raise AgentError(f"{self.name}: q belongs to the class, so all runs would share it; make it in __init__")
        self.values()  # so that a faulty table is named before anything is written to it

    @property
    def choice_of_class(self) -> str:
        """A request to name one class, if the file holds several agents and none was named."""
        chosen = type(self.instance).__name__
        others = agents_inherited_from(type(self.instance))
        if not others or self.name.endswith(f":{chosen}"):
            return ""
        return f"{self.name} holds {chosen} and {' and '.join(others)}; name one, as in {self.name}:{chosen}"

    def _new_call(self) -> Call:
        call = Call(self.name, self.may_write, self._printed)
        call.may_append = self.steps >= self.logged_steps
        return call

    def _printed(self, text: str) -> None:
        self.output.extend((self.steps + 1, line[:_LONGEST_LINE]) for line in text.splitlines())
        if self.echoes and self.may_write:
            sys.stderr.write(text)

    def _notice_own_randomness(self) -> None:
        self.has_own_randomness = True

    def _call(self, function: Callable[..., Any], method: str, *arguments: object) -> Any:
        """Call a method of the user's. An error in it is raised with its line, and with what it last printed."""
        self._calls += 1
        try:
            with self._new_call():
                if self._calls > _CALLS_WATCHED or self.has_own_randomness:
                    return function(*arguments)
                with noticing_other_randomness(self._notice_own_randomness):
                    return function(*arguments)
        except (Exception, SystemExit) as error:
            fault = blame(error, self.name, self._spell(method, arguments), AgentError)
            fault.details += [f"printed: {line}" for step, line in list(self.output)[-5:] if step > self.steps]
            raise fault from error

    def _spell(self, method: str, arguments: tuple[object, ...]) -> str:
        """Return a call as it would be written, such as `act(state=3, epsilon=0.1)`."""
        pairs = [
            f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in zip(SIGNATURES[method], arguments, strict=True)
            if name != "rng"
        ]
        return f"{method}({', '.join(pairs)})"

    def act(self, state: int, epsilon: float) -> int:
        action = self._call(self.instance.act, "act", int(state), float(epsilon))
        is_integer = isinstance(action, int | np.integer) and not isinstance(action, bool)
        if not is_integer or not 0 <= action < self.shape[1]:
            call = self._spell("act", (state, epsilon))
            given = " ".join(repr(action).split())[:60]
            valid = f"an action is an integer from 0 to {self.shape[1] - 1}"
            raise AgentError(f"{self.name}: {call} returned {given}, and {valid}")
        return int(action)

    def learn(self, step: Transition, alpha: float) -> Floats:
        """Let the agent learn from a step, given as plain Python values, and return its Q-values afterwards."""
        played = (int(step.state), int(step.action), float(step.reward), int(step.next_state), int(step.next_action))
        arguments = (*played, bool(step.terminated), bool(step.truncated), float(alpha))
        self._call(self.instance.learn, "learn", *arguments)
        q = self.values(arguments)
        self.steps += 1
        return q

    def values(self, after_learning: tuple[object, ...] = ()) -> Floats:
        """Return a copy of the agent's table, once it is checked. `after_learning` are the arguments to blame."""
        try:
            q = np.array(self.instance.q, float)
        except Exception as error:
            raise AgentError(f"{self.name}: q must be an array of numbers, of shape {self.shape} ({error})") from error
        if q.shape == self.shape and not np.isnan(q).any():
            return q
        when = self._spell("learn", after_learning) if after_learning else "__init__"
        if q.shape != self.shape:
            raise AgentError(
                f"{self.name}: q must have shape {self.shape}, states × actions, not {q.shape}; after {when}"
            )
        raise AgentError(f"{self.name}: q{np.argwhere(np.isnan(q))[0].tolist()} is NaN after {when}")

    def set_values(self, q: Floats) -> None:
        try:
            if isinstance(self.instance.q, np.ndarray):
                self.instance.q[...] = q
            else:
                self.instance.q[:] = q.tolist()
        except Exception as error:
            raise AgentError(f"{self.name}: q must be an array that can be written to ({error})") from error

    def snapshot(self) -> Snapshot | None:
        if self.instance is None:
            return None
        parts = getattr(self.instance, "__dict__", {}).values()
        size = sum(
            _BYTES_PER_ITEM * len(part) if isinstance(part, list | dict | deque | set) else getattr(part, "nbytes", 0)
            for part in parts
        )
        agent = _copy(self.instance, self.rng, _THE_GENERATOR)
        return Snapshot(agent, tuple(self.output), self.steps, size, self.has_own_randomness)

    def restore(self, snapshot: Snapshot) -> None:
        self.instance = _copy(snapshot.agent, _THE_GENERATOR, self.rng)
        self.steps = snapshot.steps
        self.output = deque(snapshot.output, _LINES_KEPT)
        self.has_own_randomness |= snapshot.has_own_randomness


def _copy(agent: object, old_rng: object, new_rng: object) -> object:
    """Return a deep copy of an agent, with `new_rng` wherever it held `old_rng`."""
    with suppress(Exception):
        return copy.deepcopy(agent, {id(old_rng): new_rng})
    # Something in it cannot be copied, such as an open file. That much is shared.
    duplicate = copy.copy(agent)
    memo = {id(old_rng): new_rng, id(agent): duplicate}
    for name, part in vars(agent).items():
        with suppress(Exception):
            vars(duplicate)[name] = copy.deepcopy(part, memo)
    return duplicate
