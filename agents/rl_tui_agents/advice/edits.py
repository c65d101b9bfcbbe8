"""Edits of the numbers in a script: which are worth trying, how large each is, and how it is written."""

import ast
import math
from typing import NamedTuple

import numpy as np

from rl_tui_agents.advice.script_settings import ScriptSetting
from rl_tui_agents.checking.readings import Number, constant

_LEVELS = {
    "alpha": (0.005, 0.02, 0.05, 0.1, 0.2, 0.5),
    "gamma": (0.9, 0.95, 0.99),
    "epsilon": (0.1, 0.3, 0.5, 0.8, 1.0),
}
MULTIPLES = {"episodes": (2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000), "limit": (2, 5, 20, 50)}
_SLOWER = (2, 5, 10, 20, 50, 100, 200, 1000, 10_000)  # how many times slower a schedule may be made
# A number may stand in several formulas, as that of the episodes does in ε's. It belongs to the first of these.
_OWNERS = ("episodes", "limit", "epsilon", "gamma", "alpha")
_TIES = ("ties broken one way", "ties broken at random, as by `np.random.choice(np.flatnonzero(row == row.max()))`")


class Edit(NamedTuple):
    """A new value for one of the numbers in a setting's formula."""

    setting: str
    number: Number | None = None  # TIES has none
    value: float = 0.0
    slows: bool = False  # it makes a schedule fall more slowly

    @property
    def size(self) -> float:
        """Return the size of the change: the logarithm of its ratio, or below 1 of its odds, so 0.9 → 0.99 is large."""
        if not self.number:
            return math.inf
        values = np.abs([self.number.value, self.value])
        are_fractions = values.max() <= 1
        # The small additions keep the logarithm finite for a value of 0 or 1.
        old, new = (values + 1e-3 * values.max()) / (1.0001 - values) if are_fractions else values + 1e-9
        size = float(abs(np.log(new / old)))
        return size / 2 if self.slows else size  # a slower fall keeps the schedule's shape

    def spell(self, is_new: bool) -> str:
        """Return the number as it stands in the script, before or after the edit."""
        if not self.number:
            return _TIES[is_new]
        code, node, name, _ = self.number
        text = literal(self.value, self.number) if is_new else ast.get_source_segment(code.text, node)
        if name:
            return f"`{name} = {text}`"
        # A number without a name is shown in the smallest expression that holds it, or else in its line.
        parent = next(each for each in ast.walk(code.tree) if node in ast.iter_child_nodes(each))
        if node.lineno != node.end_lineno:
            return f"`{' '.join(str(text).split())}`"
        line = code.text.split("\n")[node.lineno - 1].encode()  # ast counts columns in bytes
        start, end = 0, None
        if isinstance(parent, ast.expr | ast.stmt | ast.keyword) and parent.lineno == parent.end_lineno:
            start, end = parent.col_offset, parent.end_col_offset
        return f"`{line[start : node.col_offset].decode().lstrip()}{text}{line[node.end_col_offset : end].decode()}`"


Edits = tuple[Edit, ...]
TIES = Edit("ties")  # they are to break at random


def literal(value: float, old: Number) -> str:
    """Return a new value as it would be written in place of an old one."""
    if constant(old.node) is None:  # a draw of noise
        return f"{value:g} * {ast.get_source_segment(old.code.text, old.node)}"
    if not value.is_integer():
        return np.format_float_positional(value)
    keeps_its_point = abs(value) <= 1 and "." in ast.unparse(old.node)  # 1.0 for an ε, but 2000 for `range`
    return str(value) if keeps_its_point else str(int(value))


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def possible_edits(settings: dict[str, ScriptSetting]) -> list[Edit]:
    """Return all edits of one number that are worth trying."""
    owners = {number.spot: (name, number) for name in reversed(_OWNERS) for number in settings[name].numbers}
    edits = []
    for name, number in owners.values():
        setting = settings[name]
        if not number.name and number.value in (0, 1) and len(setting.numbers) > 1 and number != setting.draw:
            continue  # as in 1 / (episode + 1)
        if setting.varies and name in _LEVELS:
            edits += [Edit(name, number, value, slows=True) for value in _slower_values(number.value)]
        edits += [Edit(name, number, value) for value in _other_values(name, setting, number) if value != number.value]
    return edits


def _slower_values(old: float) -> list[float]:
    """Return the values that slow a schedule down, if this number is its factor or its rate."""
    values = []
    if 0.5 <= old < 1:  # as in ε *= 0.99
        values += [round(1 - _rounded((1 - old) / times), 12) for times in _SLOWER]
    if 0 < abs(old) < 0.8:  # as in ε -= 0.01
        values += [_rounded(old / times) for times in _SLOWER]
    return values


def _other_values(name: str, setting: ScriptSetting, number: Number) -> list[float]:
    """Return the values to try for a number, by what its setting and its size suggest that it is."""
    old = number.value
    if number == setting.draw:
        return [0.1, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0]
    if name in MULTIPLES:
        return [_rounded(old * times) for times in MULTIPLES[name]]
    if abs(old) > 1:  # a number of episodes or steps, or a temperature
        return [_rounded(old * times) for times in (0.001, 0.01, 0.1, 3, 10, 100)]
    levels = [math.copysign(level, old) for level in _LEVELS[name]]
    if not setting.varies:
        return levels
    # It may be a factor or a rate that is far too small.
    return [*levels, 0.99, 0.999, 0.9999, _rounded(10 * old)] if 0 < old < 0.5 else levels
