"""Doing a script's assignments to cells, and recording those that go to a table.

`Q[s, a] += change` is rewritten to call `fetch`, which reads the old value, and `add`, which stores the new one.
`Q[s][a] = value` calls `write`. Both end in `_follow`, which logs a row (tick, site, table, cell, old, new).
In `Q[s][a]`, the *container* is Q, the *keys* are (s, a), and the *holder* is Q[s], which has the cell itself.
`values` are the value of the right side and then those of its parts, such as alpha and r (see expressions.py).
"""

from __future__ import annotations

import math
from contextlib import suppress
from numbers import Integral
from threading import get_ident
from typing import Any

from .containers import Keys, cells_of, is_array, is_container, is_indexer, locate
from .discovery import Discovery
from .log import WHOLE_AXIS, Log, as_number
from .origins import Origins, is_array_of_one, is_number, joined, plain
from .sites import Site, Sites
from .tables import Table
from .terms import Origin, Terms
from .trials import Assignment

_MOST_SOURCES = 8  # formulas that are shown with an update


def _peek(holder: Any, key: Any) -> Any:
    """Return what an assignment is about to replace, or NaN. Looking adds nothing to a defaultdict."""
    if isinstance(holder, dict):
        return dict.get(holder, key, math.nan)
    try:
        return holder[key] if is_container(holder) or is_indexer(holder) else math.nan
    except Exception:  # a bad key is for the assignment itself to raise
        return math.nan


def _as_stored(holder: Any, value: Any) -> Any:
    """Return the value to store. `Q[s, a] = np.array([0.5])` stores 0.5, as it did before numpy 2.4."""
    return value.item() if is_array_of_one(value) and is_array(holder) and holder.dtype != object else plain(value)


