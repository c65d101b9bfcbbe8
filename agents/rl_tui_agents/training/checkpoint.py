"""A run at one step, as plain data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from rl_tui_agents.user_code.host import Snapshot


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that is needed to carry a run on from one step."""

    arrays: dict[str, NDArray[Any]]
    generators: tuple[dict[str, Any], ...]
    agent: Snapshot | None = None  # a user's, which is not plain data and is never saved

    @cached_property
    def steps(self) -> int:
        return int(self.arrays["progress"]["steps"][0])

    @cached_property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values()) + (self.agent.size if self.agent else 0)

    @cached_property
    def episodes(self) -> int:
        return int(self.arrays["progress"]["episodes"][0])
