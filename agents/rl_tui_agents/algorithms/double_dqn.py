"""Double DQN: the network picks the best next action, and its older copy says what that is worth.

The difference is one line of `DeepQ.learn_from_batch`.
Van Hasselt, Guez and Silver, "Deep reinforcement learning with Double Q-learning", AAAI 30 (2016).
"""

from dataclasses import replace
from functools import partial

from rl_tui_agents.algorithms import dqn

DOUBLE_DQN = replace(
    dqn.DQN,
    name="double-dqn",
    title="Double DQN",
    summary="DQN; the network picks, and its copy values.",
    make=partial(dqn.make, is_double=True),
    # Its values rise more slowly than DQN's, so they start higher and are passed back more often.
    defaults={**dqn.DQN.defaults, "initial_q": 0.2, "target_every": 300},
)
