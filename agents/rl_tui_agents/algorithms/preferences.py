"""What the policy-gradient methods share. They learn a preference H for each action, and not its value.

    π(a|s) = exp H(s,a) / Σ exp H(s,·)

The slope of ln π(a|s) is 1 − π(a|s) for that action's preference, and −π(b|s) for each other action b.
"""

import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells
from rl_tui_agents.experience.steps import DRAWN, Choice, Update
from rl_tui_agents.explain.digits import Digits, enough_digits
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Sheet, Term, sign
from rl_tui_agents.parsing import Setting, real
from rl_tui_agents.values import max_value

CRITIC_ALPHA = Setting("critic_alpha", 0.1, real(0, 1), "B", "The step size of the state values V.")


@compilable
class Actor(NamedTuple):
    """The preferences, and the policy that they give. It is its own way to explore, so it has no use for ε."""

    preferences: Floats  # H
    chances: Floats  # π

    def choose(self, q: Floats, state: int, epsilon: float, rng: Generator) -> Choice:
        remaining = rng.random()
        chosen = 0
        for action in range(q.shape[1]):
            if remaining >= 0 and self.chances[state, action] > 0:
                chosen = action
            remaining -= self.chances[state, action]
        return Choice(chosen, DRAWN, self.chances[state, chosen])

    def climb(self, state: int, action: int, amount: float, touched: Cells) -> None:
        """Move a state's preferences up the slope: H(s,·) += amount × the slope of ln π(action|s)."""
        for each in range(self.chances.shape[1]):
            slope = (1.0 if each == action else 0.0) - self.chances[state, each]
            self.preferences[state, each] += amount * slope
            if slope:  # an action that the state lacks has none
                touched.append(state, each)
        self.renew_chances(state)

    def renew_chances(self, state: int) -> None:
        """Work out π(·|s) from the state's preferences."""
        highest = max_value(self.preferences, state)  # it is subtracted from all, so that exp cannot overflow
        total = 0.0
        for action in range(self.chances.shape[1]):
            self.chances[state, action] = math.exp(self.preferences[state, action] - highest)
            total += self.chances[state, action]
        for action in range(self.chances.shape[1]):
            self.chances[state, action] /= total


def new_actor(preferences: Floats) -> Actor:
    odds = np.exp(preferences - preferences.max(axis=1, keepdims=True))
    return Actor(preferences, odds / odds.sum(axis=1, keepdims=True))


# For the screen. Each is given an agent that has an `actor`, and state values `v`.


def tables(agent: Any) -> dict[str, NDArray[Any]]:
    return {"H": agent.actor.preferences, "π": agent.actor.chances}


def overlays(agent: Any, has_values: bool = True) -> dict[str, NDArray[Any]]:
    return {"π": agent.actor.chances} | ({"V": agent.v[:, np.newaxis]} if has_values else {})


def sheet(agent: Any, symbols: str) -> Sheet:
    states = np.flatnonzero(agent.v.astype(bool) | agent.actor.preferences.clip(0).any(axis=1)).tolist()
    rows = [(state, agent.v[state], *agent.actor.chances[state]) for state in states]
    return Sheet("The state values and the policy.", ("s", "V", *(f"π {symbol}" for symbol in symbols)), rows)


def explain_climb(facts: Facts, update: Update, discount: float, error: Term, chance: float) -> Explanation:
    """Write out H ← H + α γᵗ · error · (1 − π) for the action that was played. `error` gives only its symbol."""

    def adds_up(digits: Digits) -> bool:
        factors = (digits.factor(facts.alpha), digits.factor(discount), digits.given(update.td_error))
        change = math.prod(map(Decimal, factors)) * (1 - Decimal(digits.factor(chance)))
        return digits.agrees(Decimal(digits.given(update.old)) + change, update.new)

    digits = enough_digits(update.old, update.new, adds_up)
    cell = facts.name(update.wrote)
    terms = [Term(cell, digits.value(update.new), Role.WRITTEN), sign("←")]
    terms += [Term(cell, digits.operand(update.old), Role.WRITTEN), sign("+")]
    terms += [Term("α", digits.factor(facts.alpha)), sign("·")]
    if discount != 1:
        terms += [Term("γ^t", digits.factor(discount)), sign("·")]
    terms.append(error._replace(value=digits.operand(update.td_error)))
    terms += [sign("["), sign("1"), sign("−"), Term("π", digits.factor(chance), Role.READ), sign("]")]
    return Explanation(tuple(terms), written=update.wrote)
