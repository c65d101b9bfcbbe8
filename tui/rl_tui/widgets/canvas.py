"""A grid of styled characters, and the widget that shows one."""

from collections.abc import Iterable
from itertools import groupby

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from rl_tui.control.frame import Frame
from rl_tui.widgets.look import Look

Piece = tuple[str, Style]


def width_of(pieces: Iterable[Piece]) -> int:
    return sum(len(text) for text, _ in pieces)


class Canvas:
    """Whatever falls outside is left out. Every character must be one cell wide."""

    def __init__(self, width: int, height: int, look: Look) -> None:
        self.width, self.height, self.look = width, height, look
        self.characters = [[" "] * width for _ in range(height)]
        self.styles = [[look.text] * width for _ in range(height)]

    def put(self, x: int, y: int, text: str, style: Style) -> int:
        """Returns the column after the text."""
        if 0 <= y < self.height and x < self.width:
            left = max(0, x)
            visible = text[left - x : self.width - x]
            self.characters[y][left : left + len(visible)] = visible
            self.styles[y][left : left + len(visible)] = [style] * len(visible)
        return x + len(text)

    def write(self, x: int, y: int, pieces: Iterable[Piece]) -> int:
        for text, style in pieces:
            x = self.put(x, y, text, style)
        return x

    def write_right(self, y: int, pieces: list[Piece], margin: int = 0) -> None:
        self.write(self.width - margin - width_of(pieces), y, pieces)

    def heading(self, left: list[Piece], right: list[Piece] | None = None, x: int = 0, y: int = 0) -> None:
        """A title on a rule. The right part is shown if it fits."""
        self.put(x, y, "─" * self.width, self.look.rule)
        end = self.write(x, y, [*left, (" ", self.look.text)])
        if right and end + 1 + width_of(right) <= self.width:
            self.write_right(y, [(" ", self.look.text), *right])

    def strip(self, y: int) -> Strip:
        text, styles, segments, x = "".join(self.characters[y]), self.styles[y], [], 0
        for _, run in groupby(map(id, styles)):
            end = x + len(list(run))
            segments.append(Segment(text[x:end], styles[x]))
            x = end
        return Strip(segments, self.width)

    def same_line(self, other: "Canvas", y: int) -> bool:
        return self.characters[y] == other.characters[y] and self.styles[y] == other.styles[y]


class Panel(Widget):
    """Draws each frame afresh, and repaints only the lines that came out differently."""

    ALLOW_SELECT = False

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self.frame: Frame | None = None
        self._canvas = Canvas(0, 0, look)
        self._strips: list[Strip] = []

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        raise NotImplementedError

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self.redraw()

    def redraw(self) -> None:
        if changed := self._draw_lines():
            self.refresh(*(Region(0, y, self._canvas.width, 1) for y in changed))

    def _draw_lines(self) -> list[int]:
        old, new = self._canvas, Canvas(*self.size, self.look)
        if self.frame and self.size:
            self.draw(new, self.frame)
        self._canvas = new
        if (old.width, old.height) != (new.width, new.height):
            self._strips = [new.strip(y) for y in range(new.height)]
            return list(range(new.height))
        changed = [y for y in range(new.height) if not new.same_line(old, y)]
        for y in changed:
            self._strips[y] = new.strip(y)
        return changed

    def render_lines(self, crop: Region) -> list[Strip]:
        # A panel has no border or padding for Textual to add, and skipping that pass halves a frame's cost.
        if self.size != (self._canvas.width, self._canvas.height):
            self._draw_lines()
        return [strip.crop(crop.x, crop.right) for strip in self._strips[crop.y : crop.bottom]]
