"""The places at which a script gives a variable a value: assignments, arguments, defaults and options."""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from rl_tui_agents.checking.code import Code, Loop, nodes_in
from rl_tui_agents.recording.recording import Recording


class Definition(NamedTuple):
    """One place at which a variable gets a value. The value is None where it has no expression of its own."""

    code: Code
    name: str
    value: ast.expr | None
    is_passed: bool = False  # as an argument, an option or an entry of a dictionary
    is_repeated: bool = False  # it can run again and again
    reads_itself: bool = False  # as in `epsilon *= decay`


def name_of(node: Any) -> str:
    """Return the last name in `alpha`, `self.alpha` or `config["alpha"]`, and nothing for other expressions."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))):
            return name
    return ""


def _assigned(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    match node:
        case ast.AugAssign(target, operator, value):
            yield target, ast.copy_location(ast.BinOp(target, operator, value), node)
        case ast.AnnAssign(target, _, ast.expr() as value):
            yield target, value
        case ast.Assign(targets, value):
            for each in targets:
                if parts := getattr(each, "elts", None):
                    yield from zip(parts, getattr(value, "elts", [None] * len(parts)), strict=False)
                else:
                    yield each, value


def _passed(node: ast.AST) -> Iterator[tuple[object, ast.expr]]:
    """Yield the name and value in `{"alpha": 0.1}`, `train(alpha=0.1)` or `add_argument("--alpha", default=0.1)`."""
    match node:
        case ast.Dict(keys, values):
            yield from zip((getattr(key, "value", None) for key in keys), values, strict=True)
        case ast.Call(_, given, keywords):
            yield from ((each.arg, each.value) for each in keywords)
            flags = [str(each.value).lstrip("-").replace("-", "_") for each in given if isinstance(each, ast.Constant)]
            yield from ((flag, each.value) for each in keywords for flag in flags if each.arg == "default")


class Definitions:
    """The definitions of all variables, in all of a script's files."""

    def __init__(self, recording: Recording) -> None:
        self.nodes = [(file, node) for file in Code.files_of(recording) for node in ast.walk(file.tree)]
        self._assigned = [(file, node, *pair) for file, node in self.nodes for pair in _assigned(node)]
        self._passed = [(file, *pair) for file, node in self.nodes for pair in _passed(node)]

    def results(self, function: str) -> list[tuple[Code, ast.expr | None]]:
        """Return what the functions of this name return in their last line."""
        found = []
        for file, node in self.nodes:
            if isinstance(node, ast.FunctionDef) and node.name == function and isinstance(node.body[-1], ast.Return):
                found.append((file, node.body[-1].value))
        return found

    def of(self, code: Code, node: ast.expr) -> tuple[object, list[Definition]]:
        """Return a key that tells a variable from others of its name, and its definitions, the likeliest first."""
        name = name_of(node)
        found = self._assignments(name, near=code)
        if not isinstance(node, ast.Name):
            return name, self._of_attribute(name, found)
        found = [each for each in found if each.name == name]
        for scope in code.around(ast.FunctionDef):
            local = [each for each in found if each.code.scope is scope and not _is_shared(each)]
            if local := [*_arguments(code.at(scope), scope, name), *local]:
                return (name, scope), local
        # A notebook sets one variable in many cells, and the last before this line counts.
        once = [each for each in found if _is_shared(each) and not each.is_repeated]
        once.sort(key=lambda each: (each.code.line > code.line, -each.code.line))
        return (name, None), once + [each for each in found if _is_shared(each) and each.is_repeated]

    def _assignments(self, name: str, near: Code) -> list[Definition]:
        """Return the assignments to a name, first those in the same file and class as some code."""
        classes = near.around(ast.ClassDef)
        found = [_definition(file.at(at), to, value) for file, at, to, value in self._assigned if name_of(to) == name]
        return sorted(
            found,
            key=lambda each: (each.code.file != near.file, each.code.around(ast.ClassDef) != classes, each.code.line),
        )

    def _of_attribute(self, name: str, assignments: list[Definition]) -> list[Definition]:
        """Return the definitions of an attribute, an option or an entry of a dictionary."""
        own = [each for each in assignments if each.name != name or _is_shared(each)]  # not a local `alpha = …`
        passed = [Definition(file, name, value, is_passed=True) for file, key, value in self._passed if key == name]
        return sorted(own, key=lambda each: each.is_repeated) + passed


def _is_shared(definition: Definition) -> bool:
    """Tell whether an assignment is to a variable of a module or a class."""
    scope = definition.code.scope
    return isinstance(scope, ast.Module) or any(definition.name in each.names for each in nodes_in(scope, ast.Global))


def _definition(code: Code, target: ast.expr, value: ast.expr | None) -> Definition:
    has_a_loop = any(isinstance(each, Loop) for each in ast.walk(code.scope))
    # A function without a loop, such as `decay_epsilon`, is likely to be called from one.
    is_repeated = bool(code.loop) or (code.is_in_a_helper and not has_a_loop)
    name = ast.unparse(target)
    reads_itself = any(name_of(each) and ast.unparse(each) == name for each in nodes_in(value, ast.expr))
    return Definition(code, name, value, is_repeated=is_repeated, reads_itself=reads_itself)


def _arguments(code: Code, function: ast.FunctionDef, name: str) -> list[Definition]:
    """Return what each call gives a parameter, which may be its default."""
    taken = function.args
    names = [each.arg for each in (*taken.args, *taken.kwonlyargs) if each.arg not in ("self", "cls")]
    if name not in names:
        return []
    defaults = dict(zip(names[::-1], [*taken.defaults, *taken.kw_defaults][::-1], strict=False))
    default = Definition(code, name, defaults.get(name), is_passed=True)
    found = []
    for caller in code.callers():
        call = next(filter(code.is_called_by, nodes_in(caller.node, ast.Call)))
        given = dict(zip(names, call.args, strict=False)) | {str(each.arg): each.value for each in call.keywords}
        found.append(Definition(caller, name, given[name], is_passed=True) if name in given else default)
    return [*found, default]
