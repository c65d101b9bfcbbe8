"""The panels of the main screen. A new one takes a file like output.py, and a line in PANELS."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from textual.geometry import Size

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import Look
from rl_tui.lessons import Part
from rl_tui.panels import (
    caption,
    cell_history,
    curves,
    inspector,
    message,
    output,
    scores,
    status,
    title,
    update,
    world,
)
from rl_tui.panels.snapshot import Snapshot

View = TypeVar("View")


class Place(Enum):
    """Where a panel goes. Panels of one place stand one under another, in the order of PANELS."""

    TOP = auto()
    BOTTOM = auto()
    SIDE = auto()  # in the column beside the world, under the scores
    FITTED = auto()  # screens/layout.py has a rule for it


@dataclass(frozen=True)
class PanelKind(Generic[View]):
    """How a panel gets its view, how it is drawn, and where."""

    view_of: Callable[[Snapshot], View | None]  # on the worker's thread; None leaves the panel out
    draw: Callable[[Canvas, View], object]
    place: Place = Place.FITTED
    rows: Callable[[View, Size, Look], int] = lambda view, room, look: 1  # 0 leaves the panel out
    hidden_with: Part | None = None  # a caption that hides this part covers the panel


PANELS: dict[str, PanelKind[Any]] = {
    "title": PanelKind(title.TitleView, title.draw, Place.TOP),
    "where": PanelKind(lambda now: now.agent.world, world.draw_state_line, hidden_with=Part.WORLD),
    "scores": PanelKind(lambda now: now.agent.scores, scores.draw, hidden_with=Part.SCORES),
    "curves": PanelKind(curves.view_of, curves.draw, hidden_with=Part.SCORES),
    "state": PanelKind(inspector.view_of, inspector.draw),
    "cell": PanelKind(cell_history.view_of, cell_history.draw, hidden_with=Part.TABLE),
    "output": PanelKind(output.view_of, output.draw, Place.SIDE, output.rows),
    "update": PanelKind(update.UpdateView, update.draw, Place.BOTTOM, update.rows),
    "message": PanelKind(message.view_of, message.draw, Place.BOTTOM, message.rows),
    "caption": PanelKind(caption.view_of, caption.draw, Place.BOTTOM, caption.rows),
    "status": PanelKind(status.StatusView, status.draw, Place.BOTTOM),
}
