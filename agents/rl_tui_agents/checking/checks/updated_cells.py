"""An update writes the pair that was played, and looks ahead to the state that this led to."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags
from rl_tui_agents.checking.blame import loops
from rl_tui_agents.checking.blame.variables import mixed_up_call, where_given
from rl_tui_agents.checking.code import Code, names_in, nodes_in
from rl_tui_agents.checking.evidence import clearest, fault_at_step, fault_in_update
from rl_tui_agents.checking.findings import Finding, first, mostly
from rl_tui_agents.checking.timing import AT_ONCE, Timing, goes_in_order
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN


def check_cells(run: TrainingRun, updates: Updates, timing: Timing | None) -> Iterator[Finding]:
    """Check which cells the updates of one statement write and read, as in `Q[s, a] += α * (target - Q[0, a])`."""
    if not updates.size:
        return
    writes_many_cells = (run.writes[updates.step] > 1).mean() > 0.5
    if writes_many_cells and not (timing or run.rows_are_states):  # nothing says which write answers a step
        return
    if run.rows_are_states:
        yield from _first_states(run)
    yield from _state_is_advanced(run, updates)
    if run.rows_are_states and not timing:
        yield from _cell_written(run, updates)
    is_only_write = (run.writes[updates.step] == 1) & (updates.terms <= 3)
    reads_other_cell = (updates.stray_weight != 0) & (~updates.reads_old | (updates.old_weight == 1))
    if is_only_write.mean() > 0.9 and mostly(reads_other_cell, is_only_write, share=0.02, min_cases=20):
        is_write_wrong = (updates.row == updates.future_row).all() or (run.rows_are_states and not timing)
        blamed = run.code(updates.site[0] if is_write_wrong else updates.stray_at[first(reads_other_cell)])
        yield fault_in_update("other-old-value", blamed, run, updates, reads_other_cell)
    yield from _row_read(run, updates, timing)


def _first_states(run: TrainingRun) -> Iterator[Finding]:
    """Look for `env.reset()` without `s =`, so that only the first update of each episode has the wrong state."""
    firsts = run.is_first & run.is_updated & (run.state != UNKNOWN)
    is_wrong = firsts & (run.row != run.state)
    # `s` is then left over from the episode before, or is always the same, as after `s = 0`.
    is_stale = (run.row == np.roll(run.next_state, 1)) | (run.row == np.roll(run.state, 1))
    is_fixed = len(np.unique(run.row[firsts])) == 1 and "P" in run.world
    is_later_right = mostly(run.row == run.state, ~run.is_first & run.is_updated)
    if is_later_right and is_wrong.sum() >= 5 and (is_fixed or mostly(is_stale, is_wrong) or _jumps(run, is_wrong)):
        step = first(is_wrong)
        resets = run.excerpt.rows("resets")
        earlier = resets["site"][resets["tick"] < run.excerpt.steps["tick"][step]]
        reset = run.code(earlier[-1]) if len(earlier) else run.step_code
        yield fault_at_step("reset-dropped", reset, run, step, written=run.state_name(run.row[step]))


def _jumps(run: TrainingRun, among: Flags) -> bool:
    """Tell whether some steps could not have come from the state whose row they wrote, by the world's own table.

    A script may rightly put its world into a state of its choice after a reset, and then they could.
    """
    states = [key[0] for key in run.layout.rows]
    if "P" not in run.world or run.layout.row_names is not None or not set(states) <= set(range(len(run.world["P"]))):
        return False
    reachable = [{outcome[1] for outcomes in actions for outcome in outcomes} for actions in run.world["P"]]
    moves = zip(run.row[among], run.next_state[among], strict=True)
    return mostly(np.array([states[reached] not in reachable[states[row]] for row, reached in moves]), share=0.3)


def _state_is_advanced(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for a missing `s = s2`: the agent moves, and yet the next update writes the same row."""
    following = run.later(updates.step, 1)
    moves = run.goes_on[updates.step] & run.is_updated[following] & (updates.future_row != updates.row)
    is_a_batch = not run.has_steps and run.is_first.mean() > 0.1  # a short loop over several worlds is no episode
    stays = mostly(run.row[following] == updates.row, moves, share=0.99, min_cases=20)
    if stays and not is_a_batch and not goes_in_order(run):
        blamed = loops.missing_advance(run.step_code, run.code(updates.site[0]), run.code(updates.named_at[0]))
        yield fault_in_update("state-not-advanced", blamed, run, updates, moves)


