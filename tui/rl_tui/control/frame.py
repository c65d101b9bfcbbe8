"""A frame: everything that the screen shows at one moment, copied so that the run can move on."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_tui.control.inspection import Inspection, Inspector
from rl_tui.control.playback import TRAIL_LENGTH
from rl_tui.control.session import Session
from rl_tui_agents import Run, Settings
from rl_tui_agents.algorithms.base import Algorithm, Parameters
from rl_tui_agents.algorithms.explanation import Explanation
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.planning.evaluation import Score
from rl_tui_agents.planning.value_iteration import Optimum
from rl_tui_agents.training.statistics import LearningCurve, Scorer, learning_curve, recent_mean
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.training.watch import plays_optimally
from rl_tui_agents.worlds.world import World

_SCORES_PER_FRAME = 12  # about 3 ms on the 8×8; the curve fills in over the next frames


class Tally(NamedTuple):
    episodes: int
    successes: int


@dataclass(frozen=True, eq=False)
class Frame:
    settings: Settings
    algorithm: Algorithm
    world: World
    optimum: Optimum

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

    score: Score
    is_optimal: bool
    played: float | None
    curve: LearningCurve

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
    shows_agent: bool = True

    @property
    def last_step(self) -> Step | None:
        return self.trail[-1] if self.trail else None

    @property
    def agent(self) -> int:
        """The state in which the agent is drawn."""
        return self.trail[-1].transition.next_state if self.trail else int(self.world.model.start_states[0])

    @property
    def is_complete(self) -> bool:
        return not np.isnan(self.curve.greedy).any()


class Camera:
    """Takes frames of a session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._scorer = Scorer(session.run.world)
        self._curve = learning_curve(session.run, self._scorer, 0)
        self._curve_of: object = None
        self._inspector = Inspector(session)

    def take(self) -> Frame:
        session, run = self._session, self._session.run
        playback = session.playback
        steps = list(playback.recent) if playback else run.recent_steps(TRAIL_LENGTH)
        score = self._scorer.score(run.policy)
        return Frame(
            settings=run.settings,
            algorithm=run.algorithm,
            world=run.world,
            optimum=run.optimum,
            steps=run.steps,
            episodes=run.episodes,
            budget=session.timeline.budget,
            parameters=run.parameters,
            pinned=frozenset(name for name in ("epsilon", "alpha") if run.pinned(name) is not None),
            rewarded=bool(run.now["first_reward_step"]),
            q=run.q.copy(),
            tables={label: table.copy() for label, table in run.algorithm.shown_tables(run.tables).items()},
            overlays={name: array.copy() for name, array in run.algorithm.overlays(run.tables).items()},
            visits=run.memory.visits.copy(),
            trail=tuple(step for step in steps if step.episode == steps[-1].episode),
            explanation=run.explain() if steps and not playback else None,
            score=score,
            is_optimal=plays_optimally(run.world.model, run.q, run.optimum.optimal),
            played=recent_mean(run, "success"),
            curve=self._curve_until_now(run, score),
            paused=session.paused,
            speed=session.speed,
            auto_speed=session.is_automatic,
            playback=Tally(playback.episodes, playback.successes) if playback else None,
            notice=session.notice,
            end=session.timeline.end,
            bookmarks=list(session.timeline.bookmarks),
            breakpoints=list(session.workspace.breakpoints),
            inspection=self._inspector.inspect(*session.inspected) if session.inspected else None,
            other_runs={
                name: history.timeline.run.episodes for name, history in session.workspace.histories.items()
            },
        )

    def _curve_until_now(self, run: Run, score: Score) -> LearningCurve:
        curve_of = (run, int(run.now["curve_points"]), self._session.timeline.changes[-1:])
        if curve_of != self._curve_of or np.isnan(self._curve.greedy).any():
            self._curve, self._curve_of = learning_curve(run, self._scorer, _SCORES_PER_FRAME), curve_of
        curve = self._curve
        return LearningCurve(
            np.append(curve.episodes, run.episodes),
            np.append(curve.greedy, score.success_rate),
            np.append(curve.played, curve.played[-1]),
        )
