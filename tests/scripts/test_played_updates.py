"""What a recording's steps say of their updates."""

import pytest

from tests.scripts.corpus import FOLDER
from tests.scripts.test_replay import recorded


def test_an_update_in_two_statements_has_the_old_value_and_the_td_error_of_the_whole():
    """The walk does `v *= 0.9` and `v += 0.1 * target`. All is worth 0.5, until the first episode ends in 0 or 1."""
    timeline = recorded(FOLDER / "random_walk.py").timeline
    timeline.run.advance(10**9, until_episode=1)
    *inside, last = timeline.run.recent_steps()
    assert len(inside) >= 2
    assert [(step.update.old, step.update.td_error) for step in inside] == [pytest.approx((0.5, 0))] * len(inside)
    assert (last.update.old, abs(last.update.td_error)) == pytest.approx((0.5, 0.5))
    assert timeline.run.explain().terms[0].value == "0.4500"  # the second statement starts from 0.9 · 0.5


def test_traces_in_rows_start_from_the_first_values_and_an_alive_flag_ends_no_episode():
    """The corridor's end is four steps away, and the first update is 0.2 · (−1 + 0.9 · 0 − 0)."""
    run = recorded(FOLDER / "row_traces.py").timeline.run
    assert not run.q.any()
    run.advance(3)
    assert run.episodes == 0
    assert (run.recent_steps()[0].update.old, run.recent_steps()[0].update.new) == pytest.approx((0, -0.2))
