"""An update writes the pair that was played, and looks ahead to the state that this led to.

Where the table's rows are the world's own states, each update is compared with its step. Else, as when a script puts
its states into bins, it is compared with the next update, which should write the row that this one has read.
"""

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
    """Check which cells the updates of one statement write and read."""
    writes_pair_played = timing is not None  # a timing is found only by matching writes with steps
    writes_many_cells = (run.writes[updates.step] > 1).mean() > 0.5
    if writes_many_cells and not (writes_pair_played or run.rows_are_states):  # nothing says which write answers a step
        return
    if run.rows_are_states:
        yield from _first_states(run)
    yield from _state_is_advanced(run, updates)
    writes_other_pair = run.rows_are_states and not writes_pair_played
    if writes_other_pair:
        yield from _cell_written(run, updates)
    yield from _old_value(run, updates, writes_other_pair)
    yield from _row_read(run, updates, timing)


def _first_states(run: TrainingRun) -> Iterator[Finding]:
    """Look for `env.reset()` without `s =`, so that only the first update of each episode has the wrong state.

    A script may rightly put its world into a state of its choice after a reset, so one more sign is needed.
    """
    firsts = run.is_first & run.is_updated & (run.state != UNKNOWN)
    is_wrong = firsts & (run.row != run.state)
    if is_wrong.sum() < 5 or not mostly(run.row == run.state, ~run.is_first & run.is_updated):
        return
    is_left_over = (run.row == np.roll(run.next_state, 1)) | (run.row == np.roll(run.state, 1))  # from the last episode
    is_always_the_same = len(np.unique(run.row[firsts])) == 1 and run.has_model  # as after `s = 0`
    if mostly(is_left_over, is_wrong) or is_always_the_same or _are_impossible(run, is_wrong):
        step = first(is_wrong)
        resets = run.excerpt.rows("resets")
        earlier = resets["site"][resets["tick"] < run.excerpt.steps["tick"][step]]
        reset = run.code(earlier[-1]) if len(earlier) else run.step_code
        yield fault_at_step("reset-dropped", reset, run, step, written=run.state_name(run.row[step]))


def _are_impossible(run: TrainingRun, steps: Flags) -> bool:
    """Tell whether, by the world's model, many of these steps cannot have come from the state whose row they wrote."""
    if not run.has_model or run.layout.row_names is not None:
        return False
    reachable = {
        (state,): {(reached,) for outcomes in actions for _, reached, _, _ in outcomes}
        for state, actions in enumerate(run.world["P"])
    }
    keys = list(run.layout.rows)
    moves = zip(run.row[steps], run.next_state[steps], strict=True)
    return mostly(np.array([keys[to] not in reachable.get(keys[row], ()) for row, to in moves]), share=0.3)