def _cell_written(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `Q[s2, a] += …` or `Q[s, a2] += …`, and for `s = s2` before the update."""
    step = updates.step
    is_only_write = run.writes[step] == 1
    next_action = np.where(run.goes_on[step], run.action[run.later(step, 1)], updates.column)
    writes_next_state = mostly(updates.row == run.next_state[step], is_only_write)
    writes_next_action = mostly((updates.row == run.state[step]) & (updates.column == next_action), is_only_write)
    is_wrong = (updates.row != run.state[step]) | (updates.column != run.action[step])
    # As after `step(argmax(Q[s]))`. A script's own world may rightly be given an action that has slipped.
    writes_other_action = mostly(updates.row == run.state[step], is_only_write) and "P" in run.world
    if not (writes_next_state or writes_next_action or writes_other_action) or is_wrong.sum() < 5:
        return
    at = first(is_wrong)
    update = run.code(updates.site[0])
    if early := loops.early_advance(update, run.code(updates.named_at[at])):
        yield fault_in_update("advanced-too-early", early, run, updates, is_wrong)
    are_swapped = writes_next_state and mostly(updates.future_row == run.state[step], is_only_write)
    blamed = mixed_up_call(update) or (update.in_its_loop if are_swapped else update)
    pair = f"action {run.action_name(updates.column[at])} in " if run.layout.has_actions else ""
    yield fault_in_update("wrong-cell", blamed, run, updates, is_wrong, pair=pair)


def _giver_of_state(run: TrainingRun, read: Code) -> Code:
    """Return the call `expected(s)` for a read of `Q[state]` in a helper that has no other state, or else the read."""
    keys = names_in(*(each.slice for each in nodes_in(read.node, ast.Subscript)))
    given = [name for name in read.parameters if name in keys]
    return where_given(read, given[0], hops=1) if given and read.scope is not run.update_code.scope else read


def _row_read(run: TrainingRun, updates: Updates, timing: Timing | None) -> Iterator[Finding]:
    """Look for `max(Q)`, `max(Q[s])` or any other row, where `max(Q[s2])` was meant."""
    reached = run.reached_row[updates.step]
    knows_right_row = bool(timing and run.rows_are_states)
    is_wrong = updates.row != reached
    if timing and knows_right_row:
        is_wrong = updates.future_row != run.next_state[timing.last_step(run, updates)]
    is_wrong &= reached != UNKNOWN
    right_rows = run.values_at(updates.future_write, updates.slot, reached)
    changes_the_future = (np.fmax.reduce(right_rows, axis=1) != updates.future) & np.isfinite(right_rows).any(1)
    shows = clearest(is_wrong, changes_the_future)
    read = run.code(updates.named_at[0])
    sizes = np.array([*map(len, run.layout.rows), 0])  # the parts of each state's key; `Q[x]` has too few for (x, y)
    if mostly(sizes[updates.future_row] < sizes[updates.row]):
        yield fault_in_update("whole-table", read, run, updates, shows)
    if (updates.future_row == updates.row).all() and is_wrong.sum() >= 5:
        if not knows_right_row and (early := loops.early_advance(run.code(updates.site[0]), read)):
            yield fault_in_update("advanced-too-early", early, run, updates, shows)
        yield fault_in_update("wrong-row", mixed_up_call(read) or _giver_of_state(run, read), run, updates, shows)
    reads_a_third_row = is_wrong & (updates.future_row != run.row[run.later(updates.step, 1)])
    goes_on = ~run.terminated[updates.step]  # a script may have states of its own for the endings
    if knows_right_row and timing == AT_ONCE and mostly(reads_a_third_row, goes_on, share=0.3):
        yield fault_in_update("other-row", read, run, updates, shows)
