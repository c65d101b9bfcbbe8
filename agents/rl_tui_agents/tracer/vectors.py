"""Finding γ in a backup of one state that uses arrays, such as `R[s] + gamma * P[s] @ V`.

Each sum is done a second time on V + 1, which gives the *shifted* result. As P[s] adds up to 1, that is higher than
the real result by γ: the weight of all next states together, whichever functions have worked it out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .containers import is_array
from .tables import Tables, remember

# These functions have no side effects, so it is safe to call them twice.
PRODUCTS = ("dot", "matmul", "inner", "einsum", "tensordot", "multiply")
SUMMARIES = ("sum", "mean", "average", "max", "amax", "min", "amin")


class Shifted(NamedTuple):
    """A result, had every value in the table been higher by 1."""

    table: Any  # the script's own container of values
    value: Any


class Vectors:
    """The shifted forms of the latest few arrays that were worked out from a table."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._shifts: dict[int, tuple[Any, Shifted]] = {}
        self._copies: dict[int, Any] = {}  # such as the values before a sweep

    def _is_values(self, thing: Any) -> bool:
        is_a_table = self._tables.may_hold(thing) or id(thing) in self._copies
        return is_a_table and is_array(thing) and thing.ndim == 1 and thing.dtype.kind == "f"

    def note_copy(self, original: Any, copy: Any) -> None:
        if self._is_values(original):
            remember(self._copies, id(copy), copy)

    def note_selection(self, container: Any, selection: Any) -> None:
        """Shift several values that were read at once, as by `V[next_states]`."""
        if self._is_values(container):
            remember(self._shifts, id(selection), (selection, Shifted(container, selection + 1)))

    def _shifted(self, thing: Any) -> Shifted | None:
        if self._is_values(thing):
            return Shifted(thing, thing + 1)
        known = self._shifts.get(id(thing))
        return known[1] if known else None

    def is_worked_out(self, thing: Any) -> bool:
        return id(thing) in self._shifts

    def follow(self, function: Callable[..., Any], inputs: Sequence[Any], result: Any) -> Shifted | None:
        """Call a function again on the shifted inputs, and return that result, or None if no input is shifted."""
        shifts = [self._shifted(each) for each in inputs]
        table = next((shifted.table for shifted in shifts if shifted), None)
        if table is None:
            return None
        shifted = Shifted(table, function(*(shift.value if shift else each for shift, each in zip(shifts, inputs))))
        if is_array(result):
            remember(self._shifts, id(result), (result, shifted))
        return shifted
