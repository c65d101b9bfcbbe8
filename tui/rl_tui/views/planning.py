"""The planning view's four demonstrations, each a series of scenes. They have no thread and no clock."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rl_tui.session.playback import TRAIL_LENGTH
from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.evaluation.prediction import predict
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import Step
from rl_tui_agents.planning import sweeps
from rl_tui_agents.planning.sweeps import Sweep
from rl_tui_agents.worlds.world import World

TITLES = ("Value iteration", "Policy iteration", "TD(0), random policy", "TD(0), greedy policy")


class Scene(NamedTuple):
    """One moment of a demonstration."""

    number: int
    v: Floats
    policy: Flags
    ends_phase: bool  # an improvement, the last sweep, or the end of an episode
    sweep: Sweep | None = None
    trail: tuple[Step, ...] = ()


@dataclass
class PlanningView:
    """How far a demonstration has got."""

    world: World
    which: int
    scene: Scene
    exact: Floats | None = None  # until it has been worked out
    is_running: bool = False
    start_values: list[tuple[int, float]] = field(default_factory=lambda: [(0, 0.0)])
    phases: list[Sweep] = field(default_factory=list)  # the latest sweep of each


def fixed_policy(which: int, q: Floats) -> Flags | None:
    """The one whose value is predicted. None for the planners, which aim at the optimum."""
    return (None, None, np.ones(q.shape, bool), np.eye(q.shape[1], dtype=bool)[q.argmax(axis=1)])[which]


def scenes(which: int, world: World, gamma: float, q: Floats, seed: int) -> Iterator[Scene]:
    if (policy := fixed_policy(which, q)) is None:
        for sweep in (sweeps.value_iteration, sweeps.policy_iteration)[which](world, gamma):
            yield Scene(sweep.number, sweep.v, sweep.policy, sweep.is_last or sweep.phase == sweeps.IMPROVEMENT, sweep)
        return
    v = np.zeros(world.n_states)
    trail = deque[Step](maxlen=TRAIL_LENGTH)
    yield Scene(0, v, policy, False)
    for step in predict(world, gamma, policy, v, seed):
        trail.append(step)
        ends = bool(step.events & events.EPISODE_END)
        yield Scene(step.number, v, policy, ends, None, tuple(trail))
        if ends:
            trail.clear()
