"""The view that a picture of the world is drawn from, and the line that puts its state into words."""

from functools import lru_cache

import numpy as np

from rl_tui.drawing.canvas import Canvas
from rl_tui.pictures.registry import picture_of
from rl_tui.pictures.world_view import WorldView
from rl_tui.session.greedy_play import TRAIL_LENGTH
from rl_tui.session.session import Session
from rl_tui_agents.explain.terms import Explanation
from rl_tui_agents.planning.optimum import Optimum
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.worlds.rendering import Illustrator

_illustrator = lru_cache(maxsize=2)(Illustrator)


def world_view(session: Session, timeline: Timeline, optimum: Optimum | None) -> WorldView:
    """Return the view of one agent, as it learns or as its greedy policy plays."""
    run = timeline.run
    playback = session.playback if timeline is session.timeline else session.followers.playbacks.get(timeline)
    steps = list(playback.recent) if playback else run.recent_steps(TRAIL_LENGTH)
    if not playback and timeline.next_edit() == run.steps:
        steps = []  # they were taken on another lake
    rendering = ""
    if steps and picture_of(run.world).needs_rendering:
        live = playback.live if playback else run.live
        rendering = _illustrator(run.world).picture(steps[-1].transition.next_state, live)
    return WorldView(
        world=run.world,
        q=run.q.copy(),
        visits=run.records.visits.copy(),
        optimum=optimum,
        overlays={name: array.copy() for name, array in run.overlays().items()},
        trail=tuple(step for step in steps if step.episode == steps[-1].episode),
        speed=0.0 if session.paused else session.speed,
        picture=rendering,
    )


def with_marks(view: WorldView, explanation: Explanation | None, inspected: tuple[int, int] | None) -> WorldView:
    """Return the view with marks on the states that the formula names, and on the one that is inspected."""
    if explanation:
        view = view._replace(
            touched=explanation.touched,
            written=explanation.written.state if explanation.written else None,
            read=frozenset(cell.state for cell in explanation.read),
        )
    if inspected:
        view = view._replace(cursor=inspected[0])
        if picture_of(view.world).needs_rendering:
            view = view._replace(picture=_illustrator(view.world).picture(inspected[0], None))
    return view


def without_values(view: WorldView) -> WorldView:
    """Return the view with nothing in it of what the agent has learned."""
    return view._replace(q=np.where(view.world.available, 0.0, -np.inf), overlays={}, shows_values=False)


def draw_state_line(canvas: Canvas, view: WorldView) -> None:
    if view.last_step or view.cursor is not None:
        x = canvas.put(1, 0, view.world.describe(view.focus), canvas.look.strong)
        canvas.put(x + 2, 0, f"({view.world.state_name(view.focus)})", canvas.look.dim)
