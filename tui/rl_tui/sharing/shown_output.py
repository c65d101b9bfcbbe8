"""The part of a program's output that its viewers have seen, which is all of it that they may take home."""

import os
from collections.abc import Iterable, Iterator, Sequence

from rl_tui.text_width import cells_of

_LETTERS_TO_MATCH = 8


def _parts_shown(text: str, prefix: str, screen: str) -> Iterator[str]:
    """Yield as much of the text as stands on the screen after `prefix`, at each place where it does."""
    start = screen.find(prefix + text[:_LETTERS_TO_MATCH])
    while start >= 0:
        rest = screen[start + len(prefix) :]
        visible = os.path.commonprefix([text, rest])  # noqa: RUF071
        if visible == text or not rest[len(visible) :][:1].isalnum():  # "episode 12" does not show "episode 13"
            yield visible
        start = screen.find(prefix + text[:_LETTERS_TO_MATCH], start + 1)


class ShownOutput:
    """The printed lines that were found on the screen itself, so none that was scrolled past or cut off."""

    def __init__(self) -> None:
        self.seen: dict[str, str] = {}  # by a printed line: as much of it as there was room for

    def note(self, lines: Sequence[tuple[int, str]], rows: Iterable[str]) -> None:
        """Look for printed lines in the rows of the screen. Each follows its step there, after one space or two."""
        screen = "\n".join(rows)
        for step, line in lines:
            text = "".join(cells_of(line))
            if self.seen.get(line) == text:
                continue
            for prefix in (f"{step:,} ", f"{step:,}  "):
                for visible in _parts_shown(text, prefix, screen):
                    self.seen[line] = max(visible, self.seen.get(line, ""), key=len)
