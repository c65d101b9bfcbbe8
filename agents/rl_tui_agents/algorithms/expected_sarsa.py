"""Expected SARSA: SARSA with the luck of the next action averaged out.

Van Seijen et al., "A theoretical and empirical analysis of Expected Sarsa" (2009).
"""

from typing import NamedTuple

from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Q_TABLE, WHOLE_ROW, Cell, Transition, Update, report
from rl_tui_agents.explain.one_step import explain_one_step
from rl_tui_agents.policies.base import Policy


@compilable
class ExpectedSarsa(NamedTuple):
    """One table, and the policy whose choices it averages over."""

    q: Floats
    policy: Policy

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        q = self.q
        future = 0.0 if step.terminated else self.policy.expected_value(q, step.next_state, step.epsilon)
        td_error = step.reward + gamma * future - q[step.state, step.action]
        q[step.state, step.action] += alpha * td_error
        return report(td_error, future, read=Cell(Q_TABLE, step.next_state, WHOLE_ROW))


EXPECTED_SARSA = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    summary="Looks ahead to its average next action.",
    on_policy=True,
    make=lambda q, setup: ExpectedSarsa(q, setup.policy),
    explain=lambda agent, facts: explain_one_step(
        facts, f"E {facts.name(facts.update.read)}", "E weighs each action by its chance of being played"
    ),
)
