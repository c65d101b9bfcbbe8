"""The ways of choosing an action from Q-values, one file each, and their registry."""

from rl_tui_agents.policies.base import Exploration
from rl_tui_agents.policies.epsilon_greedy import EPSILON_GREEDY
from rl_tui_agents.policies.noise import NOISE
from rl_tui_agents.policies.softmax import SOFTMAX
from rl_tui_agents.policies.ucb import UCB

EXPLORATIONS: dict[str, Exploration] = {
    exploration.name: exploration
    for exploration in (
        EPSILON_GREEDY,
        NOISE,
        SOFTMAX,
        UCB,
    )
}
