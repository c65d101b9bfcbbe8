"""Clipped Double Q-learning: of two estimates of the best next action, believe the lower.

TD3 updates both of its networks towards that target, and they differ because they start differently. Two
tables that start equal would stay equal, so here a coin picks the one that learns.
Fujimoto, van Hoof and Meger, "Addressing function approximation error in actor-critic methods" (2018).
"""

from dataclasses import replace

import numpy as np

from rl_tui_agents.algorithms.double_q import DOUBLE_Q, A, B, DoubleQ
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Cell, Transition, Update
from rl_tui_agents.explain.one_step import explain_one_step
from rl_tui_agents.explain.terms import Explanation, Facts
from rl_tui_agents.values import best_action


@compilable
class ClippedDoubleQ(DoubleQ):
    """Double Q-learning's tables, with another future."""

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        coin = int(self.rng.random() < 0.5)
        learner = self.pair[coin]
        other = self.pair[1 - coin]

        best = best_action(learner, step.next_state)
        future = 0.0 if step.terminated else min(learner[step.next_state, best], other[step.next_state, best])
        old = learner[step.state, step.action]
        td_error = step.reward + gamma * future - old
        new = old + alpha * td_error
        learner[step.state, step.action] = new
        self.q[step.state, step.action] = (new + other[step.state, step.action]) / 2

        read = Cell((A, B)[1 - coin], step.next_state, best)
        wrote = Cell((A, B)[coin], step.state, step.action)
        return Update(td_error, future, read, wrote, old, new)


def explain(agent: ClippedDoubleQ, facts: Facts) -> Explanation:
    _, next_state, best = facts.update.read
    learner = facts.update.wrote.table
    return explain_one_step(
        facts,
        f"min A,B({facts.state(next_state)},{facts.symbols[best]})",
        f"{facts.tables[learner]} picks {facts.symbols[best]} in {facts.state(next_state)}, and the lower value counts",
        read=(Cell(A, next_state, best), Cell(B, next_state, best)),
        compared=facts.row(learner, next_state),
    )


CLIPPED_DOUBLE_Q = replace(
    DOUBLE_Q,
    name="clipped-double-q",
    title="Clipped Double Q",
    summary="Believes the lower of two estimates.",
    make=lambda q, setup: ClippedDoubleQ(q, np.stack([q, q]), setup.rng),
    explain=explain,
)
