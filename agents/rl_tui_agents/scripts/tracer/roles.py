"""Telling from a file's text which statements may update a table, step a world, or choose to explore."""

from __future__ import annotations

import ast
from typing import NamedTuple

from . import names
from .flow import Flow
from .names import calls_in, identifier

_ACCESSORS = ("loc", "iloc", "at", "iat")  # of a DataFrame
_LIKELY = 5  # a score from which a statement is taken for an update


class Target(NamedTuple):
    """The left side of an assignment, such as Q[s][a]."""

    root: ast.expr
    keys: list[ast.expr]
    accessor: str


class Choice(NamedTuple):
    """A test such as `random() < epsilon`, and what it leads to."""

    comparison: ast.Compare
    threshold: ast.expr
    explores_if_true: bool
    explores_below: bool  # if the draw is below the threshold


def target_of(node: ast.AST) -> Target | None:
    """Of a statement with a single target."""
    if isinstance(node, ast.Assign) and len(node.targets) == 1:
        root = node.targets[0]
    elif isinstance(node, ast.AugAssign):
        root = node.target
    else:
        return None
    keys: list[ast.expr] = []
    while isinstance(root, ast.Subscript):
        keys.insert(0, root.slice)
        root = root.value
    if isinstance(root, ast.Attribute) and root.attr in _ACCESSORS:
        return Target(root.value, keys, root.attr)
    return Target(root, keys, "")


def is_constant(node: ast.AST) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


