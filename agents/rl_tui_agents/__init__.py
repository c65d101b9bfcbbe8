"""Learners and planners, without a screen. See docs/python-api.md."""

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import InputError
from rl_tui_agents.planning.exact_scores import score_policy
from rl_tui_agents.planning.optimum import solve
from rl_tui_agents.planning.planners import PLANNERS
from rl_tui_agents.saving import load, save
from rl_tui_agents.training.results import learning_curve
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings, configure
from rl_tui_agents.worlds.model_env import make_env

__all__ = [
    "ALGORITHMS",
    "PLANNERS",
    "InputError",
    "Run",
    "Settings",
    "configure",
    "learning_curve",
    "load",
    "make_env",
    "save",
    "score_policy",
    "solve",
]
