"""One state's backup in a sweep, as a formula with its numbers."""

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rl_tui_agents.explain.digits import Digits, enough_digits
from rl_tui_agents.explain.terms import Explanation, Role, Term, sign
from rl_tui_agents.planning.planners import EVALUATION, IMPROVEMENT, Sweep
from rl_tui_agents.worlds.world import World

_LARGEST_DENOMINATOR = 20


class _Onward(NamedTuple):
    """One product of the sum: the chance of coming to a state, and that state's value."""

    symbol: str
    chance: float
    value: float


def explain_backup(world: World, gamma: float, sweep: Sweep, state: int) -> Explanation:
    """Write out V(s) ← mean r + γ [p · V(s′) + …] for the actions that the sweep used in this state."""
    # Where several actions tie for the best, any one of them gives the value.
    actions = np.flatnonzero(sweep.policy[state]) if sweep.phase == EVALUATION else [sweep.q[state].argmax()]
    reward, onward = _outcomes(world, sweep, state, list(actions))
    total = float(sweep.q[state, actions].mean())

    def adds_up(digits: Digits) -> bool:
        ahead = sum(_read(_chance(each.chance, digits)) * Decimal(digits.given(each.value)) for each in onward)
        return digits.agrees(Decimal(digits.reward(reward)) + Decimal(digits.factor(gamma)) * ahead, total)

    digits = enough_digits(total, total, adds_up)
    name = world.state_name(state)
    if sweep.phase == IMPROVEMENT:
        terms = [Term(f"Q({name},{world.symbols[actions[0]]})", digits.value(total), Role.WRITTEN), sign("=")]
    else:
        terms = [Term(f"V({name})", digits.value(total), Role.WRITTEN), sign("←")]
    terms.append(Term("mean r", digits.reward(reward), Role.REWARD))
    if onward:
        terms += [sign("+"), Term("γ", digits.factor(gamma)), sign("["), *_products(onward, digits), sign("]")]

    figures = []
    if chance_of_an_end := round(1 - sum(each.chance for each in onward), 12):
        figures.append(Term("p of an end", _chance(chance_of_an_end, digits)))
    if sweep.phase != IMPROVEMENT:
        figures.append(Term("was", digits.value(float(sweep.v_before[state]))))
    return Explanation(tuple(terms), tuple(figures))


def _products(onward: list[_Onward], digits: Digits) -> list[Term]:
    """Return the terms of p · V(s′) + p · V(s′) + …"""
    terms = []
    for each in onward:
        value = Term(each.symbol, digits.operand(each.value), Role.READ)
        terms += [sign("+"), Term("p", _chance(each.chance, digits)), sign("·"), value]
    return terms[1:]


def _outcomes(world: World, sweep: Sweep, state: int, actions: list[int]) -> tuple[float, list[_Onward]]:
    """Return the mean reward, and the states in which the episode may go on, the likeliest first."""
    model = world.model
    at = (state, actions)
    chances = model.probability[at] / len(actions)
    goes_on = (chances > 0) & ~model.terminated[at]
    by_state = defaultdict[int, float](float)
    for next_state, chance in zip(model.next_state[at][goes_on].tolist(), chances[goes_on].tolist(), strict=True):
        by_state[next_state] += chance
    onward = [
        _Onward(f"V({world.state_name(next_state)})", chance, float(sweep.v_before[next_state]))
        for next_state, chance in sorted(by_state.items(), key=lambda item: (-round(item[1], 9), item[0]))
    ]
    room = 4 if all(len(each.symbol) < 8 for each in onward) else 3  # for 80 columns
    if len(onward) > room:
        rest = onward[room - 1 :]
        chance = sum(each.chance for each in rest)
        mean = sum(each.chance * each.value for each in rest) / chance
        onward[room - 1 :] = [_Onward("the rest", chance, mean)]
    return round(float((chances * model.reward[at]).sum()), 12), onward


def _chance(chance: float, digits: Digits) -> str:
    """Write a chance as a simple fraction if it is one, since no number of digits gives a third exactly."""
    simple = Fraction(chance).limit_denominator(_LARGEST_DENOMINATOR)
    return str(simple) if abs(simple - chance) < 1e-12 else digits.factor(chance)


def _read(chance: str) -> Decimal:
    """Return the number that a reader takes a written chance for."""
    above, _, below = chance.partition("/")
    return Decimal(above) / Decimal(below or 1)
