"""All that a script has reported. Its steps are kept in packed batches, and past a limit the old ones are thinned."""

import math
import zlib
from bisect import bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, RecordArray
from rl_tui_agents.recording.sources import Place, Script
from rl_tui_agents.tracer.log import COLUMNS

MOST_BYTES = 220e6  # of packed batches
STEPS_KEPT_WHOLE = 200_000  # at the start of each run, which is where rules are told apart
GAP_STEPS = 100_000  # thinned history keeps one moment in so many steps
_MOST_TABLES = 200
_PIECES_PRINTED = 4000

_KINDS = {name: np.dtype([(column, float) for column in columns]) for name, columns in COLUMNS.items()}
_KINDS["visits"] = np.dtype([("tick", float), ("table", float), ("cell", float), ("count", float)])


@dataclass(frozen=True, eq=False)
class Batch:
    """Some steps, and all that followed from them. A *gap* holds only what its steps have left behind."""

    first_step: int
    steps: int
    shapes: dict[str, tuple[int, int]]
    packed: bytes
    gap: tuple[int, int, float] | None = None  # its episodes, those that ended with a reward, and all its rewards

    @classmethod
    def of(
        cls, first_step: int, steps: int, logs: dict[str, Floats], gap: tuple[int, int, float] | None = None
    ) -> "Batch":
        """Pack rows of numbers. A column of ticks is kept as its differences, which are small."""
        columns = [rows.T.copy() for rows in logs.values()]
        for ticks, *_ in columns:
            ticks[1:] -= ticks[:-1].copy()
        numbers = np.concatenate([np.empty(0), *(each.ravel() for each in columns)])
        # Side by side, the first bytes of all the numbers are nearly alike, and so are the second.
        packed = zlib.compress(numbers.view(np.uint8).reshape(-1, 8).T.tobytes(), 1)
        return cls(first_step, steps, {name: (len(rows), rows.shape[1]) for name, rows in logs.items()}, packed, gap)

    def unpack(self) -> dict[str, Floats]:
        size = 8 * sum(map(math.prod, self.shapes.values()))
        planes = np.frombuffer(zlib.decompressobj().decompress(self.packed, size), np.uint8).reshape(8, size // 8)
        numbers = planes.T.copy().view(float).ravel()
        logs = {}
        for name, (count, width) in self.shapes.items():
            logs[name] = numbers[: count * width].reshape(width, count).T.copy()
            logs[name][:, 0] = logs[name][:, 0].cumsum()
            numbers = numbers[count * width :]
        return logs


def named(logs: dict[str, Floats], name: str) -> RecordArray:
    """Return one kind of row, with its columns by name."""
    kind = _KINDS[name]
    return np.ascontiguousarray(logs.get(name, np.empty((0, len(kind.names or ()))))).view(kind).ravel()


@dataclass
class TableHistory:
    """One table's first and latest values, by cell, and the last step after which it was written."""

    first: dict[int, float] = field(default_factory=dict)
    latest: dict[int, float] = field(default_factory=dict)
    last_step: int = 0
    partners: set[int] = field(default_factory=set)  # the other tables that its updates read, as in Double Q


class Recording:
    """The record of one script. One thread adds to it while others read, so what they have seen never changes."""

    def __init__(self, script: Script, python: str) -> None:
        self.script = script
        self.python = python
        self.described: dict[str, list[Any]] = defaultdict(list)
        self.batches: list[Batch] = []
        self.steps = 0
        self.size = 0
        self.tables: list[TableHistory] = []
        self.observed: dict[int, set[int]] = defaultdict(set)  # by world: the keys of its states
        self.printed: deque[tuple[int, str]] = deque(maxlen=_PIECES_PRINTED)
        self.ending: dict[str, Any] = {}
        self._thinned_to = 0

    def place(self, where: dict[str, Any], line: int | None = None) -> Place:
        """Return the place of a site or a formula, or of anything else that names a file and a line."""
        line = line or where["line"]
        file = self.described["files"][where["file"]]
        if file["path"] == str(self.script.path):
            return self.script.place(line)
        return Script(Path(), file["text"], []).place(line)._replace(file=Path(file["path"]).name)

    def add(self, header: dict[str, Any], numbers: Floats) -> None:
        for kind, entries in header["new"].items():
            self.described[kind] += entries
        logs = {}
        for name, (count, width) in header["shapes"].items():
            rows = numbers[: count * width].reshape(count, width)
            logs[name] = rows[rows[:, 0].argsort(kind="stable")]  # writes that were held back come late
            numbers = numbers[count * width :]
        self._update_histories(logs)
        logs.pop("first_values", None)
        self.printed += [(step, text) for step, text in header["printed"]]
        steps = len(logs.get("steps", ()))
        self.batches.append(Batch.of(self.steps, steps, logs))
        self.size += len(self.batches[-1].packed)
        self.steps += steps
        if self.size > MOST_BYTES:
            self._thin()

    def end(self, ending: dict[str, Any]) -> None:
        self.ending = ending

    def _update_histories(self, logs: dict[str, Floats]) -> None:
        steps = named(logs, "steps")
        writes = named(logs, "writes")
        listed = named(logs, "first_values")
        self.tables += [
            TableHistory(last_step=entry["first_step"]) for entry in self.described["tables"][len(self.tables) :]
        ]
        self._note_partners(writes, named(logs, "terms"))
        self._note_states(steps)
        for number in np.unique(np.concatenate([writes["table"], listed["table"]])).astype(int).tolist():
            table = self.tables[number]
            own = writes[writes["table"] == number]
            if len(own):
                table.last_step = self.steps + int(np.searchsorted(steps["tick"], own["tick"][-1])) - 1
            if number < _MOST_TABLES:
                earliest = _by_cell(own[::-1], "old") | _by_cell(listed[listed["table"] == number], "value")
                table.first.update((cell, earliest[cell]) for cell in earliest.keys() - table.first.keys())
                table.latest.update(_by_cell(own, "new"))

    def _note_partners(self, writes: RecordArray, terms: RecordArray) -> None:
        # A term has the tick of its write, which says whose update has read it.
        readers = writes["table"][np.searchsorted(writes["tick"], terms["tick"])]
        for reader, read in set(zip(readers.tolist(), terms["table"].tolist(), strict=True)):
            self.tables[int(reader)].partners = self.tables[int(reader)].partners | {int(read)}

    def _note_states(self, steps: RecordArray) -> None:
        for world in np.unique(steps["world"]).astype(int).tolist():
            own = steps[steps["world"] == world]
            states = np.unique([own["state"], own["next_state"]]).astype(int).tolist()
            self.observed[world] = self.observed[world] | set(states)

    def covering(self, start: int, stop: int) -> list[Batch]:
        """Return the batches that hold the steps from `start` up to `stop`, counted from 0."""
        batches = self.batches
        first = max(0, bisect_right(batches, start, key=attrgetter("first_step")) - 1)
        return batches[first : bisect_right(batches, max(start, stop - 1), key=attrgetter("first_step"))]

    def _thin(self) -> None:
        """Replace the oldest batches with a gap, sparing the start of each run."""
        starts = [0, *(entry["first_step"] for entry in self.described["tables"][:_MOST_TABLES])]
        dropped: list[Batch] = []
        for batch in self.covering(self._thinned_to, self.steps)[:-1]:
            end = batch.first_step + batch.steps
            is_needed = any(batch.first_step < start + STEPS_KEPT_WHOLE and start < end for start in starts)
            if dropped and (is_needed or batch.first_step >= dropped[0].first_step + GAP_STEPS):
                break
            if not (is_needed or batch.gap):
                dropped.append(batch)
        if dropped:
            gap = _gap_for(dropped)
            place = self.batches.index(dropped[0])
            self.batches = [*self.batches[:place], gap, *self.batches[place + len(dropped) :]]
            self.size += len(gap.packed) - sum(len(batch.packed) for batch in dropped)
            self._thinned_to = gap.first_step + gap.steps


def _by_cell(rows: RecordArray, column: str) -> dict[int, float]:
    """Return for each cell a column of its last row."""
    rows = rows[rows["cell"] >= 0]
    return dict(zip(rows["cell"].astype(int).tolist(), rows[column].tolist(), strict=True))


def _gap_for(batches: list[Batch]) -> Batch:
    """Return a gap that keeps only the last write of each cell in these batches, and their totals."""
    unpacked = [batch.unpack() for batch in batches]
    steps, writes = (np.concatenate([named(logs, name) for logs in unpacked])[::-1] for name in ("steps", "writes"))
    cells = writes["table"] * 2**30 + writes["cell"]  # each pair as one number
    _, last, counts = np.unique(cells, return_index=True, return_counts=True)  # the writes are newest first
    kept = writes[last]
    visits = np.column_stack([kept["tick"], kept["table"], kept["cell"], counts])
    ends = (steps["is_last"] > 0) | (steps["terminated"] > 0) | (steps["truncated"] > 0)
    wins = (steps["terminated"] > 0) & (steps["reward"] > 0)
    totals = (int(ends.sum()), int(wins.sum()), float(np.nansum(steps["reward"])))
    logs = {"writes": kept.view(float).reshape(len(kept), len(COLUMNS["writes"])), "visits": visits}
    return Batch.of(batches[0].first_step, len(steps), logs, totals)
