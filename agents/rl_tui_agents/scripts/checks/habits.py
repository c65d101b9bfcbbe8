"""Habits that are often harmless. Each is a fault only where this run shows the harm."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.scripts.algebra import FUTURE
from rl_tui_agents.scripts.checks.acting import choice_code, greedy_line
from rl_tui_agents.scripts.checks.futures import Futures
from rl_tui_agents.scripts.code import Code
from rl_tui_agents.scripts.flaws import Flaw, figure, first
from rl_tui_agents.scripts.tracer import names
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.training import Training

_LARGE_BIAS = 0.1  # as a share of the largest reward
_LOW_EPSILON = 0.1
_FEW_REWARDS = 5


def check_endings(futures: Futures, is_healthy: bool | None) -> Iterator[Flaw]:
    run = futures.run
    form = run.form
    looks_ahead = run.is_updated & (np.nan_to_num(form.weight(FUTURE)) != 0)
    past_the_end = looks_ahead & run.has_ended
    if past_the_end.any():
        bias = np.where(past_the_end, np.nan_to_num(form.gamma * form.given(FUTURE)), 0)
        step = first(abs(bias) >= abs(bias).max() / 2) if bias.any() else first(past_the_end)
        is_large = abs(bias[past_the_end]).mean() > _LARGE_BIAS * np.nanmax(np.append(abs(run.reward), 0))
        found = f"The update looks past the end of an episode. {run.story(step)}, and the episode ended"
        if not bias.any():
            message = f"{found}. That did no harm, since the values of the last state stay 0."
        else:
            message = (
                f"{found} with reward {figure(run.reward[step])}. Nothing follows, yet the target added "
                f"{figure(bias[step])} for the future."
            )
            message += " When the episode has terminated, the target is the reward alone."
        yield Flaw(futures.place(step), message, step + 1, bool(is_large and not is_healthy))
    cut = run.is_updated & run.truncated & ~looks_ahead & np.isfinite(form.value)
    if cut.any() and looks_ahead.any():
        message = (
            f"At step {first(cut) + 1:,} only time ran out, and the update took that for the end. Only `terminated` "
            "means that nothing follows."
        )
        yield Flaw(run.trace.place(run.site_of_update(first(cut))), message, first(cut) + 1, is_fault=False)


def check_search(run: Training, is_poor: bool) -> Iterator[Flaw]:
    """Whether it explored enough to find a reward, where those are rare."""
    reward = np.nan_to_num(run.reward if run.world else run.new - run.old)
    is_paid = run.is_training & (reward > 0 if (reward > 0).any() else reward != 0)
    if (reward < 0).any() or is_paid.mean() > 0.2:
        return  # costs drive it on to what it has not tried
    chance = run.chance_of_exploring
    is_known = run.is_training & ~np.isnan(chance)
    is_gone = is_known & (chance < min(_LOW_EPSILON, chance[first(is_known)] / 2))
    rewards_before = int(is_paid[: first(is_gone)].sum())
    choice = choice_code(run)
    if is_gone.any() and rewards_before < _FEW_REWARDS:
        step = first(is_gone)
        code = choice or Code(run.trace, run.site_of_update(step))
        changes = code.changes(names.EPSILON) or Code(run.trace, run.site_of_step(step)).changes(names.EPSILON)
        code = code if code.changes(names.EPSILON) else Code(run.trace, run.site_of_step(step))
        is_each_step = (
            bool((np.diff(chance[: step + 1])[~run.is_first[1 : step + 1]] != 0).mean() > 0.5)
            if (~run.is_first[1 : step + 1]).any()
            else False
        )
        seen = "before the first reward" if not rewards_before else f"after only {rewards_before} rewards"
        mend = (
            "It falls at every step; let it fall once an episode, and more slowly."
            if is_each_step
            else "Let it fall more slowly."
        )
        message = (
            f"ε is gone {seen}. It began at {figure(chance[first(is_known)])} and was down to "
            f"{figure(chance[step])} by step {step + 1:,}, in "
            f"episode {run.episode[step] + 1:,}. From then on the agent hardly tries anything new. {mend}"
        )
        yield Flaw(code.place(next(iter(changes), None)), message, step + 1, is_poor)
        if is_poor:
            return
    is_lost = not is_paid.any() and is_poor
    if is_lost and choice and is_known.any() and not chance[is_known].any():
        site = run.sites[int(run.stretch.steps["choice"][first(run.stretch.steps["choice"] != UNKNOWN)])]
        test = next(each for each in ast.walk(choice.node(ast.Compare)) if ast.unparse(each) == site["threshold"])
        message = (
            f"It never explores, since `{site['threshold']}` is 0, and it never found a reward. Start with a chance "
            "of exploring near 1."
        )
        yield Flaw(choice.place(choice.first_value(test)), message, 1)
        return
    yield from _ties(run, is_lost)


def _ties(run: Training, is_lost: bool) -> Iterator[Flaw]:
    is_blank = np.cumsum(run.is_updated & (run.new != run.old)) == 0
    moves = run.played_column[
        is_blank & run.is_training & (run.stretch.steps["explored"] <= 0) & (run.played_column != UNKNOWN)
    ]
    if len(moves) < 30 or np.bincount(moves).max() < 0.8 * len(moves):
        return
    code, line = greedy_line(run)
    action = run.action_name(int(np.bincount(moves).argmax()))
    found = (
        f"Ties always break one way. While every value was the same, {np.bincount(moves).max():,} of its "
        f"{len(moves):,} greedy moves were action {action}"
    )
    if is_lost and len(moves) > 0.5 * run.is_training.sum():
        yield Flaw(
            code.place(line),
            f"{found}, and it never found a reward. Pick at random among the best actions, or explore more at first.",
            1,
        )
    else:
        yield Flaw(
            code.place(line),
            f"{found}. Picking at random among the best would find a reward sooner.",
            1,
            is_fault=False,
        )
