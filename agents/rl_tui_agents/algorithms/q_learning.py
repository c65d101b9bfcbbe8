"""Q-learning: learn the value of acting greedily, whatever the agent really does next.

    Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]

Watkins and Dayan, "Q-learning", Machine Learning 8 (1992).
"""

from typing import NamedTuple

from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Q_TABLE, WHOLE_ROW, Cell, Transition, Update, report
from rl_tui_agents.explain.one_step import explain_max
from rl_tui_agents.values import max_value


@compilable  # it can also run as machine code
class QLearning(NamedTuple):
    """One table, with a row for each state and a column for each action."""

    q: Floats  # a numpy array

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        q = self.q
        future = 0.0 if step.terminated else max_value(q, step.next_state)
        td_error = step.reward + gamma * future - q[step.state, step.action]
        q[step.state, step.action] += alpha * td_error

        # The screen shows this update, and marks what it read.
        return report(td_error, future, read=Cell(Q_TABLE, step.next_state, WHOLE_ROW))


# What `--algo q-learning` stands for. base.py explains each field.
Q_LEARNING = Algorithm(
    name="q-learning",
    title="Q-learning",
    summary="Looks ahead to the best next action.",
    on_policy=False,  # it learns the values of greedy play, not of its own
    make=lambda q, setup: QLearning(q),
    explain=explain_max,  # how the screen writes the formula
)
