"""A recording's training runs, and the rows that belong to some of its steps."""

from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints, RecordArray
from rl_tui_agents.recording.recording import Batch, Recording, TableHistory, named

MOST_RUNS = 50
_PARTNERS_APART = 50  # steps for which Double Q may by chance write only its second table


class Span(NamedTuple):
    """One training run, with any evaluation that follows it. Steps count from 0, through the whole script."""

    start: int
    stop: int
    tables: tuple[int, ...]
    last_update: int


def training_runs(recording: Recording) -> list[Span]:
    """Return a run for each table, or for each pair that read one another. Runs that take turns overlap."""
    steps = recording.steps
    tables = list(recording.tables)
    spans: list[Span] = []
    for number, (entry, table) in enumerate(zip(recording.described["tables"], tables, strict=False)):
        start = entry["first_step"]
        if start >= steps:
            break
        if spans and _is_partner(spans[-1], number, start, tables):
            last = spans[-1]
            spans[-1] = Span(last.start, last.stop, (*last.tables, number), max(last.last_update, table.last_step))
            continue
        # The earlier runs that have made their last update end where this one begins.
        spans = [each._replace(stop=min(each.stop, start)) if each.last_update < start else each for each in spans]
        if len(spans) == MOST_RUNS:
            break
        spans.append(Span(start, steps, (number,), table.last_step))
    return [span for span in spans if span.start < span.stop] or [Span(0, steps, (), -1)]


def _is_partner(span: Span, number: int, start: int, tables: list[TableHistory]) -> bool:
    """Tell whether a table that begins at the step `start` is a run's second, as Q2 is in Double Q-learning."""
    one, *others = span.tables
    one_reads_the_other = one in tables[number].partners or number in tables[one].partners
    has_same_cells = not tables[number].latest.keys().isdisjoint(tables[one].first)  # unlike a table of statistics
    return one_reads_the_other and has_same_cells and not others and start <= span.last_update + _PARTNERS_APART


_unpacked = lru_cache(maxsize=4)(Batch.unpack)


class Excerpt:
    """Some steps in a row, with what happened to some tables. A write belongs to the last step before it."""

    def __init__(self, recording: Recording, start: int, stop: int, tables: tuple[int, ...]) -> None:
        batches = recording.covering(start, stop)
        parts = [_unpacked(batch) for batch in takewhile(lambda batch: not batch.gap, batches)]
        logs = {name: np.concatenate([part[name] for part in parts if name in part]) for name in set().union(*parts)}
        self.recording = recording
        self.start = start
        self.tables = tables
        self._logs = logs
        all_steps = named(logs, "steps")
        first = start - batches[0].first_step if batches else 0
        self.steps = all_steps[first : first + stop - start]
        ticks = np.append(all_steps["tick"], np.inf)
        self._tick_range = ticks[np.minimum([first, first + len(self.steps)], len(all_steps))]
        self.writes = self.rows("writes")
        self.step_of_write = self.step_of(self.writes)

    def __len__(self) -> int:
        return len(self.steps)

    def rows(self, name: str) -> RecordArray:
        """Return the rows of one kind that belong to these steps and tables."""
        rows = named(self._logs, name)
        rows = rows[slice(*np.searchsorted(rows["tick"], self._tick_range))]
        return rows[np.isin(rows["table"], self.tables)] if name in ("writes", "reads") else rows

    def step_of(self, rows: RecordArray) -> Ints:
        return np.asarray(np.searchsorted(self.steps["tick"], rows["tick"]) - 1)

    def formula(self, number: int) -> Floats | None:
        """Return the rows of a formula. Each has a tick, the value, and the value of each part."""
        return self._logs.get(f"formula {number}")

    def whole(self, column: str) -> Ints:
        return self.steps[column].astype(np.int64)

    def flags(self, column: str) -> Flags:
        return np.asarray(self.steps[column] > 0)
