"""A user's own class as a Gymnasium environment. It needs only `reset`, `step` and its sizes."""

import copy
import inspect
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from rl_tui_agents.basics import InputError
from rl_tui_agents.user_code.agent_files import class_in_file, short_name
from rl_tui_agents.user_code.blame import UserCodeError
from rl_tui_agents.user_code.calls import Call
from rl_tui_agents.user_code.objects import is_object_name, object_named
from rl_tui_agents.user_code.randomness import GLOBAL_GENERATORS


@cache
def _class_in_file(name: str) -> type:
    """Return the class that FILE.py or FILE.py:Class names. The file runs only once."""
    return class_in_file(name, ("reset", "step"), Call(short_name(name), may_write=True), UserCodeError)


def class_or_object(name: str) -> Any:
    """Return what a Python file's name stands for, or the object that was handed to the Python API."""
    return object_named(name) if is_object_name(name) else _class_in_file(name)


def open_own(name: str, arguments: dict[str, Any]) -> Any:
    """Return an environment around a new instance of a class, or around a copy of an object."""
    given = class_or_object(name)
    if arguments and not isinstance(given, type):
        raise InputError("it is already made, so it takes no env-args")
    world = given(**arguments) if isinstance(given, type) else copy.deepcopy(given)
    return world if _is_tabular_env(world) else Adapted(world)


def _is_tabular_env(world: Any) -> bool:
    """Return whether it is like Gymnasium's own tabular worlds. Those keep their wrappers and their looks."""
    if not (isinstance(world, gymnasium.Env) and hasattr(world, "observation_space") and hasattr(world.unwrapped, "P")):
        return False
    parameters = inspect.signature(world.reset).parameters.values()
    return any(each.name == "seed" or each.kind == each.VAR_KEYWORD for each in parameters)


def _sizes_of_table(world: Any) -> tuple[int | None, int | None]:
    """Return the numbers of states and actions that a table `P` implies, if there is one."""
    try:
        rows = world.P.values() if isinstance(world.P, dict) else world.P
        return len(rows), max(map(len, rows))
    except (AttributeError, TypeError, ValueError):
        return None, None


def _space(world: Any, name: str, size: str, implied: int | None) -> spaces.Space[Any]:
    """Return the space that is in the attribute `name`, or else one as large as the attribute `size` says."""
    space = getattr(world, name, None)
    if isinstance(space, spaces.Space):
        return space
    count = getattr(world, size, getattr(space, "n", implied))
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"{type(world).__name__} needs a whole number {size}, or a Gymnasium space {name}")
    return spaces.Discrete(int(count))


class Adapted(gymnasium.Env[Any, Any]):
    """A user's object with Gymnasium's interface. Each episode depends on its seed alone, so a run can go back."""

    def __init__(self, world: Any) -> None:
        for method in ("reset", "step"):
            if not callable(getattr(world, method, None)):
                raise InputError(f"{type(world).__name__} needs a method {method}")
        self.world = world
        n_states, n_actions = _sizes_of_table(world)
        self.observation_space = _space(world, "observation_space", "n_states", n_states)
        self.action_space = _space(world, "action_space", "n_actions", n_actions)
        self.metadata = getattr(world, "metadata", self.metadata)
        self._takes_seed = "seed" in inspect.signature(world.reset).parameters
        self._seed(0)

    def _seed(self, seed: int) -> None:
        """Seed this world's stand-ins for the global generators, and any generator that it keeps in an attribute."""
        self._numpy = np.random.PCG64([seed, 0])
        self._python = random.Random(seed).getstate()
        for place, part in enumerate(getattr(self.world, "__dict__", {}).values(), start=1):
            if isinstance(part, np.random.Generator):
                part.bit_generator.state = type(part.bit_generator)([seed, place]).state
            elif isinstance(part, random.Random | np.random.RandomState):
                part.seed((seed + place) % 2**32)

    @contextmanager
    def _own_chance(self) -> Iterator[None]:
        """Make `random` and `np.random` draw from streams that belong to this world."""
        numpy: Any = np.random
        with GLOBAL_GENERATORS:
            shared = numpy.get_bit_generator(), random.getstate()
            numpy.set_bit_generator(self._numpy)
            random.setstate(self._python)
            try:
                yield
            finally:
                self._python = random.getstate()
                numpy.set_bit_generator(shared[0])
                random.setstate(shared[1])

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self._seed(seed)
        with self._own_chance():
            answer = self.world.reset(seed=seed) if self._takes_seed else self.world.reset()
        if answer is None:
            raise TypeError("reset must return the first observation")
        has_info = isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict | None)
        return answer[0] if has_info else answer, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        with self._own_chance():
            answer = self.world.step(action)
        if not isinstance(answer, tuple | list) or not 3 <= len(answer) <= 5:
            raise TypeError("step must return the next observation, the reward and done, and at most two more")
        observation, reward, is_done, *more = answer
        fourth = more[0] if more else None
        if len(answer) == 5 or isinstance(fourth, bool | np.bool_):
            return observation, reward, bool(is_done), bool(fourth), {}
        is_late = isinstance(fourth, dict) and bool(fourth.get("TimeLimit.truncated"))  # the old gym's way
        return observation, reward, bool(is_done) and not is_late, is_late, {}

    def render(self) -> Any:
        self.world.render_mode = self.render_mode
        return self.world.render()
