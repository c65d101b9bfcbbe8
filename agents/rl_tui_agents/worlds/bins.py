"""Continuous observations, sorted into bins by Gymnasium's own wrapper."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces, wrappers

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.worlds.naming import Axis, Naming, StateMap

_SAMPLED_STEPS = 3000
_NAMES = {
    "CartPoleEnv": ("position", "velocity", "angle", "turning"),
    "MountainCarEnv": ("position", "velocity"),
}


def _rounded_up(size: float) -> float:
    """Round up to one digit, so that the bounds hardly depend on the luck of the sample."""
    scale = 10.0 ** math.floor(math.log10(size or 1))
    return math.ceil((size or 1) / scale) * scale


def finite_bounds(env: Any) -> spaces.Box:
    """Return the bounds of the observations: the space's own where it has them, else as far as random play goes."""
    space = env.observation_space
    if not isinstance(space, spaces.Box):
        raise InputError(f"its observations are not continuous ({type(space).__name__}), so leave out --bins")
    actions = np.random.default_rng(0).integers(env.action_space.n, size=_SAMPLED_STEPS) + env.action_space.start
    seen = [env.reset(seed=0)[0]]
    is_huge = np.maximum(abs(space.low), abs(space.high)) > 1e30  # some write the largest float for infinity
    for action in actions.tolist() if is_huge.any() else ():
        observation, _, terminated, truncated, _ = env.step(action)
        seen.append(np.array(observation))
        if terminated or truncated:
            env.reset()
    reach = np.vectorize(_rounded_up)(abs(np.array(seen, float)).max(axis=0))
    low = np.where(space.low < -1e30, -reach, space.low)
    high = np.where(space.high > 1e30, reach, space.high)
    return spaces.Box(low, high, dtype=np.float64)


def in_bins(env: Any, bounds: spaces.Box, bins: int) -> Any:
    """Wrap an environment so that it observes bins. What lies beyond the bounds falls into the outermost ones."""
    bounded: Any = wrappers.TransformObservation(env, np.asarray, bounds)
    return wrappers.DiscretizeObservation(bounded, bins, multidiscrete=True)


@dataclass(frozen=True, eq=False)
class Binned(Naming):
    """Names for the states: the number of each bin, or its range."""

    names: tuple[str, ...]
    edges: Floats  # for each dimension, those between its bins

    @classmethod
    def of(cls, env: Any) -> "Binned":
        numbered = tuple(f"x{place}" for place in range(len(env.bin_edges)))
        return cls(_NAMES.get(type(env.unwrapped).__name__, numbered), np.array(env.bin_edges))

    def _bins(self, state: int) -> list[int]:
        dimensions, edges = self.edges.shape
        return list(map(int, np.unravel_index(state, (edges + 1,) * dimensions)))

    def name(self, state: int) -> str:
        return ",".join(map(str, self._bins(state)))

    def describe(self, state: int) -> str:
        parts = []
        for name, place, edges in zip(self.names, self._bins(state), self.edges, strict=True):
            around = [f"{round(edge, 9) + 0.0:.2g}" for edge in edges[max(0, place - 1) : place + 1]]
            side = "" if len(around) == 2 else "over " if place else "under "
            parts.append(f"{name} {side}{' to '.join(around)}")
        return ", ".join(parts)

    def maps(self) -> list[StateMap]:
        if len(self.names) != 2:
            return []
        bins = [str(place) for place in range(self.edges.shape[1] + 1)]
        across, up = (f"bin of {name}" for name in self.names)
        states = np.arange(len(bins) ** 2).reshape(len(bins), -1).T[::-1]
        return [StateMap("", states, Axis(up, bins[::-1]), Axis(across, bins))]
