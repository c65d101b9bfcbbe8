"""A planner's backup is the expected reward plus γ times the expected value of the next state."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.checking.blame import sums
from rl_tui_agents.checking.checks.intent import GAMMA, check_unused_settings
from rl_tui_agents.checking.checks.stopping import check_stopping
from rl_tui_agents.checking.code import Code, copies_in, names_in, nodes_in, operations_in, value_of
from rl_tui_agents.checking.definitions import Definitions
from rl_tui_agents.checking.evidence import fault, fault_in_update
from rl_tui_agents.checking.findings import Finding, Fit, first, mostly, steady
from rl_tui_agents.checking.formulas import part_named
from rl_tui_agents.checking.readings import values_of
from rl_tui_agents.checking.sweeps import Sweeps
from rl_tui_agents.checking.timing import goes_in_order
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.checking.verdicts import Judging, Verdict
from rl_tui_agents.recording.table_layout import spell
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.tracer.rewriting import last_name

_MOST_BACKUPS = 1000  # that are compared with the world's table
_HEAVIEST = 1.011  # chances add up to 1, but 0.33 and 0.34 are often written for a third


def is_a_planner(run: TrainingRun) -> bool:
    """Tell whether a learner sweeps its states without sampling."""
    updates = run.updates
    states = len(np.unique(updates.row))
    if run.has_steps:
        return False
    if states == 2 and not run.layout.has_actions:  # two states have no order, so it must take them by turns
        return bool(updates.terms.any() and np.diff(run.row[run.updated]).all())
    if run.is_swept:
        has_one_sweep = updates.size > 2 and len(np.unique(run.excerpt.writes["cell"])) == len(run.excerpt.writes)
        return has_one_sweep or goes_in_order(run)
    # With the bug `V[s] = r + γ * V[s]`, a backup looks like a running mean, but its few rewards keep coming back.
    rewards = len(np.unique(np.column_stack([updates.row, updates.rest.round(9)]), axis=0))
    reads_only_itself = updates.reads_old.any() and not updates.terms.any()
    has_few_rewards = rewards <= min(4 * states, updates.size / 2)
    return bool(reads_only_itself and has_few_rewards and goes_in_order(run))


def judge(run: TrainingRun) -> Judging:
    yield from _backups(run)
    fit = _fit(run)
    yield from _best_is_taken(run, fit)
    yield from check_stopping(run)
    yield from _improvement(run)
    looking = run.updates_with_future
    if looking.size:  # γ may as well come after the sum over outcomes, so its place is in the last statement
        yield from check_unused_settings(run, looking._replace(added_at=looking.made_at), fit)
    return Verdict(fit)


def _discounts(updates: Updates) -> Floats:
    """Return the weight of all next states together, which is γ unless an outcome ends the episode."""
    return np.asarray(updates.old_weight + updates.future_weight + updates.stray_weight)


def _fit(run: TrainingRun) -> Fit:
    """Return a planner's γ and its rule, which is value iteration if its backups take the best of several actions."""
    updates = run.updates_with_future
    discounts = _discounts(updates)
    gamma = steady(discounts[discounts > 0.999 * discounts.max()]) if updates.size else None
    # A backup that has read far more values than went into it has tried the other actions too.
    writes = run.excerpt.writes
    following = np.searchsorted(writes["tick"], run.reads["tick"]).clip(0, len(writes) - 1)
    reads = np.bincount(following, run.reads["key"] != writes["cell"][following], len(writes))
    tries_other_actions = reads[updates.write] > 2 * updates.terms + 3
    if ((updates.pick != 0) | tries_other_actions).mean() > 0.3:
        return Fit("value-iteration", None, gamma)
    return Fit("policy-iteration" if _improves(run) else "policy-evaluation", None, gamma)


