"""An agent's tables as plain named arrays: making them, finding them, and checking ones from a file."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from rl_tui_agents.algorithms.base import Setup
from rl_tui_agents.algorithms.cells import Cells
from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.planning.value_iteration import refuse_unbounded
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.worlds.world import World


def checked_values(q: ArrayLike, world: World) -> Floats:
    """A copy of a Q-table that someone has given."""
    shape = (world.n_states, world.n_actions)
    try:
        values = np.array(q, float)
    except (TypeError, ValueError):
        raise InputError(f"the Q-table must be an array of numbers, of shape {shape}") from None
    if values.shape != shape:
        raise InputError(f"the Q-table must have shape {shape}, not {values.shape}")
    for state, action in np.argwhere(~np.isfinite(values)):
        raise InputError(f"the value of action {action} in state {state} is {values[state, action]}")
    return values


def make_tables(settings: Settings, q: Floats | None, rng: Generator) -> Any:
    world, title, lowest = settings.world, settings.algorithm.title, settings.lowest_start
    shape = (world.n_states, world.n_actions)
    if settings.algorithm.act and settings.exploration != "epsilon-greedy":
        raise InputError(f"{title} explores in its own way, so exploration cannot be set")
    refuse_unbounded(world, settings.gamma)
    if lowest == math.inf:
        raise InputError(f"{title} needs a highest return, and at gamma 1 these rewards have none")
    default = lowest if settings.algorithm.is_optimistic else 0.0
    start = np.full(shape, next(each for each in (q, settings.initial_q, default) if each is not None), float)
    if start[world.playable].min() < lowest:
        raise InputError(f"{title} only lowers values, so they must all start at {lowest:g} or above")
    setup = Setup(
        settings.own,
        world.max_steps,
        world.most_outcomes,
        world.width,
        settings.seed,
        settings.gamma,
        rng,
    )
    return settings.algorithm.make_tables(start, setup)


def _parts(tables: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, part in tables._asdict().items():
        yield prefix + name, part
        if hasattr(part, "_asdict"):
            yield from _parts(part, f"{prefix}{name}_")


def named_arrays(tables: Any) -> dict[str, NDArray[Any]]:
    """Those that can change."""
    parts = _parts(tables, "table_")
    return {name: part for name, part in parts if isinstance(part, np.ndarray) and part.flags.writeable}


def indices_fit(tables: Any) -> bool:
    """By convention, uint32 holds states and uint8 actions, and no integer is negative."""
    limits = dict(zip(("uint32", "uint8"), tables.q.shape, strict=True))
    for array in named_arrays(tables).values():
        for part in [array[name] for name in array.dtype.names] if array.dtype.names else [array]:
            if part.dtype.kind in "iu" and not 0 <= part.min() <= part.max() < limits.get(
                part.dtype.name, 2**62
            ):
                return False
    return all(
        part.length[0] <= len(part.states) for _, part in _parts(tables, "") if isinstance(part, Cells)
    )
