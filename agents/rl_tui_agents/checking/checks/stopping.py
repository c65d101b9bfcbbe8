"""A planner sweeps until its values have settled, and improves its policy until that stays the same."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from rl_tui_agents.checking.blame import stops
from rl_tui_agents.checking.blame.tables import table_name
from rl_tui_agents.checking.code import Code, Loop, copies_in, names_in, nodes_in, operations_in, value_of
from rl_tui_agents.checking.definitions import Definitions
from rl_tui_agents.checking.endings import was_learning
from rl_tui_agents.checking.evidence import fault
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.checking.readings import range_of, values_of
from rl_tui_agents.checking.sweeps import Sweeps, can_stop_early
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.tracer.rewriting import last_name, split_index

_LARGEST_TOLERANCE = 0.5  # a larger bound is on something else, such as a count
_SCALING = {"mean", "average", "square", "ptp"}


def check_old_values_are_kept(run: TrainingRun) -> Iterator[Finding]:
    """Look for `old = values` before a sweep that writes in place. Then their difference is always 0."""
    update = run.code(run.table["site"])
    table = table_name(run.recording, run.table["site"])
    for loop in update.around(Loop):
        differences = operations_in(loop, ast.Sub)
        subtracted = [{last_name(split_index(side)[0]) for side in (each.left, each.right)} for each in differences]
        for statement in loop.body:
            names = {*copies_in(statement), *copies_in(statement).values()}
            # With `old = V` and also `V = new` in the loop, the two names are for different arrays.
            setters = [each for name in names for each in update.assignments(name, loop)]
            is_only_copy = all({*copies_in(each), *copies_in(each).values()} == names for each in setters)
            if table in names and names in subtracted and is_only_copy and statement.lineno < update.line:
                yield fault("old-values-not-copied", update.at(statement), 0)


def check_stopping(run: TrainingRun) -> Iterator[Finding]:
    """Look for sweeps that stop too soon, and for `old = policy` with no copy, which ends after one improvement."""
    sweeps = Sweeps(run)
    ending = run.recording.ending.get("kind")
    has_raised_later = ending == "raised" and "stack" in run.recording.ending and not was_learning(run.recording)
    has_stopped_by_itself = ending == "finished" or has_raised_later or run.span.stop < run.recording.steps
    # After an update of a whole array, other statements may set some of its values back before they are compared.
    is_changed_afterwards = run.writes_whole_table and not run.is_main_write.all()
    is_seen_whole = run.is_seen_to_its_end and len(sweeps.changes[-1]) == len(sweeps.changes[0])
    if not (sweeps.loop and is_seen_whole and has_stopped_by_itself) or is_changed_afterwards:
        return
    definitions = Definitions(run.recording)
    limit = _most_rounds(definitions, sweeps.loop)
    # A loop that has used up its limit need not have settled.
    # The first sweep for a new policy may start from a fresh table, so how much that one has changed is not known.
    ends = [last for last, count in sweeps.last_sweeps().items() if count < limit - 1 and (count > 1 or last == 0)]
    if ends and can_stop_early(sweeps.loop):
        yield from _stops_too_soon(run, definitions, sweeps.loop, max(sweeps.changes[last].max() for last in ends))
    policies = next(filter(can_stop_early, sweeps.outer_loops), None)
    is_improved_once = sweeps.evaluations == 1 and not run.updates.pick.any()
    is_large = len(sweeps.changes[0]) >= 9  # in a smaller world, the first policy may well be the best
    if policies and is_improved_once and is_large and _most_rounds(definitions, policies) > 1:
        yield fault("stops-after-one-policy", stops.test_of_policies(policies), run.updated[-1])


def _most_rounds(definitions: Definitions, loop: Code) -> float:
    """Return the number of rounds after which a loop gives up, or 0 if it has such a limit and that is not known."""
    if isinstance(loop.node, ast.For):
        limits = range_of(loop.node)[1:]
    else:
        counters = {last_name(each.target) for each in nodes_in(loop.node, ast.AugAssign) if value_of(each.value) == 1}
        limits = [test.comparators[0] for test in nodes_in(loop.node, ast.Compare) if names_in(test.left) & counters]
    return min((min(values_of(definitions, loop, limit), default=0) for limit in limits), default=np.inf)


def _stops_too_soon(run: TrainingRun, definitions: Definitions, loop: Code, change: float) -> Iterator[Finding]:
    """Look for `delta = abs(new - old)` without its max, or `if delta > theta: break`.

    Either way the loop has ended though `change`, the largest of its last sweep, is far above the tolerance.
    """
    for measure, bound, is_smaller in _inequalities(loop):
        tolerance = max(values_of(definitions, loop, bound), default=0)
        setters = [each for name in names_in(measure) - {"self"} for each in loop.assignments(name, loop.node)]
        operators = {type(node) for each in (measure, *setters) for node in ast.walk(each)}
        names = names_in(measure, *setters)
        # A mean, a square, a ratio or the span of the changes may rightly be small while some change is large.
        is_scaled = operators & {ast.Div, ast.Pow} or names & _SCALING or names >= {"max", "min"}
        is_a_change = (setters or ast.Sub in operators) and not is_scaled
        # Of several arrays that are worked out from one another, the test may be on another one than the table.
        differences: list[Any] = [each for each in (measure, *setters) if nodes_in(each, ast.Sub)]
        is_measured_after = any(each.lineno >= run.update_code.line for each in differences)
        is_named = table_name(run.recording, run.update_site) in names
        is_of_the_table = not run.writes_whole_table or (is_named and is_measured_after)
        if is_a_change and is_of_the_table and 0 < tolerance < min(_LARGEST_TOLERANCE, change / 2):
            blamed = stops.wrong_stopping_line(loop.at(measure), loop, setters, is_smaller)
            yield fault("stops-too-soon", blamed, run.updated[-1], change=change, tolerance=tolerance)


def _inequalities(loop: Code) -> Iterator[tuple[ast.expr, ast.expr, bool]]:
    """Yield the sides of each inequality in a loop, both ways round, and whether it says that the first is smaller."""
    for test in nodes_in(loop.node, ast.Compare):
        is_smaller = isinstance(test.ops[0], ast.Lt | ast.LtE)
        if is_smaller or isinstance(test.ops[0], ast.Gt | ast.GtE):
            yield test.left, test.comparators[0], is_smaller
            yield test.comparators[0], test.left, not is_smaller
