"""Eligibility traces: a fading memory of the episode's pairs, through which one TD error reaches them all."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Setup, Transition
from rl_tui_agents.algorithms.cells import Cells, append, listed, no_cells
from rl_tui_agents.algorithms.explanation import Explanation, Sheet
from rl_tui_agents.basics import Floats, compilable
from rl_tui_agents.parsing import Setting, real

LAMBDA = Setting("lambda_", 0.5, real(0, 1), "L", "λ: traces fade by γλ a step.")
FADED = 1e-6  # a trace this weak is dropped, so that a step does not cost a sweep of the table


class Traces(NamedTuple):
    q: Floats
    e: Floats
    touched: Cells  # those with a trace, oldest first
    lambda_: float


def make_traces(q: Floats, setup: Setup) -> Traces:
    return Traces(q, np.zeros_like(q), no_cells(min(q.size, setup.max_steps + 1)), setup.own["lambda_"])


@compilable
def spread(tables: Traces, step: Transition, fade: float, change: float) -> None:
    """Fade the traces, set that of the pair just played to 1, and add change × trace to each value."""
    touched, before = tables.touched, tables.touched.length[0]
    touched.length[0] = 0
    for place in range(before):
        state, action = touched.states[place], touched.actions[place]
        tables.e[state, action] *= 0.0 if step.is_first else fade
        if tables.e[state, action] < FADED or (state == step.state and action == step.action):
            tables.e[state, action] = 0.0
        else:
            tables.q[state, action] += change * tables.e[state, action]
            append(touched, state, action)
    tables.e[step.state, step.action] = 1.0
    tables.q[step.state, step.action] += change
    append(touched, step.state, step.action)


def with_traces(one_step: Explanation, tables: Traces, remark: str = "") -> Explanation:
    traces = {cell: float(tables.e[cell]) for cell in listed(tables.touched)}
    others = len(traces) - 1
    spreading = f"the same error moves {others} more, each by its trace" if others else one_step.remark
    return replace(one_step, touched=traces, touched_by="trace", remark=remark or spreading)


def sheet(tables: Traces, arrows: str) -> Sheet:
    cells = reversed(listed(tables.touched))
    rows = [
        (state, arrows[action], tables.e[state, action], tables.q[state, action]) for state, action in cells
    ]
    return Sheet("The traces, newest first.", ("s", "a", "trace", "Q"), list(rows))
