"""Eligibility traces: a fading memory of the episode's pairs, through which one TD error reaches them all."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from rl_tui_agents.algorithms.base import Setup
from rl_tui_agents.basics import Floats
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import Transition
from rl_tui_agents.explain.terms import Explanation, Sheet
from rl_tui_agents.parsing import Setting, real

LAMBDA = Setting("lambda_", 0.5, real(0, 1), "L", "λ: traces fade by γλ a step.")
FADED = 1e-6  # a trace this weak is dropped, so that a step does not cost a sweep of the table


class Traces(NamedTuple):
    """A table, and a trace for each of its cells."""

    q: Floats
    traces: Floats
    touched: Cells  # those with a trace, oldest first
    lambda_: float

    @classmethod
    def without_traces(cls, q: Floats, setup: Setup) -> Self:
        return cls(q, np.zeros_like(q), no_cells(min(q.size, setup.max_steps + 1)), setup.own["lambda_"])

    def spread(self, step: Transition, fade: float, change: float) -> None:
        """Fade the traces, set that of the pair just played to 1, and add change × trace to each value."""
        before = self.touched.length[0]
        self.touched.clear()
        for place in range(before):
            state, action = self.touched.at(place)
            self.traces[state, action] *= 0.0 if step.is_first else fade
            if self.traces[state, action] < FADED or (state == step.state and action == step.action):
                self.traces[state, action] = 0.0
            else:
                self.q[state, action] += change * self.traces[state, action]
                self.touched.append(state, action)
        self.traces[step.state, step.action] = 1.0
        self.q[step.state, step.action] += change
        self.touched.append(step.state, step.action)


def with_traces(one_step: Explanation, agent: Traces, remark: str = "") -> Explanation:
    """Add the traces to the explanation of the one-step rule."""
    traces = {cell: float(agent.traces[cell]) for cell in agent.touched.listed()}
    others = len(traces) - 1
    spreading = f"the same error moves {others} more, each by its trace" if others else one_step.remark
    return replace(one_step, touched=traces, touched_by="trace", remark=remark or spreading)


def sheet(agent: Traces, symbols: str) -> Sheet:
    rows = [(s, symbols[a], agent.traces[s, a], agent.q[s, a]) for s, a in reversed(agent.touched.listed())]
    return Sheet("The traces, newest first.", ("s", "a", "trace", "Q"), rows)
