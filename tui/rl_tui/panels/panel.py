"""The one widget of the screens. It shows whatever its function draws on a canvas."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from rl_tui.drawing.canvas import Canvas

View = TypeVar("View")


class WordClicked(Message):
    """The user has clicked on a line of text."""

    def __init__(self, line: str, column: int) -> None:
        super().__init__()
        self.line = line
        self.column = column  # in characters, not cells


def _draw_cover(canvas: Canvas) -> None:
    words = "hidden for now"
    if canvas.height > 1:
        canvas.put(1, 0, "─" * (canvas.width - 2), canvas.look.rule)
    canvas.put((canvas.width - len(words)) // 2, canvas.height // 2, words, canvas.look.dim)


class Panel(Widget, Generic[View]):
    """A widget that draws its view afresh each time. Nothing on its screen may overlap it.

    Textual lays it out, and asks for its lines when the screen changes. New frames go straight to the
    painter instead, which halves their cost and so keeps keys quick.
    """

    ALLOW_SELECT = False

    def __init__(
        self,
        draw: Callable[[Canvas, View], object],
        view: Callable[[], View | None],
        click: Callable[[int, int], bool] | None = None,
        wheel: Callable[[int], object] = lambda rows: None,
        is_hidden: Callable[[], bool] = lambda: False,
    ) -> None:
        """`click` returns whether it had a use for the click. A hidden panel keeps its place, but is covered."""
        super().__init__()
        self._draw = draw
        self._view = view
        self._click = click
        self._wheel = wheel
        self.is_hidden = is_hidden
        self._canvas: Canvas | None = None

    @property
    def lines(self) -> list[str]:
        return ["".join(row) for row in self._current_canvas().characters]

    def on_click(self, click: events.Click) -> None:
        """Pass the click on. Where it has no other use, ask what the word under it means."""
        if self.is_hidden():
            return
        is_used = self._click and self._click(click.x, click.y)
        if not is_used and click.y < len(self.lines):
            before = "".join(self._current_canvas().characters[click.y][: click.x])
            self.post_message(WordClicked(self.lines[click.y], len(before)))

    def on_mouse_scroll_down(self) -> None:
        self._wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-1)

    def redraw(self) -> None:
        """Draw the view again, and give the painter the lines that have changed."""
        old = self._canvas
        self._canvas = None
        if not (self.size and self.screen.is_active):
            return
        app: Any = self.app  # a TerminalApp (terminal/display.py)
        new = self._current_canvas()
        left, top = self.region.offset
        for y, line in enumerate(zip(new.characters, new.styles, strict=True)):
            if not old or old.height != new.height or line != (old.characters[y], old.styles[y]):
                app.painter.draw(left, top + y, *line)
        app.paint_soon()

    def drawn_at(self, size: Size) -> Canvas | None:
        """Return the view drawn at another size. A panel that takes clicks gives None, since it would lose track."""
        return None if self._click else self._new_canvas(size)

    def _new_canvas(self, size: Size) -> Canvas:
        screen: Any = self.screen  # one of ours, such as a Board (screens/board.py), which this layer may not import
        canvas = Canvas(*size, screen.look)
        if self.is_hidden():
            _draw_cover(canvas)
        elif size and (view := self._view()) is not None:
            self._draw(canvas, view)
        return canvas

    def _current_canvas(self) -> Canvas:
        if not self._canvas or self.size != (self._canvas.width, self._canvas.height):
            self._canvas = self._new_canvas(self.size)
        return self._canvas

    def render_lines(self, crop: Region) -> list[Strip]:
        canvas = self._current_canvas()
        return [canvas.strip(y).crop(crop.x, crop.right) for y in crop.line_range if y < canvas.height]
