"""SARSA(λ): SARSA's TD error also corrects the pairs that led here. Traces are replacing ones.

Singh and Sutton, "Reinforcement learning with replacing eligibility traces", Machine Learning 22 (1996).
"""

from rl_tui_agents.algorithms import sarsa
from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.algorithms.traces import LAMBDA, Traces, sheet, with_traces
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Q_TABLE, Cell, Transition, Update, report


@compilable
class SarsaLambda(Traces):
    """SARSA's error, spread along the traces."""

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        q = self.q
        future = 0.0 if step.terminated else q[step.next_state, step.next_action]
        td_error = step.reward + gamma * future - q[step.state, step.action]
        self.spread(step, gamma * self.lambda_, alpha * td_error)
        return report(td_error, future, read=Cell(Q_TABLE, step.next_state, step.next_action))


SARSA_LAMBDA = Algorithm(
    name="sarsa-lambda",
    title="SARSA(λ)",
    summary="SARSA, with errors passed back along a trace.",
    on_policy=True,
    takes_visits=False,
    make=SarsaLambda.without_traces,
    explain=lambda agent, facts: with_traces(sarsa.explain(agent, facts), agent),
    overlays=lambda agent: {"traces": agent.traces},
    sheet=sheet,
    needs_next_action=True,
    settings=(LAMBDA,),
)
