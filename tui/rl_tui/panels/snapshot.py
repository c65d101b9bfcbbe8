"""What several panels need to know, worked out once for each frame."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from rl_tui.lessons import Part
from rl_tui.panels.scores import ScoreView
from rl_tui.panels.world import with_marks, without_values, world_view
from rl_tui.pictures.world_view import WorldView
from rl_tui.session.scoring import Scores
from rl_tui.session.session import Session
from rl_tui_agents import Settings
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.comparison.variants import labels_for
from rl_tui_agents.explain.terms import Explanation
from rl_tui_agents.timeline.timeline import Timeline


class AgentView(NamedTuple):
    """One of the agents on show."""

    settings: Settings | None  # a recording has none
    label: str
    series: int  # the number of its colour
    world: WorldView
    scores: ScoreView
    epsilon: float


class Snapshot:
    """The session as a frame is made of it. The optimum is taken out here if a caption hides it."""

    def __init__(self, session: Session, scores: list[Scores]) -> None:
        """`scores` has one entry for each agent on show."""
        self.session = session
        self.run = session.run
        self.hidden = session.lesson.caption.hidden if session.lesson else frozenset[Part]()
        self.is_complete = all(each.is_complete for each in scores)
        if Part.OPTIMAL in self.hidden:
            scores = [replace(each, optimum=None, is_optimal=False) for each in scores]
        self.scores = scores
        self.curve = session.curve if session.curve.fits(self.run.world) else CurveChoice()
        self.cell = _inspected_cell(session)
        self.is_side_by_side = len(scores) > 1 and not self.cell
        worlds = self._worlds()
        self.explanation: Explanation | None = None  # of the last update
        if worlds[0].trail and not session.playback and Part.FORMULA not in self.hidden:
            self.explanation = self.run.explain()
        if not self.is_side_by_side:
            worlds[0] = with_marks(worlds[0], self.explanation, self.cell)
        self.agents = self._agents(worlds)
        self.agent = self.agents[0]

    def _worlds(self) -> list[WorldView]:
        on_show = zip(self.session.workspace.on_show, self.scores, strict=True)
        worlds = [world_view(self.session, timeline, scores.optimum) for timeline, scores in on_show]
        if Part.TABLE in self.hidden:
            return list(map(without_values, worlds))
        if len(worlds) == 1:
            return worlds
        peers = tuple(world.q for world in worlds if world.chances is None)
        return [world._replace(peers=peers) for world in worlds]

    def _agents(self, worlds: list[WorldView]) -> list[AgentView]:
        timelines = self.session.workspace.on_show
        runs = [timeline.run for timeline in timelines]
        labels = _labels(*timelines)
        series = tuple(range(len(runs)))
        place = self.session.lesson
        if place and place.run is self.run and len(place.caption.agents) == len(runs):
            series = place.caption.series
        return [
            AgentView(
                settings=run.settings,
                label=labels[index],
                series=series[index],
                world=worlds[index],
                scores=ScoreView(timelines[index], self.scores[index], series[index], Part.OPTIMAL in self.hidden),
                epsilon=run.parameters.epsilon,
            )
            for index, run in enumerate(runs)
        ]


def _inspected_cell(session: Session) -> tuple[int, int] | None:
    """Return the state and action in the inspector, unless the world has shrunk since they were chosen."""
    cell, world = session.inspected, session.run.world
    return cell if cell and cell[0] < world.n_states and cell[1] < world.n_actions else None


@lru_cache(maxsize=1)
def _labels(*timelines: Timeline) -> list[str]:
    runs = [timeline.run for timeline in timelines]
    settings = [run.settings for run in runs if run.settings]
    return labels_for(settings) if settings else [run.title for run in runs]
