"""The trial of one assignment: what its writes show of whether it is an update, and of which kind."""

from __future__ import annotations

from typing import Any, NamedTuple

from .containers import Keys, is_copy
from .sites import Site
from .tables import remember
from .terms import Origin, Terms

_BLENDS_NEEDED = 4
_WRITES_OF_TWO_STATES = 8  # the recycling robot has only two
_BLENDS_AGAINST_A_PLANNER = 20  # in a row, since the backup of a move into a wall seems to blend too

# The kinds of update.
BLENDS = "blends"  # Q[s, a] += alpha * (target - Q[s, a])
BACKS_UP = "backs up"  # V[s] = r + gamma * V[s2]
AVERAGES = "averages"  # V[s] = total[s] / count[s]
ADDS_UP = "adds up"  # total[s] += G, where the script divides by the count only when it reads


class Assignment(NamedTuple):
    """An assignment of one number."""

    tick: int
    site: Site
    container: Any
    keys: Keys
    old: float
    new: float
    formula_row: tuple[Any, ...]


class Trial:
    """What has been seen of a site that may be an update."""

    def __init__(self) -> None:
        self.kind = ""
        self.writes = 0
        self.spells = 0  # of close watching that it has asked for
        self.last: Assignment | None = None
        self.cells: set[Keys] = set()
        self.loops: list[Site] = []
        self.steps_at_first = 0
        self.comes_back = False  # to a cell that it had left
        self.is_scratch = False  # it only fills a list of the actions' values, from which a planner picks
        self.builds_up = False  # as `new_V[s] += p * (r + gamma * V[s2])` does, one outcome at a time
        self.only_counts = True  # as `visits[s] += 1` does
        self.only_whole_numbers = True
        self.counted_sums = 0  # writes such as `total[s] += G` next to a `count[s] += 1`
        self._first_keys: Keys = ()
        self._steps_at_last = -1
        self._blends = 0  # since the last backup
        self._reads_other_cells = False
        self._copy: Any = None  # of the container that it writes
        self._unrelated: dict[int, Any] = {}  # containers read that are no copies of its own

    def add_write(self, write: Assignment, origin: Origin | None, steps: int, is_told_state: bool) -> None:
        """Take in a write that comes after so many steps. `is_told_state` is for a world like `move(s, a)`."""
        if self.last is None:
            self._first_keys = write.keys
            self.steps_at_first = steps
        is_same_cell = self.last is not None and write.keys == self.last.keys
        self.comes_back |= write.keys in self.cells and not is_same_cell
        self.cells.add(write.keys)
        if origin and origin.sites:
            # A planner adds its outcomes to a 0. It takes no step between them, though it may ask a model for each.
            asks_a_model = is_told_state and is_same_cell and self.last is not None and self.last.old == 0
            may_build_up = asks_a_model or (steps == self._steps_at_last and write.old == 0)
            self._revise_kind(self._kind_of(write, origin, may_build_up))
        self.last = write
        self._steps_at_last = steps

    def note_best_stored_in(self, container: Any) -> None:
        """Take in a `V[s] = max(values)`, where this site has written `values`. It is scratch if it has read V."""
        self.is_scratch |= container is self._copy

    def is_update(self) -> bool:
        """Tell whether the site has proved to be an update. A loop that fills a list never comes back to a cell."""
        if self.kind == BLENDS:
            # Before any step, these may be a planner's first backups, of moves into a wall.
            has_stepped = self._steps_at_last > self.steps_at_first
            return self._blends >= _BLENDS_NEEDED and (has_stepped or self.comes_back or self._reads_other_cells)
        has_enough_cells = len(self.cells) > 2 or (self.kind == BACKS_UP and self.writes > _WRITES_OF_TWO_STATES)
        return bool(self.kind) and self.comes_back and has_enough_cells and not self.is_scratch

    def has_swept(self, write: Assignment) -> bool:
        """Tell whether it has backed up each of its cells once, and is back at the first."""
        return (self.builds_up or self.writes == len(self.cells) + 1) and write.keys == self._first_keys

    def _revise_kind(self, kind: str) -> None:
        if kind == BLENDS:
            self._blends += 1
        elif kind == BACKS_UP:
            self._blends = 0
        is_a_planner = self.kind == BACKS_UP and self._blends < _BLENDS_AGAINST_A_PLANNER
        says_less = not kind or (kind == ADDS_UP and self.kind)  # any other kind is surer than a plain sum
        if not (is_a_planner or says_less):
            self.kind = kind

    def _kind_of(self, write: Assignment, origin: Origin, may_build_up: bool) -> str:
        """Return the kind of update that one write looks like, or "" for none."""
        old_weights = []  # of each read of the written cell; [1] keeps all of it, as `total[s] += G` does
        other_cells: Terms = {}
        for read, weight in origin.terms.items():
            if read.container is write.container and read.is_cell and read.keys == write.keys:
                old_weights.append(weight)
            elif origin.is_mean and read.keys == write.keys:  # `total[s] / count[s]`, even if all are still 0
                continue
            elif self._is_same_table(write, read.container):
                other_cells[read] = weight
        if not other_cells:
            return self._kind_alone(write, origin, old_weights)
        self._reads_other_cells = True
        if not old_weights:  # `totals[i] = totals[i - 1] + r` reads only the cell written last, and is no backup
            reads_only_last = self.last and [read.keys for read in other_cells] == [self.last.keys]
            return "" if reads_only_last and not (origin.max_or_min or self.kind) else BACKS_UP
        return self._kind_with_both(write, old_weights, other_cells, may_build_up)

    def _kind_alone(self, write: Assignment, origin: Origin, old_weights: list[float]) -> str:
        """Return the kind of a write that reads no other cell of its table."""
        assert write.site.formula
        only_shrinks = (write.site.entry["sign"] or write.site.formula["tree"][0]) == "*"  # `traces[s] *= decay`
        if 0 < sum(old_weights) < 1 and origin.has_addend and not (only_shrinks or self.only_whole_numbers):
            return BLENDS
        if origin.is_mean and not old_weights:
            return AVERAGES
        return ADDS_UP if old_weights == [1] and not self.only_counts else ""

    def _kind_with_both(
        self, write: Assignment, old_weights: list[float], other_cells: Terms, may_build_up: bool
    ) -> str:
        """Return the kind of a write that reads both its old value and other cells."""
        adds_from_a_copy = old_weights == [1] and all(read.container is not write.container for read in other_cells)
        if adds_from_a_copy:  # `new_V[s] += p * (r + gamma * V[s2])`
            if all(read.is_relayed for read in other_cells):
                return ""  # they came by way of another list, such as the actions' values for one state
            self.builds_up |= may_build_up
            if self.builds_up:
                return BACKS_UP
        subtracts = min(*old_weights, *other_cells.values()) < 0  # as a learner's error does, and no backup
        if len({read.keys for read in other_cells}) > 1 and not subtracts:  # one of the outcomes is s itself
            return BACKS_UP
        if not self.only_whole_numbers:
            return BLENDS
        return ADDS_UP if old_weights == [1] and not self.only_counts else ""

    def _is_same_table(self, write: Assignment, other: Any) -> bool:
        """Tell whether a container is the one written, or what that was a sweep ago."""
        if self.last and self.last.container is not write.container:
            self._copy = self.last.container
        if other is write.container or other is self._copy:
            return True
        if id(other) in self._unrelated:
            return False
        is_earlier_copy = self._copy is not None and is_copy(other, self._copy)  # after `history.append(V.copy())`
        if not (is_earlier_copy or is_copy(other, write.container, {write.keys: write.old})):
            remember(self._unrelated, id(other), other)
            return False
        self._copy = other
        return True
