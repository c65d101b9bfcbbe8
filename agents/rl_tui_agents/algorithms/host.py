"""A user's agent, kept where its calls can be checked, its output caught, and its state copied."""

import builtins
import copy
import io
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.agent_files import SIGNATURES, AgentError, agent_class, blame
from rl_tui_agents.basics import Floats

_LINES_KEPT, _LONGEST_LINE = 200, 300
_THE_GENERATOR = object()  # stands for `rng` in a copy, which belongs to no run


class Call(NamedTuple):
    host: "Host"
    began: float


CALLS: dict[int, Call] = {}  # under way, by thread


def _print(*values: object, **options: Any) -> None:
    """`print` as the agent's file sees it."""
    call = CALLS.get(threading.get_ident())
    if options.get("file") not in (None, sys.stdout, sys.stderr):
        builtins.print(*values, **options)
        return
    options["file"] = text = io.StringIO()
    builtins.print(*values, **options)
    if call:
        call.host.output.extend(
            (call.host.steps + 1, line[:_LONGEST_LINE]) for line in text.getvalue().splitlines()
        )
    if Host.echoes and (call is None or call.host.is_heard):
        sys.stderr.write(text.getvalue())


class Snapshot(NamedTuple):
    agent: object
    output: tuple[tuple[int, str], ...]
    steps: int
    size: int  # roughly, in bytes


class Host:
    echoes: ClassVar[bool] = False  # whether what agents print also goes to stderr

    def __init__(self, path: str, shape: tuple[int, int], gamma: float, rng: Generator) -> None:
        self.path, self.name, self.shape, self.rng = path, Path(path).name, shape, rng
        self.output: deque[tuple[int, str]] = deque(maxlen=_LINES_KEPT)  # with the step of each line
        self.steps, self.is_heard = 0, True
        self.agent: Any = None
        self.agent = self.call("__init__", *shape, gamma, rng)
        q = getattr(self.agent, "q", None)
        if isinstance(q, list) and len(q) > 1 and len(set(map(id, q))) < len(q):
            raise AgentError(f"{self.name}: the rows of q are one and the same list; make q with np.zeros")
        if q is not None and q is getattr(type(self.agent), "q", None):
            raise AgentError(
                f"{self.name}: q belongs to the class, so all runs would share it; make it in __init__"
            )

    def call(self, method: str, *arguments: object) -> Any:
        function = agent_class(self.path, _print) if method == "__init__" else getattr(self.agent, method)
        CALLS[threading.get_ident()] = Call(self, time.monotonic())
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            fault = blame(error, self.path, self._spell(method, arguments))
            fault.details += [
                f"printed: {line}" for step, line in list(self.output)[-5:] if step > self.steps
            ]
            raise fault from error
        finally:
            del CALLS[threading.get_ident()]

    def _spell(self, method: str, arguments: tuple[object, ...]) -> str:
        pairs = [
            f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in zip(SIGNATURES[method], arguments, strict=True)
            if name != "rng"
        ]
        return f"{method}({', '.join(pairs)})"

    def act(self, state: int, epsilon: float) -> int:
        action = self.call("act", int(state), float(epsilon))
        is_whole = isinstance(action, int | np.integer) and not isinstance(action, bool)
        if not is_whole or not 0 <= action < self.shape[1]:
            call, given = self._spell("act", (state, epsilon)), " ".join(repr(action).split())[:60]
            valid = f"an action is an integer from 0 to {self.shape[1] - 1}"
            raise AgentError(f"{self.name}: {call} returned {given}, and {valid}")
        return int(action)

    def learn(self, *arguments: object) -> Floats:
        """Returns the values afterwards."""
        self.call("learn", *arguments)
        q = self.values(arguments)
        self.steps += 1
        return q

    def values(self, after_learning: tuple[object, ...] = ()) -> Floats:
        try:
            q = np.array(self.agent.q, float)
        except Exception as error:
            raise AgentError(
                f"{self.name}: q must be an array of numbers, of shape {self.shape} ({error})"
            ) from error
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
            if isinstance(self.agent.q, np.ndarray):
                self.agent.q[...] = q
            else:
                self.agent.q[:] = q.tolist()
        except Exception as error:
            raise AgentError(f"{self.name}: q must be an array that can be written to ({error})") from error

    def snapshot(self) -> Snapshot:
        parts = getattr(self.agent, "__dict__", {}).values()
        size = sum(
            64 * len(part) if isinstance(part, list | dict | deque | set) else getattr(part, "nbytes", 0)
            for part in parts
        )
        return Snapshot(_copy(self.agent, self.rng, _THE_GENERATOR), tuple(self.output), self.steps, size)

    def restore(self, snapshot: Snapshot) -> None:
        self.agent, self.steps = _copy(snapshot.agent, _THE_GENERATOR, self.rng), snapshot.steps
        self.output = deque(snapshot.output, _LINES_KEPT)


def _copy(agent: object, old_rng: object, new_rng: object) -> object:
    with suppress(Exception):
        return copy.deepcopy(agent, {id(old_rng): new_rng})
    # Something in it cannot be copied, such as an open file. That much is shared.
    twin = copy.copy(agent)
    memo = {id(old_rng): new_rng, id(agent): twin}
    for name, part in vars(agent).items():
        with suppress(Exception):
            vars(twin)[name] = copy.deepcopy(part, memo)
    return twin
