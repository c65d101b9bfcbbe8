"""ε-greedy: a random action with probability ε, and otherwise a best one."""

from typing import NamedTuple

from numpy.random import Generator

from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import EXPLORED, Choice
from rl_tui_agents.policies.base import Exploration, greedy, random_below
from rl_tui_agents.values import max_value


@compilable
class EpsilonGreedy(NamedTuple):
    """ε is a probability."""

    random_ties: bool

    def choose(self, q: Floats, state: int, epsilon: float, rng: Generator) -> Choice:
        if rng.random() < epsilon:
            return Choice(random_below(q.shape[1], rng), EXPLORED, 0.0)
        return greedy(q, state, self.random_ties, rng)

    def expected_value(self, q: Floats, state: int, epsilon: float) -> float:
        total = 0.0
        for action in range(q.shape[1]):
            total += q[state, action]
        return float((1 - epsilon) * max_value(q, state) + epsilon * total / q.shape[1])


EPSILON_GREEDY = Exploration("epsilon-greedy", lambda random_ties, _: EpsilonGreedy(random_ties), max_epsilon=1)
