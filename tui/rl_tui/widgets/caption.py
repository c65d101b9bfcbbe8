"""A lesson's caption."""

import textwrap

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, narrow
from rl_tui.widgets.panel import Panel


def caption_height(width: int) -> int:
    """The same for every caption, so that the screen holds still."""
    return 4 if width < 125 else 3


class CaptionPanel(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        if not (page := frame.page):
            return
        look = self.look
        canvas.heading(
            [(f" {page.number}/{page.total} ", look.badge), (f" {narrow(page.title)}", look.strong)], x=1
        )
        for y, line in enumerate(textwrap.wrap(look.spell(narrow(page.text)), canvas.width - 2), start=1):
            canvas.put(1, y, line, look.notice)
