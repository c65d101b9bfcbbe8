"""What a user's agent or script has printed."""

from typing import NamedTuple

from textual.geometry import Size

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import Look
from rl_tui.panels.snapshot import Snapshot

_TALL = 28  # rows beside the world
_LEAST_ROWS = 5


class OutputView(NamedTuple):
    """The printed lines so far."""

    lines: list[tuple[int, str]]  # each with its step
    steps: int
    is_from_agent: bool  # a class of the user's own, which prints only to be read


def view_of(now: Snapshot) -> OutputView:
    return OutputView(now.session.workspace.printed(), now.run.steps, bool(now.run.users_agent))


def rows(view: OutputView, room: Size, look: Look) -> int:
    """Return the rows to take. Nearly every script prints, so its lines are shown only where there is room to spare."""
    if not view.lines or (room.height < _TALL and not view.is_from_agent):
        return 0
    return max(_LEAST_ROWS, room.height // 4)


def draw(canvas: Canvas, view: OutputView) -> None:
    look = canvas.look
    canvas.heading([("Printed", look.strong)], [("/inside", look.key), (" shows more", look.dim)])
    for y, (step, line) in enumerate(view.lines[-(canvas.height - 1) :], start=1):
        x = canvas.put(0, y, f"{step:,} ", look.dim)
        canvas.put(x, y, line, look.text if step == view.steps else look.dim)
