"""An update uses the reward of its own step. A difference that fits no known mistake is taken for reward shaping."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.checking.blame import sums
from rl_tui_agents.checking.blame.variables import where_made
from rl_tui_agents.checking.code import names_in
from rl_tui_agents.checking.evidence import fault_at_step, fault_in_sum, fault_in_update
from rl_tui_agents.checking.findings import Finding, first, mostly, steady
from rl_tui_agents.checking.formulas import part_with
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates, are_close


def check_rewards(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Compare the rewards that were used with the world's, and look for `Q[s, a] += α * (γ * future - Q[s, a])`."""
    reward = run.reward[updates.step]
    is_wrong = ~updates.uses(reward)
    is_paid = run.is_updated & (run.reward != 0)
    never_adds = run.adds_no_reward and run.updates.uses(0).all() and is_paid.any()
    pays_for_a_goal = 0 < is_paid.mean() < 0.2 and (run.reward[is_paid] > 0).all()
    ignores_the_goal = pays_for_a_goal and run.is_blank and is_wrong.any()
    if ignores_the_goal or (never_adds and (run.is_blank or is_wrong.sum() >= 3)):
        yield fault_at_step("reward-left-out", sums.use_of_future(run, updates), run, first(is_paid))
    if is_wrong.sum() >= 3:
        yield from _other_rewards(run, updates, reward)
        yield from check_reward_weight(run, updates, reward)


def _other_rewards(run: TrainingRun, updates: Updates, reward: Floats) -> Iterator[Finding]:
    """Look for the episode's total so far, the reward of the step before, or `-r`, in place of `r`."""
    is_wrong = ~updates.uses(reward)
    total_so_far = np.cumsum(run.reward) - run.reward
    episode_start = np.searchsorted(run.episode, run.episode)
    total_so_far -= total_so_far[episode_start]
    mistakes = (
        ("running-total", total_so_far[updates.step] + reward),
        ("running-total", total_so_far[updates.step]),
        ("earlier-reward", np.where(run.is_first[updates.step], updates.reward, run.reward[updates.step - 1])),
    )

    def explains(mistaken: Floats) -> bool:
        """Most rewards may be 0 and fit any mistake, so it must also fit the updates that are wrong."""
        fits = updates.uses(mistaken)
        return mostly(fits, share=0.98) and mostly(fits, is_wrong, 0.98, min_cases=3)

    for kind, mistaken in mistakes:
        if explains(mistaken) and len(np.unique(mistaken)) > 1:
            yield fault_in_update(kind, sums.where_reward_is_given(run, updates), run, updates, is_wrong)
    if explains(-reward) and not (updates.pick < 0).any():  # `-r + γ * min(Q[s2])` rightly counts costs
        yield fault_in_update("reward-subtracted", sums.target_line(run, updates), run, updates, is_wrong)


def check_reward_weight(run: TrainingRun, updates: Updates, reward: Floats) -> Iterator[Finding]:
    """Look for a wrong sign or bracket that makes all rewards seem shifted or scaled.

    `r + γ + future` looks like a γ of 1 and a reward that is larger by γ. `target - 2 * Q[s, a]` looks like a doubled
    α, with half the reward and half the γ.
    """
    target = sums.target_line(run, updates)
    is_wrong = ~updates.uses(reward)
    gamma = steady(updates.gamma) or 0  # each of these is 0 if it varies
    scale = steady((updates.reward / reward)[reward != 0]) or 0
    shift = steady(updates.reward - reward) or 0
    if gamma == 1 and 0.5 <= shift < 1:  # a smaller shift is no likely γ
        yield fault_in_sum("gamma-added", target, run, updates, is_wrong)
    if scale <= 0 or not mostly(updates.uses(scale * reward), is_wrong, min_cases=3):
        return
    if are_close(scale, 0.5) and gamma <= 0.5:
        yield fault_in_sum("old-subtracted-twice", sums.error_line(run, updates), run, updates, is_wrong)
    if _is_from_a_bracket(run, updates, scale, gamma):
        yield fault_in_update("misplaced-bracket", target, run, updates, is_wrong, reward=reward[first(is_wrong)])


def _is_from_a_bracket(run: TrainingRun, updates: Updates, scale: float, gamma: float) -> bool:
    """Tell whether rewards are scaled as by `r + γ * (future - old)`, `γ * (r + future)` or `α * target - old`."""
    discounts_the_old_value = gamma == 1 and 1 < scale < 2 and part_with(run, updates, 1 / scale)  # the scale is 1 / γ
    discounts_the_reward = gamma < 1 and are_close(scale, gamma)
    cancels_the_old_value = scale < 1 and updates.reads_old.all() and not updates.old_weight.any()
    return bool(discounts_the_old_value or discounts_the_reward or cancels_the_old_value)


def check_unseen_rewards(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `score += r` with `score` in the update, where no world is seen that could tell the true reward.

    One move then seems to give many different rewards, while the score always grows by the same amount.
    """
    moves = run.pair_ids(run.pair_ids(updates.row, updates.column), updates.future_row)
    goes_on = (np.diff(updates.step) == 1) & ~run.is_first[updates.step[1:]]
    moves_repeat = goes_on.sum() >= 50 and len(np.unique(moves)) < goes_on.sum() / 5
    part = part_with(run, updates, updates.reward)
    if not (moves_repeat and part):
        return

    def count_distinct(amounts: Floats) -> int:
        return len(set(zip(moves[1:][goes_on], amounts[goes_on].round(6), strict=True)))

    # A reward may rightly change with time. A total is also a variable that the loop only ever adds to.
    made = where_made(part.code, part.name)
    setters = made.assignments(part.name, made.loop) if made.loop else []
    adds_to_itself = len(setters) == 1 and (
        isinstance(setters[0], ast.AugAssign) or part.name in names_in(made.statement.value)
    )
    if adds_to_itself and count_distinct(part.values[1:]) > 2 * count_distinct(np.diff(part.values)):
        shows = np.append(False, goes_on & (part.values[:-1] != 0))
        reward = np.round(part.values[first(shows)] - part.values[first(shows) - 1], 9)
        blamed = sums.where_reward_is_given(run, updates)
        yield fault_in_update("running-total", blamed, run, updates, shows, reward=reward)
