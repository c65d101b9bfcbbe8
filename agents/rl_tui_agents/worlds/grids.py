"""A world's geometry where it is a grid: kinds of tile, and where a move leads."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

DIRECTIONS = {"←": (-1, 0), "↓": (0, 1), "→": (1, 0), "↑": (0, -1)}  # across, down
ARROWS = {"left": "←", "down": "↓", "right": "→", "up": "↑"}  # by name


class Tile(NamedTuple):
    """A kind of tile, and what it means for an agent."""

    letter: str
    name: str = ""
    can_act: bool = True
    is_start: bool = False
    is_goal: bool = False
    sends_to_start: bool = False


TILES = {
    tile.letter: tile
    for tile in (
        Tile("F"),
        Tile("S", "start", is_start=True),
        Tile("H", "hole", can_act=False),
        Tile("G", "goal", can_act=False, is_goal=True),
        Tile("C", "cliff", can_act=False, sends_to_start=True),
    )
}


@dataclass(frozen=True)
class Grid:
    """Rows of tiles. The states count along them."""

    name: str
    rows: tuple[str, ...]  # of letters

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    @cached_property
    def tiles(self) -> list[Tile]:
        """By state."""
        return [TILES[letter] for row in self.rows for letter in row]

    @cached_property
    def first_start(self) -> int:
        return next((state for state, tile in enumerate(self.tiles) if tile.is_start), 0)

    def neighbour(self, state: int, arrow: str) -> int:
        """At an edge, that is the state itself."""
        row, column = divmod(int(state), self.width)
        across, down = DIRECTIONS[arrow]
        return min(max(row + down, 0), self.height - 1) * self.width + min(max(column + across, 0), self.width - 1)

    def arrival(self, state: int, arrow: str) -> int:
        """Where a move ends."""
        neighbour = self.neighbour(state, arrow)
        return self.first_start if self.tiles[neighbour].sends_to_start else neighbour

    def move_between(self, state: int, next_state: int, arrows: str, likely: list[int]) -> int:
        """The action whose direction was really taken: the first `likely` one that fits, or any that does."""
        moves = (*likely, *range(len(arrows)))
        return next((move for move in moves if self.arrival(state, arrows[move]) == next_state), likely[-1])
