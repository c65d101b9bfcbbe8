"""A trace's training runs, and the rows that belong to some of its steps."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints, RecordArray
from rl_tui_agents.scripts.trace import Batch, Trace, named

MOST_RUNS = 50


class Span(NamedTuple):
    """One training run, with any evaluation that follows it. Steps count from 0, through the whole script."""

    start: int
    stop: int
    tables: tuple[int, ...]
    last_update: int


def training_runs(trace: Trace) -> list[Span]:
    """Tables that are written by turns belong to one run. A table that begins after them begins the next."""
    steps = trace.steps
    spans: list[Span] = []
    for number, (entry, table) in enumerate(zip(trace.described["tables"], list(trace.tables), strict=False)):
        start = entry["first_step"]
        if start >= steps:
            break
        if spans and (start <= spans[-1].last_update or (len(spans[-1].tables) == 1 and _are_a_pair(trace, number))):
            spans[-1] = spans[-1]._replace(
                tables=(*spans[-1].tables, number), last_update=max(spans[-1].last_update, table.last_step)
            )
        elif spans and len(spans) == MOST_RUNS:
            return [*spans[:-1], spans[-1]._replace(stop=start)]
        else:
            spans[-1:] = [span._replace(stop=start) for span in spans[-1:]]
            spans.append(Span(start if spans else 0, steps, (number,), table.last_step))
    return spans or [Span(0, steps, (), -1)]


def _are_a_pair(trace: Trace, number: int) -> bool:
    """Double Q's second table may be the only one written for a while, after the first few steps."""
    before, entry = trace.described["tables"][number - 1 : number + 1]
    return bool(entry["first_step"] - before["first_step"] < 20 and entry["name"] != before["name"])


_unpacked = lru_cache(maxsize=4)(Batch.unpack)


class Stretch:
    """Some steps in a row. A write belongs to the last step before it."""

    def __init__(self, trace: Trace, start: int, stop: int) -> None:
        batches = trace.covering(start, stop)
        gaps = [place for place, batch in enumerate(batches) if batch.gap]
        parts = [_unpacked(batch) for batch in batches[: min(gaps, default=None)]]
        logs = {name: np.concatenate([part[name] for part in parts if name in part]) for name in set().union(*parts)}
        self.trace = trace
        self.start = start
        self._logs = logs
        every = named(logs, "steps")
        first = start - batches[0].first_step if batches else 0
        self.steps = every[first : first + stop - start]
        ticks = np.append(every["tick"], np.inf)
        self._ticks = ticks[[min(first, len(every)), min(first + len(self.steps), len(every))]]
        self.writes = self.rows("writes")
        self.step_of_write = self.step_of(self.writes)

    def __len__(self) -> int:
        return len(self.steps)

    def rows(self, name: str) -> RecordArray:
        rows = named(self._logs, name)
        return rows[slice(*np.searchsorted(rows["tick"], self._ticks))]

    def step_of(self, rows: RecordArray) -> Ints:
        return np.asarray(np.searchsorted(self.steps["tick"], rows["tick"]) - 1)

    def formula(self, number: int) -> Floats | None:
        """Its rows: a tick, the value, and each part."""
        return self._logs.get(f"formula {number}")

    def whole(self, column: str) -> Ints:
        return self.steps[column].astype(np.int64)

    def flags(self, column: str) -> Flags:
        return np.asarray(self.steps[column] > 0)
