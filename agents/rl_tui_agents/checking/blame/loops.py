"""The lines that are to blame for a fault in the loop of steps: its start, its end, and what it carries over.

`step` is the code `s2, r, terminated, truncated, _ = env.step(a)`, and `read` is a read of the future, as `Q[s2]` is.
"""

import ast

from rl_tui_agents.checking.blame.variables import first_value, mixed_up_call, where_chosen
from rl_tui_agents.checking.code import (
    Code,
    copies_in,
    names_in,
    nodes_in,
    owners_of,
    parts_of,
    statements_in,
    targets_of,
    value_of,
)
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.tracer.rewriting import last_name, split_index


def _resets(statement: ast.AST) -> bool:
    return "reset" in names_in(value_of(statement))


def _leaves(statement: ast.AST) -> bool:
    return any(isinstance(each, ast.Break | ast.Return | ast.Continue) for each in ast.walk(statement))


def _is_an_exit(statement: ast.AST) -> bool:
    return isinstance(statement, ast.If) and _leaves(statement)


def _names_tested(loop: ast.AST | None) -> set[str]:
    return names_in(loop.test) if isinstance(loop, ast.While) else set()


def arguments_of(step: Code) -> list[ast.expr]:
    """Return what a call of the world is given. The action comes last."""
    return next((call.args for call in nodes_in(step.node, ast.Call) if call.args), [])


def reset_before(step: Code) -> Code:
    return step.at_first_of(filter(_resets, step.before(step.scope)))


def first_state(step: Code) -> Code:
    """Return the line `s = start`, for a world that is called as `step(s, a)`."""
    given = arguments_of(step)
    return first_value(step, last_name(given[0])) if given else step


def first_state_of(update: Code) -> Code:
    """Return the line `s = start`, for an update of `Q[s, a]`."""
    keys = [key for target in targets_of(update.statement) for key in split_index(target)[1]]
    names = [each.id for key in keys for each in nodes_in(parts_of(key)[0], ast.Name)]
    return first_value(update, names[0]) if names else update


def flag_of_loop(step: Code) -> Code:
    """Return where the flag in `while not done` is set before that loop."""
    loop = step.at(step.loop)
    setters = filter(None, map(loop.latest_assignment, sorted(_names_tested(step.loop))))
    return min(setters, key=lambda each: bool(each.loop), default=loop)  # one outside all loops comes first


def end_test(step: Code) -> Code:
    """Return the first line that uses a step's flags, such as `done = terminated or truncated` or `if done: break`."""
    flags = {last_name(each) for each in targets_of(step.statement)[2:4]} - {"_"}  # after the state and the reward
    for statement in step.after(step.loop):
        test = getattr(statement, "test" if _is_an_exit(statement) else "value", None)
        if isinstance(test, ast.BoolOp | ast.Name | ast.UnaryOp) and names_in(test) & flags:
            return step.at(statement)
    return step.at(step.loop) if _names_tested(step.loop) & flags else step


def first_exit(step: Code) -> Code:
    return end_test(step).at_first_of(each for each in statements_in(step.loop) if _leaves(each) or _resets(each))


def last_exit(step: Code) -> Code:
    return step.at(step.loop).at_first_of(filter(_is_an_exit, reversed(statements_in(step.loop))))


def only_exit(update: Code) -> Code | None:
    """Return an `if done: break` between the move and the update, if it is the only way in which the loop is left."""
    exits = [each for each in statements_in(update.loop) if isinstance(each, ast.If) and nodes_in(each, ast.Break)]
    if len(exits) != 1 or exits[0].end_lineno >= update.line:  # type: ignore[operator]
        return None
    test = update.at(exits[0])
    moved = names_in(*(target for each in test.before(update.loop) for target in targets_of(each)))
    return test if moved & names_in(exits[0].test) else None


def guard_of_update(run: TrainingRun) -> Code:
    """Return the last `if` that can keep the update from running, or else the update."""
    update = run.update_code
    calls = [call for call in update.callers() if call.loop is run.step_code.loop]  # not those that replay old steps
    for code in (update, *calls, update.in_its_loop):
        for statement in code.before(code.loop or code.scope):
            if _is_an_exit(statement) or statement in code.around(ast.If):
                return code.at(statement)
    return update.in_its_loop


