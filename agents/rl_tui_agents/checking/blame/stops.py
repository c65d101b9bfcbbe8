"""The lines that are to blame for a planner that stops too soon."""

import ast

from rl_tui_agents.checking.code import Code, copies_in, names_in, nodes_in, targets_of, value_of
from rl_tui_agents.tracer.rewriting import last_name


def _ends_the_loop(statement: ast.AST) -> bool:
    return isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Break | ast.Return)


def wrong_stopping_line(test: Code, loop: Code, setters: list[ast.stmt], is_smaller: bool) -> Code:
    """Return the line that spoils a test such as `if delta < theta: break`.

    That is the test if it is reversed, else a `delta = 0` in an inner loop, else the last line that works out `delta`.
    `setters` are the assignments to `delta`, and `is_smaller` says that the test is true for a small one.
    """
    goes_on_if_small = test.statement is loop.node and is_smaller  # `while delta < theta`
    stops_if_large = _ends_the_loop(test.statement) and not is_smaller  # `if delta > theta: break`
    if goes_on_if_small or stops_if_large:
        return test
    constants = [each for each in setters if isinstance(value_of(each), ast.Constant)]
    set_back_too_often = [each for each in constants if loop.at(each).loop is not loop.node]
    worked_out = [each for each in reversed(setters) if each not in constants]
    return test.at_first_of(set_back_too_often + worked_out)


def test_of_policies(loop: Code) -> Code:
    """Return the line that ends a loop over policies too soon.

    That is a `stable = True` in an inner loop, else an `old = policy` with no copy, else the test of the two policies.
    """
    exits = [each for each in nodes_in(loop.node, ast.If) if _ends_the_loop(each) and loop.at(each).loop is loop.node]
    flags = names_in(*(each.test for each in exits), getattr(loop.node, "test", None))
    setters = [each for name in flags for each in loop.assignments(name, loop.node)]
    for setter in setters:
        if loop.at(setter).loop is not loop.node and _is_unconditional(loop.at(setter)):
            return loop.at(setter)
    called = names_in(*(each.func for each in nodes_in(loop.node, ast.Call)))
    functions = [each for each in nodes_in(loop.tree, ast.FunctionDef) if each.name in called]
    for part in (loop.node, *reversed(functions)):
        for node in ast.walk(part):
            sides = _sides_of_equality(node)
            if len(sides) == 2 and all(map(names_in, sides)):
                test = loop.at(node)
                sources = filter(None, map(test.latest_assignment, map(last_name, sides)))
                return next(filter(_gives_a_second_name, sources), test)
    return loop.at_first_of(exits)


def _is_unconditional(code: Code) -> bool:
    return isinstance(value_of(code.statement), ast.Constant) and code.statement in getattr(code.loop, "body", ())


def _sides_of_equality(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq):
        return [node.left, *node.comparators]
    return node.args[:2] if isinstance(node, ast.Call) and last_name(node) in ("array_equal", "allclose") else []


def _gives_a_second_name(code: Code) -> bool:
    """Tell whether a statement is like `old = policy`, or like `old = policy = …`."""
    statement = code.statement
    return bool(copies_in(statement)) or (len(targets_of(statement)) > 1 and len(statement.targets) > 1)
