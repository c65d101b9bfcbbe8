"""Following numbers through calls and comparisons: a maximum, a mean, a rounding, or a draw that is held against ε."""

from __future__ import annotations

import math
import operator
from functools import partial
from types import GeneratorType
from typing import Any, Optional

from .containers import is_array, is_container
from .log import WHOLE_AXIS, as_number
from .origins import Origins, TableSlice, is_array_of_one, is_number, values_of
from .rewriting import SWITCHES
from .sites import NOTING, WATCHING, Site, Sites
from .terms import Origin, sites_of, weighed
from .vectors import PRODUCTS, SUMMARIES, Shifted
from .world_watching import Worlds

# These are the names of libraries' functions. Each is 1 if it picks the highest, and -1 for the lowest.
_MAX_OR_MIN = {"max": 1, "amax": 1, "nanmax": 1, "maximum": 1, "min": -1, "amin": -1, "nanmin": -1, "minimum": -1}
_ARGMAX_OR_ARGMIN = {"argmax": 1, "nanargmax": 1, "idxmax": 1, "argmin": -1, "nanargmin": -1, "idxmin": -1}
_PICKS = {**_MAX_OR_MIN, **_ARGMAX_OR_ARGMIN}
_SUMS = ("sum", "fsum", "nansum")
_MEANS = ("mean", "average", "fmean", "nanmean")
_TOTALS = (*_SUMS, *_MEANS)
_ROUNDS = ("round", "around", "float32", "float16")
_ABSOLUTE = ("abs", "fabs", "absolute")  # `abs(new - old)` is no longer a value of the table
_COPIES = ("copy", "deepcopy", "array")
_LISTING = ("list", "len")  # they work out nothing from their items, which may be many, as in Dyna's `list(model)`
_MOST_ADDED = 200  # items of a sum whose origins count
_GENERATORS = ("Random", "SystemRandom", "RandomState", "Generator")

Items = list[tuple[float, Optional[Origin]]]  # the numbers that a function was given, each with its origin


def _mark_best_backup(items: Items, max_or_min: int) -> None:
    """Mark the best of several backups as a maximum, for a script that takes `values[np.argmax(values)]`."""
    _, best = max(items, key=lambda item: max_or_min * item[0], default=(0, None))
    if best and all(origin and origin.sites for _, origin in items):
        best.max_or_min = max_or_min


def _slice_compared(name: str, call: partial[Any], inputs: list[Any], row: TableSlice | None) -> TableSlice | None:
    """Return what a max or an argmax picks from: the row that it was given, or every row for `Q.argmax(axis=1)`."""
    has_axis = call.keywords.get("axis") or inputs[1:]
    is_in_each_row = row and not row.keys and name in _ARGMAX_OR_ARGMIN and has_axis
    return TableSlice(inputs[0], (WHOLE_AXIS,), True) if is_in_each_row else row


def _from_items(site: Site, name: str, items: Items, result: float) -> Origin | None:
    if name not in _TOTALS:
        return _passed_on(site, name, items, result)
    origins = [origin for _, origin in items]
    factor = 1.0 if name in _SUMS else 1 / max(1, len(items))
    total = Origin(result, weighed(*((origin, factor) for origin in origins)), sites_of(origins[-1:], site))
    total.has_addend = any(origin is None or origin.has_addend for origin in origins)
    return total


def _is_a_limit(items: Items) -> bool:
    """Tell whether a max only bounds a value, as `max(value, 0)` does. `max(value, -math.inf)` seeks the best."""
    if len(items) != 2:
        return False
    (x, x_origin), (y, y_origin) = items
    return not (x_origin and y_origin) and math.isfinite(x + y)


def _passed_on(site: Site, name: str, items: Items, result: float) -> Origin | None:
    """Return the origin of the item that a function has picked, rounded or only handed back."""
    origin = next((origin for number, origin in items if origin and (number == result or name in _ROUNDS)), None)
    if origin is None:
        return None
    passed = origin.with_terms(origin.terms, origin.value)
    if name in _MAX_OR_MIN and not _is_a_limit(items):
        passed.max_or_min = _MAX_OR_MIN[name]
        for read in origin.terms:
            read.picked_at = read.named_at = site
    return passed


