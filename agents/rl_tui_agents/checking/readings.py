"""Following a setting back to the numbers that are written in a script, so that a change of one can be worked out.

None of the script's code runs. Only arithmetic is copied out of it, and the recording says if that was read rightly.
"""

import ast
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.checking.code import Code, names_in
from rl_tui_agents.checking.definitions import Definition, Definitions, name_of
from rl_tui_agents.tracer.rewriting import last_name

Option = TypeVar("Option")
Spot = tuple[int, int, int]  # a file, a line and a column

_MOST_READINGS = 30
_MOST_PARTS = 200
_FUNCTIONS: dict[str, Any] = {
    **{name: getattr(math, name) for name in ("exp", "log", "log2", "log10", "sqrt", "pow", "cos")},
    **{"max": max, "maximum": max, "min": min, "minimum": min, "abs": abs, "float": float, "power": math.pow},
    **{"int": np.trunc, "floor": np.floor, "ceil": np.ceil, "clip": lambda x, low, high: min(max(x, low), high)},
    "round": lambda x, places=0: round(x, int(places)),
}


class Number(NamedTuple):
    """A number that is written in a script."""

    code: Code
    node: ast.expr
    name: str  # of the variable that it is given to, if any
    value: float

    @property
    def spot(self) -> Spot:
        return self.code.file, self.node.lineno, self.node.col_offset


class _Unreadable(Exception):
    """An expression holds more than arithmetic."""


def constant(node: ast.AST) -> float | None:
    """Return the value of an expression without variables, such as `-1` or `int(1e4)`."""
    plain = (ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Call, ast.Name, ast.Load, ast.Constant)
    if all(isinstance(each, plain) for each in ast.walk(node)) and names_in(node) <= {"int", "float"}:
        with suppress(_Unreadable, ArithmeticError, TypeError, ValueError):
            return float(eval(ast.unparse(_as_floats(node)), {"__builtins__": {}, **_FUNCTIONS}))
    return None


def _as_floats(node: Any) -> Any:
    """Return a copy whose constants are floats, since a power of whole numbers can take for ever."""
    copy = ast.parse(ast.unparse(node), mode="eval")
    for each in ast.walk(copy):
        if isinstance(each, ast.Constant):
            each.value = float(each.value)  # type: ignore[arg-type]
    return copy


