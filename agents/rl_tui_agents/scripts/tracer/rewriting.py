"""Rewriting a file's syntax tree so that it reports what it does. It computes the same, on the same lines."""

from __future__ import annotations

import ast
import copy
from typing import Any

from . import names
from .flow import Flow
from .formulas import SIGNS, Formulas
from .hooks import call
from .log import Log
from .names import identifier
from .roles import Roles, Target, is_constant, reward_place, target_of

_HELD_UP_BY = ("show", "pause", "use", "switch_backend", "waitforbuttonpress")  # in matplotlib


class Rewriter(ast.NodeTransformer):
    """It decides everything on the tree as written, and only then changes it."""

    def __init__(self, tree: ast.Module, log: Log, file: int) -> None:
        self.flow = Flow(tree)
        self.roles = Roles(self.flow)
        self._log = log
        self._file = file
        self._formulas = Formulas(self.roles, log, file)
        self._writes: dict[ast.AST, int] = {}
        self._steps = {node: self._step_site(node) for node in sorted(self.roles.step_calls, key=_position)}
        self._choices: dict[ast.AST, int] = {}
        self._thresholds: set[ast.AST] = set()
        for node in self.flow.nodes:
            if isinstance(node, (ast.Assign, ast.AugAssign)) and (target := target_of(node)):
                self._plan_write(node, target)
            elif isinstance(node, (ast.If, ast.IfExp)) and (choice := self.roles.choice_in(node)):
                self._thresholds.add(choice.threshold)
                self._choices[node.test] = self._site(
                    choice.comparison,
                    explores_if_true=choice.explores_if_true,
                    explores_below=choice.explores_below,
                    is_plain=choice.comparison is node.test,
                    threshold=ast.unparse(choice.threshold),
                )
        loops = (self.flow.loops_of(node) for node in self._steps or self._writes)
        self._episode_loops = {each[0] for each in loops if each}

    def _site(self, node: ast.expr | ast.stmt, **more: Any) -> int:
        return self._log.describe("sites", {"file": self._file, "line": node.lineno, "column": node.col_offset, **more})

    def _step_site(self, node: ast.Call) -> int:
        returned = [reward_place(each.elts) for each in self.flow.results(node) if isinstance(each, ast.Tuple)]
        places = [place for place in [*returned, reward_place(self.roles.unpacked(node))] if place is not None]
        return self._site(node, name=identifier(node), reward_place=places[0] if places else None)

    def _plan_write(self, node: ast.Assign | ast.AugAssign, target: Target) -> None:
        is_added_to = isinstance(node, ast.AugAssign)
        if not target.keys:
            is_own = is_added_to or ast.unparse(getattr(node.value, "left", node)) == ast.unparse(target.root)
            if not (is_own and identifier(target.root) in self.roles.tables):
                return
        if self.roles.is_table(target.root) and not (isinstance(node, ast.AugAssign) and type(node.op) not in SIGNS):
            self._writes[node] = self._site(
                node,
                formula=self._formulas.add(node.value),
                sign=SIGNS[type(node.op)] if isinstance(node, ast.AugAssign) else "",
                target=ast.unparse(node.target if isinstance(node, ast.AugAssign) else node.targets[0]),
                table=ast.unparse(target.root),
                accessor=target.accessor,
                is_constant=is_constant(node.value),
            )

    def visit(self, node: ast.AST) -> Any:
        new = super().visit(node)
        if node in self._episode_loops:
            return [ast.copy_location(ast.Expr(call("new_episode")), node), new]
        if not isinstance(node, ast.expr):
            return new
        # A part that is the whole of its formula is caught first, and reported afterwards.
        if node in self._formulas.parts:
            new = ast.NamedExpr(ast.Name(self._formulas.parts[node], ast.Store()), new)
        if node in self._formulas.wrapped:
            number, variables = self._formulas.wrapped[node]
            new = call(f"formula_{number}", new, *(ast.Name(name, ast.Load()) for name in variables))
        if node in self._thresholds:
            new = call("threshold", new)
        if node in self._choices:
            new = call("choose", self._choices[node], new)
        return new if new is node else ast.copy_location(new, node)

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        name = identifier(node)
        is_method = isinstance(node.func, ast.Attribute)
        if node in self._steps:
            return call("step", self._steps[node], node.func, *node.args, keywords=node.keywords)
        if name == "reset" or (names.SEED.match(name) and (node.args or node.keywords)):
            kind = "reset" if name == "reset" else "seed"
            return call(kind, self._site(node, text=ast.unparse(node)), node.func, *node.args, keywords=node.keywords)
        if (
            isinstance(node.func, ast.Attribute)
            and name in ("fill", "clear")
            and identifier(node.func.value) in self.roles.tables
        ):
            return call("wipe", node.func, *node.args)
        if name == "make" or (is_method and name in _HELD_UP_BY):
            return call("library", node.func, *node.args, keywords=node.keywords)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt | list[ast.stmt]:
        return self._assignment(node, node.targets[0])

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt | list[ast.stmt]:
        return self._assignment(node, node.target)

    def _assignment(self, node: ast.Assign | ast.AugAssign, left: ast.expr) -> ast.stmt | list[ast.stmt]:
        self.generic_visit(node)
        target = target_of(node)
        if node in self._writes and target:
            return ast.copy_location(self._write(node, left, target), node)
        if names.EPSILON.match(identifier(left)):  # for a script that explores without a comparison
            return [node, ast.copy_location(ast.Expr(call("threshold", _loaded(left))), node)]
        return node

    def _write(self, node: ast.Assign | ast.AugAssign, left: ast.expr, target: Target) -> ast.stmt:
        """Python works out the left side first for +=, and last for =."""
        site = self._writes[node]
        if not target.keys:
            return ast.Assign([left], call("write_whole", site, _loaded(left), node.value))
        keys = ast.Tuple(
            [
                ast.Subscript(ast.Name("_rl_key", ast.Load()), key, ast.Load()) if _has_slice(key) else key
                for key in target.keys
            ],
            ast.Load(),
        )
        if isinstance(node, ast.AugAssign):
            return ast.Expr(call("add", site, call("fetch", site, target.root, keys), node.value))
        return ast.Expr(call("write", site, node.value, target.root, keys))


def _position(node: ast.Call) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _has_slice(key: ast.expr) -> bool:
    return any(isinstance(each, ast.Slice) for each in [key, *getattr(key, "elts", ())])


def _loaded(variable: ast.expr) -> ast.expr:
    twin: Any = copy.copy(variable)
    twin.ctx = ast.Load()
    return twin  # type: ignore[no-any-return]
