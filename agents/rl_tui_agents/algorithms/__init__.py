"""The learning rules, one file each, and their registry."""

from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.algorithms.double_q import DOUBLE_Q
from rl_tui_agents.algorithms.q_learning import Q_LEARNING
from rl_tui_agents.algorithms.sarsa import SARSA

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (
        Q_LEARNING,
        SARSA,
        DOUBLE_Q,
    )
}
