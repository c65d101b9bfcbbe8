"""A run's state as plain named arrays: the first values, and copies to come back to."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.planning.optimum import refuse_unbounded
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.user_code.users_agent import Snapshot
from rl_tui_agents.worlds.world import World


def checked_values(q: ArrayLike, world: World) -> Floats:
    """Return a copy of a Q-table that someone has given, if it fits the world."""
    shape = (world.n_states, world.n_actions)
    try:
        values = np.array(q, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"the Q-table must be an array of numbers, of shape {shape}") from None
    if values.shape != shape:
        raise InputError(f"the Q-table must have shape {shape}, not {values.shape}")
    for state, action in np.argwhere(~np.isfinite(values) & world.available):
        raise InputError(f"the value of action {action} in state {state} is {values[state, action]}")
    return world.masked(values)


def first_values(settings: Settings, given: Floats | None) -> Floats:
    """Return the table that an agent starts with: the given one, `initial_q`, an optimistic one, or zeros."""
    world = settings.world
    refuse_unbounded(world, settings.gamma)
    lowest = _optimistic_bound(settings) if settings.algorithm.starts_optimistic else None
    start = next(each for each in (given, settings.initial_q, lowest, 0.0) if each is not None)
    if world.lacks_actions and settings.algorithm.needs_every_action:
        raise InputError(f"{settings.algorithm.title} needs every action in every state, and {world.title} lacks some")
    q = world.masked(np.full((world.n_states, world.n_actions), start, float))
    if lowest is not None and q[world.pairs].min() < lowest:
        raise InputError(
            f"{settings.algorithm.title} only lowers values, so they must all start at {lowest:g} or above"
        )
    return q


def _optimistic_bound(settings: Settings) -> float:
    """Return a value that no return can exceed."""
    title = settings.algorithm.title
    if not settings.world.has_model:
        if settings.initial_q is None:
            raise InputError(f"{title} needs the highest return of {settings.env} as initial-q")
        return settings.initial_q  # the user vouches for it
    bound = settings.world.highest_return(settings.gamma)
    if bound == math.inf:
        raise InputError(f"{title} needs a highest return, and at gamma 1 these rewards have none")
    return bound


def changing_arrays(path: str, thing: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the arrays of a named tuple that can change, however deep, with paths such as agent.touched.states."""
    if isinstance(thing, np.ndarray) and thing.flags.writeable and thing.size:
        yield path, thing
    for name in getattr(thing, "_fields", ()):
        yield from changing_arrays(f"{path}.{name}", getattr(thing, name))


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that is needed to carry a run on from one step."""

    arrays: dict[str, NDArray[Any]]
    generators: tuple[dict[str, Any], ...]
    users_agent: Snapshot | None = None  # it is not plain data, and is never saved

    @cached_property
    def steps(self) -> int:
        return int(self.arrays["progress"]["steps"][0])

    @cached_property
    def episodes(self) -> int:
        return int(self.arrays["progress"]["episodes"][0])

    @cached_property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values()) + (self.users_agent.size if self.users_agent else 0)
