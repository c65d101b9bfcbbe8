"""Finding a script's tables, by what it does with their numbers and not by their names.

Until a site has proved to be an update (see trials.py), its writes are held back. Then they are logged.
"""

from __future__ import annotations

import math
from collections import defaultdict, deque
from typing import Any

from .call_stack import loops_around
from .containers import Keys, is_copy
from .log import Log
from .sites import TRIAL_SPELL_EVENTS, Site, Sites
from .tables import Table, Tables, remember
from .terms import Origin, Read
from .trials import ADDS_UP, AVERAGES, BACKS_UP, BLENDS, Assignment, Trial
from .world_watching import Worlds

_WRITES_ON_TRIAL = 400
_MOST_HELD_BACK = 20_000  # a planner's first sweep must fit
_SPELLS_ON_TRIAL = 3
_EARLY_WRITES = 10  # after each of a site's first writes, the batch waits for its trial to end
_STEPS_WAITED = 50
_FEWEST_CELLS_SWEPT = 4
_SUMS_ON_TRIAL = 50  # if nothing else is written beside so many sums and counts, they are the table


def _is_worked_out(site: Site, is_whole_number: bool) -> bool:
    """Tell whether a site assigns more than a constant, `Q[s] = 0`, or an int that it copies, `policy[s] = a`."""
    assert site.formula
    return bool(site.formula["parts"]) and not (is_whole_number and site.formula["tree"][0] == "part")


def _is_first_half(write: Assignment, later: list[Assignment]) -> bool:
    """Tell whether a write is the `V[s] *= 1 - alpha` before a `V[s] += …`, and does not just set up the cell."""
    sets_up = write.site.assigns_a_constant or math.isnan(write.old)
    return write.keys == later[0].keys and not sets_up and any(each.site is write.site for each in later)


