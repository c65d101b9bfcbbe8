"""Choosing the digits of a formula, so that a reader sees the change and can redo the sum by hand.

With three places, an update from 0.5421 to 0.5424 would read 0.542 ← 0.542 + …, so it is given four.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from itertools import product
from typing import NamedTuple

_MOST_SIGNIFICANT = 7  # with more, a formula would not fit in 80 columns
# Further places, guard digits and digits of α. They are tried in the order of how much longer they make a formula.
_EXTRAS = sorted(product(range(3), range(4), range(6)), key=lambda extra: extra[0] + 1.2 * extra[1] + 1.5 * extra[2])


class Digits(NamedTuple):
    """How the numbers of one formula are written."""

    places: int = 3  # after the point, for values
    guard: int = 0  # further ones for what goes into a sum, where rounding would spoil its result
    factor_digits: int = 3  # significant ones, for α and the like

    def value(self, value: float, guard: int = 0) -> str:
        """Write a value. However small it is, two of its digits show."""
        if value == 0:
            return "0"
        if not abs(value) < 1e7:
            return _tidy(f"{value:.3e}")
        power = _power(value)
        places = max(self.places, 1 - power) + guard
        return f"{value:.{places}f}" if power >= -3 else _tidy(f"{value:.{places + power}e}")

    def given(self, value: float) -> str:
        """Write a value that goes into a sum."""
        return self.value(value, self.guard)

    def operand(self, value: float) -> str:
        """Write a value that follows a sign, in parentheses if it is negative."""
        return f"({self.given(value)})" if value < 0 else self.given(value)

    def reward(self, value: float) -> str:
        return _in_full(value) or self.given(value)

    def factor(self, value: float) -> str:
        return _in_full(value) or _tidy(f"{value:.{self.factor_digits}g}")

    def agrees(self, by_hand: Decimal, value: float) -> bool:
        """Return whether a result that was worked out from the digits shown rounds to what is shown for it."""
        shown = Decimal(self.value(value))
        last_place = int(shown.as_tuple().exponent) if shown else -self.places
        return 2 * abs(by_hand - shown) < Decimal(10) ** last_place


def _power(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _tidy(text: str) -> str:
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def _in_full(value: float) -> str:
    """Write a number that a person may have typed, such as 0.99. Return nothing for any other."""
    text = f"{value:g}"
    return _tidy(text) if float(text) == value else ""


def digits_apart(old: float, new: float) -> Digits:
    """Return the fewest digits that tell two values apart, or the usual three if even many would not."""
    if not (math.isfinite(old) and math.isfinite(new)):
        return Digits()
    power = _power(max(abs(old), abs(new)))
    usual = max(3 if power < 1 else 2, 2 - power)
    choices = (Digits(places) for places in range(usual, _MOST_SIGNIFICANT - power))
    # A change that is smaller than the last place would be blown up by rounding, or else hidden.
    fitting = (each for each in choices if abs(new - old) >= 10.0**-each.places and _differ(each, old, new))
    return next(fitting, Digits(usual))


def enough_digits(old: float, new: float, *checks: Callable[[Digits], bool]) -> Digits:
    """Return the fewest digits that show the change and pass the checks. If none do, the last check is dropped."""
    least = digits_apart(old, new)
    if not (checks and math.isfinite(old) and math.isfinite(new)):
        return least
    for places, guard, factor_digits in _EXTRAS:
        digits = Digits(least.places + places, guard, least.factor_digits + factor_digits)
        shows_change = _differ(digits, old, new) or not _differ(least, old, new)
        if shows_change and all(check(digits) for check in checks):
            return digits
    return enough_digits(old, new, *checks[:-1])


def _differ(digits: Digits, old: float, new: float) -> bool:
    return float(digits.value(new)) not in (float(digits.value(old)), float(digits.given(old)))
