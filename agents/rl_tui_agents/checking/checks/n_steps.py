"""An n-step target is the discounted sum of n rewards, plus the future discounted n times."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.checking.blame import sums
from rl_tui_agents.checking.evidence import fault, fault_at_step
from rl_tui_agents.checking.findings import Finding, first, mostly, steady
from rl_tui_agents.checking.formulas import likely_gammas, written_fractions
from rl_tui_agents.checking.timing import Timing
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.notation import plural
from rl_tui_agents.recording.updates import Updates, are_close
from rl_tui_agents.tracer.rewriting import last_name


def _reward_sum(
    run: TrainingRun, updates: Updates, timing: Timing, offsets: range, first_weight: float, gamma: float
) -> Floats:
    """Return for each update the discounted sum of the rewards at these offsets from the step that it learns from."""
    steps = (updates.step - timing.delay)[:, np.newaxis] + np.array(offsets)
    weights = first_weight * gamma ** np.arange(len(offsets))
    return np.asarray(run.reward[steps.clip(0, len(run.reward) - 1)] @ weights)


def gamma_of(run: TrainingRun, updates: Updates, timing: Timing) -> float | None:
    """Return the γ with which the rewards of these updates were summed."""
    n = timing.steps
    discount = abs(steady(updates.gamma) or 0)  # 0 if it varies
    # Where rewards are rare, any γ fits them. Then it is the number in the script of which the discount is a power.
    written = written_fractions(run)  # the power should be n, and the other powers are common bugs
    roots = [each for power in (n, 1, n - 1, n + 1) for each in written if are_close(each**power, discount)]
    for gamma in filter(None, [*roots, discount ** (1 / n), *likely_gammas(run)]):
        if mostly(updates.uses(_reward_sum(run, updates, timing, range(n), 1, gamma))):
            return float(f"{gamma:.6g}")
    return None


def check_discount(run: TrainingRun, updates: Updates, timing: Timing, gamma: float) -> Iterator[Finding]:
    """Look for `G += γ * Q[…]`, or any other power of γ, where `γ**n` was meant."""
    for times in range(timing.steps + 2):
        if not are_close(gamma**times, gamma**timing.steps) and np.allclose(updates.gamma, gamma**times, rtol=1e-4):
            blamed = sums.target_line(run, updates)
            yield fault("wrong-discount", blamed, updates.step[0], times=plural(times, "time"), steps=timing.steps)


def check_summed_rewards(run: TrainingRun, updates: Updates, timing: Timing) -> Iterator[Finding]:
    """Look for a sum of n rewards whose range or power of γ is off by one, or which lacks γ."""
    n = timing.steps
    gamma = abs(steady(updates.gamma) or 0) ** (1 / n)
    judged = ~run.is_first[updates.step - timing.delay]  # a mistake may reach back to the step before
    is_right = updates.uses(_reward_sum(run, updates, timing, range(n), 1, gamma))
    if not gamma or mostly(is_right, judged):
        return
    mistakes = (  # each with the rewards that it sums, the weight of the first, and its γ
        ("the first reward is left out", range(1, n), gamma, gamma),
        ("the first reward is left out", range(1, n), 1, gamma),
        ("the last reward is left out", range(n - 1), 1, gamma),
        ("each reward is that of the step before", range(-1, n - 1), 1, gamma),
        ("each reward is discounted once too often", range(n), gamma, gamma),
        ("each reward is discounted once too seldom", range(n), 1 / gamma, gamma),
        ("the rewards are not discounted", range(n), 1, 1),
    )
    blamed = sums.first_sum(run, updates)
    if blamed.line == run.code(updates.named_at[0]).line and isinstance(blamed.statement, ast.AugAssign):
        blamed = blamed.latest_assignment(last_name(blamed.statement.target)) or blamed  # this only adds the future
    at = first(judged & ~is_right)
    for how, offsets, first_weight, discount in mistakes:
        if mostly(updates.uses(_reward_sum(run, updates, timing, offsets, first_weight, discount)), judged):
            step = updates.step[at] - timing.delay
            yield fault_at_step("wrong-return", blamed, run, step, target=updates.value[at], how=how)
