"""What the picture of a world has to show."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.experience.steps import Step
from rl_tui_agents.planning.optimum import Optimum
from rl_tui_agents.worlds.world import World


class WorldView(NamedTuple):
    """The world, with the agent and its values on it."""

    world: World
    q: Floats
    visits: Ints
    optimum: Optimum | None = None  # None while it is not known
    overlays: Mapping[str, NDArray[Any]] = {}  # the algorithm's and the policy's own
    trail: tuple[Step, ...] = ()  # the latest steps of the episode on show
    touched: Mapping[tuple[int, int], float] = {}  # the states and actions that the update also reached
    cursor: int | None = None
    shows_agent: bool = True
    shows_values: bool = True  # else nothing that was learned is drawn, though the optimum may be
    speed: float = 0.0  # in steps a second, and 0 while paused
    picture: str = ""  # the environment's own text, where the picture needs that
    written: int | None = None  # the states that the formula names
    read: frozenset[int] = frozenset()
    peers: tuple[Floats, ...] = ()  # the tables of all the agents side by side
    in_view: list[int] | None = None  # the states whose values the scale of colours spans

    @property
    def chances(self) -> Floats | None:
        """The policy of an agent that learns one directly."""
        return self.overlays.get("π")

    @property
    def focus(self) -> int:
        """The state that has to be in view: the cursor's, or else the agent's."""
        return self.agent if self.cursor is None else self.cursor

    @property
    def last_step(self) -> Step | None:
        return self.trail[-1] if self.trail else None

    @property
    def agent(self) -> int:
        """The state in which the agent is drawn."""
        return self.trail[-1].transition.next_state if self.trail else self.world.first_start
