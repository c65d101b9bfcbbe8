"""A planner's backup is the expected reward plus γ times the expected value of the next state."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.scripts.checks.intent import GAMMA, named_number
from rl_tui_agents.scripts.checks.wording import fault
from rl_tui_agents.scripts.code import Code, copies_in, names_in, statements_in, targets_of
from rl_tui_agents.scripts.flaws import Fit, Flaw, first, mostly, steady
from rl_tui_agents.scripts.layout import spell
from rl_tui_agents.scripts.tracer.log import UNKNOWN, as_number
from rl_tui_agents.scripts.tracer.rewriting import last_name, split_index
from rl_tui_agents.scripts.training import Training
from rl_tui_agents.scripts.updates import Updates

_MOST_BACKUPS = 1000


def goes_in_order(run: Training) -> bool:
    """Tell whether a learner goes through its cells in the same order again and again, as a planner does."""
    cells = run.stretch.writes["cell"][run.update[run.updated]]
    cells = cells[np.diff(cells, prepend=UNKNOWN) != 0]  # a learner that is stuck repeats itself too
    order = np.argsort(cells[:-1], kind="stable")
    is_same_cell = np.diff(cells[:-1][order]) == 0
    return len(np.unique(cells)) > 2 and mostly(np.diff(cells[1:][order]) == 0, is_same_cell, share=0.9, least=1)


def is_a_planner(run: Training) -> bool:
    """Tell whether a learner sweeps its states without sampling. One that reads only its own cells seems to blend."""
    updates = run.updates
    if "world" not in run.table:
        rewards = len(np.unique(np.column_stack([updates.row, updates.rest.round(9)]), axis=0))
        samples_nothing = rewards <= min(4 * len(np.unique(updates.row)), updates.size / 2)
        if run.has_steps or updates.terms.any() or not (updates.reads_old.any() and samples_nothing):
            return False
    return goes_in_order(run)


def _discounts(updates: Updates) -> Floats:
    """Return the weight of all next states together, which is γ unless an outcome ends the episode."""
    return np.asarray(updates.old_weight + updates.future_weight + updates.stray_weight)


def fit_planner(run: Training) -> Fit:
    updates = run.updates.where(run.updates.terms > 0)
    discounts = _discounts(updates)
    gamma = steady(discounts[discounts > 0.999 * discounts.max()]) if updates.size else None
    # A backup that has read far more values than went into it has tried the other actions too.
    reads = np.bincount(
        np.searchsorted(run.stretch.writes["tick"], run.reads["tick"]), minlength=len(run.stretch.writes)
    )
    if ((updates.pick != 0) | (reads[updates.write] > 2 * (updates.terms + updates.reads_old) + 3)).mean() > 0.3:
        return Fit("value-iteration", None, gamma)
    # Under one policy each sweep changes less than the one before, so a larger change means a new policy.
    writes = run.stretch.writes
    changes = np.zeros(run.episode[-1] + 1)
    np.maximum.at(changes, run.episode[run.stretch.step_of_write], abs(np.nan_to_num(writes["new"] - writes["old"])))
    is_improved = run.reads["pick"].any() or (changes[2:] > 1.5 * changes[1:-1] + 1e-9).any()
    return Fit("policy-iteration" if is_improved else "policy-evaluation", None, gamma)


def _first_sum(run: Training, updates: Updates) -> int:
    sources = [each for each in run.trace.described["sources"] if each["site"] == updates.site[0]]
    return int(sources[0]["first"] if sources else updates.made_at[0])


def check_backups(run: Training) -> Iterator[Flaw]:
    updates = run.updates.where(run.updates.reads_old | (run.updates.terms > 0))
    if not updates.size:
        return
    every = np.ones(updates.size, bool)
    discounts = _discounts(updates)
    looking = updates.where(updates.terms > 0)
    code = Code.of(
        run.trace, looking.added_at.max() if looking.size and looking.added_at.max() >= 0 else _first_sum(run, updates)
    )
    if mostly(discounts > 1.011, every, share=0.5):  # 0.33 and 0.34 are often written for a third
        at = first(discounts > 1.011)
        yield fault("backup-too-heavy", code, updates.step[at], number=discounts[at])
    if not looking.size:
        yield fault("backup-reads-itself", code, updates.step[0], state=run.state_name(updates.row[0]))
    lowest = run.reads["site"][run.reads["pick"] < 0]
    # In a world of its own, a planner may count costs. Then it takes the lowest everywhere.
    if len(lowest) and ("P" in run.world or (run.reads["pick"] > 0).any()) and (updates.pick <= 0).all():
        yield fault("picks-the-worst", Code.of(run.trace, int(lowest[0])), updates.step[0])
    if "P" in run.world and not run.layout.has_actions and (looking.future_row != UNKNOWN).any():
        yield from _check_against_world(run, looking.where(slice(_MOST_BACKUPS)), code)
    if looking.size and 0 < discounts.max() < 0.9 * (gamma := _named_gamma(run, looking, code)):
        yield fault("backup-too-light", code, updates.step[0], number=discounts.max(), gamma=gamma)


def _named_gamma(run: Training, updates: Updates, backup: Code) -> float:
    """Return the number that a backup calls γ, or 0 if that is not known."""
    if named := named_number(run, updates, GAMMA):
        return float(named[1].min())
    for name in filter(GAMMA.fullmatch, names_in(backup.statement)):
        values = [getattr(each, "value", None) for each in backup.assignments(name)]
        is_looped_over = any(
            name in names_in(loop.target) for loop in ast.walk(backup.tree) if isinstance(loop, ast.For)
        )
        if (
            len(values) == 1
            and isinstance(values[0], ast.Constant)
            and not (name in backup.parameters or is_looped_over)
        ):
            return as_number(values[0].value)
    return 0.0


def _check_against_world(run: Training, updates: Updates, code: Code) -> Iterator[Flaw]:
    rows = list(run.layout.rows)
    if not all(len(rows[row]) == 1 and rows[row][0] in range(len(run.world["P"])) for row in updates.row.tolist()):
        return
    actions = [run.world["P"][rows[row][0]] for row in updates.row.tolist()]
    is_uncertain = np.array([min(len({each[1] for each in outcomes}) for outcomes in row) > 1 for row in actions])
    if mostly(updates.terms + updates.reads_old == 1, is_uncertain):
        at = first(is_uncertain)
        yield fault("backup-one-outcome", code, updates.step[at], state=run.state_name(updates.row[at]))
    rewards = np.array([[sum(chance * reward for chance, _, reward, _ in each) for each in row] for row in actions])
    gamma = _discounts(updates).max()
    is_paid = (rewards != 0).all(axis=1) | ((rewards != 0).any(axis=1) & (updates.pick > 0))
    is_wrong = ~np.isclose(updates.rest[:, np.newaxis], rewards, atol=1e-6).any(axis=1) | (abs(updates.rest) < 1e-9)
    unweighed = np.array([[sum(outcome[2] for outcome in each) for each in row] for row in actions])
    for mistaken in (0 * rewards, -rewards, gamma * rewards, unweighed):
        is_mistaken = np.isclose(updates.rest[:, np.newaxis], mistaken, atol=1e-6).any(axis=1)
        among = is_paid | (abs(updates.rest) > 1e-9)
        if mostly(is_wrong & is_mistaken, among, share=1, least=2):
            at = first(among)
            facts = {"used": np.round(updates.rest[at], 9), "reward": rewards[at].max()}
            yield fault("backup-reward", code, updates.step[at], state=run.state_name(updates.row[at]), **facts)


def check_sweeps(run: Training, fit: Fit) -> Iterator[Flaw]:
    """Look at what a planner does with its backups: it takes the best, sweeps until all settle, and improves."""
    update = Code.of(run.trace, run.update_site)
    is_named_so = re.search("value.?iter", getattr(update.scope, "name", ""), re.IGNORECASE)
    if is_named_so and fit.rule != "value-iteration" and {"mean", "average"} & names_in(update.statement):
        yield fault("backup-averages", update, 0)
    yield from _check_stopping(run, update)
    yield from _check_improvement(run)


def check_old_values_are_kept(run: Training) -> Iterator[Flaw]:
    """Look for `old = values` before a sweep that writes in place. Then their difference is always 0."""
    update = Code.of(run.trace, run.table["site"])
    table = run.table["name"].rpartition(".")[2]
    for loop in update.around(ast.While | ast.For):
        for statement in loop.body:
            names = {name for pair in copies_in(statement) for name in pair}
            is_only_copy = sum(len(update.assignments(name, loop)) for name in names) == 1
            if table in names and is_only_copy and statement.lineno < update.line and _subtracts(loop, names):
                yield fault("old-values-not-copied", update.at(statement), 0)


def _subtracts(loop: ast.AST, names: set[str]) -> bool:
    differences = (each for each in ast.walk(loop) if isinstance(each, ast.BinOp) and isinstance(each.op, ast.Sub))
    return any({last_name(split_index(side)[0]) for side in (each.left, each.right)} == names for each in differences)


def _check_stopping(run: Training, update: Code) -> Iterator[Flaw]:
    """Look for a last sweep in which the last state had settled, and others had not."""
    changes = abs(np.nan_to_num(run.stretch.writes["new"] - run.stretch.writes["old"]))
    last_sweep = changes[run.episode[run.stretch.step_of_write] == run.episode[run.updated[-1]]]
    if last_sweep.max() <= last_sweep[-1]:
        return
    # The change is kept anew for each state, and tested only after the loop over states.
    inside = statements_in(update.loop)
    tests = [
        each.test for each in ast.walk(update.scope) if isinstance(each, ast.If | ast.While) and each not in inside
    ]
    for statement in inside:
        value = getattr(statement, "value", None)
        names = {each.id for each in targets_of(statement) if isinstance(each, ast.Name)}
        is_read_inside = any(names & names_in(getattr(each, "value", getattr(each, "test", None))) for each in inside)
        is_plain = isinstance(statement, ast.Assign) and statement in getattr(update.loop, "body", ())
        if is_plain and last_name(value) in ("abs", "fabs") and names & names_in(*tests) and not is_read_inside:
            yield fault("stops-on-last-state", update.at(statement), run.updated[-1], change=last_sweep.max())


def _check_improvement(run: Training) -> Iterator[Flaw]:
    """Look for a discounted value that is read for every action of a state, and is always that state's own."""
    reads = run.reads[run.reads["pick"] == 0]
    writes_before = np.searchsorted(run.stretch.writes["tick"], reads["tick"])
    for site in np.unique(reads["site"]).astype(int).tolist():
        is_own = reads["site"] == site
        keys = reads["key"][is_own & (writes_before == writes_before[is_own][0])]
        different = len(np.unique(keys))
        is_one_by_one = np.count_nonzero(np.diff(keys)) == different - 1 and len(keys) >= 2 * different > 8
        code = Code.of(run.trace, site)
        if is_one_by_one and any(_discounts_it(each, code) for each in ast.walk(code.statement or code.node)):
            yield fault("backup-reads-itself", code, None, state=spell(run.layout.parts(int(keys[0]))))


def _discounts_it(node: ast.AST, read: Code) -> bool:
    """Tell whether a node is γ times this read."""
    is_a_product = (
        isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) and read.node in (node.left, node.right)
    )
    return is_a_product and any(map(GAMMA.fullmatch, names_in(node)))
