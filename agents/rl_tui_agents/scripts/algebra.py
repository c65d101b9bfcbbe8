"""What an update is made of: how much of the old value, of the reward, and of the values that it looks ahead to.

A right update is  (1 − α) · old + α · reward + α γ · future,  however it is written. So the script's own formula
is worked through again, and beside each value goes how fast it changes with each of the three.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.scripts.stretches import Stretch
from rl_tui_agents.scripts.tracer import names

OLD = "old"
REWARD = "reward"
FUTURE = "future"
_ROLES = (OLD, REWARD, FUTURE)
_DEEPEST = 12
FORM_ROWS = 1 + 2 * len(_ROLES)
_UPDATES_AT_ONCE = 10_000  # each takes about 600 bytes meanwhile

Roles = dict[tuple[int, int], str]  # by the numbers of a formula and of its part


def are_close(first: Any, second: Any) -> Flags:
    """Loosely enough for a table of 32-bit floats."""
    return np.asarray(np.isclose(first, second, rtol=2e-5, atol=1e-30))


class Form(NamedTuple):
    """Of some updates. The rows are the value, each role's weight, and each role's share of the value."""

    rows: Floats

    @property
    def value(self) -> Floats:
        return np.asarray(self.rows[0])

    def weight(self, role: str) -> Floats:
        return np.asarray(self.rows[1 + _ROLES.index(role)])

    def share(self, role: str) -> Floats:
        return np.asarray(self.rows[4 + _ROLES.index(role)])

    def given(self, role: str) -> Floats:
        """What went in for that role. NaN where nothing did."""
        weight = self.weight(role)
        return np.asarray(np.divide(self.share(role), weight, out=np.full(len(weight), np.nan), where=weight != 0))

    @property
    def rest(self) -> Floats:
        """What is added besides."""
        return np.asarray(self.rows[0] - self.rows[4:].sum(axis=0))

    @property
    def alpha(self) -> Floats:
        return self.weight(REWARD)

    @property
    def gamma(self) -> Floats:
        return np.asarray(
            np.divide(self.weight(FUTURE), self.alpha, out=np.full(len(self.alpha), np.nan), where=self.alpha != 0)
        )


def _plain(values: Floats, height: int, role: str = "") -> Floats:
    """The rows of a form, or with a height of 1 only its value."""
    rows = np.zeros((height, len(values)))
    rows[0] = values
    if role and height > 1:
        rows[1 + _ROLES.index(role)] = 1
        rows[4 + _ROLES.index(role)] = values
    return rows


def _combined(sign: str, left: Floats, right: Floats) -> Floats:
    if sign in "+-":
        return left + right if sign == "+" else left - right
    if sign == "/":
        right = np.vstack([1 / right[0], -right[1:] / right[0] ** 2])
    return np.vstack([left[0] * right[0], left[1:] * right[0] + left[0] * right[1:]])


def _work_out(count: int, height: int, part: Callable[[int], Floats], tree: list[Any]) -> Floats:
    """A formula's tree, for so many updates. `part` gives the rows of a part, by its place."""
    kind, *operands = tree
    if kind == "number":
        return _plain(np.full(count, float(operands[0])), height)
    if kind == "part":
        return part(operands[0])
    values = [_work_out(count, height, part, operand) for operand in operands]
    return -values[0] if kind == "negative" else _combined(kind, *values)


class Visit(NamedTuple):
    """One formula's part in some updates."""

    formula: int
    form: Form
    parts: Floats  # updates × parts


