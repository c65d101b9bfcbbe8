"""Expected SARSA: SARSA with the luck of the next action averaged out.

Van Seijen et al., "A theoretical and empirical analysis of Expected Sarsa" (2009).
"""

from numpy.random import Generator

from rl_tui_agents.algorithms.acting import expected_value
from rl_tui_agents.algorithms.base import NO_ACTION, Algorithm, OneTable, Parameters, Transition, Update
from rl_tui_agents.algorithms.explanation import Explanation, explain_td, row_of
from rl_tui_agents.basics import compilable


@compilable
def update(tables: OneTable, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q = tables.q
    bootstrap = 0.0 if step.terminated else expected_value(q, step.next_state, parameters)
    old = q[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    new = q[step.state, step.action] = old + parameters.alpha * td_error
    return Update(old, NO_ACTION, bootstrap, td_error, new, 0)


def explain(
    tables: OneTable, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    return explain_td(
        step,
        parameters,
        done,
        arrows,
        bootstrap=f"E Q({step.next_state},·)",
        read=row_of("Q", step.next_state, arrows),
        remark="E weighs each action by its chance of being played",
    )


EXPECTED_SARSA = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    summary="Looks ahead to its average next action.",
    on_policy=True,
    update=update,
    explain=explain,
)
