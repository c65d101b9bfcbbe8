"""Sends only the cells that differ from what the terminal already shows.

Textual sends each changed line from its widget's left edge, with every colour spelled out again.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style

_ATTRIBUTES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7", "strike": "9"}
_WORTH_A_JUMP = 6  # moving the cursor costs about as many bytes as this many cells


class Pen(NamedTuple):
    """Parameters of the terminal's escape sequence for styles."""

    attributes: str = ""
    ink: str = "39"
    paper: str = "49"


class Line(NamedTuple):
    characters: list[str]  # a wide character is followed by ""
    pens: list[Pen | None]  # None where what the terminal shows is unknown


@lru_cache(maxsize=4096)
def _pen_for(style: Style | None, colours: ColorSystem) -> Pen:
    if style is None:
        return Pen()
    ink, paper = style.color, style.bgcolor
    return Pen(
        ";".join(code for name, code in _ATTRIBUTES.items() if getattr(style, name)),
        ";".join(ink.downgrade(colours).get_ansi_codes()) if ink else "39",
        ";".join(paper.downgrade(colours).get_ansi_codes(foreground=False)) if paper else "49",
    )


@lru_cache(maxsize=4096)
def _change_pen(old: Pen | None, new: Pen) -> str:
    if old is None or old.attributes != new.attributes:
        codes = ["0", *(code for code, plain in zip(new, Pen(), strict=True) if code != plain)]
    else:
        codes = [code for code, before in zip(new, old, strict=True) if code != before]
    return f"\x1b[{';'.join(codes)}m" if codes else ""


def _cells(text: str) -> list[str]:
    if cell_len(text) == len(text):
        return list(text)
    return [cell for character in text for cell in (character, "")[: cell_len(character)]]


class Painter:
    def __init__(self, colours: ColorSystem) -> None:
        self._colours = colours
        self._wanted: list[Line] = []
        self._shown: list[Line] = []
        self._stale: set[int] = set()

    def resize(self, width: int, height: int) -> None:
        if height != len(self._wanted) or (height and width != len(self._wanted[0].pens)):
            self._wanted = [Line([" "] * width, [Pen()] * width) for _ in range(height)]
            self.forget()

    def forget(self) -> None:
        """The terminal may show anything now, so send everything again."""
        self._shown = [Line(list(line.characters), [None] * len(line.pens)) for line in self._wanted]
        self._stale = set(range(len(self._wanted)))

    def draw(self, x: int, y: int, segments: Iterable[Segment]) -> None:
        if y >= len(self._wanted):
            return
        line = self._wanted[y]
        for text, style, _ in segments:
            cells = _cells(text)[: max(0, len(line.pens) - x)]
            line.characters[x : x + len(cells)] = cells
            line.pens[x : x + len(cells)] = [_pen_for(style, self._colours)] * len(cells)
            x += len(cells)
        self._stale.add(y)

    def flush(self) -> str:
        """Escape sequences that bring the terminal up to date."""
        output: list[str] = []
        pen = None
        for y in sorted(self._stale):
            pen = self._send_line(y, pen, output)
        self._stale.clear()
        return "".join(output) + "\x1b[0m" if output else ""

    def _send_line(self, y: int, pen: Pen | None, output: list[str]) -> Pen | None:
        wanted, shown = self._wanted[y], self._shown[y]
        if wanted == shown:
            return pen
        cursor = -_WORTH_A_JUMP
        for x, (character, new_pen, was, old_pen) in enumerate(zip(*wanted, *shown, strict=True)):
            if (character == was and new_pen == old_pen) or not character:
                continue
            if x - cursor < _WORTH_A_JUMP and all(other == pen for other in wanted.pens[cursor:x]):
                output += wanted.characters[cursor:x]
            else:
                output.append(f"\x1b[{y + 1};{x + 1}H")
            if new_pen is not pen and new_pen is not None:
                output.append(_change_pen(pen, new_pen))
                pen = new_pen
            output.append(character)
            cursor = x + 1
        self._shown[y] = Line(list(wanted.characters), list(wanted.pens))
        return pen
