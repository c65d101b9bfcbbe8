"""The learning rules, one file each, and their registry."""

from rl_tui_agents.algorithms.actor_critic import ACTOR_CRITIC
from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.algorithms.clipped_double_q import CLIPPED_DOUBLE_Q
from rl_tui_agents.algorithms.delayed_q import DELAYED_Q
from rl_tui_agents.algorithms.double_dqn import DOUBLE_DQN
from rl_tui_agents.algorithms.double_q import DOUBLE_Q
from rl_tui_agents.algorithms.dqn import DQN
from rl_tui_agents.algorithms.dyna_q import DYNA_Q
from rl_tui_agents.algorithms.expected_sarsa import EXPECTED_SARSA
from rl_tui_agents.algorithms.greedy_gq import GREEDY_GQ
from rl_tui_agents.algorithms.monte_carlo import MONTE_CARLO
from rl_tui_agents.algorithms.n_step_sarsa import N_STEP_SARSA
from rl_tui_agents.algorithms.q_lambda import Q_LAMBDA
from rl_tui_agents.algorithms.q_learning import Q_LEARNING
from rl_tui_agents.algorithms.reinforce import REINFORCE
from rl_tui_agents.algorithms.sarsa import SARSA
from rl_tui_agents.algorithms.sarsa_lambda import SARSA_LAMBDA

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (
        Q_LEARNING,
        SARSA,
        DOUBLE_Q,
        EXPECTED_SARSA,
        CLIPPED_DOUBLE_Q,
        DELAYED_Q,
        GREEDY_GQ,
        DQN,
        DOUBLE_DQN,
        MONTE_CARLO,
        SARSA_LAMBDA,
        Q_LAMBDA,
        DYNA_Q,
        N_STEP_SARSA,
        REINFORCE,
        ACTOR_CRITIC,
    )
}
