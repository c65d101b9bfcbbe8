"""A planner sweeps until its values have settled, and improves its policy until that stays the same."""

import ast
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, RecordArray
from rl_tui_agents.checking.blame import sweeps
from rl_tui_agents.checking.blame.tables import table_name
from rl_tui_agents.checking.code import Code, Loop, copies_in, names_in, nodes_in, value_of
from rl_tui_agents.checking.definitions import Definitions
from rl_tui_agents.checking.endings import was_learning
from rl_tui_agents.checking.evidence import fault
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.checking.readings import range_of, values_of
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.tracer.rewriting import last_name, split_index

_LARGEST_TOLERANCE = 0.5  # a larger bound is on something else, such as a count
_FEWEST_STATES = 9  # in a smaller world, the first policy may well be the best


class Sweeps:
    """A planner's sweeps, and the loops around them."""

    def __init__(self, run: TrainingRun) -> None:
        self._run = run
        writes = run.excerpt.writes[run.excerpt.writes["site"] == run.update_site]
        firsts = np.flatnonzero(writes["cell"] == writes["cell"][:1])
        self.changes = np.split(_changes(writes), firsts[1:])  # of each cell, in each sweep
        self._ticks = writes["tick"][firsts]

        # The loop of sweeps can stop early, or else begins less often than there are sweeps, unlike one over states.
        from_here = list(dropwhile(lambda loop: not (_can_stop_early(loop) or self._repeats(loop)), run.loops))
        self.loop = from_here[0] if from_here else None
        self.outer_loops = from_here[1:]

    def _repeats(self, loop: Code) -> bool:
        return 0 < len(self._starts(loop)) < len(self.changes)

    def _starts(self, loop: Code) -> Floats:
        """Return the ticks at which a loop has begun."""
        starts = self._run.excerpt.rows("resets")
        sites = [site for site in np.unique(starts["site"]) if self._run.code(site).node is loop.node]
        return np.asarray(starts["tick"][np.isin(starts["site"], sites)])

    @property
    def evaluations(self) -> int:
        """Return how often the loop of sweeps has begun, which is once for each policy. It is 0 if not known."""
        return len(self._starts(self.loop)) if self.loop else 0

    def last_sweeps(self) -> dict[int, int]:
        """Return the sweeps after which their loop has ended, each with the number that the loop had made."""
        starts = self._starts(self.loop)[1:] if self.loop else np.empty(0)
        ends = np.unique([*np.searchsorted(self._ticks, starts), len(self._ticks)])
        return dict(zip((ends - 1).tolist(), np.diff(ends, prepend=0).tolist(), strict=True))


def _changes(writes: RecordArray) -> Floats:
    """Return how much each write has changed its cell. A sweep may fill a new array, so `old` would not do."""
    order = np.argsort(writes["cell"], kind="stable")
    is_again = np.diff(writes["cell"][order]) == 0
    before = np.nan_to_num(writes["old"])
    before[order[1:][is_again]] = writes["new"][order[:-1][is_again]]
    return np.asarray(abs(writes["new"] - before))


def _can_stop_early(loop: Code) -> bool:
    exits = [*nodes_in(loop.node, ast.Break), *nodes_in(loop.node, ast.Return)]
    return isinstance(loop.node, ast.While) or any(loop.at(each).loop is loop.node for each in exits)


def check_old_values_are_kept(run: TrainingRun) -> Iterator[Finding]:
    """Look for `old = values` before a sweep that writes in place. Then their difference is always 0."""
    update = run.code(run.table["site"])
    table = table_name(run.recording, run.table["site"])
    for loop in update.around(Loop):
        differences = [each for each in nodes_in(loop, ast.BinOp) if isinstance(each.op, ast.Sub)]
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
    made = Sweeps(run)
    ending = run.recording.ending.get("kind")
    has_raised_later = ending == "raised" and "stack" in run.recording.ending and not was_learning(run.recording)
    has_gone_on = ending == "finished" or has_raised_later or run.span.stop < run.recording.steps
    # After an update of a whole array, other statements may set some of its values back before they are compared.
    is_changed_afterwards = run.writes_whole_table and (run.excerpt.writes["site"] != run.update_site).any()
    has_whole_sweeps = len(made.changes[-1]) == len(made.changes[0])
    if not (made.loop and run.is_seen_to_its_end and has_gone_on and has_whole_sweeps) or is_changed_afterwards:
        return
    definitions = Definitions(run.recording)
    limit = _most_rounds(definitions, made.loop)
    # The first sweep for a new policy may start from a fresh table, so how much that one has changed is not known.
    ends = [sweep for sweep, count in made.last_sweeps().items() if count < limit - 1 and (count > 1 or not sweep)]
    if ends and _can_stop_early(made.loop):
        yield from _stops_too_soon(run, definitions, made.loop, max(made.changes[sweep].max() for sweep in ends))
    policies = next(filter(_can_stop_early, made.outer_loops), None)
    is_improved_once = made.evaluations == 1 and not run.updates.pick.any() and len(made.changes[0]) >= _FEWEST_STATES
    if policies and is_improved_once and _most_rounds(definitions, policies) > 1:
        yield fault("stops-after-one-policy", sweeps.test_of_policies(policies), run.updated[-1])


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
        is_scaled = (
            operators & {ast.Div, ast.Pow} or names & {"mean", "average", "square", "ptp"} or names >= {"max", "min"}
        )
        is_a_change = (setters or ast.Sub in operators) and not is_scaled
        # Of several arrays that are worked out from one another, the test may be on another one than the table.
        differences: list[Any] = [each for each in (measure, *setters) if nodes_in(each, ast.Sub)]
        is_measured_after = any(each.lineno >= run.update_code.line for each in differences)
        is_named = table_name(run.recording, run.update_site) in names
        is_of_the_table = not run.writes_whole_table or (is_named and is_measured_after)
        if is_a_change and is_of_the_table and 0 < tolerance < min(_LARGEST_TOLERANCE, change / 2):
            blamed = sweeps.wrong_stopping_line(loop.at(measure), loop, setters, is_smaller)
            yield fault("stops-too-soon", blamed, run.updated[-1], change=change, tolerance=tolerance)


def _inequalities(loop: Code) -> Iterator[tuple[ast.expr, ast.expr, bool]]:
    """Yield the sides of each inequality in a loop, both ways round, and whether it says that the first is smaller."""
    for test in nodes_in(loop.node, ast.Compare):
        is_smaller = isinstance(test.ops[0], ast.Lt | ast.LtE)
        if is_smaller or isinstance(test.ops[0], ast.Gt | ast.GtE):
            yield test.left, test.comparators[0], is_smaller
            yield test.comparators[0], test.left, not is_smaller