def _improves(run: TrainingRun) -> bool:
    """Tell whether a planner picks the best actions and sweeps again, or has a loop in which its policy changes."""
    reads = run.reads[run.reads["pick"] != 0]
    is_among_states = [key != UNKNOWN and not run.layout.parts(int(key)) for key in reads["key"]]  # as in `max(V)`
    picks = reads["tick"][~np.array(is_among_states, bool)]
    if (picks < run.excerpt.writes["tick"][-1]).any():
        return True
    sweeps = Sweeps(run)
    return bool(sweeps.outer_loops) and (sweeps.evaluations > 1 or len(picks) > 0)


def _backups(run: TrainingRun) -> Iterator[Finding]:
    """Look for `total += p * (r + γ * V[s2])` without its `p`, with `V[s]` for `V[s2]`, or with γ twice."""
    updates = run.updates.where(run.updates.reads_old | (run.updates.terms > 0))
    if not updates.size:
        return
    looking = run.updates_with_future
    added = looking.added_at.max(initial=UNKNOWN)
    backup = sums.first_sum(run, updates) if added == UNKNOWN else run.code(added)
    discounts = _discounts(updates)
    is_heavy = discounts > _HEAVIEST
    if mostly(is_heavy, share=0.5):
        last = sums.last_sum(run, updates)
        sums_the_actions = "sum" in names_in(last.statement) and last.line > backup.line and not updates.pick.any()
        blamed = last if sums_the_actions else backup
        yield fault_in_update("backup-too-heavy", blamed, run, updates, is_heavy, number=discounts[first(is_heavy)])
    if not looking.size:
        yield fault_in_update("backup-reads-itself", backup, run, updates, updates.reads_old)
        return
    yield from _worst_action(run, updates)
    if run.has_model and not run.layout.has_actions and (looking.future_row != UNKNOWN).any():
        yield from _against_the_world(run, looking.where(slice(_MOST_BACKUPS)), backup)
    gamma, discounting = _named_gamma(run, looking, backup)
    if 0 < discounts.max() < 0.95 * gamma:
        yield fault("backup-too-light", discounting, updates.step[0], number=discounts.max(), gamma=gamma)


