"""Flow control and the keyboard filter, on simulated time."""

import math
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_tui.terminal.keyboard import LONGEST_PASTE, PASTE_END, PASTE_START, Keyboard
from rl_tui.terminal.link import QUERY, Link

REPLY = "\x1b[3;7R"


def saturate(rate, round_trip, seconds=20):
    """Send all that the link allows. Returns the share of the rate used, and the longest wait at the end."""
    link, replies, line_free_at, total, waits = Link(), deque([round_trip]), 0.0, 0, []
    link.pack([""], 0.0)
    for now in (round_trip + tick / 1000 for tick in range(1000 * seconds)):
        while replies and replies[0] <= now:
            replies.popleft()
            link.answered(now)
        if (room := link.room(now)) > 0:
            for piece in link.pack(["x" * 300] * math.ceil(room / 300), now).split(QUERY)[:-1]:
                line_free_at, total = max(now, line_free_at) + len(piece) / rate, total + len(piece)
                replies.append(line_free_at + round_trip)
            waits += [line_free_at - now] * (now > seconds / 4)
    return total / seconds / rate, max(waits)


@pytest.mark.parametrize(("rate", "round_trip"), [(10e3, 0.05), (30e3, 0.05), (30e3, 0.3), (500e3, 0.1)])
def test_the_link_is_used_and_no_queue_grows(rate, round_trip):
    share, wait = saturate(rate, round_trip)
    assert share > 0.6
    assert wait < 0.35 + round_trip


def test_a_mute_terminal_is_not_held_back_or_asked_for_ever():
    link = Link()
    assert "".join(link.pack(["x" * 10_000], now) for now in range(100)).count(QUERY) < 20
    assert link.room(100) == math.inf


def test_a_lost_reply_is_given_up_on():
    link = Link()
    link.answered(0)
    link.pack(["x" * 10_000], 0)
    assert link.room(1) <= 0 < link.room(3)


def test_typing_passes_unchanged():
    keyboard, typed = Keyboard(), f"nnn j1500\r\x1b[A\x1bOP{REPLY}é\x1b"
    assert keyboard.filter(typed, 1) == typed
    assert "".join(keyboard.filter("n", 2 + repeat / 40) for repeat in range(400)) == "n" * 400


def test_a_flood_of_one_key_is_cut_short_and_the_next_key_counts():
    passed = Keyboard().filter("\x1b[A" * 5000 + REPLY + "q", 1)
    assert passed.endswith(REPLY + "q")
    assert passed.count("\x1b[A") == 101


def test_an_unmarked_paste_is_no_command():
    keyboard = Keyboard()
    assert keyboard.filter("the quick brown fox " * 200 + REPLY, 1) == REPLY
    assert keyboard.filter("quit", 1.01) == ""
    assert keyboard.filter("q", 1.5) == "q"


@given(st.integers(1, 5000))
def test_a_long_paste_is_cut_wherever_reads_end(size):
    keyboard, rest = Keyboard(), "q" * 20_000 + PASTE_END + "n"
    reads = [PASTE_START, *(rest[start : start + size] for start in range(0, len(rest), size))]
    passed = "".join(keyboard.filter(text, 1) for text in reads)
    assert passed == PASTE_START + "q" * LONGEST_PASTE + PASTE_END + "n"
