import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_tui_agents.notation import count, number, percent, rate


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (0, 5, "0"),
        (0.7421, 5, "0.742"),
        (-0.7421, 5, "-.742"),
        (0.0042, 7, "0.0042"),
        (0.000042, 6, "4.2e-5"),
        (0.000042, 5, "4e-5"),
        (-13.26, 5, "-13.3"),
        (1234567, 5, "1.2e6"),
        (float("nan"), 5, "nan"),
    ],
)
def test_numbers(value, width, text):
    assert number(value, width) == text


@given(st.floats(1e-300, 1e300), st.integers(3, 8), st.sampled_from([1, -1]))
def test_no_number_is_shown_as_zero_or_far_from_itself(value, width, sign):
    assert float(number(sign * value, width)) == pytest.approx(sign * value, rel=1, abs=0)
    assert float(number(sign * value, width)) != 0


def test_rates_percentages_and_counts():
    assert [rate(value) for value in (0, 0.00002, 0.002, 0.01, 0.742, 0.999, 1)] == [
        *("0.00", "2.0e-5", "0.002", "0.01", "0.74", "1.00", "1.00")
    ]
    assert [percent(value) for value in (0, 1e-5, 0.740165, 1)] == ["0.0%", "<0.1%", "74.0%", "100%"]
    assert [count(value, 5) for value in (1204, 12_040, 3_179_000)] == ["1,204", "12k", "3.2M"]
