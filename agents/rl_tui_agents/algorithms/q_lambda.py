"""Watkins's Q(λ): Q-learning with traces, which are cut whenever the agent leaves the greedy policy.

Watkins, "Learning from delayed rewards", PhD thesis, Cambridge (1989).
"""

from numpy.random import Generator

from rl_tui_agents.algorithms import q_learning
from rl_tui_agents.algorithms.acting import first_best
from rl_tui_agents.algorithms.base import Algorithm, OneTable, Parameters, Transition, Update
from rl_tui_agents.algorithms.explanation import Explanation
from rl_tui_agents.algorithms.traces import LAMBDA, Traces, make_traces, sheet, spread, with_traces
from rl_tui_agents.basics import compilable


@compilable
def update(tables: Traces, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q = tables.q
    best, highest = first_best(q, step.next_state)
    bootstrap = 0.0 if step.terminated else highest
    old = q[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    was_greedy = old == first_best(q, step.state)[1]
    fade = parameters.gamma * tables.lambda_ if was_greedy else 0.0
    spread(tables, step, fade, parameters.alpha * td_error)
    return Update(old, best, bootstrap, td_error, q[step.state, step.action], 0)


def explain(
    tables: Traces, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    others = [value for action, value in enumerate(tables.q[step.state]) if action != step.action]
    was_cut = tables.touched.length[0] == 1 and not step.is_first and done.old < max(others, default=done.old)
    one_step = q_learning.explain(OneTable(tables.q), step, parameters, done, arrows)
    return with_traces(one_step, tables, "that was not greedy, so the earlier traces are cut" * bool(was_cut))


Q_LAMBDA = Algorithm(
    name="q-lambda",
    title="Watkins's Q(λ)",
    summary="Q-learning with traces, cut when it explores.",
    on_policy=False,
    update=update,
    explain=explain,
    make_tables=make_traces,
    overlays=lambda tables: {"traces": tables.e},
    sheet=sheet,
    writes_elsewhere=True,
    settings=(LAMBDA,),
)
