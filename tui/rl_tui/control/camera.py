"""Taking frames of a session."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from rl_tui.control.assessor import Assessment, Assessor
from rl_tui.control.frame import Frame, Tally
from rl_tui.control.inspection import Inspector
from rl_tui.control.playback import TRAIL_LENGTH, Playback
from rl_tui.control.session import Session
from rl_tui_agents import Run
from rl_tui_agents.comparison.variants import MOST_AGENTS, labels_for
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.planning.evaluation import merit
from rl_tui_agents.training.statistics import LearningCurve, played_means, recent_mean
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.pictures import Illustrator


class Camera:
    """Takes frames of a session."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._assessors = [Assessor() for _ in range(MOST_AGENTS)]
        self._inspector = Inspector(session)

    def take(self) -> Frame:
        session = self._session
        frame = self._take(session.timeline, session.playback, self._assessors[0], session.inspected)
        if not (rivals := session.workspace.rivals):
            return frame
        others = [
            self._take(rival, session.rivals.playbacks.get(rival), assessor, None)
            for rival, assessor in zip(rivals, self._assessors[1:], strict=False)
        ]
        labels = _labels(*(timeline.run for timeline in session.workspace.on_show))
        is_complete = all(each.is_complete for each in (frame, *others))
        return replace(frame, rivals=tuple(others), labels=labels, is_complete=is_complete)

    def _take(
        self,
        timeline: Timeline,
        playback: Playback | None,
        assessor: Assessor,
        inspected: tuple[int, int] | None,
    ) -> Frame:
        session, run = self._session, timeline.run
        steps = list(playback.recent) if playback else run.recent_steps(TRAIL_LENGTH)
        if not playback and timeline.next_edit() == run.steps:
            steps = []  # they were taken on another lake
        assessment = assessor.assess(run, timeline.changes[-1:])
        if inspected and not (inspected[0] < run.world.n_states and inspected[1] < run.world.n_actions):
            inspected = None
        return Frame(
            settings=run.settings,
            algorithm=run.algorithm,
            world=run.world,
            optimum=assessment.optimum,
            trouble=assessment.trouble,
            picture=_picture(run, playback, steps, inspected),
            steps=run.steps,
            episodes=run.episodes,
            budget=timeline.budget,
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
            end=timeline.end,
            bookmarks=list(timeline.bookmarks),
            breakpoints=session.workspace.fitting_breakpoints,
            inspection=self._inspector.inspect(*inspected) if inspected else None,
            output=list(run.host.output) if run.host else [],
            page=session.teacher.page if session.teacher else None,
            other_runs={
                name: history.timeline.run.episodes for name, history in session.workspace.histories.items()
            },
        )


def _picture(
    run: Run, playback: Playback | None, steps: list[Step], inspected: tuple[int, int] | None
) -> str:
    if run.world.rows or not (steps or inspected):
        return ""
    if inspected:
        return _illustrator(run.world).picture(inspected[0], None)
    return _illustrator(run.world).picture(
        steps[-1].transition.next_state, playback.live if playback else run.live
    )


@lru_cache(maxsize=1)
def _labels(*runs: Run) -> tuple[str, ...]:
    return tuple(labels_for([run.settings for run in runs]))


_illustrator = lru_cache(maxsize=2)(Illustrator)


def _curve_until_now(run: Run, assessment: Assessment) -> LearningCurve:
    episodes, played = played_means(run, run.world.counts_successes)
    greedy, known = np.full(len(episodes) + 1, np.nan), assessment.greedy[: len(episodes)]
    greedy[: len(known)] = known
    if assessment.score and run.world.known:
        greedy[-1] = merit(run.world, assessment.score)
    return LearningCurve(np.append(episodes, run.episodes), greedy, np.append(played, played[-1]))