class Discovery:
    """The trials of all sites, and the writes that are held back until they are settled."""

    def __init__(self, log: Log, sites: Sites, tables: Tables, worlds: Worlds) -> None:
        self._log = log
        self._sites = sites
        self._tables = tables
        self._worlds = worlds
        self._trials: dict[Site, Trial] = defaultdict(Trial)
        self._held_back: deque[Assignment] = deque(maxlen=_MOST_HELD_BACK)
        self._last_counted: Keys = ()  # the s of the latest `count[s] += 1`
        self._unrelated: dict[int, Any] = {}  # containers read that are no copies of a table

    def count_write(self, site: Site) -> None:
        """Count a write to something that is no table. After enough of them, the site is left alone."""
        trial = self._trials[site]
        trial.writes += 1
        if trial.writes > (_MOST_HELD_BACK if trial.kind else _WRITES_ON_TRIAL):
            self._sites.dismiss(site)

    def looks_like_update(self, site: Site) -> bool:
        return self._trials[site].kind in (BLENDS, BACKS_UP) and not self._trials[site].is_scratch

    def _watch_trial(self, site: Site) -> Trial:
        """Return a site's trial, and begin a spell of close watching if that needs one."""
        trial = self._trials[site]
        needs_a_look = trial.kind == BLENDS or (trial.spells < _SPELLS_ON_TRIAL and not trial.kind)
        if needs_a_look and not self._sites.is_watching:
            trial.spells += 1
            self._sites.watch_closely(steps=300, events=TRIAL_SPELL_EVENTS)
        return trial

    def table_for(self, write: Assignment, origin: Origin | None, is_whole_number: bool) -> Table | None:
        """Return the table that a write goes to, or None if it is not known to go to one.

        Unless its site is a known update, the write is evidence in that site's trial, and may settle it. A write
        without a table is held back, in case its container turns out to be one.
        """
        site = write.site
        table = self._tables.by_id.get(id(write.container))
        if site in self._tables.latest_at:  # a known update
            return self._next_table(site, write.container, table, {self._log.flat_key_number(write.keys): write.old})
        trial = self._trials[site]
        self._note_write(trial, write, origin, is_whole_number)
        is_only_a_counter = trial.only_counts and not origin  # `visits[s] += 1`, while no origins are followed
        if _is_worked_out(site, is_whole_number) and not is_only_a_counter:
            remember(self._tables.candidates, id(write.container), write.container)
            if trial.writes < _EARLY_WRITES:
                self._log.waits_until = self._log.steps + _STEPS_WAITED
            if self._is_update(self._watch_trial(site), write, origin):
                return self._first_update(write, trial.kind, table)
            if table and site not in table.sites and not self._is_learning(table):
                table = None  # it may be another learner, which uses the same container
        if table is None:
            self._held_back.append(write)
        return table

    def _note_write(self, trial: Trial, write: Assignment, origin: Origin | None, is_whole_number: bool) -> None:
        """Keep the tallies to which every write on trial adds, even one that cannot be an update."""
        site = write.site
        trial.only_counts &= write.new == 1 + (0 if math.isnan(write.old) else write.old)  # a new key's `old` is NaN
        trial.only_whole_numbers &= is_whole_number
        if trial.only_counts:
            self._last_counted = write.keys
        self.count_write(site)
        if origin and origin.max_or_min and origin.stored_by and origin.stored_by is not site:  # `V[s] = max(values)`
            self._trials[origin.stored_by].note_best_stored_in(write.container)
        if trial.kind == BLENDS:
            self._worlds.updates += 1  # so that an agent's `step` is not taken for a world's

    def _is_learning(self, table: Table) -> bool:
        """Tell whether the loops over a table's steps or episodes are running."""
        return bool(set(table.loops[:2]) & set(loops_around(self._sites)))

    def _is_update(self, trial: Trial, write: Assignment, origin: Origin | None) -> bool:
        """Take in one more write of a site on trial, and tell whether that settles it."""
        last = trial.last
        if self._last_counted in (write.keys, last and last.keys):  # `count[s] += 1` may come before or after
            trial.counted_sums += 1
        if last is None:
            trial.loops = loops_around(self._sites)
        trial.add_write(write, origin, self._worlds.steps, self._worlds.is_told_state)
        if trial.kind != ADDS_UP:
            return trial.is_update()
        # Sums are the table only in a script that never stores `total[s] / count[s]`.
        has_no_mean = not self._tables.by_id and all(each.kind != AVERAGES for each in self._trials.values())
        return trial.comes_back and trial.counted_sums > _SUMS_ON_TRIAL and has_no_mean

    def table_read(self, table: Table, container: Any, cell: int, old: float) -> Table | None:
        """Return the table that a container is or stands for, as `old_V = V.copy()` stands for V, or else None.

        An update of `table` has just read the container, and has written `cell`, whose value was `old`.
        """
        if found := self._tables.of(container):
            return found
        is_a_list_of_rewards = table.sweep is None and isinstance(container, list)  # it may be equal by chance
        if id(container) in self._unrelated or is_a_list_of_rewards:
            return None
        # While a table is blank, so are the sums of returns from which it is worked out.
        is_added_to = table.sweep is None and any(each.container is container for each in self._held_back)
        if is_added_to or not is_copy(container, table.container, {self._log.described["keys"][cell]: old}):
            remember(self._unrelated, id(container), container)
            return None
        remember(self._tables.copies, id(container), (container, table))
        return table

    def finish(self) -> None:
        """At the script's end, take a single sweep of backups for a planner that has stopped too soon."""
        for site, trial in self._trials.items():
            is_new = site not in self._tables.latest_at and not trial.is_scratch
            may_repeat = len(trial.loops) > 1  # there is a loop around its `for s in states`
            is_plausible = is_new and (may_repeat or not self._tables.latest_at)
            if is_plausible and trial.kind == BACKS_UP and trial.last and len(trial.cells) >= _FEWEST_CELLS_SWEPT:
                self._first_update(trial.last, BACKS_UP, None)

    def _first_update(self, write: Assignment, kind: str, table: Table | None) -> Table:
        """Return the table of a site that has turned out to be an update."""
        site = write.site
        trial = self._trials[site]
        loops = loops_around(self._sites) or trial.loops  # the script may have ended
        if table and self._is_learning(table):
            self._tables.add_updater(table, site)
            return table
        is_planner = kind == BACKS_UP and self._worlds.is_only_a_model(loops, trial.writes, trial.has_swept(write))
        episodes = self._worlds.episodes
        has_steps = not is_planner and (self._worlds.steps > trial.steps_at_first or episodes.steps_within(loops))
        held = self._held_writes(write, is_planner, has_steps)
        first_step = episodes.first_step_at([*held, write][0].tick) if has_steps else self._log.steps
        table = self._tables.begin(site, write.container, first_step=first_step)
        table.has_steps = has_steps
        table.loops = loops
        table.counts = {} if kind == ADDS_UP else None
        if not has_steps:
            episodes.mark_by_loop(loops)
        if is_planner:
            table.builds_up = trial.builds_up
            self._tables.mark_as_swept(table)
        self._tables.add_updater(table, site)
        self._catch_up(table, held, write)
        if is_planner:
            episodes.watch_planners_loops(loops)
        return table

    def _held_writes(self, write: Assignment, is_planner: bool, has_steps: bool) -> list[Assignment]:
        """Return the writes to a new table that were held back, from the first of its update on."""
        held = [  # a planner may fill a new container in each sweep
            each
            for each in self._held_back
            if each.container is write.container or (is_planner and each.site is write.site)
        ]
        start = next((place for place, each in enumerate(held) if each.site is write.site), len(held))
        if not is_planner and 0 < start < len(held) and _is_first_half(held[start - 1], held[start:]):
            start -= 1
        return [each for each in held[start:] if not has_steps or each.tick > self._log.last_sent_tick]

    def _catch_up(self, table: Table, held: list[Assignment], last: Assignment) -> None:
        """Log the writes that were held back, after the values that the table had before them."""
        number_of = self._log.flat_key_number
        self._tables.list_cells(table, {number_of(each.keys): each.old for each in reversed([*held, last])})
        for write in held:
            write.site.latest = ()  # or that row of its formula would be logged twice
            self._tables.add_writer(table, write.site)
        # Updates that stand for steps get new ticks, and so must their formulas.
        for write in held:
            rows = write.site.rows
            assert rows is not None
            rows += write.formula_row if table.has_steps else (self._log.tick(), *write.formula_row[1:])
            cell = number_of(write.keys)
            self._tables.log_write(table, write.site, cell, table.latest.get(cell, write.old), write.new, write.tick)
        if not table.has_steps and last.site.rows is not None:
            last.site.rows += (self._log.tick(), *last.formula_row[1:])

    def _next_table(self, site: Site, container: Any, table: Table | None, before: dict[int, float]) -> Table:
        """Return the table that a known update writes to. `before` has the old values of the cells just written.

        A new container may go on with the last table, as after `Q = Q.copy()`, or begin another, as a fresh Q does.
        """
        tables = self._tables
        last = tables.latest_at[site]
        if table and site not in table.updaters and self._is_learning(table):
            tables.add_updater(table, site)
        if table and site in table.updaters:
            return table
        if table is None and last.sweep is not None and len(container) == len(last.container):  # `new_V = …`
            tables.move(last, container)
            return last
        # A container that was left and has come back is a table of its own, which takes turns with the other.
        if table is None and id(container) not in tables.copies:
            now = {**tables.numbered(container), **before}
            if not tables.log_renewal(site, last, now):
                tables.move(last, container)
                return last
        table = tables.begin(site, container, like=last)
        tables.add_updater(table, site)
        tables.list_cells(table, before)
        return table

    def table_for_array_update(self, site: Site, container: Any, before: Any, played: Read | None) -> Table | None:
        """Return the table that a site changes many cells of. `before` has its values, but for the cell `played`."""

        def first_values() -> dict[int, float]:
            old = {self._log.flat_key_number(played.keys): played.value} if played else {}
            return {**self._tables.numbered(before), **old}

        table = self._tables.by_id.get(id(container))
        if site in self._tables.latest_at:
            if table and site in table.updaters:
                return table
            return self._next_table(site, container, table, first_values())
        self._watch_trial(site)
        self.count_write(site)
        if played:
            table = self._tables.begin(site, container)
            table.has_steps = self._worlds.episodes.steps_within(loops_around(self._sites))
            self._tables.add_updater(table, site)
            self._tables.list_cells(table, first_values())
        return table
