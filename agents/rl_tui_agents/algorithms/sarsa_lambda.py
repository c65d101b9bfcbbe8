"""SARSA(λ): SARSA's TD error also corrects the pairs that led here. Traces are replacing ones.

Singh and Sutton, "Reinforcement learning with replacing eligibility traces", Machine Learning 22 (1996).
"""

from numpy.random import Generator

from rl_tui_agents.algorithms import sarsa
from rl_tui_agents.algorithms.base import Algorithm, Parameters, Transition, Update
from rl_tui_agents.algorithms.traces import LAMBDA, Traces, make_traces, sheet, spread, with_traces
from rl_tui_agents.basics import compilable


@compilable
def update(tables: Traces, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q = tables.q
    bootstrap = 0.0 if step.terminated else q[step.next_state, step.next_action]
    old = q[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    spread(tables, step, parameters.gamma * tables.lambda_, parameters.alpha * td_error)
    return Update(old, step.next_action, bootstrap, td_error, q[step.state, step.action], 0)


SARSA_LAMBDA = Algorithm(
    name="sarsa-lambda",
    title="SARSA(λ)",
    summary="SARSA, with errors passed back along a trace.",
    on_policy=True,
    update=update,
    explain=lambda tables, *rest: with_traces(sarsa.explain(tables, *rest), tables),
    make_tables=make_traces,
    overlays=lambda tables: {"traces": tables.e},
    sheet=sheet,
    needs_next_action=True,
    writes_elsewhere=True,
    settings=(LAMBDA,),
)
