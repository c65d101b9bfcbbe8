"""What a world's states are called, where a number alone would mean nothing."""

from dataclasses import dataclass
from typing import Any, Protocol

from rl_tui_agents.worlds.spaces import Numbering


class Naming(Protocol):
    """A name for each state, and a description."""

    def name(self, state: int) -> str:
        """Short enough for a row of a table."""

    def describe(self, state: int) -> str:
        """In words."""


@dataclass(frozen=True)
class Listed:
    """For states that go by a script's own keys."""

    keys: tuple[tuple[Any, ...], ...]

    def name(self, state: int) -> str:
        return self.describe(state)[:14]

    def describe(self, state: int) -> str:
        return "".join(
            letter if letter.isascii() and letter.isprintable() else "?"
            for letter in ",".join(map(str, self.keys[state]))
        )


@dataclass(frozen=True)
class Parts:
    """For states that are made of a few numbers, each with a name."""

    numbering: Numbering
    names: tuple[str, ...]

    def name(self, state: int) -> str:
        return ",".join(map(str, self.numbering.values_of(state)))

    def describe(self, state: int) -> str:
        values = self.numbering.values_of(state)
        return ", ".join(f"{name} {value}" for name, value in zip(self.names, values, strict=True))