class Roles:
    """These are guesses, made wide. What the statements then do is recorded, and that decides."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.step_calls = {node for node in flow.nodes if isinstance(node, ast.Call) and self._may_step(node)}
        self._ranked = {
            identifier(origin)
            for call in calls_in(flow.nodes[:1], names.BEST)
            for part in [call.func, *call.args]
            for origin in flow.origins(part, self._is_arithmetic_or_step)
        }
        self.tables: set[str] = set()
        for node in flow.nodes:
            if isinstance(node, (ast.Assign, ast.AugAssign)) and (target := target_of(node)):
                self.tables |= self._table_updated(node, target)

    def _is_arithmetic_or_step(self, node: ast.AST) -> bool:
        return node in self.step_calls or (isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add))

    def unpacked(self, call: ast.Call) -> list[ast.expr]:
        """The variables that get its results."""
        statement = self.flow.parents.get(call)
        target = statement.targets[0] if isinstance(statement, ast.Assign) else None
        return list(target.elts) if isinstance(target, (ast.Tuple, ast.List)) else []

    def _may_step(self, call: ast.Call) -> bool:
        if not (call.args or call.keywords):
            return False
        tuples = [result.elts for result in self.flow.results(call) if isinstance(result, ast.Tuple)]
        has_reward = any(reward_place(parts) is not None for parts in [self.unpacked(call), *tuples])
        return identifier(call) == "step" or (has_reward and not names.AT_RANDOM.match(identifier(call)))

    def _table_updated(self, node: ast.Assign | ast.AugAssign, target: Target) -> set[str]:
        if is_constant(node.value) or isinstance(node.value, (ast.Tuple, ast.List, ast.Dict)):
            return set()
        aliases = self.flow.aliases(target.root)
        is_named = any(map(names.TABLE.match, aliases))
        origins = list(self.flow.origins(node.value, self.step_calls.__contains__))
        has_reward = any(map(self.is_reward, origins))
        cells = {
            ast.unparse(each)
            for each in origins
            if isinstance(each, ast.Subscript) and identifier(each.value) in aliases
        }
        looks_ahead = bool(
            cells
            - {ast.unparse(each) for each in ast.walk(node.targets[0] if isinstance(node, ast.Assign) else node.target)}
        )
        if not target.keys:  # the whole table at once, as with traces
            is_whole = (
                is_named
                and has_reward
                and (isinstance(node, ast.AugAssign) or identifier(getattr(node.value, "left", None)) in aliases)
            )
            return aliases if is_whole and looks_ahead else set()
        score = 3 * is_named + 3 * bool(aliases & self._ranked) + 3 * has_reward + 2 * looks_ahead
        return aliases if score >= _LIKELY and (is_named or has_reward) else set()

    def is_table(self, node: ast.AST) -> bool:
        return bool(self.flow.aliases(node) & self.tables)

    def reads_table(self, node: ast.AST) -> bool:
        return any(identifier(each) in self.tables for each in self.flow.origins(node, self.step_calls.__contains__))

    def is_reward(self, node: ast.AST) -> bool:
        """By its name, or by its place among the results of a step."""
        if isinstance(node, ast.Subscript):
            return self.is_reward(node.value)
        if names.REWARD.match(identifier(node)) and not names.GAMMA.match(identifier(node)):
            return True
        for definition in self.flow.definitions(node):
            call = definition.value
            if isinstance(call, ast.Call) and call in self.step_calls and len(unpacked := self.unpacked(call)) > 2:
                return reward_place(unpacked) is None and identifier(unpacked[1]) == identifier(node)
        return False

    def choice_in(self, node: ast.If | ast.IfExp) -> Choice | None:
        comparisons = [each for each in ast.walk(node.test) if isinstance(each, ast.Compare) and len(each.ops) == 1]
        for comparison in comparisons:
            sides = [comparison.left, comparison.comparators[0]]
            draws = [self._is_draw(side) for side in sides]
            if sum(draws) != 1 or not isinstance(comparison.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
                continue
            threshold = sides[draws.index(False)]
            explores_if_true = self._explores_if_true(node, bool(names.EPSILON.match(identifier(threshold))))
            if explores_if_true is not None:
                is_below = isinstance(comparison.ops[0], (ast.Lt, ast.LtE)) == draws[0]
                is_negated = isinstance(self.flow.parents[comparison], ast.UnaryOp)
                return Choice(comparison, threshold, explores_if_true, (is_below != is_negated) == explores_if_true)
        return None

    def _is_draw(self, node: ast.AST) -> bool:
        node = node.value if isinstance(node, ast.NamedExpr) else node
        values: list[ast.AST | None] = [each.value for each in self.flow.definitions(node)] or [node]
        return all(isinstance(value, ast.Call) and names.DRAW.match(identifier(value)) for value in values)

    def branches(self, node: ast.If | ast.IfExp) -> tuple[list[ast.AST], list[ast.AST]]:
        if isinstance(node, ast.IfExp):
            return [node.body], [node.orelse]
        siblings = getattr(self.flow.parents[node], "body", [])
        follows = siblings[siblings.index(node) + 1 :] if node in siblings else []
        return list(node.body), list(node.orelse or (follows if isinstance(node.body[-1], ast.Return) else []))

    def _explores_if_true(self, node: ast.If | ast.IfExp, has_epsilon: bool) -> bool | None:
        """None if this is no choice between a random action and the best."""
        then, otherwise = self.branches(node)
        targets = [target_of(each) for part in then + otherwise for each in ast.walk(part)]
        if any(target and target.keys and self.is_table(target.root) for target in targets):
            return None  # Double Q's coin
        is_greedy = [self._is_greedy(branch) for branch in (then, otherwise)]
        is_random = [bool(calls_in(branch, names.AT_RANDOM)) for branch in (then, otherwise)]
        if is_random[0] and not is_greedy[0] and (is_greedy[1] or has_epsilon):
            return True
        if is_greedy[0] and not is_greedy[1] and (is_random[1] or (has_epsilon and not otherwise)):
            return False
        return None

    def _is_greedy(self, branch: list[ast.AST]) -> bool:
        parts = [each for node in branch for each in ast.walk(node)]
        is_read = any(
            self.reads_table(each) for each in parts if isinstance(each, ast.Subscript) or self.flow.results(each)
        )
        return is_read or bool(calls_in(branch, names.BEST))


def reward_place(parts: list[ast.expr]) -> int | None:
    """Among two to five results. In a grid, r beside c is a row."""
    words = [identifier(part) for part in parts]
    places = [place for place, word in enumerate(words) if names.ONE_REWARD.match(word)]
    places = [place for place in places if words[place : place + 2] != ["r", "c"]]
    return places[-1] if places and 2 <= len(parts) <= 5 else None
