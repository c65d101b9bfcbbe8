"""The lines that are to blame for a wrong choice of actions, around a test such as `if random() < epsilon`."""

import ast

from rl_tui_agents.checking.acting import Acting
from rl_tui_agents.checking.code import Code, Loop, Variable, names_in, nodes_in


def _sides(acting: Acting) -> tuple[ast.expr | None, ast.expr | None]:
    """Return the two sides of the test against ε: the draw, and the threshold."""
    for test in nodes_in(acting.test.node, ast.Compare):
        left, right = test.left, test.comparators[0]
        return (left, right) if acting.run.sites[acting.site]["draws_first"] else (right, left)
    return None, None


def draw(acting: Acting) -> Code:
    """Return the line `u = random()` before `if u < epsilon`, or else that test."""
    drawn, _ = _sides(acting)
    return (isinstance(drawn, ast.Name) and acting.test.latest_assignment(drawn.id)) or acting.test


def change_of_epsilon(acting: Acting) -> Code:
    """Return a line such as `epsilon *= decay`. Where ε is a parameter, the caller's name for it is looked for."""
    for name in sorted(names_in(_sides(acting)[1]) - {"self"}):
        code, given = acting.test.argument(name) or (acting.test, None)
        for variable in sorted(names_in(given)) or [name]:
            changes = [code.at(each) for each in code.assignments(variable) if _is_a_change(code.at(each))]
            if changes:
                return max(changes, key=lambda each: bool(each.loop))
    return acting.test


def _is_a_change(code: Code) -> bool:
    """Tell whether an assignment is like `epsilon *= decay`, and not like a first `epsilon = 1`."""
    is_worked_out = isinstance(code.statement, ast.AugAssign) or any(
        nodes_in(code.statement, kind) for kind in (ast.BinOp, ast.Call)
    )
    follows_a_loop = any(isinstance(each, Loop) for each in code.before(code.scope))  # it has lost its indent
    return bool(is_worked_out and (code.loop or code.is_in_a_helper or follows_a_loop))


def random_action(acting: Acting) -> Code:
    """Return the first call in the branch that explores, such as `rng.integers(4)`, or a helper's last line."""
    test = acting.test
    for choice in test.around(ast.If | ast.IfExp):
        branch = choice.body if acting.explores_if else choice.orelse
        if not branch:  # the other branch has returned
            branch = [each for each in test.after(test.scope) if each.lineno > choice.end_lineno]
        nodes = branch if isinstance(branch, list) else [branch]
        calls = [call for node in nodes for call in nodes_in(node, ast.Call)]
        helper = test.function_of(calls[0]) if calls and "action_space" not in names_in(calls[0]) else None
        return helper.at(helper.scope.body[-1]) if helper else test.at_first_of(calls)
    return test


def call_in_training(acting: Acting, code: Code) -> Code | None:
    """Return the call that leads to some code from the loop of steps. Other learners may call it too."""
    loop = acting.run.step_code.loop
    return next((call for call in code.callers() if loop and call.loop is loop), None)


def where_state_is_given(acting: Acting, greedy_line: Code) -> Code:
    """Return the call, such as `choose(s)`, that tells the argmax which state to look at, or else the argmax."""
    passed = filter(None, map(greedy_line.argument, sorted(names_in(greedy_line.statement))))
    calls = [call for call, given in passed if isinstance(given, Variable)]
    return (call_in_training(acting, greedy_line) or calls[0]) if calls else greedy_line