def missing_advance(step: Code, update: Code, read: Code) -> Code:
    """Return the reversed line `s2 = s`, or else a line like `a = a2` beside which `s = s2` belongs, or the update."""
    loop = step.loop or update.in_its_loop.loop
    next_state_names = names_in(read.node, *targets_of(step.statement)[:1])
    reversed_copies = [each for each in step.after(loop) if next_state_names & copies_in(each).keys()]
    copies = reversed_copies or list(filter(copies_in, update.in_its_loop.after(loop)))
    return step.at(copies[-1]) if copies else update


def early_advance(update: Code, read: Code) -> Code | None:
    """Return a statement such as `state = next_state` that comes before the update, with nothing to undo it."""
    in_loop = update.in_its_loop
    used = names_in(in_loop.statement, read.statement)
    for statement in in_loop.before(in_loop.loop):
        for state, next_state in copies_in(statement).items():
            sets_state, sets_next = in_loop.latest_assignment(state), in_loop.latest_assignment(next_state)
            is_set_outside = sets_next and not sets_next.loop  # as for `state = start`
            # Either variable may get a new value between that statement and the update.
            is_undone = any(each and each.line > statement.lineno for each in (sets_state, sets_next))
            if {state, next_state} <= used and not (is_set_outside or is_undone):
                return in_loop.at(statement)
    return None


def missing_carry(read: Code) -> Code:
    """Return `next_action = action`, which is written the wrong way round, or else the choice of the next action."""
    chosen = where_chosen(read)
    names = set(map(last_name, targets_of(chosen.statement)))
    return chosen.at_first_of(each for each in chosen.after(chosen.in_its_loop.loop) if names & copies_in(each).keys())


def second_choice(run: TrainingRun, read: Code) -> Code:
    """Return the extra `a = choose(s)` in a SARSA's loop, or else the line that chooses `a2`."""
    step = run.step_code
    given = arguments_of(step) if run.has_steps else []
    played = given[-1] if given else targets_of(step.statement)[0]
    if isinstance(played, ast.Call) and last_name(played) != "int":  # as in `env.step(choose(s))`
        return step
    if isinstance(played, ast.Subscript):  # the action is the last index, as in `Q[s, a]` or `moves[a]`
        played = parts_of(split_index(played)[1][-1])[-1]
    name = last_name(played)
    afresh = [each for each in step.assignments(name, step.loop) if step.loop and name not in copies_in(each)]
    afresh.sort(key=lambda each: each.lineno < step.line)  # one before the step may be another rule's
    return mixed_up_call(read) or (step.at(afresh[0]) if afresh else where_chosen(read))


def where_steps_are_logged(step: Code) -> Code:
    calls = (each for each in step.after(step.loop) if isinstance(each, ast.Expr))
    return step.at_first_of(each for each in calls if "append" in names_in(each))


def list_of_steps(step: Code) -> Code:
    """Return the line `steps = []`, which makes the list that an episode's steps are appended to."""
    logged = where_steps_are_logged(step)
    if logged is step:  # a method may do the appending
        logged = next((each for each in _called_after(step) if "append" in names_in(each.node)), step)
    return first_value(logged, last_name(next(iter(owners_of(logged.node, "append")), None)))


def _called_after(step: Code) -> list[Code]:
    """Return the statements of the script's functions that the loop calls after a step."""
    calls = [call for each in step.after(step.loop) for call in nodes_in(each, ast.Call)]
    return [function.at(each) for call in calls if (function := step.function_of(call)) for each in function.scope.body]


def replaying_call(run: TrainingRun, update: Code) -> Code:
    """Return the call that replays, where real and replayed steps share one function. It is in one more loop."""
    callers = sorted(update.callers(), key=lambda call: (not call.was_running(run.span.tables[0]), not call.loop))
    return callers[0] if len(callers) > 1 and not update.loop else update


def state_stored_as_next(update: Code) -> Code | None:
    """Return a statement such as `model[s, a] = (r, s)`, which stores a state as its own successor."""
    for statement in statements_in(update.tree):
        value = value_of(statement)
        keys = [key for target in targets_of(statement) for key in split_index(target)[1]]
        if isinstance(value, ast.Tuple | ast.List) and (names_in(*keys) - {"self"}) & names_in(value):
            return update.at(statement)
    return None
