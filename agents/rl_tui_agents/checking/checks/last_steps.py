"""When an episode has terminated, and only then, the target is the reward alone."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.checking.blame import sums
from rl_tui_agents.checking.evidence import fault_in_sum, fault_in_update, note
from rl_tui_agents.checking.findings import Finding, first, mostly
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates

_LARGE_BIAS = 0.1  # as a share of the usual reward


def check_end_test(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `if done: target += γ * future`, where `if not done` was meant."""
    goes_on = ~(run.terminated | run.truncated)[updates.step]
    looks_ahead = updates.future_weight != 0
    if looks_ahead.any() and mostly(~looks_ahead, goes_on, share=1):
        test = sums.test_around(run.code(updates.named_at[first(looks_ahead)]))
        yield fault_in_update("end-test-reversed", test, run, updates, goes_on)


def check_last_steps(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    looks_ahead = updates.future_weight != 0
    last = updates.where(run.terminated[updates.step] & ~looks_ahead)
    if last.size and looks_ahead.any():
        yield from _own_formula(run, last, updates.where(looks_ahead))
    # `if terminated or truncated: target = r`. In a step that stays in place, the future may hide in the old value.
    is_cut = run.truncated[updates.step] & ~looks_ahead & (updates.row != run.reached_row[updates.step])
    if is_cut.any():
        yield note("time-limit-as-end", run.code(updates.site[first(is_cut)]), updates.step[first(is_cut)])
    yield from _past_the_end(run, updates)


def _own_formula(run: TrainingRun, last: Updates, earlier: Updates) -> Iterator[Finding]:
    """Look for `if done: Q[s, a] += α * r`, and for `(r + γ * future) * (not done)`, which loses the last reward."""
    adds_up = (last.old_weight >= 1) & last.reads_old & (last.rest != 0)
    if mostly(adds_up, last.rest != 0, min_cases=3):
        yield fault_in_sum("old-not-subtracted", sums.last_sum(run, last), run, last, adds_up)
    reward = run.reward[last.step]
    # A script may choose to ignore a reward that every step gets, such as that for staying alive.
    is_special = (reward != 0) & ~np.isin(reward, run.reward[~run.terminated])
    if mostly(last.rest == 0, is_special, share=1, min_cases=2) and earlier.uses(run.reward[earlier.step]).all():
        blamed = sums.other_branch(sums.target_line(run, earlier))
        yield fault_in_update("reward-left-out", blamed, run, last, is_special)


def _past_the_end(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `r + γ * max(Q[s2])` at an episode's end too. That is a fault only where it changes the target."""
    lengths = np.bincount(run.episode)
    may_be_a_time_limit = (lengths == lengths.max())[run.episode] & (not run.world["is_gymnasium"])  # in its own `done`
    past = updates.where((updates.future_weight != 0) & (run.terminated & ~may_be_a_time_limit)[updates.step])
    if not past.size:
        return
    bias = past.gamma * past.future
    shows = abs(bias) >= abs(bias).max() / 2
    read = run.code(past.named_at[first(shows)])
    if not bias.any():
        yield note("past-the-end-harmless", read, past.step[0])
        return
    rewards = abs(run.reward[run.reward != 0])
    is_large = len(rewards) and mostly(abs(bias) > _LARGE_BIAS * np.median(rewards), share=0.1, min_cases=1)
    found = fault_in_update("past-the-end", read, run, past, shows, added=bias[first(shows)])
    yield found if is_large else found.as_note()


def check_unflagged_ends(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for a table of random numbers whose last state is never set to 0, in a world that has no `done`.

    A last state is one that episodes end in and that is never updated. A value that was set on purpose, as by
    `Q[goal] = 1`, is the same for all its actions.
    """
    last = updates.where(run.is_last[updates.step] & ~np.isin(updates.future_row, run.write_row))
    values = run.first_values[0, last.future_row]
    starts_at_random = np.isnan(run.default) & (np.ptp(values, axis=1) > 0)
    bias = last.gamma * last.future
    is_large = abs(bias) > _LARGE_BIAS * np.median(abs(updates.reward))
    arrivals = np.bincount(last.future_row.clip(0))
    if mostly(starts_at_random & is_large) and arrivals.max() >= 5:
        facts = {"added": bias[0], "reward": last.reward[0].round(9)}
        yield fault_in_update("past-the-end", run.code(last.named_at[0]), run, last, is_large, **facts)
