"""Making an update report the value of each of its parts, and so do the statements that it rests on."""

from __future__ import annotations

import ast
from typing import Any

from . import names
from .flow import Definition
from .hooks import hook
from .log import Log
from .names import identifier
from .roles import Roles

SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_UNCHANGED_BY = ("float", "float64")
_LOOSE = (ast.IfExp, ast.BoolOp, ast.Compare, ast.UnaryOp, ast.BinOp)  # within a formula, these need brackets
_NO_WALRUS = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.arguments)


class Formulas:
    """A formula is arithmetic over *parts*. A part that another formula has worked out names that as a source."""

    def __init__(self, roles: Roles, log: Log, file: int) -> None:
        self._roles = roles
        self._flow = roles.flow
        self._log = log
        self._file = file
        self._numbers: dict[ast.AST, int] = {}
        self.parts: dict[ast.AST, str] = {}  # the temporary variable that is to catch each
        self.wrapped: dict[ast.AST, tuple[int, list[str]]] = {}  # by expression: its number, and its variables

    def add(self, value: ast.expr) -> int:
        if value in self._numbers:
            return self._numbers[value]
        entry: dict[str, Any] = {"file": self._file, "line": value.lineno, "column": value.col_offset, "parts": []}
        number = self._numbers[value] = self._log.describe("formulas", entry)
        variables: list[str] = []
        statement = self._flow.parents[value]
        entry["name"] = ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else ""
        entry["tree"] = self._tree(value, entry["parts"], variables)
        if (
            isinstance(statement, ast.AugAssign)
            and isinstance(statement.target, ast.Name)
            and not self._roles.is_table(statement.target)
        ):
            entry["name"] = statement.target.id
            entry["adds_to"] = self._tree(statement.target, entry["parts"], variables)
            entry["sign"] = SIGNS.get(type(statement.op), "?")
        self.wrapped[value] = number, variables
        hook(f"formula_{number}", self._log.formula_reporter(number, len(variables)))
        return number

    def _tree(self, node: ast.expr, parts: list[dict[str, Any]], variables: list[str]) -> list[Any]:
        if isinstance(node, ast.BinOp) and type(node.op) in SIGNS and not self._scales_reward(node):
            return [SIGNS[type(node.op)], *(self._tree(side, parts, variables) for side in (node.left, node.right))]
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return ["negative", self._tree(node.operand, parts, variables)]
        if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
            return ["number", node.value]
        if isinstance(node, ast.Call) and identifier(node) in _UNCHANGED_BY and len(node.args) == 1:
            return self._tree(node.args[0], parts, variables)
        if isinstance(node, ast.Name):
            variables.append(node.id)
        else:
            self.parts[node] = f"_rl_part_{len(self.parts)}"
            variables.append(self.parts[node])
        part: dict[str, Any] = {
            "text": ast.unparse(node),
            "is_loose": isinstance(node, _LOOSE),
            "line": node.lineno,
            "column": node.col_offset,
        }
        parts.append(part)
        place = len(parts) - 1
        part["hint"] = self._hint(node)
        part["sources"] = (
            [] if part["hint"] in ("reward", "alpha", "gamma") else list(map(self.add, self._sources(node)))
        )
        return ["part", place]

    def _scales_reward(self, node: ast.BinOp) -> bool:
        """`reward / 10` is the script's own reward."""
        return (
            isinstance(node.op, ast.Div) and isinstance(node.right, ast.Constant) and self._roles.is_reward(node.left)
        )

    def _hint(self, node: ast.expr) -> str:
        word = identifier(node.value if isinstance(node, ast.Subscript) else node)
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
            word = str(node.slice.value)  # as in settings["gamma"]
        for hint, kind in (("alpha", names.ALPHA), ("gamma", names.GAMMA), ("trace", names.TRACE)):
            if kind.match(word) and not (hint == "trace" and self._roles.reads_table(node)):
                return hint
        if self._roles.reads_table(node) and not names.ONE_REWARD.match(word):
            return "table"
        return "reward" if self._roles.is_reward(node.left if isinstance(node, ast.BinOp) else node) else ""

    def _sources(self, node: ast.expr) -> list[ast.expr]:
        """The expressions that can have given a part its value, if all of them are plain."""
        flow = self._flow
        if isinstance(node, ast.IfExp):
            return [node.body, node.orelse]
        if not any(
            self._roles.is_reward(each) or identifier(each) in self._roles.tables for each in flow.origins(node)
        ):
            return []
        if isinstance(node, ast.Call):
            values = flow.results(node)
        else:
            definitions = flow.definitions(node)
            values = [each.value for each in definitions if each.value and self._is_plain(each, node)]
            values = values if len(values) == len(definitions) else []
        is_reachable = all(not isinstance(each, _NO_WALRUS) for value in values for each in flow.around(value))
        return values if is_reachable else []

    def _is_plain(self, definition: Definition, use: ast.expr) -> bool:
        """Not a piece of something else, and not gathered in a loop of its own."""
        flow = self._flow
        is_local = flow.function_of(definition.place) is flow.function_of(use)
        has_own_loop = is_local and not set(flow.loops_of(definition.place)) <= set(flow.loops_of(use))
        is_added_to = isinstance(definition.place, ast.AugAssign) and not isinstance(definition.place.target, ast.Name)
        return definition.is_whole and not (has_own_loop or is_added_to)
