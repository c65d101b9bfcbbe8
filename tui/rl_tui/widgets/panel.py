"""The widget that shows a canvas."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from rl_tui.control.frame import Frame
from rl_tui.terminal.display import TerminalApp
from rl_tui.widgets.canvas import Canvas
from rl_tui.widgets.look import Look


class Panel(Widget):
    """Draws each frame afresh. Nothing on its screen may overlap it.

    Textual lays it out, and asks for its lines when the screen changes. New frames go straight to the
    painter instead, which halves their cost and so keeps keys quick.
    """

    ALLOW_SELECT = False

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self.frame: Frame | None = None
        self._canvas = Canvas(0, 0, look)

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        raise NotImplementedError

    def restyle(self, look: Look) -> None:
        self.look = look
        self.redraw()

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self.redraw()

    def redraw(self) -> None:
        old, new = self._canvas, self._draw_canvas()
        if not (new.width and self.screen.is_active and isinstance(self.app, TerminalApp)):
            return
        left, top = self.region.offset
        for y, line in enumerate(zip(new.characters, new.styles, strict=True)):
            if old.height != new.height or line != (old.characters[y], old.styles[y]):
                self.app.painter.draw(left, top + y, *line)
        self.app.paint_soon()

    def _draw_canvas(self) -> Canvas:
        self._canvas = Canvas(*self.size, self.look)
        if self.frame and self.size:
            self.draw(self._canvas, self.frame)
        return self._canvas

    def render_lines(self, crop: Region) -> list[Strip]:
        canvas = (
            self._canvas if self.size == (self._canvas.width, self._canvas.height) else self._draw_canvas()
        )
        return [canvas.strip(y).crop(crop.x, crop.right) for y in crop.line_range if y < canvas.height]
