"""A world's geometry where it is a graph: named states, each with a place on the page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from rl_tui_agents.worlds.naming import Naming

Place = tuple[float, float]  # across and down, from 0 to 1


@dataclass(frozen=True)
class Graph(Naming):
    """The name and the place of each state."""

    names: tuple[str, ...]
    places: tuple[Place, ...]

    def name(self, state: int) -> str:
        return self.names[state]


def arranged(count: int, edges: Iterable[tuple[int, int]]) -> list[Place]:
    """Return places in a row if every edge joins neighbours, and else on a ring, where no edge crosses a state."""
    if all(abs(source - target) <= 1 for source, target in edges):
        return [(state, 0) for state in range(count)]
    turns = (2 * math.pi * state / count for state in range(count))
    return [(-math.cos(turn), -math.sin(turn)) for turn in turns]


def on_the_page(places: list[Place]) -> tuple[Place, ...]:
    """Return the places stretched to fill the page."""

    def stretched(values: tuple[float, ...]) -> list[float]:
        span = max(values) - min(values)
        return [(value - min(values)) / span if span else 0.5 for value in values]

    across, down = map(stretched, zip(*places, strict=True))
    return tuple(zip(across, down, strict=True))
