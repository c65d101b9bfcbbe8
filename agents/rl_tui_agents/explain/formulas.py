"""The formulas that the rules share, each with digits that add up."""

import math
from decimal import Decimal
from typing import NamedTuple

from rl_tui_agents.explain.digits import Digits, digits_apart, enough_digits
from rl_tui_agents.explain.terms import Explanation, Role, Term, sign
from rl_tui_agents.notation import number


class Target(NamedTuple):
    """What an update aims at: reward + discount · future, or the reward alone if the future has no symbol."""

    reward: float
    discount: float = 0.0
    future: float = 0.0
    future_symbol: str = ""
    reward_symbol: str = "r"
    discount_symbol: str = "γ"

    def terms(self, digits: Digits) -> tuple[Term, ...]:
        reward = Term(self.reward_symbol, digits.reward(self.reward), Role.REWARD)
        if not self.future_symbol:
            return (reward,)
        discount = Term(self.discount_symbol, digits.factor(self.discount))
        future = Term(self.future_symbol, digits.operand(self.future), Role.READ)
        return reward, sign("+"), discount, sign("·"), future

    def by_hand(self, digits: Digits) -> Decimal:
        """Return the sum that a reader gets from the digits shown."""
        reward = Decimal(digits.reward(self.reward))
        if not self.future_symbol:
            return reward
        return reward + Decimal(digits.factor(self.discount)) * Decimal(digits.given(self.future))

    def digits_for(self, total: float) -> Digits:
        """Return enough digits for the formula total = target."""
        return enough_digits(total, total, lambda digits: digits.agrees(self.by_hand(digits), total))


def error_term(label: str, error: float, digits: Digits) -> Term:
    return Term(label, f"+{digits.value(error)}" if error > 0 else digits.value(error))


def step_towards(
    cell: str, old: float, new: float, alpha: float, target: Target, error: float, error_label: str = "TD error"
) -> Explanation:
    """Write out Q ← Q + α [target − Q], with the error beside it."""

    def error_by_hand(digits: Digits) -> Decimal:
        return target.by_hand(digits) - Decimal(digits.given(old))

    def new_by_hand(digits: Digits) -> Decimal:
        return Decimal(digits.given(old)) + Decimal(digits.factor(alpha)) * error_by_hand(digits)

    checks = [lambda digits: digits.agrees(new_by_hand(digits), new)]
    fewest = digits_apart(old, new)
    change_shows = fewest.value(old) != fewest.value(new)
    if change_shows:  # then the reader must also be able to work out the error from the digits shown
        checks.append(lambda digits: digits.agrees(error_by_hand(digits), error))
    digits = enough_digits(old, new, *checks) if math.isfinite(error) else Digits()
    before = Term(cell, digits.operand(old), Role.WRITTEN)
    after = Term(cell, digits.value(new), Role.WRITTEN)
    step_size = Term("α", digits.factor(alpha))
    remark = ""
    if after.value == digits.value(old) and math.isfinite(new):
        change = (new - old) or alpha * error  # a tiny step is lost altogether when it is added to a float
        remark = f"the change, {number(change)}, is too small to show" if change else "the value equals its target"
    terms = (after, sign("←"), before, sign("+"), step_size, sign("["), *target.terms(digits), sign("−"), before)
    return Explanation((*terms, sign("]")), (error_term(error_label, error, digits),), remark)
