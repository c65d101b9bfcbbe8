"""The curve that is chosen for agents side by side, where that is not their score."""

from typing import NamedTuple

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.comparison import curves
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.planning.value_iteration import Optimum
from rl_tui_agents.training.run import Run


class CurveView(NamedTuple):
    """One agent's."""

    episodes: Ints
    values: Floats
    aim: float | None = None
    action: int = 0  # of a share


def curve_view(run: Run, choice: CurveChoice, optimum: Optimum | None) -> CurveView | None:
    episodes = curves.marked_episodes(run)
    if choice.kind == "steps":
        return CurveView(episodes, curves.steps_an_episode(run))
    if choice.kind == "share":
        action = choice.watched(int(optimum.policy[run.world.first_start]) if optimum else 0)
        return CurveView(episodes, curves.shares(run)[:, action], action=action)
    if choice.kind == "error" and optimum:
        return CurveView(episodes, curves.errors(run, optimum))
    if choice.kind == "start" and optimum:
        return CurveView(episodes, curves.start_values(run), optimum.start_value)
    return None
