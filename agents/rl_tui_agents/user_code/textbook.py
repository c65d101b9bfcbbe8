"""Comparing one update of a user's agent with what a built-in rule makes of the same table and step."""

from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.q_learning import QLearning
from rl_tui_agents.algorithms.sarsa import Sarsa
from rl_tui_agents.basics import Floats
from rl_tui_agents.experience.steps import Transition
from rl_tui_agents.user_code.users_agent import UsersAgent

RULES: dict[str, type[QLearning | Sarsa]] = {"q-learning": QLearning, "sarsa": Sarsa}


class Case(NamedTuple):
    """A table and a step, and the table that a user's agent made of them."""

    before: Floats
    after: Floats
    step: Transition
    alpha: float
    gamma: float
    precision: float  # of the numbers in the agent's own table

    @classmethod
    def of(cls, users_agent: UsersAgent, before: Floats, step: Transition, alpha: float, gamma: float) -> "Case":
        precision = 1e-5 if np.asarray(users_agent.instance.q).dtype == np.float32 else 1e-10
        return cls(before, users_agent.values(), step, alpha, gamma, precision)

    def expected(self, rule: str) -> Floats:
        """Return the table after the built-in rule's update."""
        agent = RULES[rule](self.before.copy())
        agent.learn(self.step, self.alpha, self.gamma)
        return agent.q

    def differences(self, rule: str) -> list[tuple[int, int]]:
        """Return the cells in which the agent's table is not the rule's. Rounding does not count."""
        step = self.step
        scale = max(abs(step.reward), abs(self.before[step[:2]]), abs(self.before[step.next_state]).max())
        is_equal = np.isclose(self.after, self.expected(rule), rtol=self.precision, atol=self.precision * scale)
        return [(state, action) for state, action in np.argwhere(~is_equal).tolist()]
