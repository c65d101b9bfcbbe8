import pyte
from hypothesis import given
from hypothesis import strategies as st
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style

from rl_tui.terminal.painter import Painter

STYLES = {
    "": ("default", "default", False),
    "bold red": ("red", "default", True),
    "red on blue": ("red", "blue", False),
}
WRITES = st.tuples(st.integers(0, 19), st.integers(0, 2), st.text("ab ←", max_size=9), st.sampled_from(list(STYLES)))


@given(st.lists(st.lists(WRITES, max_size=6), max_size=6))
def test_the_terminal_ends_up_showing_what_was_drawn(frames):
    painter, screen = Painter(ColorSystem.STANDARD), pyte.Screen(20, 3)
    painter.resize(20, 3)
    expected = {(x, y): (" ", *STYLES[""]) for x in range(20) for y in range(3)}
    for writes in frames:
        for x, y, text, style in writes:
            painter.draw_segments(x, y, [Segment(text, Style.parse(style))])
            expected |= {(x + i, y): (letter, *STYLES[style]) for i, letter in enumerate(text) if x + i < 20}
        pyte.Stream(screen).feed("".join(painter.flush()))
        assert {(x, y): tuple(screen.buffer[y][x][:4]) for x, y in expected} == expected


def test_only_changes_are_sent():
    painter = Painter(ColorSystem.STANDARD)
    painter.resize(20, 1)
    painter.draw_segments(0, 0, [Segment("step 1,204")])
    "".join(painter.flush())
    painter.draw_segments(0, 0, [Segment("step 1,205")])
    assert "".join(painter.flush()) == "\x1b[1;10H\x1b[0m5\x1b[0m"
    assert "".join(painter.flush()) == ""


def test_wide_characters_keep_their_place():
    painter, screen = Painter(ColorSystem.STANDARD), pyte.Screen(8, 1)
    painter.resize(8, 1)
    for text in ("湖湖 ice", "a湖b ice"):
        painter.draw_segments(0, 0, [Segment(text)])
        pyte.Stream(screen).feed("".join(painter.flush()))
        assert screen.display == [text]
