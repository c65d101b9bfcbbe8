"""Following a script's tables: arrays, nested lists, dictionaries or data frames."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product
from typing import Any

from .log import UNKNOWN, Log, as_number
from .worlds import Worlds

_IN_PLACE: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.iadd,
    "-": operator.isub,
    "*": operator.imul,
    "/": operator.itruediv,
}
_MOST_CELLS = 100_000  # that are looked at in one table
_TABLES_KEPT = 8  # holding on to one keeps its id from being used again
_MOST_TABLES_LISTED = 200

Keys = tuple[Any, ...]


def _is_array(thing: Any) -> bool:
    return getattr(thing, "ndim", 0) > 0 and hasattr(thing, "nonzero")


def _children(container: Any) -> list[tuple[Any, Any]]:
    if isinstance(container, Mapping):
        return list(container.items())
    return list(enumerate(container)) if isinstance(container, list) else []


def cells_of(table: Any, keys: Keys = ()) -> Iterator[tuple[Keys, float]]:
    """Looking adds nothing to a defaultdict."""
    if hasattr(table, "columns"):
        yield from zip(product(table.index, table.columns), map(as_number, table.to_numpy().ravel()))
    elif _is_array(table):
        indices = ((*keys, *index) for index in product(*map(range, table.shape)))
        yield from zip(indices, map(as_number, table.ravel()[:_MOST_CELLS].tolist()))
    elif isinstance(table, (Mapping, list)):
        for key, child in _children(table) if len(keys) < 8 else ():
            yield from cells_of(child, (*keys, key))
    else:
        yield keys, as_number(table)


class Table:
    """One that has been written to."""

    def __init__(self, number: int, container: Any) -> None:
        self.number = number
        self.container = container
        self.known: set[int] = set()  # the cells whose first value has been told
        self.is_wiped = False
        self.size_listed = 0


class Tables:
    """It does a script's assignments to its tables, and logs them."""

    def __init__(self, log: Log, worlds: Worlds) -> None:
        self._log = log
        self._sites = log.described["sites"]
        self._writes = log.rows["writes"]
        self._worlds = worlds
        self._tables: dict[int, Table] = {}  # by the container's id
        self._latest: dict[int, Table] = {}  # by the site that wrote it
        self._rows: dict[int, tuple[Any, Any, Any]] = {}  # by a row's id: itself, its table and its key

    def _holder(self, site: int, root: Any, keys: Keys) -> Any:
        accessor = self._sites[site]["accessor"]
        holder = getattr(root, accessor) if accessor else root
        for key in keys[:-1]:
            holder = holder[key]
        return holder

    def fetch(self, site: int, root: Any, keys: Keys) -> tuple[Any, Keys, Any, Any]:
        holder = self._holder(site, root, keys)
        return root, keys, holder, holder[keys[-1]]

    def add(self, site: int, fetched: tuple[Any, Keys, Any, Any], change: Any) -> None:
        root, keys, holder, old = fetched
        before = old.copy() if _is_array(old) else old
        self._store(site, root, keys, holder, before, _IN_PLACE[self._sites[site]["sign"]](old, change))

    def write(self, site: int, value: Any, root: Any, keys: Keys) -> None:
        holder = self._holder(site, root, keys)
        old: Any = None
        if isinstance(holder, dict):
            old = holder.get(keys[-1])
        elif _is_array(holder) or isinstance(holder, list) or self._sites[site]["accessor"]:
            try:
                old = holder[keys[-1]]
            except (LookupError, TypeError, ValueError):
                old = None  # the assignment will say so itself, if it minds
        self._store(site, root, keys, holder, old.copy() if _is_array(old) else old, value)

    def _store(self, site: int, root: Any, keys: Keys, holder: Any, old: Any, value: Any) -> None:
        last = keys[-1]
        if len(keys) == 1 and id(root) not in self._tables:
            root, keys = self._with_owner(root, keys)
        table = self._tables.get(id(root))
        is_constant = self._sites[site]["is_constant"]
        is_number = isinstance(value, (float, int)) or not math.isnan(as_number(value))
        if table is None or table.is_wiped:
            # Filling a table with its first values is no update.
            table = None if is_constant or not (is_number or _is_array(old)) else self._discover(site, root)
        holder[last] = value
        if table is None or (old is None and (is_constant or not is_number)):
            return
        if _is_array(old) and old.size > 1:
            if is_constant and old.size == getattr(root, "size", 0):
                table.is_wiped = True
            else:
                self._log_changes(site, table, _before_slices(keys), old, holder[last])
        elif is_number:
            self._worlds.before_update()
            cell = self._log.key_number(keys)
            table.known.add(cell)
            self._writes += (self._log.tick(), site, table.number, cell, math.nan if old is None else old, holder[last])
            self._worlds.after_update()

    def write_whole(self, site: int, container: Any, value: Any) -> Any:
        """For Q += … and Q = Q + …"""
        sign = self._sites[site]["sign"]
        if not (_is_array(container) and container.ndim > 1):
            return _IN_PLACE[sign](container, value) if sign else value
        table = self._tables.get(id(container))
        table = self._discover(site, container) if table is None or table.is_wiped else table
        before = container.copy()
        after = _IN_PLACE[sign](container, value) if sign else value
        self._move(table, after)
        self._log_changes(site, table, (), before, after)
        return after

    def wipe(self, method: Any, *arguments: Any) -> Any:
        table = self._tables.get(id(getattr(method, "__self__", None)))
        if table:
            table.is_wiped = True
        return method(*arguments)

    def _log_changes(self, site: int, table: Table, keys: Keys, before: Any, after: Any) -> None:
        """One row that names no cell says that there was an update, even if nothing changed."""
        self._worlds.before_update()
        self._writes += (self._log.tick(), site, table.number, UNKNOWN, math.nan, math.nan)
        if getattr(after, "shape", None) != before.shape:
            return
        changed = (before != after).nonzero()
        for index, old, new in zip(
            zip(*(axis.tolist() for axis in changed)), before[changed].tolist(), after[changed].tolist()
        ):
            cell = self._log.key_number((*keys, *index))
            table.known.add(cell)
            self._writes += (self._log.tick(), site, table.number, cell, old, new)

    def _with_owner(self, row: Any, keys: Keys) -> tuple[Any, Keys]:
        """After `row = Q[s]`, an assignment to `row[a]` is one to Q."""
        if isinstance(keys[0], tuple):
            return row, keys
        whole: Any = getattr(row, "base", None)
        if (
            _is_array(row)
            and row.ndim == 1
            and _is_array(whole)
            and whole.ndim > 1
            and row.strides == whole.strides[-1:]
        ):
            offset = row.__array_interface__["data"][0] - whole.__array_interface__["data"][0]
            return whole, (*(offset // stride % size for stride, size in zip(whole.strides[:-1], whole.shape)), *keys)
        if id(row) not in self._rows:
            for container in [*(table.container for table in self._tables.values()), *_containers_in_sight()]:
                children = _children(container)
                if any(child is row for _, child in children):
                    self._rows.update((id(child), (child, container, key)) for key, child in children)
                    break
        _, owner, key = self._rows.get(id(row), (row, None, None))
        return (row, keys) if owner is None else (owner, (key, *keys))

    def _discover(self, site: int, container: Any) -> Table:
        """A container that holds all the values of the one before is the same table, copied or grown."""
        log = self._log
        before = self._latest.get(site)
        name = self._sites[site]["table"]
        if before and (before.container is container or not _is_in_sight(before.container)):
            cells = dict(islice(cells_of(container), _MOST_CELLS))
            is_loss = before.is_wiped or any(
                cells.get(keys, 0) != value for keys, value in islice(cells_of(before.container), _MOST_CELLS)
            )
            log.rows["renewals"] += (log.tick(), site, is_loss)
            if not is_loss:
                self._move(before, container)
                return before
        rows = [child for _, child in _children(container) if not isinstance(child, (int, float))]
        entry = {
            "name": name,
            "site": site,
            "first_step": log.episode_start,
            "shape": list(container.shape) if _is_array(container) else [],
            "shares_rows": len({id(row) for row in rows if hasattr(row, "__len__")}) == 1 < len(rows),
        }
        table = self._latest[site] = Table(log.describe("tables", entry), container)
        self._move(table, container)
        self._list(table)
        return table

    def _move(self, table: Table, container: Any) -> None:
        self._tables.pop(id(table.container), None)
        table.container = container
        self._tables[id(container)] = table
        if len(self._tables) > _TABLES_KEPT:
            self._list(self._tables.pop(next(iter(self._tables))))

    def _list(self, table: Table) -> None:
        """A cell that has never been written still has its first value."""
        table.size_listed = len(table.container) if hasattr(table.container, "__len__") else 0
        if table.number >= _MOST_TABLES_LISTED or table.is_wiped:
            return
        for keys, value in islice(cells_of(table.container), _MOST_CELLS):
            cell = self._log.key_number(keys)
            if cell not in table.known:
                table.known.add(cell)
                self._log.rows["first_values"] += (self._log.tick(), table.number, cell, value)

    def list_new_cells(self, growth: float = 1.2) -> None:
        for table in self._tables.values():
            if (
                not _is_array(table.container)
                and hasattr(table.container, "__len__")
                and len(table.container) >= growth * table.size_listed
            ):
                self._list(table)


def _before_slices(keys: Keys) -> Keys:
    parts = keys[-1] if isinstance(keys[-1], tuple) else keys[-1:]
    return (*keys[:-1], *(part for part in parts if not isinstance(part, slice) and part is not ...))


def _things_in_sight() -> list[Any]:
    """The variables of the script's running function and of its module, and the attributes of its object."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    things = [*frame.f_locals.values(), *frame.f_globals.values()]
    return [*getattr(frame.f_locals.get("self"), "__dict__", {}).values(), *things]


def _containers_in_sight() -> list[Any]:
    return [thing for thing in _things_in_sight() if isinstance(thing, (dict, list))]


def _is_in_sight(container: Any) -> bool:
    """Then the script has not replaced it, as with the two tables of Double Q."""
    things = _things_in_sight()
    pairs = [each for each in things if isinstance(each, (list, tuple, dict)) and len(each) == 2]
    inside = [thing for pair in pairs for thing in (pair.values() if isinstance(pair, dict) else pair)]
    return any(thing is container for thing in things + inside)
