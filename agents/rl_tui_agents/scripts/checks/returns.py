"""Rules whose update comes later than its step, or hides in code that cannot be read: told from the numbers alone."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.scripts.algebra import are_close
from rl_tui_agents.scripts.checks.futures import Futures
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.training import Training

_MOST_STEPS = 30_000
_LEAST_CHANGES = 10
_LONGEST_WAIT = 20


class Fit(NamedTuple):
    """A rule that gives the script's values. α is None where it varies."""

    rule: str
    alpha: float | None
    gamma: float | None


def discounts(run: Training) -> list[float]:
    """γ is most likely a number in the text, or a part of a formula."""
    trees = (ast.parse(file["text"]) for file in run.trace.described["files"])
    numbers = {
        node.value
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, float)
    }
    return sorted({1.0, *(number for number in numbers if 0.3 <= number < 1)}, reverse=True)[:8]


def _steady(shares: Floats) -> float | None:
    middle = float(np.median(shares)) if len(shares) else 0.0
    return (
        float(f"{middle:.9g}")
        if 0 < middle <= 1 + 1e-9 and np.isclose(shares, middle, rtol=1e-3).mean() > 0.995
        else None
    )


def fit_one_step(futures: Futures) -> Fit | None:
    """With one α and one γ throughout."""
    run = futures.run
    steps = futures.steps
    change = (run.new - run.old)[steps]
    scale = abs(run.old[steps]) + abs(change)
    for rule, future in futures.by_rule.items():
        terms = np.column_stack([run.reward[steps] - run.old[steps], future])
        usable = np.isfinite(terms).all(axis=1) & np.isfinite(change) & ~run.is_last[steps]
        if np.count_nonzero(change[usable]) >= _LEAST_CHANGES:
            weights = np.linalg.lstsq(terms[usable], change[usable], rcond=None)[0]
            if 0 < weights[0] <= 1 + 1e-6 and (abs(terms @ weights - change) <= 1e-5 * scale + 1e-12)[usable].all():
                return Fit(rule, float(f"{weights[0]:.5g}"), float(f"{weights[1] / weights[0]:.5g}"))
    return None


class Reading(NamedTuple):
    """For each of some writes, the return of its pair with one γ, and how often that pair has been written."""

    gamma: float
    returns: Floats
    counts: Floats


def episode_writes(run: Training) -> Ints:
    """The first writes of a script that writes only when an episode is over."""
    step = run.stretch.step_of_write
    is_late = not run.goes_on[step].any() and (run.state != UNKNOWN).any()
    return np.flatnonzero(is_late & (step < _MOST_STEPS) & (run.write_row != UNKNOWN))


def returns_of(run: Training, writes: Ints) -> Iterator[Reading]:
    """With each likely γ, and the visits of a pair taken in each order. Nothing if a pair was not played."""
    episodes = run.episode[run.stretch.step_of_write]
    keys = list(zip(*(each[writes].tolist() for each in (episodes, run.write_row, run.write_column)), strict=True))
    for gamma in discounts(run):
        returns = _returns_by_pair(run, gamma)
        for order in (1, -1):
            taken = defaultdict[tuple[int, ...], int](int)
            counts = defaultdict[tuple[int, ...], int](int)
            targets = np.empty((2, len(writes)))
            for place, key in enumerate(keys):
                taken[key] += 1
                counts[key[1:]] += 1
                if len(visits := returns.get(key, [])) < taken[key]:
                    return
                targets[:, place] = visits[::order][taken[key] - 1], counts[key[1:]]
            yield Reading(gamma, *targets)


def fit_monte_carlo(run: Training) -> Fit | None:
    """Each write moves a pair of the episode towards its return, by a steady α or by one over its count."""
    writes = episode_writes(run)
    old = np.nan_to_num(run.stretch.writes["old"][writes], nan=run.default)
    new = run.stretch.writes["new"][writes]
    if np.count_nonzero(old != new) < _LEAST_CHANGES:
        return None
    for gamma, target, count in returns_of(run, writes):
        if np.isclose(old + (target - old) / count, new, rtol=1e-5, atol=1e-9).all():
            return Fit("monte-carlo", None, gamma)
        is_apart = abs(target - old) > 1e-6
        if are_close(old, new)[~is_apart].all() and (
            alpha := _steady((new - old)[is_apart] / (target - old)[is_apart])
        ):
            return Fit("monte-carlo", alpha, gamma)
    return None


def _returns_by_pair(run: Training, gamma: float) -> dict[tuple[int, ...], list[float]]:
    """By episode, row and column: the return after each visit, the first one first."""
    found = defaultdict[tuple[int, ...], list[float]](list)
    total = 0.0
    steps = min(_MOST_STEPS, len(run.stretch))
    columns = (each[:steps].tolist() for each in (run.episode, run.state, run.action, run.reward, run.goes_on))
    for episode, row, column, reward, goes_on in reversed(list(zip(*columns, strict=True))):
        total = reward + gamma * total * goes_on
        found[episode, row, column].insert(0, total)
    return found


class Waits(NamedTuple):
    """Updates of the pair that was played n steps before, each with the row of the state that it has reached."""

    n: int
    steps: Ints
    writes: Ints
    rows: Floats
    paid: Floats  # updates × n

    def rewards(self, gamma: float) -> Floats:
        return np.asarray(self.paid @ gamma ** np.arange(self.n))


def waiting_updates(run: Training) -> Waits | None:
    steps, writes = (each[:_MOST_STEPS] for each in run.layout.first_updates(run.stretch))
    keep = run.goes_on[steps] & ~run.truncated[steps]
    steps = steps[keep]
    writes = writes[keep]
    for n in range(2, _LONGEST_WAIT + 1) if len(steps) else ():
        began = steps - n + 1
        if ((run.state[began] == run.write_row[writes]) & (run.action[began] == run.write_column[writes])).all():
            rows = run.values_at(writes, run.write_slot[writes], run.reached_row[steps])
            return Waits(n, steps, writes, rows, run.reward[began[:, np.newaxis] + np.arange(n)])
    return None


def fit_n_step(run: Training) -> Fit | None:
    """Each write is of the pair played n steps ago, and its target has those n rewards."""
    if not (waits := waiting_updates(run)):
        return None
    old = np.nan_to_num(run.stretch.writes["old"][waits.writes], nan=run.default)
    change = run.stretch.writes["new"][waits.writes] - old
    ahead = waits.rows[np.arange(len(waits.steps)), run.action[waits.steps + 1]]
    for gamma in discounts(run):
        target = waits.rewards(gamma) + gamma**waits.n * ahead
        is_apart = ~are_close(target, old)
        if is_apart.sum() >= _LEAST_CHANGES and (alpha := _steady(change[is_apart] / (target - old)[is_apart])):
            return Fit("n-step-sarsa", alpha, gamma)
    return None
