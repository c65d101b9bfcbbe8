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
            painter.draw_segments(x, y, [Segment(text, Style.parse(style))], len(text))
            expected |= {(x + i, y): (letter, *STYLES[style]) for i, letter in enumerate(text) if x + i < 20}
        pyte.Stream(screen).feed("".join(painter.flush()))
        assert {(x, y): tuple(screen.buffer[y][x][:4]) for x, y in expected} == expected


def test_only_changes_are_sent():
    painter = Painter(ColorSystem.STANDARD)
    painter.resize(20, 1)
    painter.draw_segments(0, 0, [Segment("step 1,204")], 10)
    "".join(painter.flush())
    painter.draw_segments(0, 0, [Segment("step 1,205")], 10)
    assert "".join(painter.flush()) == "\x1b[1;10H\x1b[0m5\x1b[0m"
    assert "".join(painter.flush()) == ""


WIDTHS = {"a": 1, " ": 1, "湖": 2, "한": 2, "🙂": 2, "q\u0307": 1}
LETTERS = st.lists(st.sampled_from(list(WIDTHS)), min_size=1, max_size=5)


@given(st.lists(st.lists(st.tuples(st.integers(0, 11), LETTERS), max_size=4), max_size=5))
def test_a_wide_letter_is_shown_whole_or_not_at_all(frames):
    painter, screen = Painter(ColorSystem.STANDARD), pyte.Screen(12, 1)
    painter.resize(12, 1)
    screen.reset_mode(pyte.modes.DECAWM)  # as the app does
    standing = {}  # each letter, by the columns that it covers
    for writes in frames:
        for x, letters in writes:
            painter.draw_segments(x, 0, [Segment("".join(letters))], sum(map(WIDTHS.get, letters)))
            for letter in letters:
                covered = range(x, x + WIDTHS[letter])
                standing = {place: old for place, old in standing.items() if not set(place) & set(covered)}
                if covered.stop <= 12:
                    standing[covered] = letter
                x = covered.stop
        expected = [" "] * 12
        for place, letter in standing.items():
            expected[place.start : place.stop] = [letter, ""][: len(place)]
        pyte.Stream(screen).feed("".join(painter.flush()))
        assert [screen.buffer[0][x].data for x in range(12)] == expected
