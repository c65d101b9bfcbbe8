"""The tables that a script has been found to learn in, and the record of what happens to their cells."""

from __future__ import annotations

import math
from typing import Any

from .call_stack import loops_around, running_lines, world_in_sight
from .containers import Keys, cells_of, children, is_array, place_in, shares_rows
from .descriptions import number_of_world
from .log import COLUMNS, UNKNOWN, Log
from .sites import LONG_SPELL_EVENTS, LONG_SPELL_STEPS, Site, Sites
from .world_watching import Worlds

_CONTAINERS_KEPT = 24  # holding on to one keeps its id from being used again
_MOST_TABLES_LISTED = 200
_MOST_UNSEEN_CHANGES = 50  # that are looked into in one table, since each means reading all its cells
_SHARE_LOST = 0.9  # of the learned cells, above which a table has been thrown away
_TABLES_WATCHED_FULLY = 8  # a search over settings makes hundreds, and watching them all would be slow
_TABLES_WATCHED_AT_ALL = 100
_LAST_STEP_WATCHED = 200_000  # of one table
_NEVER = 2**62

# The log of writes is one flat list, which ends with the last write's site, table, cell, old and new.
_LAST_PLACE = slice(-5, -2)
_LAST_OLD = -2


def remember(things: dict[int, Any], key: int, thing: Any) -> None:
    """Put something into a dictionary that keeps only the latest few."""
    things.pop(key, None)
    things[key] = thing
    if len(things) > _CONTAINERS_KEPT:
        del things[next(iter(things))]


class Table:
    """One table. It stays the same when a script moves its values into another container."""

    def __init__(self, number: int, container: Any, first_step: int) -> None:
        self.number = number
        self.container = container
        self.first_step = first_step
        self.next_spell = first_step  # the step at which it is next watched closely
        self.sites: set[Site] = set()  # that have written to it
        self.updaters: set[Site] = set()  # those of them that learn
        self.loops: list[Site] = []  # around its first update, the innermost first
        self.cells: dict[Keys, int] = {}  # the number of each key, as the script writes it
        self.first: dict[int, float] = {}  # the values, by the number of each cell's key
        self.latest: dict[int, float] = {}
        self.counts: dict[int, int] | None = None  # where it holds sums, which are recorded as means
        self.sweep: set[int] | None = None  # of a planner: the cells that it has backed up in this sweep
        self.builds_up = False  # of a planner: it adds one outcome at a time, which is recorded as one write
        self.has_steps = True  # or else no world is to be seen, and each update stands for a step
        self.rows: dict[int, tuple[Any, Any]] = {}  # by the id of each row: itself, and its key
        self.size_listed = 0
        self.unseen_changes = 0
        self.is_blank = True  # no update has changed a value yet


