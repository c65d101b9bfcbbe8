"""Recognising a planner that backs up all its states at once, as in `V = (R + gamma * P @ V).max(axis=1)`.

Any array of floats that a statement assigns may be such a V, so it gets a *shifted* copy, V + 1. Whatever the script
works out from V is worked out from that copy too. If the statement's next array has a shifted copy that is higher by
one amount in many states, the statement is a sweep, and that amount is γ.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .containers import is_array
from .sites import Site
from .tables import remember

# These functions have no side effects, so it is safe to call them twice.
_MIXING = {"matmul", "dot", "inner", "einsum", "tensordot", "sum", "mean", "getitem"}  # they bring states together
_KEEPING = {"copy", "deepcopy", "array", "asarray", "reshape", "ravel", "flatten", "squeeze", "stack", "column_stack"}
_ARITHMETIC = {"add", "sub", "mul", "truediv", "multiply", "where"}
_PICKS = {"max": 1, "amax": 1, "maximum": 1, "min": -1, "amin": -1, "minimum": -1}
_FOLLOWED = _MIXING | _KEEPING | _ARITHMETIC | _PICKS.keys()

_MOST_STATES = 10_000
_MOST_ACTIONS = 100
_ROUNDING = 1e-5  # in 32-bit floats
_LEAST_GAMMA = 0.01
_TRIES = 4  # a statement that has assigned so many arrays without a sweep is left alone


class ShiftedArray(NamedTuple):
    """What an array would be, had a statement's values all been higher by 1."""

    value: Any
    functions: frozenset[str] = frozenset()  # that have worked it out

    @property
    def max_or_min(self) -> int:
        return max((_PICKS[name] for name in self.functions if name in _PICKS), default=0)


class ArraySweeps:
    """The shifted copies of the latest few arrays. An array has one for each statement that it comes from."""

    def __init__(self) -> None:
        self._shifts: dict[int, tuple[Any, dict[Site, ShiftedArray]]] = {}
        self.latest: dict[Site, Any] = {}  # what each statement has last assigned, as it was then
        self._tries: Counter[Site] = Counter()

    def shifts_of(self, thing: Any) -> dict[Site, ShiftedArray]:
        """Return the shifted copies of an array, or of a list such as `[R[a] + gamma * P[a] @ V for a in actions]`."""
        if not self._shifts:
            return {}
        if type(thing) is list and 0 < len(thing) < _MOST_ACTIONS and is_array(thing[0]):
            return self._applied(lambda *arrays: list(arrays), thing, "array")
        return self._shifts.get(id(thing), (None, {}))[1]

    def _applied(self, function: Callable[..., Any], inputs: Sequence[Any], name: str) -> dict[Site, ShiftedArray]:
        known = [self.shifts_of(each) for each in inputs]
        found = {}
        for site in set().union(*known):
            shifts = [own.get(site, ShiftedArray(each)) for own, each in zip(known, inputs)]
            functions = frozenset({name}).union(*(shifted.functions for shifted in shifts))
            found[site] = ShiftedArray(function(*(shifted.value for shifted in shifts)), functions)
        return found

    def follow(self, name: str, function: Callable[..., Any], inputs: Sequence[Any], result: Any) -> None:
        """Give shifted copies to a function's result. Any other function than those followed makes them invalid."""
        if not (self._shifts and is_array(result)):
            return
        if name not in _FOLLOWED:
            self._shifts.pop(id(result), None)
        elif shifts := self._applied(function, inputs, name):
            remember(self._shifts, id(result), (result, shifts))

    def follow_write(self, array: Any, key: Any, value: Any) -> None:
        """Do a write such as `Q[:, a] = R[a] + gamma * P[a] @ V` to the array's shifted copies as well."""

        def written(old: Any, new: Any) -> Any:
            copy = old.copy()
            copy[key] = new
            return copy

        if not (self._shifts and is_array(array)):
            return
        shifts = self._applied(written, (array, value), "copy")
        for site, shifted in self.shifts_of(array).items():
            if not shifted.functions and site not in self.shifts_of(value):  # a statement's own values stay 1 higher
                shifts[site] = ShiftedArray(array + 1)
        if shifts:
            remember(self._shifts, id(array), (array, shifts))

    def may_sweep(self, site: Site, value: Any) -> bool:
        """Tell whether a statement that assigns this value is worth following. `old_V = V.copy()` is not."""
        is_values = hasattr(value, "strides") and value.ndim == 1 and value.dtype.kind == "f"
        if not (is_values and 2 < len(value) <= _MOST_STATES and self._tries[site] < _TRIES):
            return False
        self._tries[site] += 1
        others = [each for other, each in self.latest.items() if other is not site and each.shape == value.shape]
        is_copy = value.any() and any((each == value).all() for each in others)  # zeros are equal by chance
        return not is_copy

    def begin_sweep(self, site: Site, values: Any) -> None:
        """Shift the values that a statement has assigned, and forget all that came from its values before."""
        self.latest[site] = values.copy()
        for _, shifts in self._shifts.values():
            shifts.pop(site, None)
        remember(self._shifts, id(values), (values, {**self.shifts_of(values), site: ShiftedArray(values + 1)}))

    def is_sweep(self, site: Site, values: Any) -> bool:
        """Tell whether these values add up those before them, and many states give them the same weight, γ."""
        shifted = self.shifts_of(values).get(site)
        if shifted is None or "add" not in shifted.functions or not shifted.functions & _MIXING:
            return False
        weights = shifted.value - values
        gamma = weights.max()
        with_gamma = (abs(weights - gamma) < _ROUNDING).sum()  # a state that can end the episode has less
        return bool(weights.min() > -_ROUNDING and gamma > _LEAST_GAMMA and with_gamma >= max(2, len(values) / 4))
