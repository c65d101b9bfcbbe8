"""A frame: everything that the screen shows at one moment, copied so that the run can move on."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from rl_tui.control.inspection import Inspection
from rl_tui.control.teacher import Page
from rl_tui_agents import Settings
from rl_tui_agents.algorithms.base import Algorithm, Parameters
from rl_tui_agents.algorithms.explanation import Explanation
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.planning.evaluation import Score
from rl_tui_agents.planning.value_iteration import Optimum
from rl_tui_agents.training.statistics import LearningCurve
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.world import World


class Tally(NamedTuple):
    episodes: int
    successes: int


@dataclass(frozen=True, eq=False)
class Frame:
    settings: Settings
    algorithm: Algorithm
    world: World
    optimum: Optimum | None  # like `score`, None while it is not known
    trouble: str
    picture: str

    steps: int
    episodes: int
    budget: int
    parameters: Parameters
    pinned: frozenset[str]
    rewarded: bool

    q: Floats
    tables: dict[str, NDArray[Any]]
    overlays: dict[str, NDArray[Any]]
    visits: Ints
    trail: tuple[Step, ...]  # the latest steps of the episode on show
    explanation: Explanation | None

    score: Score | None
    is_optimal: bool
    played: float | None
    curve: LearningCurve
    is_complete: bool  # else a later frame will know more

    paused: bool
    speed: float
    auto_speed: bool
    playback: Tally | None
    notice: str
    end: int  # the latest step that the timeline has reached
    bookmarks: list[int]
    breakpoints: list[Breakpoint]
    inspection: Inspection | None
    other_runs: dict[str, int]  # episodes so far, by algorithm
    output: list[tuple[int, str]]  # what a user's agent has printed, with the step
    page: Page | None  # of a lesson
    rivals: tuple["Frame", ...] = ()
    labels: tuple[str, ...] = ()  # of this agent and its rivals
    shows_agent: bool = True

    @property
    def agents(self) -> tuple["Frame", ...]:
        return self, *self.rivals

    @property
    def last_step(self) -> Step | None:
        return self.trail[-1] if self.trail else None

    @property
    def agent(self) -> int:
        """The state in which the agent is drawn."""
        return self.trail[-1].transition.next_state if self.trail else self.world.first_start