class Reading:
    """One reading of an expression, as a little program that gives its value in each episode.

    For an ε that is set by `eps = 1` and `eps *= 0.99`, it starts with `v = n[0]`, and changes by `v = v * n[1]`.
    Where the text can be read in several ways, as when ε is set in two places, `path` says which to take at each fork.
    """

    def __init__(self, definitions: Definitions, path: tuple[int, ...]) -> None:
        self.numbers: list[Number] = []
        self.forks: list[int] = []  # the number of ways at each fork that was met
        self.result = ""
        self._definitions = definitions
        self._path = path
        self._parts = 0
        self._variables: dict[object, str] = {}
        self._starts: list[str] = []
        self._changes: list[str] = []
        self._reads_a_counter = False  # as in `1 / (episode + 1)`

    @property
    def varies(self) -> bool:
        return self._reads_a_counter or bool(self._changes)

    def course(self, edits: Mapping[Spot, float], ticks: int = 1, changes_first: bool = False) -> Floats:
        """Return its value in each episode or step, or one NaN if that cannot be worked out."""
        body = [*self._changes, f"yield {self.result}"] if changes_first else [f"yield {self.result}", *self._changes]
        lines = ["def course(n, ticks):", "t = 0.0", *self._starts, f"for t in ticks: {'; '.join(body)}"]
        names = {"__builtins__": {}, **_FUNCTIONS}
        exec("\n ".join(lines), names)
        values = [edits.get(number.spot, number.value) for number in self.numbers]
        try:
            return np.fromiter(names["course"](values, map(float, range(ticks if self.varies else 1))), float)
        except (ArithmeticError, NameError, TypeError, ValueError):
            return np.array([np.nan])

    def _choose(self, options: list[Option]) -> Option:
        """Return the way to take at the next fork."""
        if not options:
            raise _Unreadable
        self.forks.append(len(options))
        return options[self._path[len(self.forks) - 1] if len(self.forks) <= len(self._path) else 0]

    def read(self, code: Code, node: Any, name: str = "") -> str:
        """Return an expression as Python, in which `n` holds the script's numbers and `t` counts."""
        self._parts += 1
        if node is None or self._parts > _MOST_PARTS:
            raise _Unreadable
        if (value := constant(node)) is not None:
            self.numbers.append(Number(code.at(node), node, name, value))
            return f"n[{len(self.numbers) - 1}]"
        return self._variable(code.at(node), node) if name_of(node) else self._operation(code, node, name)

    def _operation(self, code: Code, node: ast.expr, name: str) -> str:
        """Return an operation as Python. Each operand's text is passed to `ast.unparse` as if it were a name."""

        def part(inner: ast.expr) -> ast.expr:
            return ast.Name(f"({self.read(code, inner)})")

        match node:
            case ast.BinOp(left, sign, right):
                return ast.unparse(ast.BinOp(part(left), sign, part(right)))
            case ast.UnaryOp(prefix, operand):
                return ast.unparse(ast.UnaryOp(prefix, part(operand)))
            case ast.BoolOp(word, values):
                return ast.unparse(ast.BoolOp(word, list(map(part, values))))
            case ast.Compare(left, signs, others):
                return ast.unparse(ast.Compare(part(left), signs, list(map(part, others))))
            case ast.IfExp(test, body, other):
                if condition := self._condition(code, test):
                    return f"({self.read(code, body, name)}) if {condition} else ({self.read(code, other, name)})"
                return self.read(code, self._choose([body, other]), name)
            case ast.Call(_, given, []) if last_name(node) in _FUNCTIONS:
                items = [item for each in given for item in getattr(each, "elts", [each])]
                return ast.unparse(ast.Call(ast.Name(last_name(node)), list(map(part, items)), []))
            case ast.Call():
                return self.read(*self._choose(self._definitions.results(last_name(node))))
        raise _Unreadable

    def _condition(self, code: Code, test: ast.expr) -> str:
        """Return a condition as Python, or nothing where it is not arithmetic, as with `if done`."""
        before = dict(self._variables), list(self._starts), list(self._changes), list(self.numbers)
        try:
            return f"({self.read(code, test)})"
        except _Unreadable:
            self._variables, self._starts, self._changes, self.numbers = before
            return ""

    def _variable(self, code: Code, node: ast.expr) -> str:
        """Return a variable as Python. One that changes gets a start and its changes in the program."""
        for loop in code.around(ast.For):
            if isinstance(node, ast.Name) and node.id in names_in(loop.target):
                self._reads_a_counter = True
                return f"t + ({self.read(code, next(iter(range_of(loop)), None))})"
        key, found = self._definitions.of(code, node)
        if key in self._variables:
            return self._variables[key]
        start = self._choose([each for each in found if not each.reads_itself])
        changes = self._choose(_ways_to_change(start, found))
        if not changes and (start.is_repeated or start.is_passed):
            return self.read(start.code, start.value, start.name)
        first = self.read(start.code, start.value, start.name)
        variable = self._variables[key] = f"v{self._parts}_{len(self._variables)}"
        self._starts.append(f"{variable} = {first}")
        for change in changes:
            self._change(variable, change)
        return variable

    def _change(self, variable: str, change: Definition) -> None:
        """Add one change of a variable to the program, under the conditions around it."""
        value = self.read(change.code, change.value, change.name)
        for branch in change.code.around(ast.If):
            if condition := self._condition(change.code, branch.test):
                is_else = bool(branch.orelse) and change.code.line >= branch.orelse[0].lineno
                if_true, if_false = (variable, value) if is_else else (value, variable)
                value = f"({if_true}) if {condition} else ({if_false})"
        self._changes.append(f"{variable} = {value}")


def _ways_to_change(start: Definition, definitions: list[Definition]) -> list[list[Definition]]:
    """Return which of its other definitions may change a variable: all of them, only one, or none."""
    changes = [each for each in definitions if each.is_repeated and each is not start]
    ways = [changes]
    if len(changes) > 1:
        ways += [[each] for each in changes]
    if changes and start.is_repeated:
        ways.append([])
    return ways


def range_of(loop: ast.For | ast.comprehension) -> list[ast.expr]:
    """Return the start and the stop of a loop over a range, which may be inside a progress bar."""
    for call in ast.walk(loop.iter):
        if isinstance(call, ast.Call) and last_name(call).endswith("range") and len(call.args) in (1, 2):
            return [ast.copy_location(ast.Constant(0), call), *call.args][-2:]
    return []


def readings(definitions: Definitions, code: Code, node: ast.expr) -> Iterator[Reading]:
    """Yield the ways to read an expression, the likeliest first."""
    paths: list[tuple[int, ...]] = [()]
    for path in paths:
        reading = Reading(definitions, path)
        with suppress(_Unreadable):
            reading.result = reading.read(code, node)
            yield reading
        # Each fork beyond this path was taken the first way. Its other ways are read later.
        for place, options in list(enumerate(reading.forks))[len(path) :]:
            others = [(*path, *[0] * (place - len(path)), option) for option in range(1, options)]
            paths += others[: _MOST_READINGS - len(paths)]


def values_of(definitions: Definitions, code: Code, node: Any) -> list[float]:
    """Return the values that an expression may have, or none if it varies as the script runs."""
    found = list(readings(definitions, code, node))
    return [] if any(each.varies for each in found) else [float(each.course({})[0]) for each in found]
