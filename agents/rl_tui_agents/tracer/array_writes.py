"""Recording the statements that change a whole table at once.

Eligibility traces do so with `Q += alpha * delta * traces`, and planners with `V = (R + gamma * P @ V).max(axis=1)`.
"""

from __future__ import annotations

import math
from typing import Any

from .call_stack import loops_around
from .containers import MOST_CELLS, changed_cells, does_arithmetic, is_array
from .discovery import Discovery
from .episodes import Episodes
from .log import Log
from .origins import Origins
from .sites import SHORT_SPELL_EVENTS, Site, Sites
from .vectors import Shifted
from .writes import Writes

_BACKUPS_WATCHED = 20_000
_MOST_BACKUPS = 250_000  # recording more would slow a planner down too much


class ArrayWrites:
    """The hooks for assignments to a variable, which may hold a table."""

    def __init__(
        self, log: Log, sites: Sites, origins: Origins, episodes: Episodes, discovery: Discovery, writes: Writes
    ) -> None:
        self._log = log
        self._sites = sites
        self._origins = origins
        self._tables = origins.tables
        self._episodes = episodes
        self._discovery = discovery
        self._writes = writes

    def change(self, site_index: int, old: Any, values: tuple[Any, ...]) -> Any:
        """Return the new value for `variable += values[0]`, or for `variable = variable + …`."""
        site = self._sites.all[site_index]
        site.note(self._log.tick(), values)
        is_table = not isinstance(old, (float, int)) and does_arithmetic(old) and 1 < old.size <= MOST_CELLS
        before = old.copy() if is_table else None
        new = site.operator(old, values[0]) if site.operator else values[0]
        if site.operator and self._sites.is_watching:
            new = self._origins.worked_out(site, old, values[0], new)
        if not is_table:  # as in `total_reward += r`
            self._sites.dismiss(site)
            return new
        try:
            self._follow_change(site, old, before, new)
        except Exception as error:
            self._sites.give_up(site, error)
        return new

    def _follow_change(self, site: Site, container: Any, before: Any, after: Any) -> None:
        """Log each cell that `Q += alpha * delta * traces` has changed. The cell just played comes first."""
        played, origin = self._origins.cell_played(site, container, after) or (None, None)
        table = self._discovery.table_for_array_update(site, container, before, played)
        if table is None or getattr(after, "shape", None) != before.shape:
            return
        self._tables.move(table, after)
        changed = changed_cells(before, after)
        if played:
            old, new = changed.pop(played.keys, (played.value, played.value))
            self._writes.log_update(table, site, self._log.flat_key_number(played.keys), old, new, origin)
        for keys, (old, new) in changed.items():
            self._writes.log_update(table, site, self._log.flat_key_number(keys), old, new, None)

    def assigned(self, site_index: int, value: Any, attribute: str = "") -> None:
        """Look at what `V = …` has just assigned. For `self.V = …`, `value` is self and `attribute` is "V"."""
        site = self._sites.all[site_index]
        try:
            if attribute:  # getattr could run a property
                value = getattr(value, "__dict__", {}).get(attribute)
            if site.table or self._origins.sweeps.may_sweep(site, value):
                self._follow_sweep(site, value)
            else:
                self._sites.dismiss(site)
        except Exception as error:
            self._sites.give_up(site, error)

    def _follow_sweep(self, site: Site, values: Any) -> None:
        """Log these values if they are a sweep, and get ready to see how the next ones come from them.

        So a statement's first array is only remembered. The second can prove it a planner's, and then both are logged.
        """
        sweeps = self._origins.sweeps
        loops = loops_around(self._sites)
        may_be_first = not (site.table or self._episodes.steps_within(loops))
        before = self._values_swept(site, values) if may_be_first else None
        if before is not None:
            self._begin_table(site, before, loops)
        if table := site.table:
            if getattr(values, "shape", None) != table.container.shape:
                return
            if self._log.steps > table.first_step + _MOST_BACKUPS:
                self._log.note(f"Only the first {_MOST_BACKUPS:,} backups of line {site.entry['line']} were recorded.")
                return
            self._log_sweep(site, values)
            if before is not None:
                self._episodes.watch_planners_loops(loops)
        sweeps.begin_sweep(site, values)
        if not table or self._log.steps < table.first_step + _BACKUPS_WATCHED:
            self._sites.watch_closely(steps=len(values) + 1, events=SHORT_SPELL_EVENTS)  # for one more sweep

    def _begin_table(self, site: Site, before: Any, loops: list[Site]) -> None:
        table = site.table = self._tables.begin(site, before, first_step=self._log.steps)
        table.loops = loops
        self._tables.mark_as_swept(table)
        self._tables.add_updater(table, site)
        if before is self._origins.sweeps.latest.get(site):  # those values were a sweep too
            self._log_sweep(site, before)
        else:
            self._tables.list_cells(table)

    def _values_swept(self, site: Site, values: Any) -> Any:
        """Return the values from which these were backed up, or None if these are no sweep."""
        if self._origins.sweeps.is_sweep(site, values):
            return self._origins.sweeps.latest.get(site)
        # After `V = Q.max(axis=1)`, each value has the origin of the backup that a loop had put into Q.
        backups = [self._origins.stored(values, (state,)) for state in range(len(values))]
        sources = (read.container for backup in backups if backup and backup.max_or_min for read in backup.terms)
        return next((each for each in sources if is_array(each) and each.shape == values.shape), None)

    def _log_sweep(self, site: Site, values: Any) -> None:
        """Log a backup of each state, with its γ where that was found."""
        table = site.table
        shifted = self._origins.sweeps.shifts_of(values).get(site) if self._sites.is_watching else None
        self._tables.move(table, values)
        for state, new in enumerate(values.tolist()):
            cell = self._log.flat_key_number((state,))
            origin = self._origins.stored(values, (state,))
            if shifted:
                of_state = Shifted(values, shifted.value[state])
                origin = self._origins.origin_of_shifted(site, new, of_state, shifted.max_or_min)
            self._writes.log_update(table, site, cell, table.latest.get(cell, math.nan), new, origin)
