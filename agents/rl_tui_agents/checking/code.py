"""Finding one's way in a script's text. The numbers say what is wrong, and the text only says where."""

import ast
import textwrap
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar

from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.recording.sources import Place
from rl_tui_agents.tracer.rewriting import last_name, split_index

Node = TypeVar("Node")
Loop = ast.For | ast.While
Variable = ast.Name | ast.Attribute

_INDEXERS = ("loc", "iloc", "at", "iat")


def nodes_in(node: ast.AST | None, kind: type[Node]) -> list[Node]:
    """Return the nodes of one kind in a piece of code, the outermost first."""
    return [each for each in ast.walk(node) if isinstance(each, kind)] if node else []


def statements_in(node: ast.AST | None) -> list[ast.stmt]:
    """Return the statements inside a loop, a function or a file, in the order of their lines."""
    return sorted((each for each in nodes_in(node, ast.stmt) if each is not node), key=lambda each: each.lineno)


def names_in(*nodes: ast.AST | None) -> set[str]:
    return {last_name(each) for node in nodes if node for each in ast.walk(node) if isinstance(each, Variable)}


def operations_in(node: ast.AST, operator: type[ast.operator]) -> list[ast.BinOp]:
    return [each for each in nodes_in(node, ast.BinOp) if isinstance(each.op, operator)]


def owners_of(node: ast.AST | None, *methods: str) -> list[ast.expr]:
    """Return the objects on which such methods are called: `steps`, for `steps.append(…)`."""
    return [each.value for each in nodes_in(node, ast.Attribute) if each.attr in methods]


def value_of(node: ast.AST | None) -> Any:
    """Return the right side of an assignment, or the value of a constant, or None."""
    return getattr(node, "value", None)


def parts_of(node: Any) -> list[Any]:
    """Return the items of a tuple or a list, or else the expression alone."""
    return getattr(node, "elts", [node])


def targets_of(node: ast.AST) -> list[ast.expr]:
    """Return the things that a statement assigns to, one by one."""
    if isinstance(node, ast.AugAssign):
        return [node.target]
    return [each for target in getattr(node, "targets", ()) for each in parts_of(target)]


def containers_written(node: ast.AST) -> set[str]:
    """Return the names of the containers into which a statement writes, such as `Q` for `Q[s][a] = 0`."""
    containers = [split_index(each)[0] for each in targets_of(node) if isinstance(each, ast.Subscript)]
    # A data frame is written as `Q.loc[s, a]`.
    return {last_name(value_of(each) if last_name(each) in _INDEXERS else each) for each in containers}


def copies_in(statement: ast.AST) -> dict[str, str]:
    """Return the variable that is copied into each other one, in a statement such as `s, a = s2, a2`."""
    if not isinstance(statement, ast.Assign):
        return {}
    pairs = zip(targets_of(statement), parts_of(statement.value), strict=False)
    return {last_name(to): last_name(of) for to, of in pairs if isinstance(to, Variable) and isinstance(of, Variable)}


class _File:
    """The syntax tree of one file. A file that only a newer Python can read has no nodes."""

    def __init__(self, text: str) -> None:
        try:
            self.tree = ast.parse(text)
        except (SyntaxError, ValueError):
            self.tree = ast.Module([], [])
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.by_line: dict[int, list[Any]] = {}
        for node in self.parents:
            if hasattr(node, "lineno"):
                self.by_line.setdefault(node.lineno, []).append(node)


_parsed = lru_cache(maxsize=32)(_File)