class Writes:
    """The hooks for assignments. Each first does just what the script's own statement would."""

    def __init__(self, log: Log, sites: Sites, origins: Origins, discovery: Discovery) -> None:
        self._log = log
        self._sites = sites
        self._all = sites.all
        self._plain_holders = {list}  # types that are safe to index, unlike a defaultdict, which would grow
        self._origins = origins
        self._tables = origins.tables
        self._discovery = discovery
        self._terms_so_far: Terms = {}
        self._sources_described: set[tuple[Site, tuple[Site, ...]]] = set()

    def write(self, site_index: int, values: tuple[Any, ...], container: Any, keys: Keys) -> None:
        """Do `container[keys] = values[0]`."""
        holder = container
        for key in keys[:-1]:
            holder = holder[key]
        key = keys[-1]
        try:
            old = holder[key] if type(holder) in self._plain_holders else _peek(holder, key)
        except LookupError:  # the assignment below raises the script's own error
            old = math.nan
        if not isinstance(old, float):
            old = as_number(old)
        value = values[0]
        holder[key] = value if isinstance(value, float) else _as_stored(holder, value)
        self._follow(self._all[site_index], values, container, keys, holder, old, value)

    def fetch(self, site_index: int, container: Any, keys: Keys) -> tuple[Any, Keys, Any, Any]:
        """Do the first half of `container[keys] += value`, which reads the old value."""
        holder = container
        for key in keys[:-1]:
            holder = holder[key]
        old = holder[keys[-1]]
        if self._sites.is_watching:
            old = self._origins.was_read(self._all[site_index], container, keys, old)
        return container, keys, holder, old

    def add(self, site_index: int, fetched: tuple[Any, Keys, Any, Any], values: tuple[Any, ...]) -> None:
        """Do the second half of `container[keys] += value`, or of -=, *= or /=."""
        container, keys, holder, old = fetched
        site = self._all[site_index]
        before = old if isinstance(old, float) else as_number(old)
        new = site.operator(old, values[0])
        holder[keys[-1]] = new if isinstance(new, float) else _as_stored(holder, new)
        if self._sites.is_watching:
            new = self._origins.worked_out(site, old, values[0], new)
        self._follow(site, values, container, keys, holder, before, new)

    def _follow(
        self, site: Site, values: tuple[Any, ...], container: Any, keys: Keys, holder: Any, old: float, value: Any
    ) -> None:
        """Record a write that has just been done, if it has gone to a table."""
        sites = self._sites
        table = site.table
        try:
            # This short way is for nearly every update: the same statement, on a cell that it has met before.
            if table and table.container is container and not sites.is_watching and get_ident() == sites.thread:
                cell = table.cells[keys]
                if table.latest[cell] == old and isinstance(value, float):  # nothing has changed the cell unseen
                    site.rows += (self._log.tick(), *values)  # type: ignore[operator]
                    self._tables.log_write(table, site, cell, old, holder[keys[-1]])
                    return
        except (KeyError, TypeError, ValueError):  # the cell is new, or its key is a list or an array
            pass
        try:
            if sites.follows_this_thread():
                site.note(self._log.tick(), values)
                self._origins.sweeps.follow_write(holder, keys[-1], value)
                stored = as_number(_peek(holder, keys[-1])) if is_number(value) else math.nan
                self._follow_slowly(site, container, keys, old, stored, value)
        except Exception as error:
            sites.give_up(site, error)

    def _follow_slowly(self, site: Site, given: Any, given_keys: Keys, old: float, new: float, value: Any) -> None:
        """Follow a write of any kind. `given` and `given_keys` are the container and keys as the script wrote them."""
        container, keys = self._in_outer_container(*locate(given, given_keys))
        table = self._tables.by_id.get(id(container))
        if not is_container(container):
            self._discovery.count_write(site)
            return
        if self._fills_a_row(container, keys, value):
            site.entry["fills_a_row"] = True
            keys = (*keys[: container.ndim - 1], 0)  # its first cell stands for the row
            new = as_number(value)
        if WHOLE_AXIS in keys or not is_number(value) or (math.isnan(new) and not table):
            self._follow_rows(site, container, keys, value)
            return
        write = Assignment(self._log.tick(), site, container, keys, old, new, site.latest)
        table = self._follow_cell(write, value)
        if table is None:
            return
        site.table = table
        if given is container:  # the next write to this cell can take the short way
            with suppress(TypeError):
                table.cells[given_keys] = self._log.flat_key_number(keys)
            if is_array(container):
                self._plain_holders.add(type(container))

    def _fills_a_row(self, container: Any, keys: Keys, value: Any) -> bool:
        """Tell whether a write is the bug `Q[s] = new_value`, which numpy copies into the cell of every action."""
        state = keys[:-1] if keys[-1:] == (WHOLE_AXIS,) else keys
        if not (is_array(container) and 0 < len(state) == container.ndim - 1 and is_number(value)):
            return False
        origin = self._origins.of(value)  # `Q[goal] = 0` is meant, and is not worked out from Q
        return bool(origin and origin.sites and any(read.container is container for read in origin.terms))

    def _follow_cell(self, write: Assignment, value: Any) -> Table | None:
        site, old, new = write.site, write.old, write.new
        origin = self._origins.of(value) if self._sites.is_watching else None
        table = self._discovery.table_for(write, origin, isinstance(value, Integral))
        if origin and not origin.is_mean:  # in `returns_sum[s] += G`, the change is the return G
            origin.last_added = new if math.isnan(old) else new - old
        # After `action_values[a] = r + gamma * V[s2]`, a read of that cell must still lead back to V[s2].
        # A read of a table's cell leads no further back than that cell.
        is_temporary = table is None and not self._discovery.looks_like_update(site)
        stored = origin if is_temporary else Origin(new, {})
        if stored:
            stored.stored_by = site
        self._origins.store(write.container, write.keys, stored)
        if origin and not is_temporary:
            self._origins.drop(value)
        if table:
            cell = self._log.flat_key_number(write.keys)
            has_changed_unseen = abs(table.latest.get(cell, old) - old) > 0  # unlike !=, this is false for NaN
            if has_changed_unseen:  # as by `Q.fill(0)`
                table = self._tables.after_unseen_change(site, table, cell, old)
            self.log_update(table, site, cell, old, new, origin or Origin(as_number(value), {}))
        return table

    def _in_outer_container(self, container: Any, keys: Keys) -> tuple[Any, Keys]:
        """Return Q and (s, a) for `row[a]` after `row = Q[s]`. Any other container and keys stay as they are."""
        may_be_a_row = len(keys) == 1 or getattr(container, "base", None) is not None  # a view of an array has a base
        if id(container) in self._tables.by_id or not may_be_a_row:
            return container, keys
        if (row := self._origins.row_of(container)) and row.is_exact:
            return row.container, joined(row.keys, keys)
        if found := self._tables.owner_of(container):
            table, row_keys = found
            return table.container, (*locate(table.container, row_keys)[1], *keys)
        return container, keys

    def _follow_rows(self, site: Site, container: Any, keys: Keys, value: Any) -> None:
        """Follow an assignment of several numbers: `Q[:, a] = 0`, `Q[s] = [0, 0]` or `Q[s] += α * δ * traces[s]`."""
        table = self._tables.by_id.get(id(container))
        played, origin = self._origins.cell_played(site, container, value) or (None, None)
        is_within = played and all(key in (part, WHOLE_AXIS) for key, part in zip(keys, played.keys))
        if played and is_within and is_array(value):
            site.entry["writes_rows"] = True
            table = self._discovery.table_for_array_update(site, container, container, played)
            assert table
            new = container[played.keys] if is_array(container) else cells_of(value, keys)[played.keys]
            self.log_update(table, site, self._log.flat_key_number(played.keys), played.value, new, origin)
        if table is None:
            self._discovery.count_write(site)
        elif WHOLE_AXIS not in keys:
            self._tables.log_changes(table, site, self._tables.numbered(value, keys))
        elif set(keys) != {WHOLE_AXIS} or "writes_rows" in site.entry:  # `Q[:] = 0` is left for the next update to find
            self._tables.log_changes(table, site, self._tables.numbered(table.container))

    def log_update(self, table: Table, site: Site, cell: int, old: float, new: float, origin: Origin | None) -> None:
        """Log a write, and its origin too if the script has been watched closely ever since the last step."""
        if site not in table.sites:
            self._tables.add_writer(table, site)
        is_fully_seen = self._sites.is_watching and self._log.last_step_tick > self._sites.watching_since
        if origin and table.builds_up:
            origin = self._built_up(origin, table, self._tables.adds_to_last_write(table, site, cell))
        tick = self._tables.log_write(table, site, cell, old, new)
        if not (origin and is_fully_seen):
            return
        number_of = self._sites.number_of
        sources = origin.sites[-_MOST_SOURCES:]
        if (site, sources) not in self._sources_described:
            self._describe_sources(site, sources)
        made_at = number_of(sources[-1] if sources else site)
        rows = self._log.rows
        rows["updates"] += (tick, origin.value, made_at, origin.max_or_min, origin.has_addend, origin.last_added)
        for read, weight in origin.terms.items():
            table_read = self._discovery.table_read(table, read.container, cell, old)
            if table_read:
                key = self._log.flat_key_number(read.keys)
                places = map(number_of, (read.picked_at, read.named_at, read.added_at))
                rows["terms"] += (tick, table_read.number, key, read.is_cell, weight, read.value, read.tick, *places)

    def _describe_sources(self, site: Site, sources: tuple[Site, ...]) -> None:
        """Record the formulas that lead up to an update, such as `target = …` and `error = target - Q[s, a]`."""
        self._sources_described.add((site, sources))
        formulas = [self._sites.record_formula(source) for source in sources if source.formula]
        first = self._sites.number_of(sources[0] if sources else site)
        self._log.describe("sources", {"site": self._sites.number_of(site), "formulas": formulas, "first": first})

    def _built_up(self, origin: Origin, table: Table, is_same_backup: bool) -> Origin:
        """Return the origin of a backup so far, where `new_V[s] += p * (r + gamma * V[s2])` adds one outcome."""
        added = {read: weight for read, weight in origin.terms.items() if read.container is not table.container}
        self._terms_so_far = {**(self._terms_so_far if is_same_backup else {}), **added}
        return origin.with_terms(self._terms_so_far, origin.value)
