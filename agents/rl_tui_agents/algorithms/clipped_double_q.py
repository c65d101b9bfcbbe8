"""Clipped Double Q-learning: of two estimates of the best next action, believe the lower.

TD3 updates both of its networks towards that target, and they differ because they start differently. Two
tables that start equal would stay equal, so here a coin picks the one that learns.
Fujimoto, van Hoof and Meger, "Addressing function approximation error in actor-critic methods" (2018).
"""

from dataclasses import replace

from numpy.random import Generator

from rl_tui_agents.algorithms.acting import first_best
from rl_tui_agents.algorithms.base import Parameters, Transition, Update
from rl_tui_agents.algorithms.double_q import DOUBLE_Q, TwoTables
from rl_tui_agents.algorithms.explanation import Cell, Explanation, explain_td, row_of
from rl_tui_agents.basics import compilable


@compilable
def update(tables: TwoTables, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    coin = int(rng.random() < 0.5)
    learner, other = tables.pair[coin], tables.pair[1 - coin]
    best, highest = first_best(learner, step.next_state)
    bootstrap = 0.0 if step.terminated else min(highest, other[step.next_state, best])
    old = learner[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    new = learner[step.state, step.action] = old + parameters.alpha * td_error
    tables.q[step.state, step.action] = (new + other[step.state, step.action]) / 2
    return Update(old, best, bootstrap, td_error, new, coin)


def explain(
    tables: TwoTables, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    learner, best = "AB"[done.table], arrows[done.read_action]
    return explain_td(
        step,
        parameters,
        done,
        arrows,
        bootstrap=f"min A,B({step.next_state},{best})",
        read=tuple(Cell(table, step.next_state, done.read_action) for table in "AB"),
        compared=row_of(learner, step.next_state, arrows),
        written_table=learner,
        remark=f"{learner} picks {best} in {step.next_state}, and the lower of A and B counts",
    )


CLIPPED_DOUBLE_Q = replace(
    DOUBLE_Q,
    name="clipped-double-q",
    title="Clipped Double Q",
    summary="Believes the lower of two estimates.",
    update=update,
    explain=explain,
)
