"""Dyna-Q: Q-learning from each real step, and then from steps made up by a model that it has learned.

The model counts the outcomes of each pair, because remembering only the last one misleads on slippery ice.
Sutton, "Integrated architectures for learning, planning, and reacting" (1990).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms import q_learning
from rl_tui_agents.algorithms.base import (
    NO_ACTION,
    Algorithm,
    OneTable,
    Parameters,
    Setup,
    Transition,
    Update,
)
from rl_tui_agents.algorithms.cells import Cells, append, listed, no_cells
from rl_tui_agents.algorithms.explanation import Explanation, Sheet
from rl_tui_agents.basics import Flags, Floats, Ints, States, compilable
from rl_tui_agents.notation import plural
from rl_tui_agents.parsing import Setting, whole


class Tables(NamedTuple):
    q: Floats
    known: Cells  # the pairs that have been played
    counts: Ints  # these four are states × actions × outcomes
    next_state: States
    reward: Floats  # the mean
    terminated: Flags
    touched: Cells  # the real step, and then the planned ones
    planning_steps: int


def make_tables(q: Floats, setup: Setup) -> Tables:
    shape, planning_steps = (*q.shape, setup.most_outcomes), setup.own["planning_steps"]
    model = np.zeros(shape, np.int64), np.zeros(shape, np.uint32), np.zeros(shape), np.zeros(shape, bool)
    return Tables(q, no_cells(q.size), *model, no_cells(planning_steps + 1), planning_steps)


@compilable
def update(tables: Tables, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    real = q_learning.update(OneTable(tables.q), step, parameters, rng)
    _remember(tables, step, rng)
    tables.touched.length[0] = 0
    append(tables.touched, step.state, step.action)
    for _ in range(tables.planning_steps):
        imagined = _imagine(tables, rng)
        q_learning.update(OneTable(tables.q), imagined, parameters, rng)
        append(tables.touched, imagined.state, imagined.action)
    return real


@compilable
def _remember(tables: Tables, step: Transition, rng: Generator) -> None:
    counts, rarest = tables.counts[step.state, step.action], 0
    if counts[0] == 0:
        append(tables.known, step.state, step.action)
    for slot in range(len(counts)):
        at = step.state, step.action, slot
        same_end = tables.next_state[at] == step.next_state and tables.terminated[at] == step.terminated
        if counts[slot] and same_end:
            counts[slot] += 1
            tables.reward[at] += (step.reward - tables.reward[at]) / counts[slot]
            return
        rarest = slot if counts[slot] < counts[rarest] else rarest
    # With no slot free, it shares the rarest and wins it by its share, which is right on average.
    counts[rarest] += 1
    if counts[rarest] == 1 or rng.random() * counts[rarest] < 1:
        at = step.state, step.action, rarest
        tables.next_state[at], tables.terminated[at] = step.next_state, step.terminated
        tables.reward[at] = step.reward


@compilable
def _imagine(tables: Tables, rng: Generator) -> Transition:
    pair = int(rng.random() * tables.known.length[0])
    state, action = tables.known.states[pair], tables.known.actions[pair]
    counts, total, slot = tables.counts[state, action], 0, 0
    for count in counts:
        total += count
    remaining = int(rng.random() * total)
    while slot < len(counts) - 1 and remaining >= counts[slot]:
        remaining, slot = remaining - counts[slot], slot + 1
    at = state, action, slot
    return Transition(
        state,
        action,
        tables.reward[at],
        tables.next_state[at],
        NO_ACTION,
        tables.terminated[at],
        False,
        False,
    )


def explain(
    tables: Tables, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    real = q_learning.explain(OneTable(tables.q), step, parameters, done, arrows)
    remark = (
        f"then {plural(tables.planning_steps, 'update')} from its model"
        if tables.planning_steps
        else real.remark
    )
    return replace(
        real, remark=remark, touched=dict.fromkeys(listed(tables.touched)[1:], 1.0), touched_by="planned"
    )


def sheet(tables: Tables, arrows: str) -> Sheet:
    rows: list[tuple[str | float, ...]] = []
    for at in map(tuple, np.argwhere(tables.counts).tolist()):
        share, ends = tables.counts[at] / tables.counts[at[:2]].sum(), "yes" * bool(tables.terminated[at])
        rows.append(
            (
                at[0],
                arrows[at[1]],
                int(tables.next_state[at]),
                tables.reward[at],
                ends,
                int(tables.counts[at]),
                share,
            )
        )
    return Sheet("The model that it has learned.", ("s", "a", "s′", "r", "ends", "seen", "share"), rows)


DYNA_Q = Algorithm(
    name="dyna-q",
    title="Dyna-Q",
    summary="Also learns from a model that it has built.",
    on_policy=False,
    update=update,
    explain=explain,
    make_tables=make_tables,
    sheet=sheet,
    writes_elsewhere=True,
    settings=(
        Setting("planning_steps", 5, whole(0, 200), "N", "Updates from the model after each real step."),
    ),
)
