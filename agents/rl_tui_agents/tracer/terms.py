"""Where a number came from: which cells went into it, and with what weights.

In `Q[s, a] + 0.1 * (r + 0.9 * Q[t].max() - Q[s, a])` the old value has the weight 1 − 0.1, and the row of t has
0.1 × 0.9. That is the same however the sum is spelled, and over however many lines and functions it is spread.
"""

from __future__ import annotations

import copy
import math
import operator
from typing import Any

from .containers import Keys
from .sites import Site


class Read:
    """One look at a container: at a cell, `Q[s, a]`, or at a row that was made into one number, `max(Q[s])`."""

    def __init__(self, container: Any, keys: Keys, value: float, is_cell: bool, site: Site, tick: int) -> None:
        self.container = container
        self.keys = keys
        self.value = value
        self.is_cell = is_cell
        self.tick = tick
        self.picked_at = site  # where it was read, or the `max(…)` that chose it
        self.named_at = site  # the outermost call that only passed it on, such as `self.best_value(s2)`
        self.added_at: Site | None = None  # where it was first added to something, as in `r + gamma * …`
        self.is_relayed = False  # it has since passed through another container, such as `action_values[a]`


Terms = dict[Read, float]  # each with its weight


class Origin:
    """What is known about one number: it is the sum of its terms, each times its weight, and some rest."""

    def __init__(self, value: float, terms: Terms, sites: tuple[Site, ...] = (), max_or_min: int = 0) -> None:
        self.value = value
        self.terms = terms
        self.sites = sites  # the expressions that worked it out, the last one last
        self.max_or_min = max_or_min  # 1 if it rests on the highest of several values, and -1 if on the lowest
        self.has_addend = False  # something that is not from a table has been added, as a reward is
        self.is_sum = False  # `sum(returns[s])`
        self.is_mean = False  # `np.mean(returns[s])`
        self.stored_by: Site | None = None  # the statement that put it into a list such as `action_values`
        self.last_added = math.nan  # to such a sum or mean: in Monte Carlo, the latest return

    def with_terms(self, terms: Terms, value: float) -> Origin:
        changed = copy.copy(self)
        changed.terms = terms
        changed.value = value
        return changed


def weighed(*parts: tuple[Origin | None, float]) -> Terms:
    """Return the terms of a sum in which each of these origins has this weight."""
    terms: Terms = {}
    for origin, factor in parts:
        for read, weight in origin.terms.items() if origin else ():
            terms[read] = terms.get(read, 0.0) + factor * weight
    return terms


def sites_of(origins: list[Origin | None], last: Site) -> tuple[Site, ...]:
    """Return the expressions that worked out these origins, each once, and then the last."""
    earlier = (site for origin in origins if origin for site in origin.sites if site is not last.outermost)
    return (*dict.fromkeys(earlier), last.outermost)


def with_weights(function: Any, x: float, y: float) -> tuple[float, float, float | None]:
    """Return a result, and the weights of x and y in it. A divisor is only ever a count, so it has none."""
    if function in (operator.add, operator.iadd):
        return x + y, 1.0, 1.0
    if function in (operator.sub, operator.isub):
        return x - y, 1.0, -1.0
    if function in (operator.mul, operator.imul):
        return x * y, y, x
    return (x / y, 1 / y, None) if y else (math.nan, math.nan, None)
