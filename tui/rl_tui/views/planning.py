"""The planning view's four demonstrations, each a series of scenes. They have no thread and no clock."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rl_tui.session.playback import TRAIL_LENGTH
from rl_tui.views.panels import CaptionView
from rl_tui_agents import Settings
from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.evaluation.prediction import predict
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import Step
from rl_tui_agents.planning import sweeps
from rl_tui_agents.planning.sweeps import Sweep
from rl_tui_agents.worlds.world import World

TITLES = ("Value iteration", "Policy iteration", "TD(0), random policy", "TD(0), greedy policy")

_VALUES_KEPT = 1_000_000  # in the latest scenes; going back beyond those takes a replay
_MOST_SCENES_KEPT = 5000


class Scene(NamedTuple):
    """One moment of a demonstration."""

    number: int
    v: Floats
    policy: Flags
    ends_phase: bool  # an improvement, the last sweep, or the end of an episode
    sweep: Sweep | None = None
    trail: tuple[Step, ...] = ()


class Phase(NamedTuple):
    """Sweeps of one kind, one after the other."""

    kind: str
    first: int
    last: int
    change: float  # of its last sweep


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
    yield Scene(0, v.copy(), policy, False)
    for step in predict(world, gamma, policy, v, seed):
        trail.append(step)
        ends = bool(step.events & events.EPISODE_END)
        yield Scene(step.number, v.copy(), policy, ends, None, tuple(trail))
        if ends:
            trail.clear()


class Demonstration:
    """It can go to any scene. Set a `goal`, and then `work` until there is none."""

    def __init__(self, which: int, settings: Settings, q: Floats) -> None:
        self.which = which
        self.settings = settings
        self.world = settings.world
        self.q = q
        self.exact: Floats | None = None  # until it has been worked out
        self.chosen_state: int | None = None
        self.goal: float | None = None
        self.stops_at_phase_end = False
        self.last = math.inf  # the number of the last scene, once that is known
        self._start_values = [(0, 0.0)]
        self._phases: list[Phase] = []
        self._phase_ends = [0]
        self._furthest = 0
        self._begin_again()
        self.scene = self._kept[0]

    def _begin_again(self) -> None:
        self._scenes = scenes(self.which, self.world, self.settings.gamma, self.q, self.settings.seed)
        self._kept = deque([next(self._scenes)], min(_MOST_SCENES_KEPT, max(2, _VALUES_KEPT // self.q.size)))

    def work(self) -> None:
        """One small piece of the way. Going forwards, every scene on the way is the present one in turn."""
        assert self.goal is not None
        wanted = int(max(0, min(self.goal, self.scene.number + 1, self.last)))
        if wanted < self._kept[0].number:
            self._begin_again()
        elif wanted > self._kept[-1].number:
            self._make_scene()
        else:
            self.scene = self._kept[wanted - self._kept[0].number]
            if wanted >= min(self.goal, self.last) or (self.stops_at_phase_end and self.scene.ends_phase):
                self.goal = None

    def _make_scene(self) -> None:
        if not (scene := next(self._scenes, None)):
            self.last = self._kept[-1].number
            return
        self._kept.append(scene)
        if scene.number <= self._furthest:
            return
        self._furthest = scene.number
        if scene.number >= 1.02 * self._start_values[-1][0]:
            self._start_values.append((scene.number, self.world.at_start(scene.v)))
        if scene.ends_phase:
            self._phase_ends.append(scene.number)
        if sweep := scene.sweep:
            goes_on = self._phases and self._phases[-1].kind == sweep.phase
            first = self._phases.pop().first if goes_on else sweep.number
            self._phases.append(Phase(sweep.phase, first, sweep.number, sweep.change))

    @property
    def last_phase_end(self) -> int:
        return next((end for end in reversed(self._phase_ends) if end < self.scene.number), 0)

    @property
    def start_values(self) -> list[tuple[int, float]]:
        """The value of the start, after some of the scenes so far."""
        earlier = [point for point in self._start_values if point[0] < self.scene.number]
        return [*earlier, (self.scene.number, self.world.at_start(self.scene.v))]

    @property
    def phases(self) -> list[Phase]:
        now = self.scene.number
        return [phase._replace(last=min(phase.last, now)) for phase in self._phases if phase.first <= now]

    @property
    def state(self) -> int | None:
        """Whose backup or update is shown. Unless the user has chosen one, it is where most has changed."""
        sweep = self.scene.sweep
        if not sweep:
            return self.scene.trail[-1].transition.state if self.scene.trail else None
        if self.chosen_state is not None or not sweep.number:
            return self.chosen_state
        new = sweep.q.max(axis=1) if sweep.phase == sweeps.IMPROVEMENT else sweep.v
        playable = self.world.playable
        return playable[int(abs(new - sweep.v_before)[playable].argmax())]


class PlanningKeysView(NamedTuple):
    """What decides which keys of the planning view matter now."""

    has_sweeps: bool
    is_running: bool
    caption: CaptionView | None
