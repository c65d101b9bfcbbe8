"""Matching updates with the steps that they learn from. An n-step rule, for one, learns from a step n steps late."""

from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Ints
from rl_tui_agents.checking.findings import mostly
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN

_LONGEST_DELAY = 64


class Timing(NamedTuple):
    """Which steps an update learns from. In 3-step SARSA, `steps` is 3 and `delay` is 2."""

    delay: int  # the steps since its pair was played
    steps: int  # those between that pair and its future: the n of an n-step rule

    def last_step(self, run: TrainingRun, updates: Updates) -> Ints:
        """Return for each update the step that reached the state which it should look ahead to."""
        return run.later(updates.step, self.steps - self.delay - 1)


AT_ONCE = Timing(delay=0, steps=1)


def own_updates(run: TrainingRun, updates: Updates) -> Updates:
    """Return the updates that look ahead and belong to their step. The others replay old steps, or follow traces."""
    if run.writes_whole_table:  # only the write of the cell just played is taken apart
        return updates.where(updates.looks_ahead)
    # After `Q += α * error * E`, an earlier pair keeps all of its old value, and takes in another cell's old value.
    keeps_all = (updates.old_weight == 1) & (updates.terms > 0)
    is_spread = (updates.stray_weight != 0) & (run.writes[updates.step] > 1)
    if not run.has_steps and 2 * keeps_all.sum() > updates.size and (updates.old_weight < 1).sum() >= 3:
        is_own = ~keeps_all  # with no world to be seen, each write along the traces counts as a step
    elif 2 * is_spread.sum() > updates.size:
        is_own = run.answers_its_step(updates) & ~is_spread
    else:  # the first write after each step
        is_own = (updates.write == 0) | (run.excerpt.step_of_write[updates.write - 1] != updates.step)
    return updates.where(updates.looks_ahead & is_own)


def timing_of(run: TrainingRun, updates: Updates) -> Timing | None:
    """Return the timing of a learner's own updates, or None if they cannot be matched with steps in a world."""
    if not (run.has_steps and updates.size):
        return None
    if not run.rows_are_states:
        return _timing_by_actions(run, updates)
    for delay in range(_LONGEST_DELAY):
        played = np.maximum(0, updates.step - delay)
        is_its_action = (updates.column == run.action[played]) | (run.action[played] == UNKNOWN)
        # An agent that is stuck plays the same pair again and again, which fits any delay.
        is_new = (run.state[played] != run.state[played - 1]) | (run.action[played] != run.action[played - 1])
        is_judged = is_new & (~run.is_first[played] | (delay > 0))  # a dropped `s = env.reset()` has its own check
        if mostly((updates.row == run.state[played]) & is_its_action, is_judged):
            lengths = (delay + 1, max(1, delay), 1)  # the usual n first; some scripts update a step or more later
            shares = [(updates.future_row == run.next_state[run.later(played, n - 1)]).mean() for n in lengths]
            return Timing(delay, lengths[int(np.argmax(shares)) if max(shares) > 0.9 else 0])
    return None


def _timing_by_actions(run: TrainingRun, updates: Updates) -> Timing | None:
    """Return the timing of a learner that has its own names for states, as when it puts them into bins."""
    following = run.later(updates.step, 1)
    if not mostly(updates.future_row == run.row[following], run.goes_on[updates.step] & run.is_updated[following]):
        return None
    before = run.action[updates.step - 1]  # a SARSA may update a step late, once it has played `a2`
    is_late = run.layout.has_actions and mostly(updates.column == before, run.action[updates.step] != before)
    return Timing(int(is_late), 1)


def steps_ahead(run: TrainingRun, updates: Updates) -> int:
    """Return the n of a learner whose world is not seen: n updates later, it writes the row that it has read."""
    if run.is_updated[: run.updated[-1]].mean() < 0.9:  # another learner takes turns with it, and makes steps too
        return 1
    for n in range(1, _LONGEST_DELAY):
        later = run.later(updates.step, n)
        if mostly(run.row[later] == updates.future_row, run.episode[later] == run.episode[updates.step]):
            return n
    return 1


def next_actions(run: TrainingRun, updates: Updates, timing: Timing | None) -> Ints:
    """Return the action that was played in the state that each update looks ahead to, where that is known."""
    if not run.has_steps:
        timing = Timing(delay=0, steps=steps_ahead(run, updates))
    last = (timing or AT_ONCE).last_step(run, updates)
    following = run.later(last, 1)
    is_there = run.goes_on[last] & (run.played_row[following] == updates.future_row)
    return np.where(is_there, run.played_column[following], UNKNOWN)


def goes_in_order(run: TrainingRun) -> bool:
    """Tell whether a learner goes through its cells in the same order again and again, as a planner does."""
    cells = run.excerpt.writes["cell"][run.update[run.updated]]
    cells = cells[np.diff(cells, prepend=UNKNOWN) != 0]  # a learner that is stuck repeats itself too
    order = np.argsort(cells[:-1], kind="stable")
    is_same_cell = np.diff(cells[:-1][order]) == 0
    has_same_follower = np.diff(cells[1:][order]) == 0
    return len(np.unique(cells)) > 2 and mostly(has_same_follower, is_same_cell, share=0.9, min_cases=1)