class Code:
    """A place in a script: one node of a file's syntax tree, and what stands around it. Line 0 is the whole file."""

    def __init__(self, recording: Recording, file: int, line: int, column: int | None = None) -> None:
        self.recording = recording
        self.file = file
        self.line = line
        self.text: str = recording.described["files"][file]["text"]
        parsed = _parsed(self.text)
        self.tree = parsed.tree
        self._parents = parsed.parents
        on_line = parsed.by_line.get(line, [])
        in_column = [each for each in on_line if each.col_offset == column]
        self.node: ast.AST = (in_column or on_line or [self.tree])[0]

    @classmethod
    def of(cls, recording: Recording, site: int) -> "Code":
        """Return the code at one of the sites that the tracer has numbered."""
        entry = recording.described["sites"][site]
        return cls(recording, entry["file"], entry["line"], entry["column"])

    @classmethod
    def files_of(cls, recording: Recording) -> list["Code"]:
        return [cls(recording, file, 0) for file in range(len(recording.described["files"]))]

    def at(self, node: Any) -> "Code":
        """Return the code at another node of this file, or this code itself for None."""
        return Code(self.recording, self.file, node.lineno, node.col_offset) if node else self

    def at_first_of(self, nodes: Iterable[ast.AST]) -> "Code":
        """Return the code at the first of these nodes, or this code itself if there are none."""
        return self.at(next(iter(nodes), None))

    @property
    def place(self) -> Place:
        """Return its line. A statement of several lines is shown whole."""
        place = self.recording.place({"file": self.file, "line": self.line})
        statement = self.statement
        if hasattr(statement, "body"):  # but not an `if` or a loop
            return place
        lines = self.text.split("\n")[statement.lineno - 1 : statement.end_lineno]
        return place._replace(source=textwrap.dedent("\n".join(lines)).strip())

    def around(self, kind: Any) -> list[Any]:
        """Return the nodes of one kind that hold this code, the innermost first."""
        nodes = [self.node]
        while nodes[-1] in self._parents:
            nodes.append(self._parents[nodes[-1]])
        return [each for each in nodes if isinstance(each, kind)]

    @property
    def statement(self) -> Any:
        return self.around(ast.stmt | ast.Module)[0]

    @property
    def loop(self) -> Loop | None:
        return next(iter(self.around(Loop)), None)

    @property
    def scope(self) -> Any:
        """Return its function, or else its module."""
        return self.around(ast.FunctionDef | ast.AsyncFunctionDef | ast.Module)[0]

    @property
    def is_in_a_helper(self) -> bool:
        """Tell whether it is in a function that may run again and again: any but an `__init__`."""
        return getattr(self.scope, "name", "__init__") != "__init__"

    @property
    def parameters(self) -> list[str]:
        """Return the parameters of its function, without `self`."""
        names = [] if self.scope is self.tree else [each.arg for each in self.scope.args.args]
        return names[1:] if self.around(ast.ClassDef) else names

    def before(self, within: ast.AST | None) -> list[ast.stmt]:
        """Return the statements of a loop or a function that come before this line, the nearest first."""
        return [each for each in reversed(statements_in(within)) if each.lineno < self.line]

    def after(self, within: ast.AST | None) -> list[ast.stmt]:
        """Return the statements of a loop or a function that come after this line, the nearest first."""
        return [each for each in statements_in(within) if each.lineno > self.line]

    def assignments(self, name: str, within: ast.AST | None = None) -> list[ast.stmt]:
        """Return the statements that assign to a variable or an attribute, in the order of their lines."""
        return [each for each in statements_in(within or self.tree) if name in map(last_name, targets_of(each))]

    def latest_assignment(self, name: str) -> "Code | None":
        """Return the last assignment to a variable before this line, in the same function."""
        earlier = [each for each in self.assignments(name, self.scope) if each.lineno < self.line]
        return self.at(earlier[-1]) if earlier else None

    def was_running(self, table: int | None = None) -> bool:
        """Tell whether its function was on the way to the first update of this table, or of any."""
        learners = [each for each in self.recording.described["learners"] if table in (None, each["table"])]
        lines = [line for each in learners for file, line in each.get("stack", ()) if file == self.file]
        return any(Code(self.recording, self.file, line).scope is self.scope for line in lines[:60])

    def _files(self) -> list["Code"]:
        return sorted(Code.files_of(self.recording), key=lambda each: each.file != self.file)

    def callers(self) -> list["Code"]:
        """Return the calls of its function, in any file. Those that have run, and are in the most loops, come first."""
        if self.scope is self.tree:
            return []
        files = self._files()
        calls = [file.at(call) for file in files for call in nodes_in(file.tree, ast.Call) if self.is_called_by(call)]
        return sorted(calls, key=lambda call: (not call.was_running(), -len(call.around(Loop))))

    def function_of(self, call: ast.Call) -> "Code | None":
        """Return the script's own function that a call names, if there is one."""
        functions = (file.at(each) for file in self._files() for each in nodes_in(file.tree, ast.FunctionDef))
        return next((function for function in functions if function.is_called_by(call)), None)

    def is_called_by(self, call: ast.Call) -> bool:
        """Tell whether a call has the name of this code's function, and a fitting number of arguments."""
        function = self.scope
        classes = self.around(ast.ClassDef)
        name = classes[0].name if classes and function.name == "__init__" else function.name
        most = len(function.args.args)
        least = most - len(function.args.defaults) - 1  # a call does not list `self`
        fits = least <= len(call.args) + len(call.keywords) <= most or ast.Starred in map(type, call.args)
        return last_name(call) == name and fits

    @property
    def in_its_loop(self) -> "Code":
        """Return this code if it stands in a loop, and else the call that leads to it."""
        return self if self.loop else next(iter(self.callers()), self)

    def argument(self, name: str) -> tuple["Code", ast.expr] | None:
        """Return the call that gives a parameter its value, and that value: `learn(obs)` and `obs`, for `state`."""
        if name not in self.parameters or self.latest_assignment(name):
            return None
        for caller in self.callers():
            for call in filter(self.is_called_by, nodes_in(caller.node, ast.Call)):
                given: dict[Any, ast.expr] = dict(zip(self.parameters, call.args, strict=False))
                given |= {each.arg: each.value for each in call.keywords}
                if name in given:
                    return caller, given[name]
        return None
