"""One training run of a script, laid out for the checks."""

from functools import cached_property
from typing import Any

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.scripts.algebra import FORM_ROWS, OLD, Algebra, Form
from rl_tui_agents.scripts.experience import Experience
from rl_tui_agents.scripts.layout import Layout, spell
from rl_tui_agents.scripts.stretches import Span, Stretch
from rl_tui_agents.scripts.trace import STEPS_KEPT_WHOLE, Trace
from rl_tui_agents.scripts.tracer.log import UNKNOWN

_MOST_BYTES = 12e6  # packed, for scripts that write many cells a step


class Training(Experience):
    """Its first steps, which is where rules differ most. It can tell what the table held at any of them."""

    def __init__(self, trace: Trace, span: Span, most_steps: int = STEPS_KEPT_WHOLE) -> None:
        stop = min(span.stop, span.start + most_steps)
        batches = trace.covering(span.start, stop)
        fitting = int(np.searchsorted(np.cumsum([len(batch.packed) for batch in batches]), _MOST_BYTES))
        stretch = Stretch(trace, span.start, min([stop, *(batch.first_step for batch in batches[fitting + 1 :][:1])]))
        super().__init__(stretch, Layout(stretch))
        self.trace = trace
        self.span = span
        self.sites: list[dict[str, Any]] = trace.described["sites"]
        self.algebra = Algebra(stretch)
        self.updated = np.flatnonzero(self.is_updated)
        self._first, self._latest = (self._listed(name) for name in ("first", "latest"))

    def _listed(self, name: str) -> tuple[tuple[Ints, Ints, Ints], Floats]:
        listed = [
            (table, *item)
            for table in self.span.tables
            for item in dict(getattr(self.trace.tables[table], name)).items()
        ]
        tables, cells, values = np.array(listed).reshape(-1, 3).T
        return self.layout.cells(tables, cells), values

    @cached_property
    def world(self) -> dict[str, Any]:
        """As the tracer has described it. Empty where none was seen."""
        worlds = self.stretch.whole("world")[self.updated if len(self.updated) else slice(None)]
        return self.trace.described["worlds"][worlds[0]] if len(worlds) and worlds[0] != UNKNOWN else {}

    @cached_property
    def form(self) -> Form:
        """Of each step's update; NaN where there is none."""
        rows = np.full((FORM_ROWS, len(self.stretch)), np.nan)
        rows[:, self.updated] = self.algebra.forms(self.update[self.updated]).rows
        return Form(rows)

    @cached_property
    def old(self) -> Floats:
        stored = np.append(self.stretch.writes["old"], np.nan)[self.update]
        return np.where(np.isnan(stored) & self.is_updated, self.default, stored)

    @cached_property
    def new(self) -> Floats:
        return np.append(self.stretch.writes["new"], np.nan)[self.update]

    @cached_property
    def default(self) -> float:
        """The value of a cell that is not in a dictionary yet."""
        is_new = np.isnan(self.stretch.writes["old"][self.update[self.updated]])
        values = self.form.given(OLD)[self.updated[is_new]] if is_new.any() else self._first[1]
        values = values[np.isfinite(values)]
        return 0.0 if not len(values) else float(values[0]) if np.ptp(values) < 1e-9 else np.nan

    @cached_property
    def first_values(self) -> Floats:
        """Slots × rows × columns. The last row stands for any that is not known."""
        layout = self.layout
        values = np.full((max(1, len(layout.slots)), len(layout.rows) + 1, max(1, len(layout.columns))), self.default)
        cells, listed = self._first
        values[cells] = np.where(np.isnan(listed), self.default, listed)
        values[:, -1] = np.nan
        return values

    @cached_property
    def last_values(self) -> Floats:
        """Rows × columns, at the very end of the run, and the mean where there are two tables."""
        values = self.first_values.copy()
        values[self._latest[0]] = self._latest[1]
        return np.asarray(values.mean(axis=0))

    @cached_property
    def _history(self) -> tuple[Ints, Floats]:
        """The writes in order of their cell, and then of time."""
        places = np.flatnonzero(self.write_row != UNKNOWN)
        cells = np.ravel_multi_index(
            (self.write_slot[places], self.write_row[places], self.write_column[places]), self.first_values.shape
        )
        codes = np.append(cells * (len(self.write_row) + 1) + places, -1)
        order = np.argsort(codes)
        return codes[order], np.append(self.stretch.writes["new"][places], np.nan)[order]

    def values_at(self, writes: Ints, slots: Ints | int, rows: Ints) -> Floats:
        """Each row of the table, as it was before that write."""
        first = self.first_values
        _, n_rows, n_columns = first.shape
        cells = ((slots * n_rows + rows % n_rows) * n_columns)[:, np.newaxis] + np.arange(n_columns)
        codes, values = self._history
        period = len(self.write_row) + 1
        places = np.searchsorted(codes, cells * period + writes[:, np.newaxis]) - 1
        return np.asarray(np.where(codes[places] // period == cells, values[places], first.ravel()[cells]))

    @cached_property
    def is_seen_whole(self) -> bool:
        """Whether every change of the table came from a write that was seen."""
        steps = self.updated[:: max(1, len(self.updated) // 20_000)]
        steps = steps[self.row[steps] != UNKNOWN]
        before = self.values_at(self.update[steps], self.slot[steps], self.row[steps])[
            np.arange(len(steps)), self.column[steps]
        ]
        return bool(((before == self.old[steps]) | np.isnan(before) | np.isnan(self.old[steps])).all())

    @cached_property
    def was_played(self) -> Flags:
        """Rows × columns. An action that has never been played in a state may not be allowed there."""
        played = np.zeros(self.first_values.shape[1:], bool)
        is_known = (self.played_row != UNKNOWN) & (self.played_column != UNKNOWN)
        played[self.played_row[is_known], self.played_column[is_known]] = True
        return played

    @cached_property
    def has_ended(self) -> Flags:
        """Whether nothing follows a step. A script's own `done` may also mean that time is up."""
        if self.world.get("is_gymnasium"):
            return self.terminated
        arrivals = np.bincount(self.next_state + 1, minlength=self.first_values.shape[1] + 1)[self.next_state + 1]
        is_dead_end = (self.next_state != UNKNOWN) & ~self.was_played[self.next_state].any(axis=1)
        return np.asarray(is_dead_end & (self.terminated | (arrivals >= 5)))

    @cached_property
    def chance_of_exploring(self) -> Floats:
        """At each step, by the script's own test. NaN where that is not known."""
        threshold = self.stretch.steps["threshold"]
        is_reversed = np.array([not site.get("explores_below", True) for site in self.sites] + [False])
        chance = np.where(is_reversed[self.stretch.whole("choice")], 1 - threshold, threshold).clip(0, 1)
        return np.where(threshold > 1.5, np.nan, chance)

    def site_of_update(self, step: int) -> dict[str, Any]:
        write = self.update[step] if self.is_updated[step] else self.update[self.updated[0]] if len(self.updated) else 0
        return self.sites[int(self.stretch.writes["site"][write])]

    def site_of_step(self, step: int) -> dict[str, Any]:
        site = int(self.stretch.steps["site"][step])
        return self.sites[site] if site != UNKNOWN else self.site_of_update(step)

    # Words

    def state_name(self, row: int) -> str:
        return spell(list(self.layout.rows)[row]) if row != UNKNOWN else "a new state"

    def action_name(self, column: int) -> str:
        return spell(list(self.layout.columns)[column])

    def story(self, step: int) -> str:
        """The beginning of a sentence."""
        return (
            f"At step {step + 1:,} it played action {self.action_name(self.played_column[step])} in state "
            f"{self.state_name(self.played_row[step])}"
        )