def _state_is_advanced(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for a missing `s = s2`, and for `learn(s2, a, r, s)`, by comparing each update with the next one."""
    following = run.later(updates.step, 1)
    moves = run.goes_on[updates.step] & run.is_updated[following] & (updates.future_row != updates.row)
    update = run.code(updates.site[0])
    is_a_batch = not run.has_steps and run.is_first.mean() > 0.1  # a short loop over several worlds is no episode
    stays = mostly(run.row[following] == updates.row, moves, share=0.99, min_cases=20)
    # A statement of its own may learn from the moves into a wall, after which the state rightly stays.
    ever_moves = (np.diff(run.row[run.updated]) != 0)[~run.is_first[run.updated[1:]]].mean() > 0.05
    if stays and not (is_a_batch or ever_moves) and not goes_in_order(run):
        blamed = loops.missing_advance(run.step_code, update, run.code(updates.named_at[0]))
        yield fault_in_update("state-not-advanced", blamed, run, updates, moves)
    # A script that replays an episode from its end also reads what it has just written, but not once a step.
    has_bins = run.has_steps and not run.rows_are_states and run.writes.max() == 1
    reads_row_before = mostly(updates.future_row == run.row[updates.step - 1], moves & ~run.is_first[updates.step])
    if has_bins and reads_row_before and not mostly(run.row[following] == updates.future_row, moves, share=0.8):
        yield fault_in_update("states-swapped", mixed_up_call(update) or update.in_its_loop, run, updates, moves)


def _cell_written(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `Q[s2, a] += …` or `Q[s, a2] += …`, and for `s = s2` before the update."""
    step = updates.step
    is_only_write = run.writes[step] == 1
    next_action = np.where(run.goes_on[step], run.action[run.later(step, 1)], updates.column)
    writes_next_state = mostly(updates.row == run.next_state[step], is_only_write)
    writes_right_state = mostly(updates.row == run.state[step], is_only_write)
    # A world of the script's own may rightly be given an action that has slipped. One with a model slips by itself.
    writes_wrong_action = writes_right_state and (run.has_model or mostly(updates.column == next_action, is_only_write))
    is_wrong = (updates.row != run.state[step]) | (updates.column != run.action[step])
    if not (writes_next_state or writes_wrong_action) or is_wrong.sum() < 5:
        return
    at = first(is_wrong)
    update = run.code(updates.site[0])
    if early := loops.early_advance(update, run.code(updates.named_at[at])):
        yield fault_in_update("advanced-too-early", early, run, updates, is_wrong)
    are_swapped = writes_next_state and mostly(updates.future_row == run.state[step], is_only_write)
    blamed = mixed_up_call(update) or (update.in_its_loop if are_swapped else update)
    pair = f"action {run.action_name(updates.column[at])} in " if run.layout.has_actions else ""
    yield fault_in_update("wrong-cell", blamed, run, updates, is_wrong, pair=pair)


def _old_value(run: TrainingRun, updates: Updates, writes_other_pair: bool) -> Iterator[Finding]:
    """Look for an old value from another cell than the one that is written.

    In `Q[s, a] = (1 - α) * Q[s2, a] + …` the written cell is not read, and in `Q[s, a] += α * (target - Q[s2, a])` it
    keeps its whole weight. Traces and planners look like that too, but they write or read many cells at a time.
    """
    is_plain_update = (run.writes[updates.step] == 1) & (updates.terms <= 3)
    is_wrong = (updates.stray_weight != 0) & (~updates.reads_old | (updates.old_weight == 1))
    # Where states are bins, most steps stay in place, and then the two cells are one.
    if is_plain_update.mean() > 0.9 and mostly(is_wrong, is_plain_update, share=0.02, min_cases=20):
        writes_next_state = (updates.row == updates.future_row).all()
        site = updates.site[0] if writes_other_pair or writes_next_state else updates.stray_at[first(is_wrong)]
        yield fault_in_update("other-old-value", run.code(site), run, updates, is_wrong)


def _row_read(run: TrainingRun, updates: Updates, timing: Timing | None) -> Iterator[Finding]:
    """Look for `max(Q)`, `max(Q[s])` or any other row, where `max(Q[s2])` was meant."""
    reached = run.reached_row[updates.step]
    knows_right_row = timing is not None and run.rows_are_states
    right_row = run.next_state[timing.last_step(run, updates)] if timing and knows_right_row else reached
    is_wrong = (updates.future_row != right_row) & (reached != UNKNOWN)
    right_values = run.values_at(updates.future_write, updates.slot, reached)
    changes_the_future = (np.fmax.reduce(right_values, axis=1) != updates.future) & np.isfinite(right_values).any(1)
    shows = clearest(is_wrong, changes_the_future)
    read = run.code(updates.named_at[0])

    key_sizes = np.array([*map(len, run.layout.rows), 0])  # `Q[x]` has too few parts for the state (x, y), and Q none
    if mostly(key_sizes[updates.future_row] < key_sizes[updates.row]):
        yield fault_in_update("whole-table", read, run, updates, shows)

    if (updates.future_row == updates.row).all() and is_wrong.sum() >= 5:
        if not knows_right_row and (early := loops.early_advance(run.code(updates.site[0]), read)):
            yield fault_in_update("advanced-too-early", early, run, updates, shows)
        yield fault_in_update("wrong-row", mixed_up_call(read) or _giver_of_state(run, read), run, updates, shows)

    # A script may move its agent on by itself, as back to the start after a fall. Its next update then shows that.
    is_moved_on = updates.future_row == run.row[run.later(updates.step, 1)]
    goes_on = ~run.terminated[updates.step]  # a script may have states of its own for the endings
    if knows_right_row and timing == AT_ONCE and mostly(is_wrong & ~is_moved_on, goes_on, share=0.3):
        yield fault_in_update("other-row", read, run, updates, shows)


def _giver_of_state(run: TrainingRun, read: Code) -> Code:
    """Return the call `expected(s)` for a read of `Q[state]` in a helper that is given that state, or else the read."""
    keys = names_in(*(each.slice for each in nodes_in(read.node, ast.Subscript)))
    given = [name for name in read.parameters if name in keys]
    return where_given(read, given[0], hops=1) if given and read.scope is not run.update_code.scope else read
