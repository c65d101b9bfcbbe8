"""Where the values in a file come from, as far as its text tells."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, Union

from .names import identifier

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_ATTRIBUTES = "attributes"  # they share one scope, whatever their object


class Definition(NamedTuple):
    """One place that gives a variable a value."""

    place: ast.stmt | ast.expr
    value: ast.expr | None
    is_whole: bool = True  # else the variable gets only a part of the value, as in unpacking or a loop


class Flow:
    """A file's variables, functions and calls. It does not follow the order of statements."""

    def __init__(self, tree: ast.AST) -> None:
        self.nodes = list(ast.walk(tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.functions: dict[str, list[Function]] = defaultdict(list)
        self.calls: dict[str, list[ast.Call]] = defaultdict(list)
        self._definitions: dict[tuple[object, str], list[Definition]] = defaultdict(list)
        self._shared = {
            (self.function_of(node), name)
            for node in self.nodes
            if isinstance(node, (ast.Global, ast.Nonlocal))
            for name in node.names
        }
        for node in self.nodes:
            if isinstance(node, ast.Call):
                self.calls[identifier(node)].append(node)
        for node in self.nodes:
            self._note(node)

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """What holds it, from the inside out."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def function_of(self, node: ast.AST) -> Function | None:
        return next((each for each in self.around(node) if isinstance(each, _FUNCTIONS)), None)

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.around(node)) if isinstance(each, ast.stmt))

    def loops_of(self, node: ast.AST) -> list[ast.For | ast.While]:
        """Those within its own function, from the inside out."""
        function = self.function_of(node)
        loops = [each for each in self.around(node) if isinstance(each, (ast.For, ast.While))]
        return [loop for loop in loops if self.function_of(loop) is function]

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, _FUNCTIONS):
            self.functions[node.name].append(node)
            self._note_parameters(node)
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                self._define(target, Definition(node, node.value))
        elif isinstance(node, (ast.AugAssign, ast.AnnAssign, ast.NamedExpr)) and node.value:
            self._define(node.target, Definition(node, node.value))
        elif isinstance(node, ast.For):
            self._define(node.target, Definition(node, node.iter, is_whole=False))

    def _define(self, target: ast.expr, definition: Definition) -> None:
        value = definition.value
        if isinstance(target, (ast.Tuple, ast.List)):
            parts = value.elts if isinstance(value, ast.Tuple) and definition.is_whole else []
            for place, each in enumerate(target.elts):
                is_paired = len(parts) == len(target.elts)
                self._define(each, Definition(definition.place, parts[place] if is_paired else value, is_paired))
        elif isinstance(target, ast.Attribute):
            self._definitions[_ATTRIBUTES, target.attr].append(definition)
        elif isinstance(target, ast.Name):
            function = self.function_of(target)
            self._definitions[None if (function, target.id) in self._shared else function, target.id].append(definition)

    def _note_parameters(self, function: Function) -> None:
        owner = self.parents[function]
        is_method = isinstance(owner, ast.ClassDef) and "staticmethod" not in map(identifier, function.decorator_list)
        name = owner.name if isinstance(owner, ast.ClassDef) and function.name == "__init__" else function.name
        parameters = [each.arg for each in function.args.args][is_method:]
        defaults = dict(zip(reversed(parameters), reversed(function.args.defaults)))
        for parameter in [*parameters, *(each.arg for each in function.args.kwonlyargs)]:
            found = []
            for call in self.calls.get(name, ()):
                given = {**defaults, **dict(zip(parameters, call.args))}
                given.update((keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg)
                value = given.get(parameter)
                found.append(Definition(value or call, None if isinstance(value, ast.Starred) else value))
            unseen = Definition(defaults.get(parameter, function), defaults.get(parameter), is_whole=False)
            self._definitions[function, parameter] += found or [unseen]

    def definitions(self, variable: ast.AST) -> list[Definition]:
        if isinstance(variable, ast.Attribute):
            return self._definitions.get((_ATTRIBUTES, variable.attr), [])
        if not isinstance(variable, ast.Name):
            return []
        scopes = [*(each for each in self.around(variable) if isinstance(each, _FUNCTIONS)), None]
        return next((found for scope in scopes if (found := self._definitions.get((scope, variable.id)))), [])

    def results(self, call: ast.AST) -> list[ast.expr]:
        """What a call of one of the file's own functions can return."""
        if not isinstance(call, ast.Call) or identifier(call) in ("max", "min", "get", "sum", "mean"):
            return []
        return [
            node.value
            for function in self.functions.get(identifier(call), ())
            for node in ast.walk(function)
            if isinstance(node, ast.Return) and node.value and self.function_of(node) is function
        ]

    def origins(self, node: ast.AST, stops_at: Callable[[ast.AST], bool] = lambda node: False) -> Iterator[ast.AST]:
        """It, and all that its value is made of. An index or a test only selects, so those are left out."""
        seen = {node}
        waiting = [node]
        while waiting:
            node = waiting.pop()
            yield node
            fresh = [] if stops_at(node) else [part for part in self._parts(node) if part not in seen]
            seen.update(fresh)
            waiting += fresh

    def _parts(self, node: ast.AST) -> list[ast.AST]:
        if identifier(node).endswith("_like") or identifier(node) in ("shape", "len", "size"):
            return []  # only a size is taken over
        if isinstance(node, (ast.Name, ast.Attribute)):
            values: list[ast.AST] = [each.value for each in self.definitions(node) if each.value]
            return values or ([node.value] if isinstance(node, ast.Attribute) else [])
        if isinstance(node, ast.Subscript):
            return [node.value]
        if isinstance(node, ast.IfExp):
            return [node.body, node.orelse]
        if isinstance(node, ast.Compare):
            return []
        if isinstance(node, ast.comprehension):
            return [node.iter]
        return list(self.results(node)) or list(ast.iter_child_nodes(node))

    def aliases(self, node: ast.AST) -> set[str]:
        """The names under which a container, or the one that holds it, goes."""

        def computes(node: ast.AST) -> bool:
            fetches = identifier(node) in ("get", "setdefault") or self.results(node)
            if isinstance(node, ast.Call):
                return not fetches
            return not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.IfExp, ast.Tuple, ast.List))

        found = [each for each in self.origins(node, computes) if isinstance(each, (ast.Name, ast.Attribute))]
        holders = [each for each in found if not isinstance(self.parents.get(each), ast.Call) or self._is_passed(each)]
        return {identifier(each) for each in holders} - {"self"}

    def _is_passed(self, node: ast.AST) -> bool:
        call = self.parents[node]
        return isinstance(call, ast.Call) and node is not call.func and identifier(call) not in ("get", "setdefault")
