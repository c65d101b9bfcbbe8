"""SARSA: learn the value of the policy that the agent follows, exploration included.

Rummery and Niranjan, "On-line Q-learning using connectionist systems" (1994).
"""

from numpy.random import Generator

from rl_tui_agents.algorithms.base import NO_ACTION, Algorithm, OneTable, Parameters, Transition, Update
from rl_tui_agents.algorithms.explanation import Explanation, explain_td
from rl_tui_agents.basics import compilable


@compilable
def update(tables: OneTable, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q = tables.q
    bootstrap = 0.0 if step.terminated else q[step.next_state, step.next_action]
    old = q[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    new = q[step.state, step.action] = old + parameters.alpha * td_error
    return Update(old, step.next_action, bootstrap, td_error, new, 0)


def explain(
    tables: OneTable, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    arrow = "" if step.next_action == NO_ACTION else arrows[step.next_action]
    return explain_td(
        step,
        parameters,
        done,
        arrows,
        bootstrap=f"Q({step.next_state},{arrow})",
        remark=f"{arrow} is the action that it has drawn to play next",
    )


SARSA = Algorithm(
    name="sarsa",
    title="SARSA",
    summary="Looks ahead to the action that it plays next.",
    on_policy=True,
    update=update,
    explain=explain,
    needs_next_action=True,
)
