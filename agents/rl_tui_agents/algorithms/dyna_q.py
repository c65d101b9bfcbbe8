"""Dyna-Q: Q-learning from each real step, and then from steps made up by a model that it has learned.

The model counts the outcomes of each pair, because remembering only the last one misleads on slippery ice.
Sutton, "Integrated architectures for learning, planning, and reacting" (1990).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.basics import Flags, Floats, Ints, States
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import Q_TABLE, Cell, Transition, Update
from rl_tui_agents.explain.one_step import explain_max
from rl_tui_agents.explain.terms import Explanation, Facts, Sheet
from rl_tui_agents.notation import plural
from rl_tui_agents.parsing import Setting, whole
from rl_tui_agents.values import best_action, max_value


@compilable
class DynaQ(NamedTuple):
    """One table, and a model of the world."""

    q: Floats
    played: Cells  # the pairs that the model knows
    counts: Ints  # these four are states × actions × outcomes
    next_state: States
    reward: Floats  # the mean
    terminated: Flags
    touched: Cells  # the real step, and then the planned ones
    planning_steps: int
    rng: Generator

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        best = best_action(self.q, step.next_state)
        future = 0.0 if step.terminated else self.q[step.next_state, best]
        old = self.q[step.state, step.action]
        td_error = step.reward + gamma * future - old
        new = old + alpha * td_error
        self.q[step.state, step.action] = new

        self.remember(step)
        self.touched.clear()
        self.touched.append(step.state, step.action)
        for _ in range(self.planning_steps):
            self.plan(alpha, gamma)
        read = Cell(Q_TABLE, step.next_state, best)
        wrote = Cell(Q_TABLE, step.state, step.action)
        return Update(td_error, future, read, wrote, old, new)

    def plan(self, alpha: float, gamma: float) -> None:
        """Make Q-learning's update for a pair that was played before, and one of the outcomes that it has had."""
        state, action = self.played.at(int(self.rng.random() * self.played.length[0]))
        at = (state, action, _draw_by_count(self.counts[state, action], self.rng))
        future = 0.0 if self.terminated[at] else max_value(self.q, self.next_state[at])
        self.q[state, action] += alpha * (self.reward[at] + gamma * future - self.q[state, action])
        self.touched.append(state, action)

    def remember(self, step: Transition) -> None:
        """Count the step's outcome in the model. Each pair has a fixed number of slots for outcomes."""
        counts = self.counts[step.state, step.action]
        if counts[0] == 0:
            self.played.append(step.state, step.action)
        rarest = 0
        for slot in range(len(counts)):
            at = (step.state, step.action, slot)
            if counts[slot] and self.next_state[at] == step.next_state and self.terminated[at] == step.terminated:
                counts[slot] += 1
                self.reward[at] += (step.reward - self.reward[at]) / counts[slot]
                return
            rarest = slot if counts[slot] < counts[rarest] else rarest
        # A new outcome takes a free slot. If there is none, it takes the rarest by chance, which is right on average.
        counts[rarest] += 1
        if counts[rarest] == 1 or self.rng.random() * counts[rarest] < 1:
            at = (step.state, step.action, rarest)
            self.next_state[at] = step.next_state
            self.terminated[at] = step.terminated
            self.reward[at] = step.reward


@compilable
def _draw_by_count(counts: Ints, rng: Generator) -> int:
    """Return a slot, drawn in proportion to its count."""
    total = 0
    for count in counts:
        total += count
    remaining = int(rng.random() * total)
    slot = 0
    while slot < len(counts) - 1 and remaining >= counts[slot]:
        remaining -= counts[slot]
        slot += 1
    return slot


def make(q: Floats, setup: Setup) -> DynaQ:
    shape = (*q.shape, setup.most_outcomes)
    steps = setup.own["planning_steps"]
    return DynaQ(
        q=q,
        played=no_cells(q.size),
        counts=np.zeros(shape, np.int64),
        next_state=np.zeros(shape, np.uint32),
        reward=np.zeros(shape),
        terminated=np.zeros(shape, bool),
        touched=no_cells(steps + 1),
        planning_steps=steps,
        rng=setup.rng,
    )


def explain(agent: DynaQ, facts: Facts) -> Explanation:
    real = explain_max(agent, facts)
    planned = agent.touched.listed()[1:]
    remark = f"then {plural(len(planned), 'update')} from its model" if planned else real.remark
    return replace(real, remark=remark, touched=dict.fromkeys(planned, 1.0), touched_by="planned")


def sheet(agent: DynaQ, symbols: str) -> Sheet:
    rows = []
    for at in map(tuple, np.argwhere(agent.counts).tolist()):
        outcome = (int(agent.next_state[at]), agent.reward[at], "yes" if agent.terminated[at] else "")
        seen = int(agent.counts[at])
        rows.append((at[0], symbols[at[1]], *outcome, seen, seen / agent.counts[at[:2]].sum()))
    return Sheet("The model that it has learned.", ("s", "a", "s′", "r", "ends", "seen", "share"), rows)


DYNA_Q = Algorithm(
    name="dyna-q",
    title="Dyna-Q",
    summary="Also learns from a model that it has built.",
    on_policy=False,
    takes_visits=False,
    make=make,
    explain=explain,
    sheet=sheet,
    settings=(Setting("planning_steps", 5, whole(0, 200), "N", "Updates from the model after each real step."),),
)
