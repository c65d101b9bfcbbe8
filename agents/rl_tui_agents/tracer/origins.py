"""Following numbers through a script's indexing and sums, so that each has its origin (see terms.py).

A number is known by its `id`, so its origin goes with it into any variable, argument or list.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

from .array_sweeps import ArraySweeps
from .containers import Keys, does_arithmetic, flat_list, is_array, is_container, locate
from .log import WHOLE_AXIS, Log, as_number
from .sites import Site, Sites
from .tables import Tables
from .terms import Origin, Read, sites_of, weighed, with_weights
from .vectors import Shifted, Vectors

_MOST_KNOWN = 5000  # numbers whose origin is kept; older ones are let go
_MOST_ARRAYS = 8
_LONGEST_ROW = 1000
_MOST_TERMS = 40  # past this many, only those from a table are kept
_SUMS = (operator.add, operator.sub, operator.iadd, operator.isub)


class TableSlice(NamedTuple):
    """A part of a container, such as the row `Q[s]`."""

    container: Any
    keys: Keys
    is_exact: bool  # False if it was only worked out from that part, as `Q[s] + noise` is


class _TrackedInt(int):
    """An int from a table. It needs an `id` of its own, and Python shares one object among all its zeros."""

    def __reduce__(self) -> Any:
        return int, (int(self),)


def plain(value: Any) -> Any:
    return int(value) if type(value) is _TrackedInt else value


def is_number(thing: Any) -> bool:
    kind = type(thing)
    if kind is float or kind is int or kind is _TrackedInt:
        return True
    return kind.__module__ == "numpy" and getattr(thing, "size", 0) == 1 and thing.dtype.kind in "fiu"


def is_array_of_one(thing: Any) -> bool:
    return is_array(thing) and is_number(thing)


class Origins:
    """The hooks that do a script's sums and indexing while it is watched closely, and the origin of each result."""

    def __init__(self, log: Log, sites: Sites, tables: Tables) -> None:
        self._log = log
        self._sites = sites
        self.tables = tables
        self.vectors = Vectors(tables)
        self.sweeps = ArraySweeps()
        self.forget()

    def forget(self) -> None:
        # Each entry holds on to its thing, which keeps that id from being used again.
        self._known: dict[Any, tuple[Any, Any]] = {}
        self._older: dict[Any, tuple[Any, Any]] = {}
        self._arrays: list[tuple[Any, Origin]] = []
        self._by_value: dict[float, Origin] = {}

    def _keep(self, key: Any, thing: Any, fact: Origin | TableSlice | None) -> None:
        if len(self._known) >= _MOST_KNOWN:
            self._older = self._known
            self._known = {}
        self._known[key] = thing, fact

    def _fact(self, key: Any) -> Any:
        entry = self._known.get(key) or self._older.get(key)
        return entry and entry[1]

    def of(self, thing: Any) -> Origin | None:
        """Return the origin of a number, or of an array such as α · δ · traces, if it is known."""
        fact = self._fact(id(thing))
        if isinstance(fact, Origin):
            return fact
        if isinstance(thing, float):  # only an np.float64 can have come out of an array
            return None if type(thing) is float else self._by_value.get(thing)
        return next((origin for array, origin in self._arrays if array is thing), None)

    def row_of(self, thing: Any) -> TableSlice | None:
        """Return the part of a container that something is, or was worked out from."""
        fact = None if self.tables.may_hold(thing) else self._fact(id(thing))
        return fact if isinstance(fact, TableSlice) else None

    def row_among(self, things: Iterable[Any]) -> TableSlice | None:
        """Return the row that one of these things is, and that of a table before any other."""
        rows = filter(None, map(self.row_of, things))
        return max(rows, key=lambda row: self.tables.may_hold(row.container), default=None)

    def note_row(self, thing: Any, row: TableSlice) -> None:
        if getattr(thing, "size", 0) <= _LONGEST_ROW or row.is_exact:
            self._keep(id(thing), thing, row)

    def tag(self, value: Any, origin: Origin) -> Any:
        """Return a number that is equal to this one, and has this origin."""
        if type(value) in (int, _TrackedInt):
            if not self._is_from_a_table(origin):  # such as an index
                return value
            value = _TrackedInt(value)
        elif isinstance(value, float):
            value = operator.neg(-value)  # the same number, in an object of its own
        self._keep(id(value), value, origin)
        return value

    def tag_like(self, value: Any, other: Any) -> Any:
        origin = self.of(other)
        return self.tag(value, origin) if origin else value

    def store(self, container: Any, keys: Keys, origin: Origin | None) -> None:
        """Remember the origin of a number that is stored in a cell. An array keeps its value, but not its `id`."""
        self._keep((id(container), keys), container, origin)

    def drop(self, value: Any) -> None:
        self._keep(id(value), value, None)

    def stored(self, container: Any, keys: Keys) -> Origin | None:
        return self._fact((id(container), keys))  # type: ignore[no-any-return]

    def is_filled_by_a_loop(self, thing: Any) -> bool:
        """Tell whether the items of an array have origins, as after `for a in actions: backups[a] = …`."""
        return is_array(thing) and bool(self.stored(thing, (0,)))

    def _is_from_a_table(self, origin: Origin | None) -> bool:
        return bool(origin and any(self.tables.may_hold(read.container) for read in origin.terms))

    # Indexing

    def read(self, site_index: int, container: Any, keys: Keys) -> Any:
        """Do `container[key][key]…`, and return the value with its origin."""
        holder = value = container
        start = 0
        for place, key in enumerate(keys):
            # In `tables[0][s][a]`, the container that matters is tables[0], and its keys start after the 0.
            if place and (isinstance(holder, tuple) or self.tables.may_hold(value)):
                container, start = value, place
            holder = value
            value = holder[key]
            self.sweeps.follow("getitem", operator.getitem, (holder, key), value)
        if not self._sites.is_watching or isinstance(holder, (tuple, str)):  # `state[0]` reads no table
            return value
        return self.was_read(self._sites.all[site_index], container, keys[start:], value)

    def was_read(self, site: Site, container: Any, keys: Keys, value: Any) -> Any:
        try:
            return self._follow_read(site, container, keys, value)
        except Exception as error:
            self._sites.give_up(site, error)
            return value
        finally:
            self._sites.count_event()

    def _follow_read(self, site: Site, container: Any, keys: Keys, value: Any) -> Any:
        if not (is_number(value) or is_container(value)):
            return value
        container, keys = locate(container, keys)
        is_exact = True
        if row := self.row_of(container):  # `row[a]` after `row = Q[s]` reads Q[s][a]
            is_exact = row.is_exact
            container, keys = row.container, (joined(row.keys, keys) if is_exact else row.keys)
        self.tables.log_read(site, container, keys)
        if not is_number(value):
            self.note_row(value, TableSlice(container, keys, is_exact))
            self.vectors.note_selection(container, value)
            if self.tables.holds(container):
                self._know_by_value(site, container, keys, value)
            return value
        earlier = self.of(value) or self.stored(container, keys)
        place = TableSlice(container, keys, is_exact)
        return self.tag(value, self.origin_of_read(site, place, as_number(value), earlier))

    def origin_of_read(self, site: Site, place: TableSlice, value: float, earlier: Origin | None) -> Origin:
        """Return the origin of a number that is read. Outside a table, it also keeps the origin it was stored with."""
        read = Read(place.container, place.keys, value, place.is_exact, site, self._log.tick())
        if earlier is None or self.tables.holds(place.container):
            return Origin(value, {read: 1.0})
        others = {each: weight for each, weight in earlier.terms.items() if each.container is not place.container}
        for each in others:
            each.is_relayed = True
        return earlier.with_terms({**others, read: 1.0}, value)

    def _know_by_value(self, site: Site, container: Any, keys: Keys, row: Any) -> None:
        """Give origins to the numbers of a row ahead of `for q in Q[s]`, which calls no hook.

        Round numbers such as 0.5 are left out, since they may also turn up as a reward or a constant.
        """
        place = TableSlice(container, keys, False)
        for value in values_of(row):
            if isinstance(value, float) and round(value, 6 if is_array(row) else 2) != value:
                origin = self.origin_of_read(site, place, value, None)
                if is_array(row):  # it makes a new object each time, so only the value can be known
                    self._by_value[value] = origin
                else:
                    self._keep(id(value), value, origin)

    def origin_of_shifted(self, site: Site, result: float, shifted: Shifted, max_or_min: int = 0) -> Origin:
        """Return the origin of a number such as `P[s] @ V`. Its one term stands for all of V (see vectors.py)."""
        weight = as_number(shifted.value) - result  # what 1 more in all of V adds
        read = Read(shifted.table, (WHOLE_AXIS,), result / weight if weight else 0.0, False, site, self._log.tick())
        read.added_at = site
        return Origin(result, {read: weight}, (site.outermost,), max_or_min)

    # Arithmetic

    def operate(self, site_index: int, left: Any, right: Any) -> Any:
        site = self._sites.all[site_index]
        result = site.operator(left, right)
        return self.worked_out(site, left, right, result) if self._sites.is_watching else result

    def negate(self, site_index: int, operand: Any) -> Any:
        result = -operand
        if self._sites.is_watching and (origin := self.of(operand)) and is_number(result):
            return self.tag(result, origin.with_terms(weighed((origin, -1.0)), -origin.value))
        return result

    def worked_out(self, site: Site, left: Any, right: Any, result: Any) -> Any:
        """Return the result of a sum, a difference, a product or a quotient, now with its origin."""
        try:
            shifted = None
            if is_array(left) or is_array(right):
                self.sweeps.follow(site.operator.__name__, site.operator, (left, right), result)
                if result is not left:  # `V += …` must not be done twice
                    shifted = self.vectors.follow(site.operator, (left, right), result)
            if site.operator is operator.matmul:
                return self.dot_product(site, left, right, result, shifted)
            if is_number(result):
                if isinstance(result, int) and not (self.of(left) or self.of(right)):
                    return result  # as for `step + 1`
                return self.tag(result, self._combine(site, left, right))
            if is_container(result):
                self._follow_arrays(site, left, right, result)
        except Exception as error:
            self._sites.give_up(site, error)
        finally:
            self._sites.count_event()
        return result

    def dot_product(self, site: Site, left: Any, right: Any, result: Any, shifted: Shifted | None) -> Any:
        if not is_number(result):
            return result
        if items := self.products(site, left, right):  # `chances @ backups`
            terms = weighed(*((item, 1.0) for item in items))
            return self.tag(result, Origin(float(result), terms, items[0].sites))
        row = self.row_among((left, right))
        if row and self.tables.may_hold(row.container) and row.keys != (WHOLE_AXIS,):  # `Q[s2] @ policy`
            return self.tag(result, self.origin_of_read(site, row._replace(is_exact=False), float(result), None))
        return self.tag(result, self.origin_of_shifted(site, float(result), shifted)) if shifted else result

    def _follow_arrays(self, site: Site, left: Any, right: Any, result: Any) -> None:
        """Note where an array comes from: from a row, as `Q[s] + noise` does, or from numbers."""
        if row := self.row_among((left, right)):
            self.note_row(result, row._replace(is_exact=False))
        if site.operator is operator.mul:
            for place, origin in enumerate(self.products(site, left, right)):
                self.store(result, (place,), origin)
        if does_arithmetic(result):  # such as α · δ · traces
            origin = self._combine(site, left, right)
            others = [entry for entry in self._arrays[-_MOST_ARRAYS:] if entry[0] is not result]
            self._arrays = [*others, (result, origin)]

    def products(self, site: Site, left: Any, right: Any) -> list[Origin]:
        """Return the origin of each item of `chances * backups`, where a loop has filled one of the two arrays."""
        for backups, chances in ((left, right), (right, left)):
            if self.is_filled_by_a_loop(backups) and is_array(chances) and backups.shape == chances.shape:
                origins = [self.stored(backups, (place,)) for place in range(len(backups))]
                return [
                    Origin(chance * value, weighed((origin, chance)), sites_of([origin], site))
                    for origin, value, chance in zip(origins, backups.tolist(), chances.tolist())
                ]
        return []

    def cell_played(self, site: Site, table: Any, array: Any) -> tuple[Read, Origin] | None:
        """Return the read of Q[s, a] in the δ of `Q += α * δ * traces`, and the origin of that cell's new value.

        `array` is the statement's result. The read's weight in δ, −1, is larger in size than that of the future, γ.
        """
        change = self.of(array)
        self._arrays = [entry for entry in self._arrays if entry[0] is not array]  # the table has no origin
        terms = change.terms if change else {}
        cells = [read for read, weight in terms.items() if read.container is table and read.is_cell and weight]
        if not (change and cells):
            return None
        played = max(cells, key=lambda read: (abs(terms[read]), -terms[read]))  # where γ is 1, the negative one
        old = self.origin_of_read(site, TableSlice(table, played.keys, True), played.value, None)
        return played, change.with_terms({**terms, **old.terms}, change.value + played.value)

    def _combine(self, site: Site, left: Any, right: Any) -> Origin:
        """Return the origin of a site's result. An array of traces counts as the 1 of the cell just played."""
        first, second = self.of(left), self.of(right)
        neutral = 0.0 if site.operator in _SUMS else 1.0
        x = _value_of(left, first, neutral)
        y = _value_of(right, second, neutral)
        value, x_weight, y_weight = with_weights(site.operator, x, y)
        terms = weighed((first, x_weight)) if y_weight is None else weighed((first, x_weight), (second, y_weight))
        may_divide_by_a_count = y_weight is None and y >= 1
        if len(terms) > _MOST_TERMS:
            terms = {read: weight for read, weight in terms.items() if self.tables.may_hold(read.container)}
        origin = Origin(value, terms, sites_of([first, second], site))
        for each in filter(None, (second, first)):
            origin.max_or_min = each.max_or_min or origin.max_or_min
            origin.has_addend |= each.has_addend
        if site.operator in _SUMS:
            self._note_sum(site, origin, first, second)
        elif may_divide_by_a_count and first and (first.is_sum or self._is_from_a_table(first)):
            origin.is_mean = True  # `sum(returns[s]) / n`, or `total[s] / count[s]`
            origin.last_added = first.last_added
        return origin

    def _note_sum(self, site: Site, origin: Origin, first: Origin | None, second: Origin | None) -> None:
        """Note where each term was first added to something, and whether that came from outside the table."""
        for read in origin.terms:
            read.added_at = read.added_at or site
        origin.has_addend |= not (self._is_from_a_table(first) and self._is_from_a_table(second))


def _value_of(operand: Any, origin: Origin | None, neutral: float) -> float:
    """Return an operand as one number. An array of unknown origin counts as `neutral`: 0 in a sum, and else 1."""
    if does_arithmetic(operand) and operand.size > 1:
        return origin.value if origin else neutral
    return origin.value if origin else as_number(operand)


def joined(keys: Keys, more: Keys) -> Keys:
    """Return the keys of `row[more]`, where the row has `keys`. Those of `Q[:, a][s]` are (s, a)."""
    rest = iter(more)
    filled = [next(rest, part) if part == WHOLE_AXIS else part for part in keys]
    return (*filled, *rest)


def values_of(thing: Any) -> list[Any]:
    """Return the items of a row or a list, or nothing if there are very many."""
    if hasattr(type(thing), "tolist"):
        if not thing.ndim or thing.size > _LONGEST_ROW:
            return []
        return list(thing.tolist()) if thing.ndim == 1 else flat_list(thing.reshape(-1).tolist())
    items = thing.values() if isinstance(thing, dict) else thing
    is_listed = isinstance(items, (list, tuple, type({}.values()))) or type(items).__name__ == "deque"
    return list(items) if is_listed and len(items) <= _LONGEST_ROW else []
