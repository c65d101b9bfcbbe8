"""An update reads its future from the row of the next state, as some rule would: `max(Q[s2])`, or `Q[s2, a2]`."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.checking.blame import loops
from rl_tui_agents.checking.blame.variables import mixed_up_call, where_chosen
from rl_tui_agents.checking.code import names_in, nodes_in
from rl_tui_agents.checking.evidence import clearest, fault_in_update
from rl_tui_agents.checking.findings import Finding, first, mostly
from rl_tui_agents.checking.rules import MISTAKES, NEARLY_ALL, NextRows, counts_costs, q_learning
from rl_tui_agents.recording.updates import are_close
from rl_tui_agents.tracer.log import UNKNOWN

_FEWEST_CASES = 8  # fewer updates may fit a known mistake by chance
_FEWEST_MISMATCHES = 3  # between the next action that was read and the one that was played
_FEWEST_CHANGES_OF_ACTION = 20  # before those, `Q[s2, a]` may be a SARSA that happens to repeat its action
_VISITS_PER_ACTION = 15  # by then a greedy learner has tried an action that looks best, if it is allowed to
_OFTEN = 0.2  # a right learner's best action is seldom one that it has never played


def _fault(kind: str, rows: NextRows) -> Finding:
    """Return a fault of this kind, shown at an update where Q-learning would have read something else."""
    shows = clearest(rows.values_differ, ~q_learning(rows))
    blamed = rows.run.code(rows.updates.picked_at[first(shows)])
    if kind in ("other-table-does-both", "best-of-wrong-row"):
        blamed = where_chosen(blamed)
    elif kind == "same-action":
        blamed = mixed_up_call(blamed) or blamed
    return fault_in_update(kind, blamed, rows.run, rows.updates, shows)


def check_future(rows: NextRows) -> Iterator[Finding]:
    """Name the mistake of updates that fit no rule.

    It may be one of `MISTAKES`, such as `argmax(Q[s2])`, or a SARSA that reads `Q[s2, a2]` and then chooses afresh.
    """
    run, updates = rows.run, rows.updates
    # The argmax of equal values is 0, so the numbers may show nothing, and the text must tell.
    are_whole_numbers = (rows.value == rows.value.round()).all() and not rows.is_one_cell.any()
    if are_whole_numbers and "argmax" in names_in(run.code(updates.picked_at[0]).node):
        yield _fault("argmax-for-max", rows)
    if (updates.pick < 0).all() and not counts_costs(run):  # the lowest of equal values is also the highest
        yield _fault("lowest-value", rows)
    has_a_choice = run.was_played[updates.future_row].sum(axis=1) > 1  # a state may have only one action
    for kind, fits in MISTAKES.items():
        if mostly(fits(rows), rows.values_differ & has_a_choice, NEARLY_ALL, min_cases=_FEWEST_CASES):
            yield _fault(kind, rows)
    is_known = rows.is_one_cell & (rows.next_action != UNKNOWN) & ~rows.reads_other_table
    is_unplayed = is_known & (rows.column != rows.next_action)
    if is_known.mean() > 0.5 and is_unplayed.sum() >= _FEWEST_MISMATCHES:
        at = first(is_unplayed)
        blamed = loops.second_choice(run, run.code(updates.picked_at[at]))
        played = run.action_name(rows.next_action[at])
        yield fault_in_update("next-action-not-played", blamed, run, updates, is_unplayed, played=played)


def check_next_action(rows: NextRows) -> Iterator[Finding]:
    """Look for a SARSA that lacks `a = a2`, or reads `Q[s2, a]`. These show even while all values are 0."""
    run, updates = rows.run, rows.updates
    is_seen = rows.next_action != UNKNOWN
    reads_another = is_seen & rows.is_one_cell & (rows.column != updates.column)
    repeats_its_action = run.played_column[1:] == run.played_column[:-1]
    if reads_another.sum() >= _FEWEST_MISMATCHES and repeats_its_action[(run.goes_on & run.is_training)[:-1]].all():
        blamed = loops.missing_carry(run.code(updates.picked_at[first(reads_another)]))
        yield fault_in_update("action-not-advanced", blamed, run, updates, reads_another)
    not_repeated = updates.column[is_seen & (rows.next_action != updates.column)]
    actions_vary = len(not_repeated) >= _FEWEST_CHANGES_OF_ACTION and np.ptp(not_repeated) > 0
    reads_action_just_played = (rows.column == updates.column).all() and not updates.pick.any()
    if actions_vary and reads_action_just_played:
        yield _fault("same-action", rows)


def check_row_of_choice(rows: NextRows) -> Iterator[Finding]:
    """Look for `a2 = choose(s)` or `best = argmax(Q[s])`, where s2 was meant. It shows on a blank table too."""
    run, updates = rows.run, rows.updates
    if not rows.is_one_cell.all() or updates.pick.any():
        return
    chosen = where_chosen(run.code(updates.picked_at[0]))
    helpers = [helper.scope for call in nodes_in(chosen.statement, ast.Call) if (helper := chosen.function_of(call))]
    picks = run.reads[run.reads["pick"] > 0]
    codes = {site: run.code(site) for site in np.unique(picks["site"])}
    sites = [site for site, code in codes.items() if code.statement is chosen.statement or code.scope in helpers]
    picks = picks[np.isin(picks["site"], sites)]
    _, picked_in, _ = run.layout.cells(picks["table"], picks["key"], False)
    following_write = np.searchsorted(run.excerpt.writes["tick"], picks["tick"])

    def has_picked_in(states: Ints) -> Flags:
        return np.isin(run.pair_ids(updates.write, states), run.pair_ids(following_write, picked_in))

    is_wrong = (updates.future_row != updates.row) & has_picked_in(updates.row) & ~run.is_first[updates.step]
    if is_wrong.sum() >= 20 and not has_picked_in(updates.future_row)[updates.future_row != updates.row].any():
        yield fault_in_update("best-of-wrong-row", chosen, run, updates, is_wrong)


def check_both_tables_count(rows: NextRows) -> Iterator[Finding]:
    """Look for a Double Q that updates Q1 from `Q1[s2, best]`, while its other update rightly reads the other table."""
    run, updates = rows.run, rows.updates
    others = run.updates.where((run.updates.site != updates.site[0]) & (run.updates.terms > 0))
    others = others.where((others.step > updates.step[0]) & (others.step < updates.step[-1]))  # not another learner's
    if len(run.layout.slots) == 2 and mostly(others.future_slot != others.slot, share=0.9, min_cases=1):
        yield _fault("one-table-does-both", rows)


def check_unplayable_actions(rows: NextRows) -> Iterator[Finding]:
    """Look for `max(Q[s2])` over all actions in a script that plays only legal ones, so an unlearned value wins."""
    run, updates = rows.run, rows.updates
    visits = np.bincount(run.played_row[run.played_row != UNKNOWN], minlength=len(run.was_played))
    is_well_known = (visits[updates.future_row] >= _VISITS_PER_ACTION * rows.row.shape[1]) & rows.values_differ
    best_played = np.fmax.reduce(np.where(run.was_played[updates.future_row], rows.row, -np.inf), axis=1)
    is_wrong = is_well_known & (rows.value > best_played) & ~are_close(rows.value, best_played)
    if mostly(is_wrong, is_well_known, share=_OFTEN, min_cases=100):
        yield fault_in_update("unplayable-action", run.code(updates.picked_at[first(is_wrong)]), run, updates, is_wrong)