def _worst_action(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `V[s] = min(totals)`, for `V[s] = total` where `best` was meant, or an argmin in the policy."""
    update = run.update_code
    candidates = {value for each in update.before(update.loop) for value in copies_in(each).values()}  # `best = total`
    if last_name(value_of(update.statement)) in candidates and (updates.pick < 0).any() and (updates.pick > 0).any():
        yield fault_in_update("keeps-the-last", update, run, updates, updates.pick < 0)
    lowest = run.reads["site"][run.reads["pick"] < 0]
    # In a world of its own, a planner may count costs. Then it takes the lowest everywhere.
    if len(lowest) and (run.has_model or (run.reads["pick"] > 0).any()):
        pick = run.code(lowest[0])
        picks_an_action = {"index", "argmin"} & names_in(pick.statement)  # a plain `min` may be for something else
        if (updates.pick <= 0).all() or picks_an_action:
            yield fault("picks-the-worst", pick, updates.step[0])


def _named_gamma(run: TrainingRun, updates: Updates, backup: Code) -> tuple[float, Code]:
    """Return the number that a backup calls γ, or 0 if that is not known, and the statement that uses it."""
    if named := part_named(run, updates, GAMMA):
        return float(named.values.min()), backup
    for statement in [backup.statement, *backup.before(backup.loop)]:
        for node in nodes_in(value_of(statement), ast.expr):
            if GAMMA.fullmatch(last_name(node)):
                return min(values_of(Definitions(run.recording), backup, node), default=0.0), backup.at(statement)
    return 0.0, backup


def _against_the_world(run: TrainingRun, updates: Updates, backup: Code) -> Iterator[Finding]:
    """Look for `total = p * (…)` where `+=` was meant. `P[s][a]` lists outcomes as (chance, state, reward, done)."""
    by_key = {(state,): actions for state, actions in enumerate(run.world["P"])}
    keys = list(run.layout.rows)
    states = [by_key.get(keys[row], []) for row in updates.row]
    if not all(states):
        return
    outcomes = [[np.array(each).T for each in actions] for actions in states]
    is_uncertain = np.array([all(np.ptp(reached) for _, reached, _, _ in each) for each in outcomes])
    cannot_end = np.array([not any(ends.any() for *_, ends in each) for each in outcomes])
    if mostly(_discounts(updates) == 0, cannot_end, share=1, min_cases=3) and _discounts(updates).any():
        yield fault("backup-end-reversed", backup, updates.step[first(cannot_end)])
    reads_one_value = updates.terms + updates.reads_old == 1
    if mostly(reads_one_value, is_uncertain):
        yield fault_in_update("backup-one-outcome", sums.use_of_list(backup), run, updates, is_uncertain)
    totals = np.array([[(chances @ paid, paid.sum()) for chances, _, paid, _ in each] for each in outcomes])
    yield from _expected_rewards(run, updates, backup, expected=totals[..., 0], unweighed=totals[..., 1])


def _expected_rewards(
    run: TrainingRun, updates: Updates, backup: Code, expected: Floats, unweighed: Floats
) -> Iterator[Finding]:
    """Look for `r + p * γ * V[s2]`, or a reward left out, subtracted or discounted. Arrays are backups × actions."""

    def uses(rewards: Floats) -> Flags:
        return np.asarray(np.isclose(updates.rest[:, np.newaxis], rewards, atol=1e-6).any(axis=1))

    has_reward = abs(updates.rest) > 1e-9
    # A backup must have a reward if every action pays, or if one does and it takes the best.
    is_paid = (expected != 0).all(axis=1) | ((expected != 0).any(axis=1) & (updates.pick > 0))
    judged = is_paid | has_reward
    is_wrong = ~(uses(expected) & has_reward)
    for mistaken in (0 * expected, -expected, _discounts(updates).max() * expected, unweighed):
        if mostly(is_wrong & uses(mistaken), judged, share=1, min_cases=2):
            at = first(judged)
            facts = {"used": np.round(updates.rest[at], 9), "reward": expected[at].max()}
            yield fault_in_update("backup-reward", backup, run, updates, judged, **facts)


def _best_is_taken(run: TrainingRun, fit: Fit) -> Iterator[Finding]:
    """Look for a mean over the actions, in a function that is named for value iteration."""
    update = run.update_code
    functions = " ".join(getattr(code.scope, "name", "") for code in (update, *run.loops))
    is_named_so = re.search("val(ue)?.?iter", functions, re.IGNORECASE)
    if is_named_so and fit.rule != "value-iteration" and {"mean", "average"} & names_in(update.statement):
        yield fault("backup-averages", update, 0)


def _improvement(run: TrainingRun) -> Iterator[Finding]:
    """Look for `γ * V[s]` in place of `γ * V[s2]` where the policy is improved.

    That line then reads each state several times in a row, and never comes back to it before the next write.
    """
    reads = run.reads[run.reads["pick"] == 0]
    writes_before = np.searchsorted(run.excerpt.writes["tick"], reads["tick"])
    for site in np.unique(reads["site"]):
        is_own = reads["site"] == site
        keys = reads["key"][is_own & (writes_before == writes_before[is_own][0])]
        states = len(np.unique(keys))
        # The bug reads states such as 0 0 1 1 2 2, where `V[s2]` would jump about.
        is_one_by_one = np.count_nonzero(np.diff(keys)) == states - 1 and len(keys) >= 2 * states > 8
        if is_one_by_one and _is_discounted(run.code(site)):
            yield fault("backup-reads-itself", run.code(site), state=spell(run.layout.parts(int(keys[0]))))


def _is_discounted(read: Code) -> bool:
    products = operations_in(read.statement, ast.Mult)
    factors = names_in(*(each for each in products if read.node in (each.left, each.right)))
    return any(map(GAMMA.fullmatch, factors))
