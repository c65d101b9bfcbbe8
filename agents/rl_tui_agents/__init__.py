"""Q-learning and its family on FrozenLake, without a screen. See docs/python-api.md."""

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import InputError
from rl_tui_agents.evaluation.exact import score_policy
from rl_tui_agents.planning.value_iteration import solve
from rl_tui_agents.training.results import learning_curve
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings, configure

__all__ = ["ALGORITHMS", "InputError", "Run", "Settings", "configure", "learning_curve", "score_policy", "solve"]
