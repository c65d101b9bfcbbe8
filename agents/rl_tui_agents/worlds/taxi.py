"""The town of Gymnasium's Taxi, and what its states mean."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.basics import Ints
from rl_tui_agents.worlds.naming import Naming, StateMap

STANDS = "RGYB"
IN_THE_TAXI = len(STANDS)
SIDE = 5
_SHAPE = (SIDE, SIDE, len(STANDS) + 1, len(STANDS))


class Trip(NamedTuple):
    """What one state stands for."""

    row: int
    column: int
    passenger: int  # a stand, or IN_THE_TAXI
    destination: int

    @classmethod
    def of(cls, state: int) -> "Trip":
        return cls(*map(int, np.unravel_index(state, _SHAPE)))

    @property
    def state(self) -> int:
        return int(np.ravel_multi_index(self, _SHAPE))


def town_states(passenger: int, destination: int) -> Ints:
    """Return for each square the state in which the taxi is there, with this passenger and destination."""
    return np.arange(np.prod(_SHAPE)).reshape(_SHAPE)[:, :, passenger, destination]


@dataclass(frozen=True)
class Town(Naming):
    """The stands and walls of the town, and names for the states."""

    stands: tuple[tuple[int, int], ...]  # the row and column of each
    walls: frozenset[tuple[int, int]]  # the squares that have one on their right

    @classmethod
    def of(cls, env: Any, n_states: int) -> "Town | None":
        """Return an environment's town, or None for a subclass or a wrapper whose states mean something else."""
        sample = Trip(3, 1, 2, 0)
        if n_states != np.prod(_SHAPE) or env.encode(*sample) != sample.state:
            return None
        squares = np.ndindex(SIDE, SIDE - 1)
        walls = frozenset((row, column) for row, column in squares if env.desc[1 + row, 2 * column + 2] == b"|")
        return cls(tuple(map(tuple, env.locs)), walls)

    def name(self, state: int) -> str:
        """Return a name such as "2,3 R→G". T is a passenger in the taxi."""
        trip = Trip.of(state)
        return f"{trip.row},{trip.column} {(STANDS + 'T')[trip.passenger]}→{STANDS[trip.destination]}"

    def describe(self, state: int) -> str:
        trip = Trip.of(state)
        passenger = "in the taxi" if trip.passenger == IN_THE_TAXI else f"at {STANDS[trip.passenger]}"
        return f"taxi at ({trip.row},{trip.column}), passenger {passenger}, bound for {STANDS[trip.destination]}"

    def maps(self) -> list[StateMap]:
        starts = [*(f"At {stand}" for stand in STANDS), "Aboard"]
        return [
            StateMap(f"{start}, for {stand}", town_states(passenger, destination), walls=self.walls)
            for destination, stand in enumerate(STANDS)
            for passenger, start in enumerate(starts)
            if passenger != destination
        ]
