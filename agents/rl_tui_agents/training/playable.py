"""What the timeline and the screen need of a run, whether it learns now or is a script's recording."""

import math
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.experience.cells import Cells
from rl_tui_agents.experience.steps import Step, StepKind
from rl_tui_agents.explain.terms import Explanation
from rl_tui_agents.planning.exact_scores import Score, has_success_rate
from rl_tui_agents.planning.optimum import Optimum, solve
from rl_tui_agents.planning.sampled_scores import score_somehow
from rl_tui_agents.training.recorder import Records
from rl_tui_agents.training.schedules import Parameters
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.training.state import Checkpoint
from rl_tui_agents.training.step_log import LOG_LENGTH
from rl_tui_agents.training.watch import NEVER, Watch
from rl_tui_agents.user_code.users_agent import UsersAgent
from rl_tui_agents.worlds.live import LiveEnv
from rl_tui_agents.worlds.world import World


class Playable(Protocol):
    """Something that takes steps in a world, and that can be shown and rewound."""

    title: str  # of what learns
    summary_line: str  # one sentence about it
    world: World
    gamma: float  # for the optimum
    q: Floats
    records: Records
    now: np.void  # the counters, which are the one row of `records.progress`
    touched: Cells | None  # the cells that the last step wrote, where it may write several
    settings: Settings | None = None  # a recording has none
    step_kind: StepKind = StepKind.MOVE
    has_preferences: bool = False  # whether `q` holds a policy's preferences, and not values
    users_agent: UsersAgent | None = None  # it holds the agent, if that is a class of the user's own
    live: LiveEnv | None = None  # the environment, if it has no model and so runs through its own `step`

    # Stepping and going back

    @property
    def horizon(self) -> int:
        """The last step that can be taken."""
        return NEVER

    def advance(self, steps: int, until_episode: int = NEVER, watch: Watch | None = None) -> int:
        """Take up to `steps` steps. Return the watched events that stopped it, or 0."""

    def blank(self) -> Self:
        """Return another run like this one, at step 0."""

    def checkpoint(self) -> Checkpoint:
        """Return a copy of the run's state, to come back to."""

    def restore(self, checkpoint: Checkpoint) -> None:
        """Return to a checkpoint of this same run."""

    @property
    def is_compiled(self) -> bool:
        """Whether steps are as quick as they can be, even while a breakpoint is watched for."""
        return True

    # What there is to show

    @property
    def parameters(self) -> Parameters:
        """α, γ and ε as they stand. One that is not known is NaN."""

    def tables(self) -> dict[str, NDArray[Any]]:
        """Return the tables by name, with `q` first."""

    def recent_steps(self, count: int = LOG_LENGTH) -> list[Step]:
        """Return up to LOG_LENGTH of the latest steps, oldest first."""

    def explain(self) -> Explanation:
        """Return the last step's update as a formula with its numbers."""

    def overlays(self) -> dict[str, NDArray[Any]]:
        """Return what there is to show on the tiles besides the values."""
        return {}

    def world_of_version(self, version: int) -> World:
        """Return the world as it was after so many edits."""
        return self.world

    # What follows from the rest

    @property
    def steps(self) -> int:
        return int(self.now["steps"])

    @property
    def episodes(self) -> int:
        """The number of finished episodes."""
        return int(self.now["episodes"])

    @property
    def policy(self) -> Ints:
        """The greedy action of each state, the lowest on ties."""
        return np.asarray(self.q.argmax(axis=1))

    @property
    def optimum(self) -> Optimum:
        return solve(self.world, self.gamma)

    def score(self) -> Score:
        """Return the score of the greedy policy. It is exact, unless the world has no model."""
        score = score_somehow(self.world, self.policy)
        return score if has_success_rate(self.world, score) else score._replace(success_rate=math.nan)
