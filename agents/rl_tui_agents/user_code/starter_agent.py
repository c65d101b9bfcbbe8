"""Q-learning, as an agent for rl-tui. Change it as you like.

rl-tui --algo THIS_FILE                     watch it; ctrl+r loads your changes
rl-tui check THIS_FILE --as q-learning      compare it with the built-in rule
"""

import numpy as np


class Agent:
    """A table of Q-values, a way to act on it, and a way to learn."""

    def __init__(self, n_states: int, n_actions: int, gamma: float, rng: np.random.Generator) -> None:
        self.q = np.zeros((n_states, n_actions))  # rl-tui shows this table
        self.gamma = gamma
        self.rng = rng  # draw from this alone, or going back will not give the same run

    def act(self, state: int, epsilon: float) -> int:
        """A random action with probability epsilon, and else a best one."""
        values = self.q[state]
        if self.rng.random() < epsilon:
            return int(self.rng.integers(len(values)))
        best = np.flatnonzero(values == values.max())
        return int(best[self.rng.integers(len(best))])  # argmax would always break ties the same way

    def learn(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        next_action: int,  # the one that will be played next; SARSA looks at its value
        terminated: bool,  # the world ended the episode, so nothing follows
        truncated: bool,  # only time ran out, so next_state still has a value
        alpha: float,
    ) -> None:
        future = 0.0 if terminated else self.q[next_state].max()
        td_error = reward + self.gamma * future - self.q[state, action]
        self.q[state, action] += alpha * td_error
        # What you print here shows in a panel.
