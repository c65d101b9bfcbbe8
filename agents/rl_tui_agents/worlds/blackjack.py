"""The exact model of Gymnasium's Blackjack, whose deck is endless, and what its states mean."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from rl_tui_agents.worlds.naming import Axis, Naming, StateMap
from rl_tui_agents.worlds.possibilities import Possibility, model_of, offered_in
from rl_tui_agents.worlds.world import World

STICK, HIT = range(2)
SHAPE = (32, 11, 2)  # of Gymnasium's observations
_CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # an ace is 1; three faces count as 10


class Hand(NamedTuple):
    """The sum of some cards. A hand is soft while an ace in it counts as 11."""

    total: int = 0
    is_soft: bool = False

    def plus(self, card: int) -> "Hand":
        lowest = card + (self.total - 10 if self.is_soft else self.total)  # with every ace as 1
        if (self.is_soft or card == 1) and lowest <= 11:
            return Hand(lowest + 10, is_soft=True)
        return Hand(lowest, is_soft=False)

    def against(self, shown: int) -> int:
        """Return the state in which the player holds this hand, and the dealer shows that card."""
        return int(np.ravel_multi_index((self.total, shown, self.is_soft), SHAPE))


_SOFT_21 = Hand(21, True)  # as the first two cards, this is a natural


@dataclass(frozen=True)
class Hands(Naming):
    """Names for the states of Blackjack."""

    def name(self, state: int) -> str:
        total, shown, is_soft = np.unravel_index(state, SHAPE)
        return f"{'soft' if is_soft else 'hard'} {total} v {'A' if shown == 1 else shown}"

    def describe(self, state: int) -> str:
        total, shown, is_soft = np.unravel_index(state, SHAPE)
        ace = "a usable ace" if is_soft else "no usable ace"
        return f"the player has {total} with {ace}, and the dealer shows {'an ace' if shown == 1 else shown}"

    def maps(self) -> list[StateMap]:
        totals = range(21, 11, -1)  # below 12 no card can bust, so hitting is always right
        axes = Axis("player's total", list(map(str, totals))), Axis("dealer's card", "A23456789T")
        return [
            StateMap(
                title, np.array([[Hand(total, is_soft).against(card) for card in _CARDS] for total in totals]), *axes
            )
            for title, is_soft in (("Hard hands", False), ("Soft hands (a usable ace)", True))
        ]


@cache
def _dealers_totals(hand: Hand) -> dict[int, float]:
    """Return the chance of each total on which the dealer stops, from 17 on. Going bust counts as 0."""
    if hand.total >= 17:
        return {hand.total if hand.total <= 21 else 0: 1.0}
    totals = defaultdict[int, float](float)
    for card, chance in _CARDS.items():
        for total, share in _dealers_totals(hand.plus(card)).items():
            totals[total] += chance * share
    return totals


def _after_sticking(hand: Hand, shown: int, sab: bool, natural: bool) -> list[Possibility]:
    """Return the outcomes of sticking. A soft 21 is a natural only at the first step, so its extra is a bonus."""
    chances = defaultdict[tuple[int, float], float](float)
    for hidden, chance in _CARDS.items():
        dealer = Hand().plus(shown).plus(hidden)
        for total, share in _dealers_totals(dealer).items():
            reward = int(np.sign(hand.total - total))
            as_a_natural = float(dealer != _SOFT_21) if sab else reward * (1.5 if natural else 1)
            bonus = as_a_natural - reward if hand == _SOFT_21 else 0.0
            chances[reward, bonus] += chance * share
    return [
        Possibility(chance, hand.against(shown), reward, ends=True, success=reward > 0, first_bonus=bonus)
        for (reward, bonus), chance in sorted(chances.items())
    ]


def _after_hitting(hand: Hand, shown: int) -> list[Possibility]:
    hands = {hand.plus(card): chance for card, chance in _CARDS.items()}
    return [
        Possibility(chance, after.against(shown), -float(after.total > 21), ends=after.total > 21)
        for after, chance in hands.items()
    ]


def with_blackjacks_model(world: World, sab: bool, natural: bool) -> World:
    """Return the world with its model. The two switches are Gymnasium's, and say what a natural wins."""
    hands = [Hand(total) for total in range(4, 22)] + [Hand(total, True) for total in range(12, 22)]
    possibilities = {}
    for hand, shown in product(hands, _CARDS):
        possibilities[hand.against(shown), STICK] = _after_sticking(hand, shown, sab, natural)
        possibilities[hand.against(shown), HIT] = _after_hitting(hand, shown)
    starts = np.zeros(world.n_states)
    for first, second, shown in product(_CARDS, repeat=3):
        starts[Hand().plus(first).plus(second).against(shown)] += _CARDS[first] * _CARDS[second] * _CARDS[shown]
    shape = (world.n_states, world.n_actions)
    model = model_of(possibilities, shape, starts, world.max_steps)
    return replace(world, exact_model=model, offered=offered_in(possibilities, shape))
