"""Double Q-learning: one table picks the best next action, and the other says what it is worth.

A maximum over noisy estimates is too high on average. Two tables rarely share their luck.
Van Hasselt, "Double Q-learning", NeurIPS 23 (2010).
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.acting import first_best
from rl_tui_agents.algorithms.base import Algorithm, Parameters, Transition, Update
from rl_tui_agents.algorithms.explanation import Cell, Explanation, explain_td, row_of
from rl_tui_agents.basics import Floats, compilable


class TwoTables(NamedTuple):
    q: Floats  # the mean of the two
    pair: Floats  # A and B


@compilable
def update(tables: TwoTables, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    coin = int(rng.random() < 0.5)
    learner, judge = tables.pair[coin], tables.pair[1 - coin]
    best, _ = first_best(learner, step.next_state)
    bootstrap = 0.0 if step.terminated else judge[step.next_state, best]
    old = learner[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    new = learner[step.state, step.action] = old + parameters.alpha * td_error
    tables.q[step.state, step.action] = (new + judge[step.state, step.action]) / 2
    return Update(old, best, bootstrap, td_error, new, coin)


def explain(
    tables: TwoTables, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    learner, judge = "BA" if done.table else "AB"
    best = arrows[done.read_action]
    return explain_td(
        step,
        parameters,
        done,
        arrows,
        bootstrap=f"{judge}({step.next_state},{best})",
        compared=row_of(learner, step.next_state, arrows),
        written_table=learner,
        read=(Cell(judge, step.next_state, done.read_action),),
        remark=f"{learner} picks {best} in {step.next_state}, and {judge} values it",
    )


DOUBLE_Q = Algorithm(
    name="double-q",
    title="Double Q-learning",
    summary="One table picks an action, one values it.",
    on_policy=False,
    update=update,
    explain=explain,
    make_tables=lambda q, setup: TwoTables(q, np.stack([q, q])),
    shown_tables=lambda tables: {"A": tables.pair[0], "B": tables.pair[1], "mean": tables.q},
    defaults={
        "alpha": "linear:0.25:0.002",  # a table picks from its own noise, so the steps start and end smaller
        "epsilon": "linear:1:0.1:1",  # each table gets half of the steps, so it explores for longer
    },
)
