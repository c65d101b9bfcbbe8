"""One training run of a script, laid out for the checks."""

from functools import cached_property
from typing import Any

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints, RecordArray
from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.findings import figures
from rl_tui_agents.recording.excerpts import Excerpt, Span
from rl_tui_agents.recording.played_steps import Experience
from rl_tui_agents.recording.recording import STEPS_KEPT_WHOLE, Recording
from rl_tui_agents.recording.table_layout import Layout, spell
from rl_tui_agents.recording.updates import Updates, updates_of
from rl_tui_agents.tracer.log import UNKNOWN

_FEWEST_ARRIVALS = 5  # a state that was reached less often may never have been left only by chance
_MOST_WRITES_A_STEP = 20
_MOST_BYTES = 12e6  # packed, for scripts that write many cells a step


def _commonest(numbers: Ints, default: int) -> int:
    return int(np.bincount(numbers - UNKNOWN).argmax()) + UNKNOWN if len(numbers) else default


class TrainingRun(Experience):
    """The first steps of a training run, where rules differ most, and what the table held at each of them."""

    def __init__(self, recording: Recording, span: Span, most_steps: int = STEPS_KEPT_WHOLE) -> None:
        stop = min(span.stop, span.start + most_steps)
        batches = recording.covering(span.start, stop)
        fitting = int(np.searchsorted(np.cumsum([len(batch.packed) for batch in batches]), _MOST_BYTES)) + 1
        if fitting < len(batches):
            stop = batches[fitting].first_step
        excerpt = Excerpt(recording, span.start, stop, span.tables)
        super().__init__(excerpt, Layout(excerpt))
        self.recording = recording
        self.span = span
        self.sites: list[dict[str, Any]] = recording.described["sites"]
        self.updates = updates_of(self)
        self.reads = excerpt.rows("reads")
        self.updated = np.flatnonzero(self.is_updated)
        histories = {table: recording.tables[table] for table in span.tables}
        self._first = self._cells_and_values({table: each.first for table, each in histories.items()})
        self._latest = self._cells_and_values({table: each.latest for table, each in histories.items()})

    def _cells_and_values(self, tables: dict[int, dict[int, float]]) -> tuple[tuple[Ints, Ints, Ints], Floats]:
        copies = {table: dict(values) for table, values in tables.items()}  # another thread may still be recording
        listed = [(table, *item) for table, values in copies.items() for item in values.items()]
        numbers, cells, values = np.array(listed).reshape(-1, 3).T
        return self.layout.cells(numbers, cells), values

    def later(self, steps: Ints, count: int) -> Ints:
        """Return the steps that come so many after these, or else the last."""
        return np.asarray(np.minimum(steps + count, len(self.excerpt) - 1))

    def mask_of(self, steps: Ints) -> Flags:
        """Return a flag for each step of the run, which is set for these steps."""
        flags = np.zeros(len(self.excerpt), bool)
        flags[steps] = True
        return flags

    def pair_ids(self, numbers: Ints, places: Ints) -> Ints:
        """Return one number for each pair of a number and a row or a column, so that pairs can be compared."""
        return numbers * (len(self.layout.rows) + len(self.layout.columns) + 1) + places

    def answers_its_step(self, updates: Updates) -> Flags:
        """Tell which updates are the one of their step, unlike its replays and traces."""
        return np.asarray(self.update[updates.step] == updates.write)

    @cached_property
    def updates_with_future(self) -> Updates:
        return self.updates.where(self.updates.terms > 0)

    @property
    def adds_no_reward(self) -> bool:
        return bool(self.updates.has_addend.mean() < 0.01)

    @property
    def writes_once_a_step(self) -> bool:
        return bool((self.writes[self.is_training] == 1).all())

    @cached_property
    def world(self) -> dict[str, Any]:
        """Return the tracer's description of its world, which is empty if none was seen."""
        worlds = self.excerpt.whole("world")[self.updated if len(self.updated) else slice(None)]
        number = self.table.get("world", _commonest(worlds, UNKNOWN))
        return self.recording.described["worlds"][number] if number != UNKNOWN else {}

    @property
    def table(self) -> dict[str, Any]:
        """Return the description of its first table."""
        return self.recording.described["tables"][self.span.tables[0]] if self.span.tables else {}

    @property
    def has_model(self) -> bool:
        """Tell whether its world lists the outcomes of each action in `P`, as Gymnasium's tabular worlds do."""
        return "P" in self.world

    @property
    def is_swept(self) -> bool:
        """Tell whether the tracer took its updates for a planner's backups. Only such a table names its world."""
        return "world" in self.table

    @property
    def has_steps(self) -> bool:
        """Tell whether its steps were seen in a world. If not, each update stands for one."""
        return bool(self.world) and not self.is_swept and self.layout.knows_its_world

    @property
    def is_seen_to_its_end(self) -> bool:
        return len(self.excerpt) > self.span.last_update - self.span.start

    @cached_property
    def default(self) -> float:
        """Return the value of a cell that is not in a dictionary yet, or NaN if first values differ."""
        _, listed_at_first = self._first
        additions = self.excerpt.writes[np.isnan(self.excerpt.writes["old"])]  # of cells that were not there before
        values = self._assumed_for(additions) if len(additions) else listed_at_first
        values = values[np.isfinite(values)]
        if not len(values):
            return 0.0
        return float(values[0]) if np.ptp(values) < 1e-9 else np.nan

    def _assumed_for(self, additions: RecordArray) -> Floats:
        """Return what these writes took for the old value of their new cell: the 1.0 in `Q.get((s, a), 1.0)`."""
        terms = self.excerpt.rows("terms")
        terms = terms[np.isin(terms["tick"], additions["tick"])]  # a term has the tick of its write
        cell_written = additions["cell"][np.searchsorted(additions["tick"], terms["tick"])]
        return np.asarray(terms["value"][terms["key"] == cell_written])

    @cached_property
    def first_values(self) -> Floats:
        """Return the table before any write, as slots × rows × columns. Its last row stands for any unknown one."""
        layout = self.layout
        values = np.full((max(1, len(layout.slots)), len(layout.rows) + 1, max(1, len(layout.columns))), self.default)
        cells, listed = self._first
        values[cells] = np.where(np.isnan(listed), self.default, listed)
        values[:, -1] = np.nan
        return values

    @cached_property
    def last_values(self) -> Floats:
        """Return the table at the very end of the run, as rows × columns. Of two tables, it is the mean."""
        values = self.first_values.copy()
        cells, latest = self._latest
        values[cells] = latest
        return np.asarray(values.mean(axis=0))

    @cached_property
    def _history(self) -> tuple[Ints, Floats]:
        """Return a sorted code for each write, which is cell × (writes + 1) + time, and the values written."""
        places = np.flatnonzero(self.write_row != UNKNOWN)
        cells = np.ravel_multi_index(
            (self.write_slot[places], self.write_row[places], self.write_column[places]), self.first_values.shape
        )
        codes = np.append(cells * (len(self.write_row) + 1) + places, -1)  # so that some code lies before any search
        order = np.argsort(codes)
        return codes[order], np.append(self.excerpt.writes["new"][places], np.nan)[order]

    def values_at(self, writes: Ints, slots: Ints | int, rows: Ints) -> Floats:
        """Return some rows of the table, each as it stood before one of these writes."""
        first = self.first_values
        _, n_rows, n_columns = first.shape
        is_known = (rows != UNKNOWN) & (rows < n_rows)  # a state may have got its row since `first_values` was made
        rows = np.where(is_known, rows, n_rows - 1)
        cells = ((slots * n_rows + rows) * n_columns)[:, np.newaxis] + np.arange(n_columns)
        codes, values = self._history
        period = len(self.write_row) + 1
        # This finds each cell's last write before that time, or else a write of another cell.
        places = np.searchsorted(codes, cells * period + writes[:, np.newaxis]) - 1
        return np.asarray(np.where(codes[places] // period == cells, values[places], first.ravel()[cells]))

    @cached_property
    def was_played(self) -> Flags:
        """Tell which cells were ever played. An action that never was may not be allowed in that state."""
        played = np.zeros(self.first_values.shape[1:], bool)
        is_known = (self.played_row != UNKNOWN) & (self.played_column != UNKNOWN)
        played[self.played_row[is_known], self.played_column[is_known]] = True
        return played

    @cached_property
    def has_ended(self) -> Flags:
        """Tell after which steps nothing can follow. A script's own `done` may also mean that time is up."""
        if self.world.get("is_gymnasium"):
            return self.terminated
        _, state_reached, arrivals = np.unique(self.next_state, return_inverse=True, return_counts=True)
        is_often_reached = arrivals[state_reached] >= _FEWEST_ARRIVALS
        is_never_left = (self.next_state != UNKNOWN) & ~self.was_played[self.next_state].any(axis=1)
        return np.asarray(is_never_left & (self.terminated | is_often_reached))

    @cached_property
    def changes(self) -> Floats:
        """Return for each step how many of its writes have changed a value."""
        writes = self.excerpt.writes
        is_changed = writes["new"] != np.where(np.isnan(writes["old"]), self.default, writes["old"])
        return np.asarray(np.bincount(self.excerpt.step_of_write, is_changed, len(self.excerpt)), float)

    @property
    def is_blank(self) -> bool:
        return not self.changes.any()

    @cached_property
    def rows_are_states(self) -> bool:
        """Tell whether the table's rows are the world's own states, and not bins that the script makes of them."""
        met = [self.pair_ids(self.episode, self.state), self.pair_ids(self.episode, self.next_state)]
        written = self.pair_ids(self.episode[self.excerpt.step_of_write], self.write_row)
        # Replays write the states of earlier episodes. Where they are very many, only the early ones are counted.
        is_met_in_its_episode = np.isin(written, met)[: _MOST_WRITES_A_STEP * len(self.excerpt)]
        return self.has_steps and bool(is_met_in_its_episode.mean() > 0.5)

    @cached_property
    def update_site(self) -> int:
        """Return the site of the statement that does most of the learning."""
        return _commonest(self.updates_with_future.site, self.table["site"])

    @property
    def is_main_write(self) -> Flags:
        """Tell which writes that statement has made."""
        return np.asarray(self.excerpt.writes["site"] == self.update_site)

    @property
    def writes_whole_table(self) -> bool:
        """Tell whether the update is like `Q += …`, with no index, or does that to one row after another."""
        site = self.sites[self.update_site]
        return "[" not in site["target"] or "writes_rows" in site

    @cached_property
    def step_site(self) -> int:
        """Return the site of the call that steps the world, or that of the update where none is seen."""
        sites = self.excerpt.whole("site")[self.is_training]
        return _commonest(sites[sites != UNKNOWN], self.update_site)

    def code(self, site: Any) -> Code:
        return Code.of(self.recording, int(site))

    @property
    def update_code(self) -> Code:
        return self.code(self.update_site)

    @property
    def step_code(self) -> Code:
        return self.code(self.step_site)

    @property
    def loops(self) -> list[Code]:
        """Return the loops around its first update, in whichever functions they are, the innermost first."""
        loops = (each["loops"] for each in self.recording.described["learners"] if each["table"] in self.span.tables)
        return [self.code(site) for site in next(loops, [])]

    def state_name(self, row: int) -> str:
        return spell(list(self.layout.rows)[row]) if row != UNKNOWN else "a new state"

    def action_name(self, column: int) -> str:
        return spell(list(self.layout.columns)[column]) if column != UNKNOWN else ""

    def spell_row(self, row: Floats) -> str:
        """Return a row's values in the order of their actions, and not in that in which the actions were met."""
        names = [self.action_name(column) for column in range(len(row))]
        # Shorter names come first, so that 2 comes before 10.
        return figures(row[sorted(range(len(row)), key=lambda column: (len(names[column]), names[column]))])
