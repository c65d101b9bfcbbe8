"""What a world's states are called and how they lie on a page, where a number alone would mean nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rl_tui_agents.basics import Ints


class Axis(NamedTuple):
    """What the rows or the columns of a map stand for."""

    name: str = ""
    labels: Sequence[str] = ()


class StateMap(NamedTuple):
    """Some of a world's states, in rows and columns."""

    title: str
    states: Ints
    rows: Axis = Axis()
    columns: Axis = Axis()
    walls: Collection[tuple[int, int]] = ()  # the row and column of each square that has one on its right


class Naming:
    """A source of names, descriptions and maps for a world's states."""

    def name(self, state: int) -> str:
        """Return a name that is short enough for a row of a table."""
        raise NotImplementedError

    def describe(self, state: int) -> str:
        """Return the state in words."""
        return self.name(state)

    def maps(self) -> list[StateMap]:
        """Return the maps on which the states lie, or none if they have no such order."""
        return []


@dataclass(frozen=True)
class Listed(Naming):
    """Names for states that go by a script's own keys."""

    keys: tuple[tuple[Any, ...], ...]

    def name(self, state: int) -> str:
        import wcwidth  # only now: it would take 2 MB in each job of a comparison

        return wcwidth.clip(self.describe(state), 0, 14, fillchar="", control_codes="ignore")

    def describe(self, state: int) -> str:
        return ",".join(map(str, self.keys[state]))