class Calls:
    """The hooks that make a script's calls and comparisons while it is watched closely."""

    def __init__(self, sites: Sites, origins: Origins, worlds: Worlds) -> None:
        self._sites = sites
        self._origins = origins
        self._tables = origins.tables
        self._worlds = worlds
        self._draws: list[Any] = []  # the last few random numbers
        self._events_after_draw = 0  # `events_left`, once the last of them was counted

    def call(self, site_index: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        site = self._sites.all[site_index]
        if site.calls_own_world:
            return self._worlds.step(site_index, function, *arguments, **keywords)
        if (function is int or function is float) and len(arguments) == 1 and is_array_of_one(arguments[0]):
            arguments = (self._origins.tag_like(arguments[0].item(), arguments[0]),)  # as before numpy 2.4
        if not self._sites.is_watching:
            return function(*arguments, **keywords)
        if SWITCHES in getattr(function, "__globals__", ()):  # only rewritten files have that global
            return self._call_own(site, function, arguments, keywords)
        if arguments and isinstance(arguments[0], GeneratorType) and any(function is each for each in (max, min, sum)):
            arguments = (list(arguments[0]), *arguments[1:])  # so that its items can be looked at afterwards
        result = function(*arguments, **keywords)
        try:
            return self._follow(site, function, arguments, keywords, result)
        except Exception as error:
            self._sites.give_up(site, error)
            return result
        finally:
            self._sites.count_event()

    def _call_own(self, site: Site, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Call one of the script's own functions. It may turn out to be its world."""
        before = self._worlds.before_call(arguments, keywords)
        result = function(*arguments, **keywords)
        if isinstance(result, tuple):
            self._worlds.try_as_world(site, function, before, result)
        elif (origin := self._origins.of(result)) and list(origin.terms.values()) == [1.0]:  # `return Q[s].max()`
            [read] = origin.terms
            if read.added_at is None:
                read.named_at = site
        self._sites.count_event()
        return result

    def _follow(self, site: Site, function: Any, arguments: tuple[Any, ...], keywords: Any, result: Any) -> Any:
        """Return the result of a library's function, now with its origin."""
        name = getattr(function, "__name__", "")
        owner = getattr(function, "__self__", None)
        if type(owner).__name__ in _GENERATORS:  # `random.random()` or `rng.random()`
            self._draws = [*self._draws[-2:], result]
            self._events_after_draw = self._sites.events_left - 1
            return result
        if isinstance(owner, dict) and name in ("get", "setdefault") and arguments:  # `Q.get((s, a), 0)`
            return self._origins.was_read(site, owner, arguments[:1], result)
        inputs = [owner, *arguments] if is_container(owner) or is_number(owner) else list(arguments)
        if not inputs or name in _ABSOLUTE:
            return result
        if name in _MAX_OR_MIN and len(inputs) == 1 and is_number(inputs[0]):  # `np.max(Q[s, a])` picks nothing
            return self._origins.tag_like(result, inputs[0])
        if is_array(owner):  # `row.max()` becomes `ndarray.max(row)`, which can be called on a shifted row too
            function = getattr(type(owner), name)
        return self._follow_inputs(site, name, partial(function, **keywords), inputs, result)

    def _follow_inputs(self, site: Site, name: str, call: partial[Any], inputs: list[Any], result: Any) -> Any:
        """Work out how a call's result comes from its inputs, and return it, with an origin if it is a value.

        `call` can make the call again with other inputs. Copies, sweeps and picks are noted on the way. The origin is
        that of the first that fits: a dot product of backups, a sum over next states, or a row or some items.
        """
        if name in _COPIES:
            self._origins.vectors.note_copy(inputs[0], result)
            self._tables.note_copy(inputs[0], result)
        self._follow_sweeps(site, name, call, inputs, result)
        if name == "dot" and len(inputs) == 2 and self._origins.products(site, *inputs):
            return self._origins.dot_product(site, inputs[0], inputs[1], result, None)
        # An array that a loop has filled is followed item by item, and not as a whole.
        has_own_origins = self._origins.is_filled_by_a_loop(inputs[0])
        row = None if has_own_origins else self._row_among(inputs)
        if not has_own_origins and (shifted := self._shifted_result(name, call, inputs, row, result)):
            if not is_number(result):  # `vectors` has kept its shifted twin, for the next operation
                return result
            origin = self._origins.origin_of_shifted(site, as_number(result), shifted, _MAX_OR_MIN.get(name, 0))
            return self._origins.tag(result, origin)
        items = [] if name in _LISTING else self._items(inputs, row)
        if max_or_min := _PICKS.get(name, 0):
            self._log_pick(site, _slice_compared(name, call, inputs, row), items, max_or_min)
            _mark_best_backup(items, max_or_min)
        if not is_number(result):
            self._follow_container(result, row, items)
            return result
        # An int is an action or a length, as from `max(actions, key=…)` or `len(row)`, unless it is from `max(row)`.
        is_a_value = not isinstance(result, int) or (name in (*_MAX_OR_MIN, *_SUMS) and "key" not in call.keywords)
        return self._follow_number(site, name, inputs[0], row, items, result) if is_a_value else result

    def _follow_sweeps(self, site: Site, name: str, call: partial[Any], inputs: list[Any], result: Any) -> None:
        """Follow a call that works on all states at once, such as `(R + gamma * P @ V).argmax(axis=1)`."""
        sweeps = self._origins.sweeps
        if name in _PICKS and is_array(result):
            for backup in sweeps.shifts_of(inputs[0]):
                if backup.table:
                    self._tables.log_read(site, backup.table.container, None, _PICKS[name])
            self._follow_best_backups(site, name, inputs[0], result)
        sweeps.follow("" if "out" in call.keywords else name, call, inputs, result)

    def _follow_best_backups(self, site: Site, name: str, backups: Any, result: Any) -> None:
        """Follow `V = Q.max(axis=1)` or `Q.argmax(axis=1)`, where a loop has filled Q with a backup for each action."""
        if not (is_array(backups) and backups.shape[:-1] == result.shape and result.ndim == 1):
            return
        for state, action in enumerate((_PICKS[name] * backups).argmax(axis=1).tolist()):
            if origin := self._origins.stored(backups, (state, action)):
                self._log_pick(site, None, [(origin.value, origin)], _PICKS[name])
                if name in _MAX_OR_MIN:
                    origin.max_or_min = _PICKS[name]
                    self._origins.store(result, (state,), origin)

    def _follow_number(
        self, site: Site, name: str, given: Any, row: TableSlice | None, items: Items, result: Any
    ) -> Any:
        """Return a number that a function has made of a row or of some items, now with its origin."""
        origin = None if name in _ARGMAX_OR_ARGMIN else _from_items(site, name, items, as_number(result))
        if row and row.container is not None:
            origin = self._from_row(site, name, row, as_number(result), origin, len(items))
            origin.max_or_min = 0 if isinstance(given, dict) else _MAX_OR_MIN.get(name, 0)  # max(a_dict) is a key
        if origin is None:
            return result
        origin.is_sum = name in _SUMS
        origin.is_mean |= name in _MEANS
        if items and name in _TOTALS:
            origin.last_added = items[-1][0]
        return self._origins.tag(result, origin)

    def _shifted_result(
        self, name: str, call: partial[Any], inputs: list[Any], row: TableSlice | None, result: Any
    ) -> Shifted | None:
        """Return what a call such as `np.dot(P[s], V)` gives for V + 1, or None for other calls (see vectors.py)."""
        vectors = self._origins.vectors
        is_a_row_of_q = row and row.keys not in ((), (WHOLE_AXIS,)) and self._tables.may_hold(row.container)
        applies = name in PRODUCTS or (name in SUMMARIES and vectors.is_worked_out(inputs[0]))
        if not applies or is_a_row_of_q or {"out", "key"} & set(call.keywords):  # those two could have side effects
            return None
        return vectors.follow(call, inputs, result)

    def _row_among(self, inputs: list[Any]) -> TableSlice | None:
        return TableSlice(inputs[0], (), True) if self._tables.holds(inputs[0]) else self._origins.row_among(inputs[:2])

    def _items(self, inputs: list[Any], row: TableSlice | None) -> Items:
        """Return the numbers in `max(x, y)`, `max(row)` or the like."""
        first = inputs[0]
        is_long = isinstance(first, list) and len(first) > _MOST_ADDED  # as a list of returns gets
        values = inputs if is_number(first) else values_of(first[-1:] if is_long else first)
        if row and self._tables.holds(row.container):  # it is read as a whole, in _from_row
            return [(as_number(value), None) for value in values]
        if is_array(first) and not is_number(first):
            container, keys, _ = row or (first, (), True)
            keys = keys[:-1] if keys[-1:] == (WHOLE_AXIS,) else keys
            return [(as_number(value), self._origins.stored(container, (*keys, at))) for at, value in enumerate(values)]
        values = list(map(self._value_in, values))
        return [
            (as_number(value), self._origins.of(value) or self._origins.stored(first, (at,)))
            for at, value in enumerate(values)
            if is_number(value)
        ]

    def _value_in(self, item: Any) -> Any:
        """Return an item of a list, or the value in it if it is a pair, as in `max((Q[s, a], a) for a in actions)`."""
        return next(filter(self._origins.of, item), None) if isinstance(item, (tuple, list)) else item

    def _log_pick(self, site: Site, row: TableSlice | None, items: Items, max_or_min: int) -> None:
        """Log that the highest or the lowest was picked from a row of a table, or from backups of its cells."""
        reads = [read for _, origin in items[:1] if origin for read in origin.terms]
        for container in [row and row.container, *(read.container for read in reads)]:
            if self._tables.holds(container):
                keys = row.keys if row and row.container is container else None
                self._tables.log_read(site, container, keys, max_or_min)
                return

    def _follow_container(self, result: Any, row: TableSlice | None, items: Items) -> None:
        """Pass origins on to a container, such as `list(Q[s].values())` or `np.array(action_values)`."""
        if row and row.keys and self._tables.may_hold(row.container):
            if hasattr(result, "__len__") and not isinstance(result, str):
                self._origins.note_row(result, row._replace(is_exact=False))
        elif is_array(result) and result.size == len(items):
            for place, ((number, origin), value) in enumerate(zip(items, values_of(result))):
                if origin and number == value:
                    self._origins.store(result, (place,), origin)

    def _from_row(
        self, site: Site, name: str, row: TableSlice, result: float, earlier: Origin | None, size: int
    ) -> Origin:
        """Return the origin of one number that stands for a row. A sum counts as so many times the mean."""
        origin = self._origins.origin_of_read(site, row._replace(is_exact=False), result, earlier)
        if name in _SUMS and row.is_exact and size:
            read = next(reversed(origin.terms))
            read.value /= size
            origin.terms[read] = size
        return origin

    def compare(self, site_index: int, left: Any, right: Any) -> Any:
        site = self._sites.all[site_index]
        outcome = site.operator(left, right)
        if self._sites.is_watching and not site.is_choice:
            try:
                self._follow_comparison(site, left, right)
            except Exception as error:
                self._sites.give_up(site, error)
            self._sites.count_event()
        if site.is_choice:
            self._worlds.chose(site, right if site.entry["draws_first"] else left, outcome)
        return outcome

    def _is_drawn(self, side: Any, other: Any) -> bool:
        """Tell whether one side of a comparison is a random draw.

        An int such as 0 is the same object wherever it comes from. So it counts only if it was drawn just now, and is
        compared with a probability.
        """
        is_fresh = self._events_after_draw == self._sites.events_left and 0 < as_number(other) < 1
        return any(side is draw for draw in self._draws) and (is_fresh or not isinstance(side, int))

    def _follow_comparison(self, site: Site, left: Any, right: Any) -> None:
        """Notice a test against ε, or a loop that looks for the best of several backups."""
        if not (is_number(left) and is_number(right)):
            return
        is_drawn = [self._is_drawn(left, right), self._is_drawn(right, left)]
        if any(is_drawn):
            is_less = site.operator in (operator.lt, operator.le)
            site.entry.update(draws_first=is_drawn[0], is_true_below=is_less == is_drawn[0])
            site.is_choice = True
            # In a formula such as `2 * (random() < p)`, a comparison reports only while WATCHING.
            self._sites.keep(site, NOTING if site.outermost.formula is None else WATCHING)
        else:
            self._mark_higher_backup(left, right)

    def _mark_higher_backup(self, left: Any, right: Any) -> None:
        """Follow `if value > best: best = value`, where best starts at −inf. The one kept was last seen as higher."""
        lower, higher = (left, right) if left < right else (right, left)
        for own, other, max_or_min in ((higher, lower, 1), (lower, higher, -1)):
            origin, rival = self._origins.of(own), self._origins.of(other)
            if origin and origin.sites and left != right and ((rival and rival.sites) or math.isinf(other)):
                origin.max_or_min = max_or_min