class Algebra:
    """Works through the updates of a stretch. It gives each part its role when it first meets it."""

    def __init__(self, stretch: Stretch, roles: Roles | None = None) -> None:
        self._stretch = stretch
        self._sites = stretch.trace.described["sites"]
        self._formulas = stretch.trace.described["formulas"]
        self.roles: Roles = {} if roles is None else roles
        self.visits: list[Visit] = []  # of the last call, each after those that it rests on
        self._old = self._reward = np.empty(0)
        self._target = ""
        self._height = FORM_ROWS

    def forms(self, writes: Ints) -> Form:
        if len(writes) <= _UPDATES_AT_ONCE:
            return Form(self._rows(writes, FORM_ROWS))
        self._rows(writes, height=1)  # this settles the roles, which rest on all of the updates
        rows = np.empty((FORM_ROWS, len(writes)))
        for start in range(0, len(writes), _UPDATES_AT_ONCE):
            some = slice(start, start + _UPDATES_AT_ONCE)
            rows[:, some] = self._rows(writes[some], FORM_ROWS)
        return Form(rows)

    def _rows(self, writes: Ints, height: int) -> Floats:
        stretch = self._stretch
        self.visits = []
        self._height = height
        rows = np.full((height, len(writes)), np.nan)
        chosen = stretch.writes[writes]
        with np.errstate(all="ignore"):
            for number in np.unique(chosen["site"]).astype(int).tolist():
                site = self._sites[number]
                own = np.flatnonzero(chosen["site"] == number)
                if (log := stretch.formula(site["formula"])) is None:
                    continue
                self._target = site["target"]
                self._old = chosen["old"][own]
                self._reward = stretch.steps["reward"][stretch.step_of_write[writes[own]]]
                latest = np.searchsorted(log[:, 0], chosen["tick"][own]) - 1
                value = self._formula(site["formula"], log[latest], np.arange(len(own)), 0)
                rows[:, own] = _combined(site["sign"], _plain(self._old, height, OLD), value) if site["sign"] else value
        return rows

    def _formula(self, number: int, log: Floats, updates: Ints, depth: int) -> Floats:
        formula = self._formulas[number]
        work_out = partial(
            _work_out, len(log), self._height, lambda place: self._part(number, place, log, updates, depth)
        )
        rows = work_out(formula["tree"])
        if formula.get("sign", "?") != "?":
            rows = _combined(formula["sign"], work_out(formula["adds_to"]), rows)
        self.visits.append(Visit(number, Form(rows), log[:, 2:]))
        return rows

    def _part(self, number: int, place: int, log: Floats, updates: Ints, depth: int) -> Floats:
        """Its source is the one that ran last before, if that gave this very value."""
        part = self._formulas[number]["parts"][place]
        values = log[:, 2 + place]
        rows = np.empty((self._height, len(log)))
        is_left = np.ones(len(log), bool)
        candidates = {}
        for source in part["sources"] if depth < _DEEPEST else ():
            if (earlier := self._stretch.formula(source)) is not None:
                latest = np.searchsorted(earlier[:, 0], log[:, 0]) - 1
                candidates[source] = np.where(latest[:, np.newaxis] >= 0, earlier[latest], -1)
        for source, earlier in candidates.items():
            is_latest = earlier[:, 0] == np.max([each[:, 0] for each in candidates.values()], axis=0)
            # A function that is called twice in one formula has given its first value one time earlier.
            for attempt in (earlier, self._before(source, earlier)):
                own = np.flatnonzero(is_left & is_latest & (attempt[:, 0] >= 0) & self._gave(source, attempt, values))
                is_call = part["text"].endswith(")") and part["hint"] == "table"
                if len(own) and not (is_call and self._only_reads(source)):
                    rows[:, own] = self._formula(source, attempt[own], updates[own], depth + 1)
                    is_left[own] = False
        if is_left.any():
            own = updates[is_left]
            if (number, place) not in self.roles:
                role = self._role(part, values[is_left], self._old[own], self._reward[own])
                # Where only the goal has been paid for, `done` has the values of the reward.
                has_a_reward = any(each["hint"] == "reward" for each in self._formulas[number]["parts"])
                self.roles[number, place] = "" if role == REWARD and has_a_reward and not part["hint"] else role
            role = self.roles[number, place]
            # An array stands for its cell of the pair just played: the old value, or a trace of 1.
            whole = np.where(np.isnan(values[is_left]), self._old[own] if role == OLD else 1.0, values[is_left])
            given = whole if part["hint"] in ("table", "trace", "") else values[is_left]
            rows[:, is_left] = _plain(given, self._height, role)
        return rows

    def _before(self, source: int, rows: Floats) -> Floats:
        log = self._stretch.formula(source)
        assert log is not None
        places = np.searchsorted(log[:, 0], rows[:, 0]) - 1
        return np.where(places[:, np.newaxis] >= 0, log[places], -1)

    def _only_reads(self, source: int) -> bool:
        """Such a function serves for the old value and for the future alike, so each call gets its own role."""
        formula = self._formulas[source]
        return formula["tree"][0] == "part" and not formula["parts"][0]["sources"]

    def _gave(self, source: int, log: Floats, values: Floats) -> Flags:
        formula = self._formulas[source]
        if "adds_to" not in formula:
            return np.asarray(log[:, 1] == values)
        return are_close(_combined(formula["sign"], log[np.newaxis, :, -1], log[np.newaxis, :, 1])[0], values)

    def _role(self, part: dict[str, Any], values: Floats, old: Floats, reward: Floats) -> str:
        hint = part["hint"]
        if hint in ("alpha", "gamma", "trace"):
            return ""
        is_known = ~np.isnan(old)
        is_old = bool((values[is_known] == old[is_known]).all())
        is_telling = bool(old[is_known].any()) and (hint == "table" or np.ptp(old[is_known]) > 0)
        looks_alike = _words(part["text"]) >= _words(self._target.partition("[")[2]) and "max" not in part["text"]
        if part["text"] == self._target or (
            hint != "reward" and is_old and (is_telling or (hint == "table" and looks_alike))
        ):
            return OLD
        may_be_reward = not hint or np.ptp(reward) > 0 or names.REWARD.match(part["text"].partition(" if ")[0])
        if hint == "reward" or (reward.any() and (values == reward).all() and may_be_reward):
            return REWARD
        return FUTURE if hint == "table" else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
