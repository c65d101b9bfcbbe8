"""A greedy action is a best one, in the row of the state that the agent is in."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags
from rl_tui_agents.checking.acting import Acting
from rl_tui_agents.checking.blame import choices
from rl_tui_agents.checking.code import Code, names_in, statements_in
from rl_tui_agents.checking.evidence import fault, fault_at_step
from rl_tui_agents.checking.findings import Finding, figures, first, mostly
from rl_tui_agents.checking.rules import counts_costs
from rl_tui_agents.tracer.log import UNKNOWN, WHOLE_AXIS

_STANDARD_ERRORS = 8  # luck does not explain so large a difference
_LIKE_RANDOM_PLAY = 0.45  # random play misses the best action half of the time, or more


def check_greedy(acting: Acting) -> Iterator[Finding]:
    greedy_line = acting.greedy_line
    if greedy_line is None or counts_costs(acting.run):
        return
    if acting.exploring_test:
        judged = acting.values_differ & acting.is_greedy
        yield from _worst_action(acting, greedy_line, judged)
        yield from _other_row(acting, greedy_line)
        yield from _fixed_action(acting, greedy_line, judged)
    else:  # nothing says which of its steps are meant to be greedy
        judged = acting.values_differ & acting.run.is_training
        yield from _other_row(acting, greedy_line)
        yield from _never_greedy(acting, judged)
        yield from _favours_the_worst(acting, greedy_line, judged)


def _worst_action(acting: Acting, greedy_line: Code, judged: Flags) -> Iterator[Finding]:
    """Look for `argmin(Q[s])`."""
    # A greedy action is also a worst one where only one action has been played.
    is_clear = (acting.reads["pick"] < 0).any() or (judged & acting.is_worst & ~acting.is_best).sum() > 20
    if is_clear and mostly(acting.is_worst, judged, share=0.99, min_cases=20):
        step = first(judged & ~acting.is_best) or first(judged)
        row = acting.row_at(step)
        value = row[acting.run.played_column[step]]
        best_first = figures(np.sort(row)[::-1])
        yield fault_at_step("greedy-is-worst", greedy_line, acting.run, step, value=value, row=best_first)


def _fixed_action(acting: Acting, greedy_line: Code, judged: Flags) -> Iterator[Finding]:
    """Look for greedy steps that nearly all take one action, as after `argmax(max(Q[s]))`, which is always 0."""
    run = acting.run
    is_usual = run.played_column == np.bincount(run.played_column[judged], minlength=1).argmax()
    if mostly(is_usual, judged, share=0.9, min_cases=100) and mostly(~acting.is_best, judged, share=0.2):
        step = first(judged & is_usual & ~acting.is_best)
        yield fault_at_step("greedy-is-fixed", greedy_line, run, step, row=run.spell_row(acting.row_at(step)))


def _other_row(acting: Acting, greedy_line: Code) -> Iterator[Finding]:
    """Look for `choose(start)` where `choose(s)` was meant: before a greedy step, only other rows are read."""
    run, reads, steps = acting.run, acting.reads, acting.step_of_read
    cell_key_length = len(run.layout.parts(int(run.excerpt.writes["cell"][0])))
    keys = map(run.layout.parts, reads["key"].astype(int).tolist())
    # `Q[s, a]` reads a cell, but `Q[s]` and `Q[s, :]` read a row.
    is_cell = np.array([len(key) >= cell_key_length and WHOLE_AXIS not in key for key in keys], bool)
    _, rows, _ = run.layout.cells(reads["table"], reads["key"], is_cell)
    is_own = rows == run.played_row[steps]
    if not run.rows_are_states:  # then a choice that comes before the update seems to come a step early
        is_own |= rows == run.reached_row[steps]
    is_elsewhere = ~run.mask_of(steps[is_own])
    judged = acting.is_watched & run.mask_of(steps[rows != UNKNOWN]) & ~run.is_first & (run.played_row != UNKNOWN)
    judged &= acting.is_greedy if acting.exploring_test else run.rows_are_states
    if run.is_blank and run.rows_are_states:  # no action is worse than another, but an argmax still shows its row
        is_wrong = judged & is_elsewhere & acting.ran_argmax
        does_harm = mostly(is_wrong, judged, share=0.5)
    else:
        is_wrong = judged & is_elsewhere & acting.values_differ & ~acting.is_best
        does_harm = mostly(is_wrong, judged & acting.values_differ, share=0.05) and is_wrong.sum() >= 5
    if does_harm and mostly(is_elsewhere, judged, share=0.2, min_cases=20):
        step = first(is_wrong)
        read = run.state_name(rows[(steps == step) & (rows != UNKNOWN)][0])
        blamed = choices.where_state_is_given(acting, greedy_line)
        yield fault_at_step("greedy-in-other-row", blamed, run, step, read=read)


def _never_greedy(acting: Acting, judged: Flags) -> Iterator[Finding]:
    """Look for `if max(Q[s]) > 0: a = argmax(Q[s])` where no value is ever above 0."""
    if not mostly(~acting.is_best, judged, share=_LIKE_RANDOM_PLAY, min_cases=500):
        return
    reads = [acting.run.code(site) for site in np.unique(acting.reads["site"])]
    have_run = {read.statement for read in reads}
    for read in reads:
        branches = statements_in(read.statement) if isinstance(read.statement, ast.If) else []
        if "argmax" in names_in(*branches) and have_run.isdisjoint(branches):
            share = f"{acting.is_best[judged].mean():.0%}"
            yield fault("never-greedy", read, first(judged & ~acting.is_best), share=share)


def _favours_the_worst(acting: Acting, greedy_line: Code, judged: Flags) -> Iterator[Finding]:
    """Look for a softmax such as `exp(-Q[s])`, which gives the lowest value the highest chance."""
    best = (judged & acting.is_best & ~acting.is_worst).sum()
    worst = (judged & acting.is_worst & ~acting.is_best).sum()
    if acting.run.rows_are_states and worst - best > _STANDARD_ERRORS * np.sqrt(worst + best):
        facts = {"worst": f"{worst / judged.sum():.0%}", "best": f"{best / judged.sum():.0%}"}
        yield fault("favours-the-worst", greedy_line, first(judged & ~acting.is_best), **facts)
