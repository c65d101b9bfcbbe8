"""Rewriting a file so that it can report what it does. It computes the same, on the same lines.

Every expression is kept as it was written, beside a copy that reports. A switch picks one of them as it runs:

    target = _rl.operate(7, reward, _rl.read(8, V, (s,))) if _rl_on[3] else reward + V[s]

The numbers are sites, and `_rl` has the hooks (see hooks.py). `_rl_on[3]` is OFF, NOTING or WATCHING (see sites.py).
The script's own names play no part in this. Only the names of libraries' functions do.
"""

from __future__ import annotations

import ast
import copy
import operator
import re
from typing import Any

from .expressions import SIGNS, ShownExpression, is_arithmetic
from .log import Log
from .sites import NOTING, WATCHING, Site, Sites

HOOKS = "_rl"
SWITCHES = "_rl_on"

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.MatMult: operator.matmul,
}
_IN_PLACE = {ast.Add: operator.iadd, ast.Sub: operator.isub, ast.Mult: operator.imul, ast.Div: operator.itruediv}
_ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_SEEDING = ("seed", "default_rng", "RandomState", "Random", "manual_seed")
_ALWAYS_HOOKED = {"step": "step", "reset": "reset", **dict.fromkeys(_SEEDING, "seed")}
# Called from a hook, these would find the hook's variables in place of the script's.
_LOOKS_AT_ITS_CALLER = ("super", "locals", "globals", "vars", "dir", "eval", "exec", "namedtuple", "query", "_getframe")
_COMPILES = re.compile(r"jit|vectorize|cfunc|stencil|tf\.function")  # such a compiler could not compile our hooks
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def last_name(node: ast.AST | None) -> str:
    """Return the last word of a name, an attribute or a call, such as `q` in `self.q`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def split_index(node: ast.expr) -> tuple[ast.expr, list[ast.expr]]:
    """Split `Q[s][a]` into Q and its keys."""
    keys: list[ast.expr] = []
    while isinstance(node, ast.Subscript):
        keys.insert(0, node.slice)
        node = node.value
    return node, keys


def _hook(name: str, site: Site, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())
    return ast.Call(function, [ast.Constant(site.index), *arguments], [])


def _switch(site: Site) -> ast.expr:
    return ast.Subscript(ast.Name(SWITCHES, ast.Load()), ast.Constant(site.switch), ast.Load())


def _is_watching(site: Site) -> ast.expr:
    return ast.Compare(_switch(site), [ast.Eq()], [ast.Constant(WATCHING)])


def _as_values(keys: list[ast.expr]) -> ast.expr:
    """Return keys as a tuple. A slice can stand only between square brackets, so `s, :` becomes `_rl.key[s, :]`."""
    values = []
    for key in keys:
        if any(isinstance(part, ast.Slice) for part in [key, *getattr(key, "elts", ())]):
            key = ast.Subscript(ast.Attribute(ast.Name(HOOKS, ast.Load()), "key", ast.Load()), key, ast.Load())
        values.append(key)
    return ast.Tuple(values, ast.Load())


def _is_variable(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or (isinstance(node, ast.Attribute) and _is_variable(node.value))


def _always_reports(node: ast.AST) -> bool:
    """Tell whether code has a call such as `env.step(a)`, which is recorded between the spells too."""
    return any(isinstance(each, ast.Call) and last_name(each) in _ALWAYS_HOOKED for each in ast.walk(node))


def _make_switches_global(tree: ast.Module) -> None:
    """Begin a file with `_rl_on = _rl_on`. Unlike a builtin, a global goes with a function to another process."""
    docstring = [each for each in tree.body[:1] if isinstance(getattr(each, "value", None), ast.Constant)]
    futures = [each for each in tree.body if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    place = max((tree.body.index(each) + 1 for each in docstring + futures), default=0)
    if place < len(tree.body):
        as_global = ast.Assign([ast.Name(SWITCHES, ast.Store())], ast.Name(SWITCHES, ast.Load()))
        tree.body.insert(place, ast.copy_location(as_global, tree.body[place]))


def _may_write_a_table(node: ast.Assign | ast.AugAssign) -> bool:
    """Tell whether an assignment has one of the forms `Q[s] = …`, `Q[s] += …`, `Q += …` and `Q = Q + …`."""
    if isinstance(node, ast.AugAssign):
        return type(node.op) in SIGNS and (isinstance(node.target, ast.Subscript) or _is_variable(node.target))
    target, *others = node.targets
    adds_to_itself = is_arithmetic(node.value) and ast.unparse(getattr(node.value, "left", node)) == ast.unparse(target)
    return not others and (isinstance(target, ast.Subscript) or (_is_variable(target) and adds_to_itself))


class _Reporting(ast.NodeTransformer):
    """The rewriter of one expression. Each sum, index, comparison and call in it becomes a call of a hook."""

    def __init__(self, sites: Sites, outermost: Site) -> None:
        self._sites = sites
        self._outermost = outermost

    def _report(self, hook: str, node: ast.expr, *arguments: ast.expr, function: Any = None) -> ast.Call:
        entry = {"file": self._outermost.entry["file"], "line": node.lineno, "column": node.col_offset}
        site = self._sites.add(entry, self._outermost)
        site.operator = function
        return ast.copy_location(_hook(hook, site, *arguments), node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS:
            return node
        return self._report("operate", node, node.left, node.right, function=_OPERATORS[type(node.op)])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.USub) or isinstance(node.operand, ast.Constant):
            return node
        return self._report("negate", node, node.operand)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if len(node.ops) > 1 or type(node.ops[0]) not in _ORDERS:
            return node
        return self._report("compare", node, node.left, node.comparators[0], function=_ORDERS[type(node.ops[0])])

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        container, keys = split_index(node)
        if not isinstance(node.ctx, ast.Load):  # the left side of `Q[s][a] = …`, of which only the keys are read
            for key in keys:
                container = ast.Subscript(container, self.visit(key), ast.Load())
            return ast.Subscript(container.value, container.slice, node.ctx)  # type: ignore[attr-defined]
        return self._report("read", node, self.visit(container), _as_values([self.visit(key) for key in keys]))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = last_name(node)
        self.generic_visit(node)
        if name in _LOOKS_AT_ITS_CALLER:
            return node
        call = self._report(_ALWAYS_HOOKED.get(name, "call"), node, node.func, *node.args)
        call.keywords = node.keywords
        return call


class Rewriter:
    """The rewriter of one file's statements."""

    def __init__(self, sites: Sites, log: Log, file: int, path: str) -> None:
        self._sites = sites
        self._log = log
        self._file = file
        self._path = path
        self._compiled: set[str] = set()

    def rewrite(self, tree: ast.Module) -> ast.Module:
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and _COMPILES.search(last_name(node)):  # `fast = njit(train)`
                self._compiled.update(map(last_name, node.args))
        tree.body = self._block(tree.body, repeats=False)
        _make_switches_global(tree)
        return ast.fix_missing_locations(tree)

    def _site(self, node: ast.expr | ast.stmt, **more: Any) -> Site:
        site = self._sites.add({"file": self._file, "line": node.lineno, "column": node.col_offset, **more})
        if not isinstance(node, (ast.For, ast.While)) and _always_reports(node):
            self._sites.keep(site, WATCHING)
        return site

    def _block(self, statements: list[ast.stmt], repeats: bool) -> list[ast.stmt]:
        """Rewrite some statements. `repeats` says that they stand in a loop or a function, as all learning does."""
        rewritten: list[ast.stmt] = []
        for statement in statements:
            if isinstance(statement, (ast.For, ast.While)):
                rewritten.append(self._loop_begins(statement))
            afterwards = self._assigned(statement) if repeats and isinstance(statement, ast.Assign) else []
            rewritten += [self._statement(statement, repeats), *afterwards]
        return rewritten

    def _assigned(self, node: ast.Assign) -> list[ast.stmt]:
        """Return the hook that follows a planner's `V = …`, `self.V = …` or `V[:] = …`."""
        variable = node.targets[0]
        if isinstance(variable, ast.Subscript) and ast.unparse(variable.slice) in (":", "..."):
            variable = variable.value
        owner = variable.value if isinstance(variable, ast.Attribute) else variable
        if not (isinstance(owner, ast.Name) and isinstance(node.value, (ast.BinOp, ast.Call))) or _always_reports(node):
            return []
        name = ast.unparse(variable)
        site = self._site(node, target=name, table=name, sign="")
        self._formula(site, node.value, name)
        self._sites.keep(site, NOTING)
        call = _hook("assigned", site, ast.Name(owner.id, ast.Load()), ast.Constant(getattr(variable, "attr", "")))
        return [ast.copy_location(ast.If(_switch(site), [ast.Expr(call)], []), node)]

    def _loop_begins(self, loop: ast.stmt) -> ast.stmt:
        """Return the hook that goes before a loop, whose start may begin an episode."""
        site = self._site(loop, last_line=loop.end_lineno)
        self._sites.loops.append((self._path, site))
        return ast.copy_location(ast.If(_switch(site), [ast.Expr(_hook("loop", site))], []), loop)

    def _statement(self, node: Any, repeats: bool) -> ast.stmt:
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            return self._definition(node)
        if isinstance(node, (ast.Assign, ast.AugAssign)) and repeats:
            return self._assignment(node)
        repeats = repeats or isinstance(node, (ast.For, ast.While))
        for field in ("value", "test", "iter"):
            expression = getattr(node, field, None)
            is_alias = type(node).__name__ == "TypeAlias"  # `type Row = list[float]`
            if expression and not is_alias and (repeats or _always_reports(expression)):
                setattr(node, field, self._expression(expression))
        for owner in [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]:
            for field in ("body", "orelse", "finalbody"):
                if hasattr(owner, field):
                    setattr(owner, field, self._block(getattr(owner, field), repeats))
        return node  # type: ignore[no-any-return]

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> ast.stmt:
        if node.name in self._compiled or any(_COMPILES.search(ast.unparse(each)) for each in node.decorator_list):
            self._log.note(f"`{node.name}` runs as compiled code, so what it does was not seen.")
        elif isinstance(node, ast.ClassDef):
            inner = (*_FUNCTIONS, ast.ClassDef)
            node.body = [self._definition(each) if isinstance(each, inner) else each for each in node.body]
        else:
            node.body = self._block(node.body, repeats=True)
        return node

    def _expression(self, node: ast.expr, name: str = "") -> ast.expr:
        """Return `reporting if switch else original`. Each part of `x if test else y` gets a switch of its own."""
        if isinstance(node, ast.IfExp):
            node.test = self._expression(node.test)
            node.body = self._expression(node.body, name)
            node.orelse = self._expression(node.orelse, name)
            return node
        if not any(isinstance(each, (ast.BinOp, ast.Subscript, ast.Call, ast.Compare)) for each in ast.walk(node)):
            return node
        site = self._site(node)
        reporting = self._reporting(site, node)
        if is_arithmetic(node):
            values = self._formula(site, node, name)
            noting = _hook("note", site, values)
            watched = _hook("note", site, self._reporting(site, values))
            reporting = ast.IfExp(_is_watching(site), watched, noting)
        elif isinstance(node, ast.Compare) and isinstance(reporting, ast.Call):
            # It may be `random() < epsilon`, which reports between the spells too, but with its sides left as they are.
            noting = ast.Call(reporting.func, [reporting.args[0], *copy.deepcopy([node.left, *node.comparators])], [])
            reporting = ast.IfExp(_is_watching(site), reporting, noting)
        return ast.copy_location(ast.IfExp(_switch(site), reporting, node), node)

    def _reporting(self, site: Site, node: ast.expr) -> ast.expr:
        return _Reporting(self._sites, site).visit(copy.deepcopy(node))  # type: ignore[no-any-return]

    def _formula(self, site: Site, node: ast.expr, name: str) -> ast.expr:
        formula = ShownExpression(node, name, self._file)
        site.formula = formula.entry
        return formula.values

    def _assignment(self, node: ast.Assign | ast.AugAssign) -> ast.stmt:
        """Return an assignment in its three forms: as it was written, noting its formula, and watched closely."""
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        name = ast.unparse(target)
        if not _may_write_a_table(node):
            node.value = self._expression(node.value, name)
            return node
        container, _ = split_index(target)
        sign = SIGNS[type(node.op)] if isinstance(node, ast.AugAssign) else ""
        site = self._site(node, target=name, table=ast.unparse(container), sign=sign)
        site.operator = _IN_PLACE[type(node.op)] if isinstance(node, ast.AugAssign) else None
        self._sites.keep(site, NOTING)
        values = self._formula(site, node.value, name)
        watched = self._write(site, self._reporting(site, target), self._reporting(site, values))
        either = ast.If(_is_watching(site), [watched], [self._write(site, target, values)])
        return ast.copy_location(ast.If(_switch(site), [either], [node]), node)

    def _write(self, site: Site, target: ast.expr, values: ast.expr) -> ast.stmt:
        """Return a statement in which a hook does the assignment, in Python's own order: for +=, left side first."""
        container, keys = split_index(copy.deepcopy(target))
        if not keys:  # `Q += …`
            container.ctx = ast.Load()  # type: ignore[attr-defined]
            return ast.Assign([copy.deepcopy(target)], _hook("change", site, container, values))
        if site.operator:
            return ast.Expr(_hook("add", site, _hook("fetch", site, container, _as_values(keys)), values))
        return ast.Expr(_hook("write", site, values, container, _as_values(keys)))
