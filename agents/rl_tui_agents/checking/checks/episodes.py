"""Episodes begin with a reset, go on until they end, and stop there. Every step of them is learned from."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags
from rl_tui_agents.checking.blame import loops, sums
from rl_tui_agents.checking.code import targets_of
from rl_tui_agents.checking.evidence import fault, fault_at_step, fault_in_update, note
from rl_tui_agents.checking.findings import Finding, first, mostly
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.notation import plural
from rl_tui_agents.tracer.log import UNKNOWN

_SPARE_RESETS = 10  # a right script may reset its world a few times without playing


def check_episodes(run: TrainingRun) -> Iterator[Finding]:
    if not run.has_steps:
        return
    if run.world["is_told_state"]:  # as in `step(s, a)`, which needs no reset
        yield from _begins_at_the_end(run)
        return
    for check in (_results_swapped, _empty_episodes, _steps_after_the_end, _cut_short):
        yield from check(run)


def _is_after(run: TrainingRun, flags: Flags) -> Flags:
    """Tell which steps of the training come right after one with this flag."""
    return np.asarray(np.append(False, flags[:-1]) & run.is_training)


def _begins_at_the_end(run: TrainingRun) -> Iterator[Finding]:
    """Look for `s = start` outside the loop of episodes, so that each begins where the one before has ended."""
    firsts = _is_after(run, run.terminated) & run.is_first
    stays = run.state == np.roll(run.next_state, 1)
    # If an episode ends in the start state, a right script also begins the next one there.
    is_away_from_start = (run.state != run.state[0]) & (run.state != UNKNOWN)
    if run.rows_are_states and mostly(stays & is_away_from_start, firsts, share=1, min_cases=10):
        state = run.state_name(run.state[first(firsts)])
        yield fault("begins-at-the-end", loops.first_state(run.step_code), first(firsts), state=state)


def _results_swapped(run: TrainingRun) -> Iterator[Finding]:
    """Look for `s2, done, r = env.step(a)`: episodes end on a reward, and the updates learn from `done`."""
    updates = run.updates
    reward = run.reward[updates.step]
    is_wrong = ~updates.uses(reward)
    ends_on_reward = run.is_last[updates.step][reward != 0].all()
    if ends_on_reward and updates.uses(run.terminated[updates.step]).all() and is_wrong.sum() >= 5:
        is_unpacked = len(targets_of(run.step_code.statement)) > 1  # or else a later line says `r = result[2]`
        blamed = run.step_code if is_unpacked else sums.where_reward_is_made(run, updates)
        yield fault_in_update("results-swapped", blamed, run, updates, is_wrong)


def _empty_episodes(run: TrainingRun) -> Iterator[Finding]:
    """Look for `done = False` outside the loop of episodes, which leaves many resets that no step follows."""
    resets = run.excerpt.rows("resets")
    if not len(resets):
        return
    count = np.unique(resets["site"], return_counts=True)[1].max()  # of the busiest call of reset
    played = int(run.is_training[run.is_first].sum())
    if played <= 2:  # the flag stuck at once, so nearly every reset was in vain
        suspect_resets = count
    else:  # it stuck later, as when episodes ran out of steps until the first one that reached the goal
        # An evaluation resets after the last update too, but at another call than the early episodes did.
        training_sites = resets["site"][: played // 2]
        is_late = resets["tick"] > run.excerpt.steps["tick"][run.updated[-1]]
        suspect_resets = np.isin(resets["site"][is_late], training_sites).sum()
    empty_episodes = suspect_resets - run.is_first.sum()  # at least: each episode with a step accounts for one reset
    if empty_episodes >= _SPARE_RESETS:
        yield fault("done-stays-set", loops.flag_of_loop(run.step_code), run.updated[-1], resets=count, episodes=played)


def _steps_after_the_end(run: TrainingRun) -> Iterator[Finding]:
    """Look for `env.reset()` outside the loop of episodes, or `done = terminated and truncated`."""
    after_an_end = _is_after(run, run.terminated)
    too_late = after_an_end & ~run.is_first
    if not run.world["is_gymnasium"]:
        # A script's own world may start again by itself. Then the update is of the start, and not of the last state.
        too_late &= (run.row == run.state) & run.rows_are_states
    past_the_limit = _is_after(run, run.truncated) & ~run.is_first
    if too_late.sum() >= 3 and run.is_first[run.is_training].sum() <= 1:
        yield fault("never-reset", loops.reset_before(run.step_code), first(too_late))
    elif mostly(too_late, after_an_end, share=0.5, min_cases=3):
        yield fault("plays-past-the-end", loops.end_test(run.step_code), first(too_late), count=too_late.sum())
    elif past_the_limit.any():
        yield note("plays-past-the-limit", loops.end_test(run.step_code), first(past_the_limit))


def _cut_short(run: TrainingRun) -> Iterator[Finding]:
    """Look for a `break` that ends every episode after its first step."""
    firsts = run.is_first & run.is_training & ~run.terminated & ~run.truncated
    if len(run.excerpt.rows("resets")) and mostly(run.is_last, firsts, share=1, min_cases=20):
        yield fault_at_step("one-step-episodes", loops.first_exit(run.step_code), run, first(firsts))


def check_every_step_is_learned(run: TrainingRun) -> Iterator[Finding]:
    """Look for an update inside an `if`, or after the loop of steps."""
    is_skipped = run.writes == 0
    is_ordinary = run.is_training & ~(run.terminated | run.truncated | run.is_last)
    for when, is_that_kind in _kinds_of_step(run, is_skipped[is_ordinary].mean()):
        are_others_learned = mostly(~is_skipped, is_ordinary & ~is_that_kind)
        if are_others_learned and mostly(is_skipped, is_ordinary & is_that_kind, share=0.99, min_cases=20):
            step = first(is_skipped & is_ordinary)
            yield fault_at_step("steps-skipped", loops.guard_of_update(run), run, step, when=when)
    if mostly(is_skipped, is_ordinary, share=1, min_cases=20) and run.writes.max() == 1:
        yield fault_at_step("update-outside-loop", run.update_code, run, first(is_skipped))
    yield from _last_step_is_learned(run)


def _last_step_is_learned(run: TrainingRun) -> Iterator[Finding]:
    """Look for `if done: break` before the update."""
    ends = run.terminated & run.is_training
    if mostly(run.writes == 0, ends, share=1, min_cases=3):
        step = first(ends & (run.reward != 0)) or first(ends)  # a lost reward is the clearest evidence
        found = fault_at_step("last-step-skipped", loops.guard_of_update(run), run, step)
        yield found if _ends_matter(run) else found.as_note()


def _kinds_of_step(run: TrainingRun, share_skipped: float) -> Iterator[tuple[str, Flags]]:
    """Yield the kinds of step that a script may wrongly leave out, each with its words."""
    # Skipping a move into a wall is harmless, unless its value of 0 then looks best and the agent keeps trying it.
    if share_skipped > 0.5 and (run.last_values < 0).any():
        yield "stays in place", run.state == run.next_state
    is_tested = run.excerpt.whole("choice") != UNKNOWN  # the site of a `random() < epsilon` before the step
    test_was_true = run.excerpt.flags("outcome")
    for branch in (test_was_true, ~test_was_true):
        yield "takes this branch of its test against ε", is_tested & branch


def check_unseen_ends(run: TrainingRun) -> Iterator[Finding]:
    """Check the ends of episodes where no world is seen, by the states that their last updates look ahead to."""
    lengths = np.bincount(run.episode)
    are_cut_by_a_limit = (lengths == lengths.max()).mean() > 0.5
    if are_cut_by_a_limit or not run.is_main_write.all():  # another statement may learn from the ends
        return
    last = run.updates.where(run.is_last[run.updates.step])
    update = run.update_code
    # With `s = start` outside the loop of episodes, each begins in one of the few states in which they end.
    stays = run.row[run.later(last.step, 1)] == last.future_row
    has_few_ends = len(np.unique(last.future_row)) < len(np.unique(run.row)) / 4 and run.row[0] not in last.future_row
    if has_few_ends and mostly(stays, run.later(last.step, 1) > last.step, share=1, min_cases=20):
        state = run.state_name(last.future_row[0])
        yield fault("begins-at-the-end", loops.first_state_of(update), last.step[0] + 1, state=state)
    # With `if done: break` between the move and the update, no update ever looks ahead to an end.
    goes_on = np.isin(last.future_row, run.write_row) & (last.future_weight != 0)
    if mostly(goes_on, share=1, min_cases=20) and (exit_line := loops.only_exit(update.in_its_loop)):
        yield fault("no-end-learned", exit_line, last.step[0])


def check_late_updates_catch_up(run: TrainingRun, delay: int) -> Iterator[Finding]:
    """Look for an n-step loop that stops when the episode does, with its last `delay` steps not yet learned from."""
    lengths = np.bincount(run.episode)[run.episode]  # for each step, that of its episode
    updates_made = np.bincount(run.episode[run.excerpt.step_of_write], run.is_main_write, len(lengths))[run.episode]
    ends = run.terminated & run.is_training & (lengths > delay + 1)
    # With a delay of 2, an episode of 10 steps needs 10 updates, 3 of them at its last step. The bug makes 8, and 1.
    if mostly((updates_made == lengths - delay) & (run.writes == 1), ends, share=0.9):
        found = fault("last-steps-skipped", loops.last_exit(run.step_code), first(ends), steps=plural(delay, "step"))
        yield found if delay > 1 or _ends_matter(run) else found.as_note()


def _ends_matter(run: TrainingRun) -> bool:
    """Tell whether last steps have a reward of their own. Where every step pays the same, they teach little."""
    return not np.isin(run.reward[run.terminated], run.reward[~run.terminated]).all()
