"""Delayed Q-learning: start from values that are too high, and lower one only on the evidence of m samples.

Optimism does the exploring, so it acts greedily, and it needs no step size.
Strehl, Li, Wiewiora, Langford and Littman, "PAC model-free reinforcement learning" (2006).
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.acting import first_best
from rl_tui_agents.algorithms.base import Algorithm, Parameters, Setup, Transition, Update
from rl_tui_agents.algorithms.cells import Cells, append, no_cells
from rl_tui_agents.algorithms.explanation import (
    Cell,
    Explanation,
    Role,
    Sheet,
    Term,
    operand,
    row_of,
    sign,
    target_terms,
)
from rl_tui_agents.basics import Flags, Floats, Ints, compilable
from rl_tui_agents.notation import number
from rl_tui_agents.parsing import Setting, real, whole

GATHERED, LOWERED, KEPT, KEPT_AND_RESTING, RESTING, WOKEN = range(6)


class Tables(NamedTuple):
    q: Floats
    total: Floats  # of the samples gathered; U in the paper
    gathered: Ints  # l
    learning: Flags  # LEARN
    attempted_at: Ints  # t(s,a)
    clock: Ints  # the time t, and t*, when any value last changed
    last: Floats  # what the last step did, and the mean of its samples
    touched: Cells
    m: int
    tolerance: float  # ε₁


def make_tables(q: Floats, setup: Setup) -> Tables:
    counts = np.zeros(q.shape, np.int64)
    return Tables(
        q,
        np.zeros_like(q),
        counts,
        np.ones(q.shape, bool),
        counts.copy(),
        np.zeros(2, np.int64),
        np.zeros(2),
        no_cells(1),
        setup.own["samples"],
        setup.own["tolerance"],
    )


@compilable
def update(tables: Tables, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q, cell = tables.q, (step.state, step.action)
    best, highest = first_best(q, step.next_state)
    bootstrap = 0.0 if step.terminated else highest
    old, sample = q[cell], step.reward + parameters.gamma * bootstrap
    tables.clock[0] += 1
    tables.touched.length[0] = 0
    if tables.learning[cell]:
        tables.total[cell] += sample
        tables.gathered[cell] += 1
        tables.last[1] = tables.total[cell] / tables.gathered[cell]
        tables.last[0] = _attempt(tables, cell) if tables.gathered[cell] == tables.m else GATHERED
    else:
        tables.learning[cell] = tables.attempted_at[cell] < tables.clock[1]
        tables.last[0] = WOKEN if tables.learning[cell] else RESTING
    return Update(old, best, bootstrap, sample - old, q[cell], 0)


@compilable
def _attempt(tables: Tables, cell: tuple[int, int]) -> int:
    mean, outcome = tables.total[cell] / tables.m, KEPT
    if tables.q[cell] - mean >= 2 * tables.tolerance:
        tables.q[cell], tables.clock[1], outcome = mean + tables.tolerance, tables.clock[0], LOWERED
        append(tables.touched, cell[0], cell[1])
    elif tables.attempted_at[cell] >= tables.clock[1]:
        tables.learning[cell], outcome = False, KEPT_AND_RESTING
    tables.attempted_at[cell], tables.total[cell], tables.gathered[cell] = tables.clock[0], 0.0, 0
    return outcome


def explain(
    tables: Tables, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    cell, outcome, mean = (step.state, step.action), int(tables.last[0]), float(tables.last[1])
    name, average = f"Q({step.state},{arrows[step.action]})", Term("mean", operand(mean), Role.READ)
    if outcome == GATHERED:
        future = Term(f"max Q({step.next_state},·)", operand(done.bootstrap), Role.READ)
        target = target_terms(step.reward, parameters.gamma, None if step.terminated else future)
        return Explanation(
            (Term("sample", number(done.old + done.td_error, 7)), sign("="), *target),
            (
                Term("samples", f"{tables.gathered[cell]}/{tables.m}"),
                average,
                Term(name, number(done.old, 7)),
            ),
            f"Q waits until there are {tables.m} samples",
            Cell("n", *cell),
            () if step.terminated else (Cell("Q", step.next_state, done.read_action),),
            () if step.terminated else row_of("Q", step.next_state, arrows),
        )
    if outcome in (RESTING, WOKEN):
        times = (
            Term("last attempt", f"{tables.attempted_at[cell]:,}"),
            Term("last change", f"{tables.clock[1]:,}"),
        )
        remark = (
            "a value has changed since, so LEARN is on again"
            if outcome == WOKEN
            else "LEARN is off, so no sample is taken"
        )
        return Explanation((Term(name, number(done.old, 7)),), times, remark)
    margin = Term("2·ε₁", f"{2 * tables.tolerance:g}")
    test = (
        Term(name, number(done.old, 7)),
        sign("−"),
        average,
        sign("≥" if outcome == LOWERED else "<"),
        margin,
    )
    if outcome == LOWERED:
        change = Term(name, number(done.new, 7), Role.WRITTEN), sign("←"), average, sign("+")
        terms = *test, sign(" so "), *change, Term("ε₁", f"{tables.tolerance:g}")
        return Explanation(terms, (), f"{tables.m} samples show that Q was too high", Cell("Q", *cell))
    rests = "; nothing else moved, so LEARN goes off" if outcome == KEPT_AND_RESTING else "; it gathers anew"
    return Explanation(test, (), f"Q is low enough{rests}", Cell("n", *cell))


def sheet(tables: Tables, arrows: str) -> Sheet:
    rows: list[tuple[str | float, ...]] = []
    for state, action in np.argwhere(tables.gathered + tables.attempted_at).tolist():
        count, learning = int(tables.gathered[state, action]), tables.learning[state, action]
        mean = tables.total[state, action] / count if count else ""
        flag, attempted = "on" if learning else "off", int(tables.attempted_at[state, action])
        rows.append((state, arrows[action], tables.q[state, action], count, mean, flag, attempted))
    title = f"The pairs tried so far. A value last changed at step {tables.clock[1]:,}."
    return Sheet(title, ("s", "a", "Q", "samples", "mean", "LEARN", "last attempt"), rows)


DELAYED_Q = Algorithm(
    name="delayed-q",
    title="Delayed Q-learning",
    summary="Starts high; lowers a value after m samples.",
    on_policy=False,
    update=update,
    explain=explain,
    make_tables=make_tables,
    shown_tables=lambda tables: {"n": tables.gathered, "Q": tables.q},
    overlays=lambda tables: {"samples": tables.gathered},
    sheet=sheet,
    writes_elsewhere=True,
    is_optimistic=True,
    settings=(
        # A value never rises again, so one unlucky mean of fewer samples can rule out the best action.
        Setting("samples", 200, whole(1, 10**6), "M", "Samples m for each attempt to lower a value."),
        # Well below the gaps between the 8×8's actions.
        Setting(
            "tolerance", 0.0005, real(1e-12, 1e6), "E1", "ε₁: a value must fall by twice this, or not at all."
        ),
    ),
    defaults={"epsilon": 0, "episodes": 200_000},  # the 8×8's values take this long to come down
)
