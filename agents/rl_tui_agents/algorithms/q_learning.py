"""Q-learning: learn the value of acting greedily, whatever the agent really does next.

Watkins and Dayan, "Q-learning", Machine Learning 8 (1992).
"""

from numpy.random import Generator

from rl_tui_agents.algorithms.acting import first_best
from rl_tui_agents.algorithms.base import Algorithm, OneTable, Parameters, Transition, Update
from rl_tui_agents.algorithms.explanation import Explanation, explain_td, row_of
from rl_tui_agents.basics import compilable


@compilable
def update(tables: OneTable, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q = tables.q
    best, highest = first_best(q, step.next_state)
    bootstrap = 0.0 if step.terminated else highest
    old = q[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    new = q[step.state, step.action] = old + parameters.alpha * td_error
    return Update(old, best, bootstrap, td_error, new, 0)


def explain(
    tables: OneTable, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    return explain_td(
        step,
        parameters,
        done,
        arrows,
        bootstrap=f"max Q({step.next_state},·)",
        compared=row_of("Q", step.next_state, arrows),
    )


Q_LEARNING = Algorithm(
    name="q-learning",
    title="Q-learning",
    summary="Looks ahead to the best next action.",
    on_policy=False,
    update=update,
    explain=explain,
)