class Tables:
    """The containers that are tables, or may be, and the logging of their cells."""

    def __init__(self, log: Log, sites: Sites, worlds: Worlds) -> None:
        self._log = log
        self._sites = sites
        self._worlds = worlds
        self._writes = log.rows["writes"]
        self.by_id: dict[int, Table] = {}
        self.copies: dict[int, tuple[Any, Table]] = {}  # such as the values of the sweep before
        self.candidates: dict[int, Any] = {}  # containers whose writes are on trial
        self.latest_at: dict[Site, Table] = {}  # the last that each site has updated
        self._last_site: Site | None = None  # of the last write to a table without steps
        self._last_cell: int | None = None

    def of(self, container: Any) -> Table | None:
        copy = self.copies.get(id(container))
        return self.by_id.get(id(container), copy[1] if copy else None)

    def holds(self, container: Any) -> bool:
        return id(container) in self.by_id or id(container) in self.copies

    def may_hold(self, container: Any) -> bool:
        """Tell whether a container holds a table, a copy of one, or what may yet prove to be one."""
        key = id(container)
        return key in self.by_id or key in self.candidates or key in self.copies

    def note_copy(self, original: Any, copy: Any) -> None:
        """Let a planner's copy of its values stand for them."""
        if (table := self.by_id.get(id(original))) and table.sweep is not None and copy is not original:
            remember(self.copies, id(copy), (copy, table))

    def owner_of(self, row: Any) -> tuple[Table, Keys] | None:
        """Return the table of which this is a row, as after `row = Q[s]`, and the row's key."""
        for table in self.by_id.values():
            if is_array(table.container):
                if is_array(row) and (keys := place_in(row, table.container)) is not None:
                    return table, keys
                continue
            if id(row) not in table.rows and len(table.rows) != len(table.container):
                table.rows = {id(child): (child, key) for key, child in children(table.container)}
            if id(row) in table.rows:
                return table, (table.rows[id(row)][1],)
        return None

    # New tables

    def begin(self, site: Site, container: Any, like: Table | None = None, first_step: int | None = None) -> Table:
        """Return a new table in this container. It is learned in the same way as the one that it is `like`."""
        if first_step is None:
            first_step = self._log.steps if like and not like.has_steps else self._log.episode_start
        entry = {
            "name": site.entry["table"],
            "site": self._sites.number_of(site),
            "first_step": first_step,
            "shares_rows": shares_rows(container),
        }
        table = Table(self._log.describe("tables", entry), container, self._log.steps)
        if like:
            table.has_steps = like.has_steps
            table.builds_up = like.builds_up
            table.counts = None if like.counts is None else {}
            table.sweep = None if like.sweep is None else set()
        self.move(table, container)
        return table

    def mark_as_swept(self, table: Table) -> None:
        """Note that a table is a planner's. Each of its backups counts as a step, and each sweep as an episode."""
        table.has_steps = False
        table.sweep = set()
        world = world_in_sight(len(table.container))
        number = UNKNOWN if world is None else number_of_world(self._log, world, is_told_state=False)
        self._log.described["tables"][table.number]["world"] = number

    def move(self, table: Table, container: Any) -> None:
        """Let a table go on in a container, as after `V = new_V`. The one that it leaves counts as a copy."""
        if self.by_id.pop(id(table.container), None) is table and container is not table.container:
            remember(self.copies, id(table.container), (table.container, table))
        self.copies.pop(id(container), None)
        table.container = container
        if len(self.by_id) >= _CONTAINERS_KEPT:  # the oldest is let go
            self.list_cells(next(iter(self.by_id.values())))
        remember(self.by_id, id(container), table)

    def numbered(self, container: Any, keys: Keys = ()) -> dict[int, float]:
        """Return a container's numbers, by the numbers of their keys."""
        return {self._log.flat_key_number(parts): value for parts, value in cells_of(container, keys).items()}

    def list_cells(self, table: Table, known: dict[int, float] | None = None) -> None:
        """Log the first value of each cell that has none yet. `known` has those that were written meanwhile."""
        table.size_listed = len(table.container)
        if table.number >= _MOST_TABLES_LISTED:
            return
        for cell, value in {**self.numbered(table.container), **(known or {})}.items():
            if cell not in table.latest and not math.isnan(value):
                self._log_first_value(table, cell, value)

    def _log_first_value(self, table: Table, cell: int, value: float) -> None:
        table.first[cell] = table.latest[cell] = value
        self._log.rows["first_values"] += (self._log.tick(), table.number, cell, value)

    def list_new_cells(self, growth: float = 1.2) -> None:
        """List the tables that have grown by this factor, as a dictionary does whenever a state is new."""
        for table in list(self.by_id.values()):
            if not is_array(table.container) and len(table.container) >= growth * table.size_listed:
                self.list_cells(table)

    def log_renewal(self, site: Site, table: Table, now: dict[int, float]) -> bool:
        """Log that a table's values were replaced by those in `now`, and tell whether that lost what it had learned."""
        learned = {cell: value for cell, value in table.latest.items() if value != table.first.get(cell, 0)}
        lost = sum(now.get(cell) != value for cell, value in learned.items())
        has_other_size = is_array(table.container) and len(now) != len(table.latest)
        is_loss = lost > _SHARE_LOST * len(learned) or has_other_size
        self._log.rows["renewals"] += (self._log.tick(), self._sites.number_of(site), is_loss if learned else UNKNOWN)
        return is_loss

    def log_changes(self, table: Table, site: Site | None, now: dict[int, float]) -> None:
        for cell, value in now.items():
            if cell not in table.latest:
                self._log_first_value(table, cell, value)
            elif value != table.latest[cell]:
                number = self._sites.number_of(site) if site else self._log.described["tables"][table.number]["site"]
                self._writes += (self._log.tick(), number, table.number, cell, table.latest[cell], value)
                table.latest[cell] = value

    def after_unseen_change(self, site: Site, table: Table, cell: int, old: float) -> Table:
        """Return the table in a container that has changed unseen. After `Q.fill(0)`, that is a new table."""
        table.unseen_changes += 1
        if table.unseen_changes > _MOST_UNSEEN_CHANGES or table.sweep is not None:
            return table
        now = {**self.numbered(table.container), cell: old}
        is_as_new = all(now.get(each, first) == first for each, first in table.first.items())
        if site in table.updaters and is_as_new and self.log_renewal(site, table, now):
            wiped = self.begin(site, table.container, like=table)
            self.add_updater(wiped, site)
            self.list_cells(wiped, {cell: old})
            return wiped
        self.log_changes(table, None, now)
        return table

    def add_updater(self, table: Table, site: Site) -> None:
        """Note that a site learns in a table, and describe the two as a learner."""
        table.updaters.add(site)
        table.loops = table.loops or loops_around(self._sites)
        self.latest_at[site] = table
        if table.number < _MOST_TABLES_LISTED:
            loops = [self._sites.number_of(loop) for loop in table.loops]
            entry = {"site": self._sites.number_of(site), "table": table.number, "loops": loops}
            files = {file["path"]: number for number, file in enumerate(self._log.described["files"])}
            stack = [(files[path], line) for path, line in running_lines() if path in files]
            self._log.describe("learners", {**entry, "stack": stack[:20]})
        self.add_writer(table, site)

    def add_writer(self, table: Table, site: Site) -> None:
        table.sites.add(site)
        site.entry["formula"] = self._sites.record_formula(site)
        self._sites.number_of(site)

    # Cells

    def log_write(self, table: Table, site: Site, cell: int, old: float, new: float, tick: int | None = None) -> int:
        """Log a write, and return its tick. Where no world is seen, an update is a step as well."""
        if not table.has_steps:
            tick = None  # it must come after that of its step
            if self.adds_to_last_write(table, site, cell):
                old = self._writes[_LAST_OLD]
                del self._writes[-len(COLUMNS["writes"]) :]
            elif self._is_a_step(site, cell):
                self._worlds.log_update_as_step(self._begins_sweep(table, cell))
        self._worlds.updates += 1
        table.latest[cell] = new
        if table.counts is not None:
            count = table.counts[cell] = table.counts.get(cell, 0) + 1
            old, new = old / max(1, count - 1), new / count
        tick = self._log.tick() if tick is None else tick
        self._writes += (tick, site.number, table.number, cell, old, new)
        if self._log.steps >= table.next_spell:
            self._watch_again(table)
        if table.is_blank and new != old and not math.isnan(old):  # on a blank table, SARSA and Q-learning agree
            table.is_blank = False
            self._watch_again(table, is_early=True)
        return tick

    def adds_to_last_write(self, table: Table, site: Site, cell: int) -> bool:
        """Tell whether a write only adds a further outcome to the write before it."""
        return table.builds_up and self._writes[_LAST_PLACE] == [site.number, table.number, cell]

    def _is_a_step(self, site: Site, cell: int) -> bool:
        """Tell whether a write counts as a step. `Q[s] *= 1 - alpha` and then `Q[s] += alpha * target` are one."""
        is_second_half = self._last_site is not site and self._last_cell == cell and self._worlds.is_amid_update()
        self._last_site = site
        self._last_cell = cell
        return not (site.assigns_a_constant or is_second_half)

    def _begins_sweep(self, table: Table, cell: int) -> bool | None:
        """Tell whether a backup begins a sweep, by coming back to a cell. It is None except in a planner."""
        if table.sweep is None:
            return None
        begins = cell in table.sweep or not table.sweep
        if begins:
            table.sweep.clear()
        table.sweep.add(cell)
        return begins

    def _watch_again(self, table: Table, is_early: bool = False) -> None:
        """Begin a spell of close watching. Spells come further apart as a table ages, and later tables get fewer."""
        age = self._log.steps - table.first_step
        is_early = is_early or age < LONG_SPELL_STEPS
        table.next_spell = self._log.steps + max(LONG_SPELL_STEPS, age // 2) if age < _LAST_STEP_WATCHED else _NEVER
        if is_early and table.number < _TABLES_WATCHED_FULLY:
            self._sites.watch_closely(steps=LONG_SPELL_STEPS, events=LONG_SPELL_EVENTS)
        elif table.number < (_TABLES_WATCHED_AT_ALL if is_early else _TABLES_WATCHED_FULLY):
            self._sites.watch_closely(steps=200, events=20_000)

    def log_read(self, site: Site, container: Any, keys: Keys | None, max_or_min: int = 0) -> None:
        """Log a look at a table. `max_or_min` is 1 or −1 where the highest or the lowest is taken."""
        if table := self.of(container):
            key = UNKNOWN if keys is None else self._log.flat_key_number(keys)
            self._log.rows["reads"] += (self._log.tick(), self._sites.number_of(site), table.number, key, max_or_min)
