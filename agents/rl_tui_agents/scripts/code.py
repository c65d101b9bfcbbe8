"""Finding the line that is to blame. The numbers say what is wrong, and the text says where."""

import ast
import re
from functools import cache
from typing import Any

from rl_tui_agents.scripts.sources import Place
from rl_tui_agents.scripts.trace import Trace
from rl_tui_agents.scripts.tracer import names
from rl_tui_agents.scripts.tracer.flow import Flow
from rl_tui_agents.scripts.tracer.roles import Roles, target_of

Where = dict[str, Any]  # a site, a formula or a part, with its file and line


@cache
def _read(text: str) -> Roles:
    return Roles(Flow(ast.parse(text)))


def names_in(node: ast.AST) -> set[str]:
    return {names.identifier(each) for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute)}


class Code:
    """The file in which something stands."""

    def __init__(self, trace: Trace, where: Where) -> None:
        self._trace = trace
        self._where = where
        self.text: str = trace.described["files"][where["file"]]["text"]
        self.roles = _read(self.text)
        self.flow = self.roles.flow

    def place(self, node: ast.AST | None = None) -> Place:
        """Of that node, or else of the thing itself."""
        return self._trace.place(self._where, getattr(node, "lineno", None))

    def node(self, kind: Any = ast.AST, where: Where | None = None) -> Any:
        """The outermost of that kind that begins there."""
        where = where or self._where
        position = (where["line"], where["column"])
        found = (each for each in self.flow.nodes if isinstance(each, kind))
        here = [each for each in found if (getattr(each, "lineno", 0), getattr(each, "col_offset", 0)) == position]
        return next((each for each in here if ast.unparse(each) == where.get("text")), here[0])

    @property
    def loop(self) -> ast.For | ast.While | None:
        return next(iter(self.flow.loops_of(self.node())), None)

    def assignments(self, name: str, within: ast.AST | None = None) -> list[ast.stmt]:
        """In the order of their lines."""
        found = []
        for node in ast.walk(within or self.flow.nodes[0]):
            if isinstance(node, ast.Assign | ast.AugAssign):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                if name in (names.identifier(each) for target in targets for each in getattr(target, "elts", [target])):
                    found.append(node)
        return sorted(found, key=lambda node: node.lineno)

    def first_value(self, node: ast.AST) -> ast.AST:
        """Where the value of a variable is first given, through any calls that pass it on."""
        seen = {node}
        while definitions := self.flow.definitions(node):
            value = definitions[0].value
            while (
                isinstance(value, ast.Subscript)
                and isinstance(value.value, ast.Name | ast.Attribute | ast.Subscript)
                and self.roles.is_table(value)
            ):
                value = value.value  # a row stands for its table
            if value is None or value in seen or not isinstance(value, ast.Name | ast.Attribute):
                return definitions[0].place
            seen.add(node := value)
        return node

    def changes(self, kind: re.Pattern[str]) -> list[ast.stmt]:
        """The statements that change such a variable as the run goes on."""
        words = {word for word in names_in(self.flow.nodes[0]) if kind.match(word)}
        every = sorted({each for word in words for each in self.assignments(word)}, key=lambda node: node.lineno)
        computed = [
            each
            for each in every
            if isinstance(each, ast.AugAssign) or any(isinstance(part, ast.BinOp | ast.Call) for part in ast.walk(each))
        ]
        return [
            each
            for each in computed
            if self.flow.loops_of(each) or getattr(self.flow.function_of(each), "name", "__init__") != "__init__"
        ]

    def table_made(self) -> ast.AST:
        target = target_of(self.node(ast.stmt))
        assert target
        return self.first_value(target.root)

    def ranking_call(self, within: list[ast.AST]) -> ast.AST | None:
        """The first call of `argmax` or the like in those statements, or in a function that they call."""
        called = [
            function
            for call in names.calls_in(within, re.compile(""))
            for function in self.flow.functions.get(names.identifier(call), ())
        ]
        calls = [call for call in names.calls_in([*within, *called], names.BEST) if not self.flow.results(call)]
        return min(calls, key=lambda call: call.lineno, default=None)
