"""Watkins's Q(λ): Q-learning with traces, which are cut whenever the agent leaves the greedy policy.

Watkins, "Learning from delayed rewards", PhD thesis, Cambridge (1989).
"""

from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.algorithms.traces import LAMBDA, Traces, sheet, with_traces
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Q_TABLE, Cell, Transition, Update, report
from rl_tui_agents.explain.one_step import explain_max
from rl_tui_agents.explain.terms import Explanation, Facts
from rl_tui_agents.values import best_action, max_value


@compilable
class QLambda(Traces):
    """Q-learning's error, spread along the traces."""

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        q = self.q
        best = best_action(q, step.next_state)
        future = 0.0 if step.terminated else q[step.next_state, best]
        td_error = step.reward + gamma * future - q[step.state, step.action]
        was_greedy = q[step.state, step.action] == max_value(q, step.state)
        self.spread(step, gamma * self.lambda_ if was_greedy else 0.0, alpha * td_error)
        return report(td_error, future, read=Cell(Q_TABLE, step.next_state, best))


def explain(agent: QLambda, facts: Facts) -> Explanation:
    step, update, *_ = facts
    is_beaten = any(value > update.old for action, value in enumerate(agent.q[step.state]) if action != step.action)
    was_cut = agent.touched.length[0] == 1 and not step.is_first and is_beaten
    remark = "that was not greedy, so the earlier traces are cut" if was_cut else ""
    return with_traces(explain_max(agent, facts), agent, remark)


Q_LAMBDA = Algorithm(
    name="q-lambda",
    title="Watkins's Q(λ)",
    summary="Q-learning with traces, cut when it explores.",
    on_policy=False,
    takes_visits=False,
    make=QLambda.without_traces,
    explain=explain,
    overlays=lambda agent: {"traces": agent.traces},
    sheet=sheet,
    settings=(LAMBDA,),
)
