"""A frame: everything that the screen shows at one moment, copied so that the run can move on."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_tui.control.assessor import Assessment, Assessor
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
from rl_tui_agents.training.statistics import LearningCurve, merit, played_means, recent_mean
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.pictures import Illustrator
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
    shows_agent: bool = True

    @property
    def last_step(self) -> Step | None:
        return self.trail[-1] if self.trail else None

    @property
    def agent(self) -> int:
        """The state in which the agent is drawn."""
        return self.trail[-1].transition.next_state if self.trail else self.world.first_start


class Camera:
    """Takes frames of a session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._assessor = Assessor()
        self._inspector = Inspector(session)

    def take(self) -> Frame:
        session, run = self._session, self._session.run
        playback = session.playback
        steps = list(playback.recent) if playback else run.recent_steps(TRAIL_LENGTH)
        if not playback and session.timeline.next_edit() == run.steps:
            steps = []  # they were taken on another lake
        assessment = self._assessor.assess(run, session.timeline.changes[-1:])
        inspected = session.inspected
        if inspected and not (inspected[0] < run.world.n_states and inspected[1] < run.world.n_actions):
            inspected = None
        return Frame(
            settings=run.settings,
            algorithm=run.algorithm,
            world=run.world,
            optimum=assessment.optimum,
            trouble=assessment.trouble,
            picture=self._picture(steps, inspected),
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
            score=assessment.score,
            is_optimal=assessment.is_optimal,
            played=recent_mean(run, "success" if run.world.counts_successes else "return"),
            curve=_curve_until_now(run, assessment),
            is_complete=assessment.is_complete,
            paused=session.paused,
            speed=session.speed,
            auto_speed=session.is_automatic,
            playback=Tally(playback.episodes, playback.successes) if playback else None,
            notice=session.notice,
            end=session.timeline.end,
            bookmarks=list(session.timeline.bookmarks),
            breakpoints=[point for point in session.workspace.breakpoints if point.fits(run.world)],
            inspection=self._inspector.inspect(*inspected) if inspected else None,
            other_runs={
                name: history.timeline.run.episodes for name, history in session.workspace.histories.items()
            },
        )

    def _picture(self, steps: list[Step], inspected: tuple[int, int] | None) -> str:
        run, playback = self._session.run, self._session.playback
        if run.world.rows or not (steps or inspected):
            return ""
        if inspected:
            return _illustrator(run.world).picture(inspected[0], None)
        return _illustrator(run.world).picture(
            steps[-1].transition.next_state, playback.live if playback else run.live
        )


_illustrator = lru_cache(maxsize=2)(Illustrator)


def _curve_until_now(run: Run, assessment: Assessment) -> LearningCurve:
    episodes, played = played_means(run, run.world.counts_successes)
    greedy, known = np.full(len(episodes) + 1, np.nan), assessment.greedy[: len(episodes)]
    greedy[: len(known)] = known
    if assessment.score and run.world.known:
        greedy[-1] = merit(run.world, assessment.score)
    return LearningCurve(np.append(episodes, run.episodes), greedy, np.append(played, played[-1]))
