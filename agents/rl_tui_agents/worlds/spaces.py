"""Numbering the observations of a discrete space."""

import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from rl_tui_agents.basics import InputError


def _ranges(space: Space[Any]) -> list[range]:
    if isinstance(space, spaces.Discrete):
        return [range(int(space.start), int(space.start + space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        return [range(start, start + n) for start, n in zip(space.start.flat, space.nvec.flat, strict=True)]
    if isinstance(space, spaces.MultiBinary):
        return [range(2)] * math.prod(space.shape)
    if isinstance(space, spaces.Box) and space.low.dtype.kind in "iu" and space.is_bounded() and space.low.size < 20:
        return [range(int(low), int(high) + 1) for low, high in zip(space.low.flat, space.high.flat, strict=True)]
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = space.values() if isinstance(space, spaces.Dict) else space
        return [each for part in parts for each in _ranges(part)]
    kind = "continuous" if isinstance(space, spaces.Box) and space.low.dtype.kind == "f" else "not discrete"
    remedy = "; sort them into bins with --bins N" * (kind == "continuous")
    raise InputError(f"its observations are {kind} ({type(space).__name__}), and a table needs a row for each{remedy}")


def _numbers(space: Space[Any], observation: Any) -> list[int]:
    if isinstance(space, spaces.Dict):
        return [each for name, part in space.items() for each in _numbers(part, observation[name])]
    if isinstance(space, spaces.Tuple):
        return [each for pair in zip(space, observation, strict=True) for each in _numbers(*pair)]
    if isinstance(space, spaces.Discrete) and np.size(observation) != 1:
        raise ValueError(
            f"the observation {observation} must be one number, from {space.start} to {space.start + space.n - 1}"
        )
    return [int(observation)] if isinstance(space, spaces.Discrete) else np.ravel(observation).tolist()


class Numbering:
    """Observations to states, and back."""

    def __init__(self, space: Space[Any]) -> None:
        self._space = space
        self._ranges = _ranges(space)
        self.shape = tuple(possible.stop - possible.start for possible in self._ranges)
        self.size = math.prod(self.shape)

    def state_of(self, observation: Any) -> int:
        return self.state_of_values(_numbers(self._space, observation), observation)

    def state_of_values(self, values: list[int], observation: Any = None) -> int:
        state = 0
        for value, possible in zip(values, self._ranges, strict=True):
            if value not in possible:
                span = f"{possible.start} to {possible.stop - 1}" if len(values) == 1 else self._space
                raise ValueError(f"the observation {observation} is outside {span}")
            state = state * len(possible) + value - possible.start
        return state

    def values_of(self, state: int) -> list[int]:
        places = np.unravel_index(state, self.shape)
        return [possible[place] for possible, place in zip(self._ranges, places, strict=True)]
