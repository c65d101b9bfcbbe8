"""The panels that are only text: a lesson's caption, and what a user's agent has printed."""

from rl_tui.views.panels import CaptionView, OutputView
from rl_tui.widgets.canvas import Canvas, narrow


def caption_height(width: int) -> int:
    """The same for every caption, so that the screen holds still."""
    return 4 if width < 125 else 3


def draw_caption(canvas: Canvas, view: CaptionView) -> None:
    look = canvas.look
    title = [(f" {view.number}/{view.total} ", look.badge), (f" {narrow(view.title)}", look.strong)]
    canvas.heading(title, [("on the way there ", look.dim)] if view.is_ahead else None, x=1)
    canvas.paragraph(1, 1, view.shown.text, look.strong if look.is_light else look.notice)


def draw_output(canvas: Canvas, view: OutputView) -> None:
    look = canvas.look
    canvas.heading([("Printed", look.strong)], [("w", look.key), (" shows more", look.dim)])
    for y, (step, line) in enumerate(view.lines[-(canvas.height - 1) :], start=1):
        x = canvas.put(0, y, f"{step:,} ", look.dim)
        canvas.put(x, y, narrow(line.expandtabs()), look.text if step == view.steps else look.dim)
