"""The lines that are to blame for a wrong sum, in an update that may be spread over several statements.

In these three lines, the first is `first_sum` and `target_line`, the second `error_line`, and the third `last_sum`:

`target = r + gamma * max(Q[s2])`
`error = target - Q[s, a]`
`Q[s, a] += alpha * error`
"""

import ast
import re

from rl_tui_agents.checking.blame.variables import first_value, where_given, where_made
from rl_tui_agents.checking.code import Code, Variable, names_in, operations_in, owners_of
from rl_tui_agents.checking.formulas import formulas_of, part_with
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.tracer.rewriting import last_name

_ERROR = re.compile(r"err|delta|diff|^td$|δ", re.IGNORECASE)


def first_sum(run: TrainingRun, updates: Updates) -> Code:
    """Return the first statement that works on the value of these updates."""
    firsts = (each["first"] for each in run.recording.described["sources"] if each["site"] == updates.site[0])
    return run.code(next(firsts, updates.site[0]))


def last_sum(run: TrainingRun, updates: Updates) -> Code:
    return run.code(updates.made_at[0])


def target_line(run: TrainingRun, updates: Updates) -> Code:
    """Return where the future is added to the reward."""
    return run.code(updates.added_at[0]) if updates.added_at[0] != UNKNOWN else last_sum(run, updates)


def use_of_future(run: TrainingRun, updates: Updates) -> Code:
    part = part_with(run, updates, updates.future) if updates.future.any() else None
    return part.code if part else target_line(run, updates)


def error_line(run: TrainingRun, updates: Updates) -> Code:
    """Return the statement that should subtract the old value: the one named as an error, or else the last."""
    for formula in formulas_of(run, updates)[::-1]:
        if _ERROR.search(formula.name) and "target" not in formula.name.lower():
            return formula.code
    return last_sum(run, updates)


def where_reward_is_given(run: TrainingRun, updates: Updates) -> Code:
    """Return the statement that puts the reward in, which may be the call of the update's function."""
    part = part_with(run, updates, updates.reward)
    return where_given(part.code, part.text) if part else target_line(run, updates)


def where_reward_is_made(run: TrainingRun, updates: Updates) -> Code:
    part = part_with(run, updates, updates.reward)
    return where_made(part.code, part.text) if part else target_line(run, updates)


def setting_of(run: TrainingRun, updates: Updates, number: float | None) -> Code:
    """Return where the variable that holds this number gets its value."""
    part = None if number is None else part_with(run, updates, number)
    return first_value(part.code, part.name) if part and part.name.isidentifier() else last_sum(run, updates)


def first_factor(code: Code) -> Code:
    """Return the line `alpha = …`, for a statement such as `Q[s, a] += alpha * (…)`."""
    products = operations_in(code.statement, ast.Mult)
    factors = [side for each in products for side in (each.left, each.right) if isinstance(side, Variable)]
    return first_value(code, last_name(factors[0])) if factors else code


def use_of_list(code: Code) -> Code:
    """Return the next statement that uses the list in `outcomes.append(…)`. Any other code is returned as it is."""
    lists = names_in(*owners_of(code.statement, "append"))
    return code.at_first_of(each for each in code.after(code.scope) if lists & names_in(each) - {"self"})


def test_around(code: Code) -> Code:
    """Return the nearest `if` around some code, such as `if not done`."""
    return code.at_first_of(each for each in code.around(ast.If | ast.IfExp) if names_in(each.test))


def other_branch(code: Code) -> Code:
    """Return the first statement in the other branch of the `if` around some code, or else that code."""
    for choice in code.around(ast.If):
        return code.at_first_of(choice.orelse if code.statement in choice.body else choice.body)
    return code
