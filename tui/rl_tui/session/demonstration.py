"""The planning view's four demonstrations, each a series of scenes. They have no thread and no clock."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rl_tui.export.shown_policy import ShownPolicy
from rl_tui.session.greedy_play import TRAIL_LENGTH
from rl_tui.session.pace import Pace
from rl_tui_agents import InputError, Settings, solve
from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import BY_VISITS, Step
from rl_tui_agents.planning import planners
from rl_tui_agents.planning.optimum import policy_values
from rl_tui_agents.planning.planners import Sweep
from rl_tui_agents.planning.prediction import Correction, predict
from rl_tui_agents.planning.reach import reachable
from rl_tui_agents.training.schedules import CONSTANT, VISITS
from rl_tui_agents.worlds.world import World

TITLES = ("Value iteration", "Policy iteration", "TD and MC, random", "TD and MC, greedy")
ALPHAS = (None, BY_VISITS, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.5)  # for prediction; None falls slowly

_VALUES_KEPT = 1_000_000  # in the latest scenes; going back beyond those takes a replay
_MOST_SCENES_KEPT = 5000
_ROUGH = 1e-4  # the tolerance for evaluating a policy that will change again
_CLOSE_ENOUGH = 1e-3  # of the largest value


class Scene(NamedTuple):
    """One moment of a demonstration."""

    number: int
    v: Floats
    policy: Flags
    ends_phase: bool  # an improvement, the last sweep, or the end of an episode
    sweep: Sweep | None = None
    trail: tuple[Step, ...] = ()
    monte_carlo: Floats | None = None  # its values, beside TD's in `v`
    corrections: Sequence[Correction] = ()


class Phase(NamedTuple):
    """Sweeps of one kind, one after the other."""

    kind: str
    first: int
    last: int
    change: float  # of its last sweep


def _fixed_policy(which: int, world: World, q: Floats) -> Flags | None:
    """Return the policy whose value is predicted, or None for the planners, which aim at the optimum."""
    return (None, None, world.available, np.eye(q.shape[1], dtype=bool)[q.argmax(axis=1)])[which]


def scenes(
    which: int, world: World, gamma: float, q: Floats, alpha: float | None, settings: Settings | None
) -> Iterator[Scene]:
    """Yield the scenes of one of TITLES. Prediction takes its seed and first values from the `settings`, if any."""
    if (policy := _fixed_policy(which, world, q)) is None:
        planner = partial(planners.policy_iteration, rough=_ROUGH) if which else planners.value_iteration
        for sweep in planner(world, gamma):
            ends_phase = sweep.is_last or sweep.phase == planners.IMPROVEMENT
            yield Scene(sweep.number, sweep.v, sweep.policy, ends_phase, sweep)
        return

    seed, first_value = (settings.seed, settings.initial_q) if settings else (0, None)
    v: Floats = np.where(world.pairs.any(axis=1), first_value or 0.0, 0.0)
    monte_carlo = v.copy()
    trail = deque[Step](maxlen=TRAIL_LENGTH)
    yield Scene(0, v.copy(), policy, False, monte_carlo=v.copy())
    for step, corrections in predict(world, gamma, policy, v, monte_carlo, seed, alpha):
        trail.append(step)
        ends = bool(step.events & events.EPISODE_END)
        yield Scene(step.number, v.copy(), policy, ends, None, tuple(trail), monte_carlo.copy(), corrections)
        if ends:
            trail.clear()


def _episodes(scene: Scene) -> int:
    return scene.trail[-1].episode if scene.trail else 0


def usual_alpha(settings: Settings | None) -> float | None:
    """Return the run's own α for prediction, or None if it follows a schedule of episodes."""
    return {CONSTANT: settings.alpha.start, VISITS: BY_VISITS}.get(settings.alpha.kind) if settings else None


class Demonstration:
    """One demonstration, which can go to any scene. Call `go` or `run`, and then `work` while there is a `goal`."""

    def __init__(
        self, which: int, world: World, gamma: float, q: Floats, alpha: float | None, settings: Settings | None
    ) -> None:
        self.which = which
        self.world = world
        self.gamma = gamma
        self.q = q
        self.alpha = alpha
        self._settings = settings
        self.hides_exact = False
        self._exact: Floats | None = None  # until it has been worked out
        self._why_not_exact = "working out"
        self.chosen_state: int | None = None
        self.goal: float | None = None  # the number of the scene to show next
        self._stops_at_phase_end = False
        self._runs_to: float | None = None  # the number of the scene at which `run` ends
        self._speed: float | None = None
        self._pace = Pace()
        self.last = math.inf  # the number of the last scene, once that is known
        self._start_values = [(0, 0.0)]
        self._phases: list[Phase] = []
        self._phase_ends = [0]
        self._furthest = 0
        self._begin_again()
        self.scene = self._kept[0]
        self._episode_ends = [self.scene]  # some of them, ever further apart

    def work_out_exact(self) -> None:
        """Find the values that the demonstration aims at. This is slow in a large world, so call it on a thread."""
        policy = _fixed_policy(self.which, self.world, self.q)
        gamma = self.gamma
        try:
            self._exact = (
                solve(self.world, gamma).v if policy is None else policy_values(self.world.model, gamma, policy)
            )
        except InputError:  # at γ 1, a policy that never arrives has no finite value
            self._why_not_exact = "it does not settle"

    @property
    def exact(self) -> Floats | None:
        return None if self.hides_exact else self._exact

    @property
    def why_not_exact(self) -> str:
        return "hidden for now" if self.hides_exact else self._why_not_exact

    # Moving

    def go(self, goal: float, to_phase_end: bool = False) -> None:
        """Head for the scene with this number, as fast as possible."""
        self.goal = goal
        self._stops_at_phase_end = to_phase_end
        self._runs_to = None

    def step(self, direction: int) -> None:
        """Head one scene on or back. Steps add up while a replay is under way."""
        self.go(min(self.scene.number, math.inf if self.goal is None else self.goal) + direction)

    def run(self, to: float, speed: float | None) -> None:
        """Show so many scenes a second, up to the one numbered `to`. Without a speed, start slowly and speed up."""
        self.go(self.scene.number)
        self._runs_to = to
        self._speed = speed
        self._pace.reset()

    def tick(self, seconds: float) -> None:
        """Let time pass, and head for the scene that is then due."""
        if self._runs_to is not None:
            due = self._pace.take(self._speed or 20 * (1 + self.scene.number // 30), seconds, 10**9)
            self.goal = min(self._runs_to, self.scene.number + due)

    @property
    def is_still(self) -> bool:
        return self._runs_to is None and self.goal is None

    @property
    def is_on_the_way(self) -> bool:
        """Whether it is running at a given speed, as it does to reach the scene of a caption."""
        return bool(self._speed) and self._runs_to is not None

    def _begin_again(self) -> None:
        self._scenes = scenes(self.which, self.world, self.gamma, self.q, self.alpha, self._settings)
        self._kept = deque([next(self._scenes)], min(_MOST_SCENES_KEPT, max(2, _VALUES_KEPT // self.q.size)))

    def work(self) -> None:
        """Go a little way towards the goal. Going forwards, every scene on the way is the present one in turn."""
        assert self.goal is not None
        wanted = int(max(0, min(self.goal, self.scene.number + 1, self.last)))
        if wanted < self._kept[0].number:
            self._begin_again()
        elif wanted > self._kept[-1].number:
            self._kept.append(next(self._scenes))
            if wanted > self._furthest:
                self._note(self._kept[-1])
        else:
            self.scene = self._kept[wanted - self._kept[0].number]
            if wanted >= min(self.goal, self.last) or (self._stops_at_phase_end and self.scene.ends_phase):
                self.goal = None
            if self._runs_to is not None and wanted >= min(self._runs_to, self.last):
                self._runs_to = None

    def _note(self, scene: Scene) -> None:
        """Keep what the charts need of a new scene. Their points lie ever further apart."""
        self._furthest = scene.number
        if scene.number >= 1.02 * self._start_values[-1][0]:
            self._start_values.append((scene.number, self.world.at_start(scene.v)))
        if scene.trail and scene.ends_phase and _episodes(scene) >= 1.05 * _episodes(self._episode_ends[-1]):
            self._episode_ends.append(scene)
        if scene.ends_phase:
            self._phase_ends.append(scene.number)
        if sweep := scene.sweep:
            goes_on = self._phases and self._phases[-1].kind == sweep.phase
            first = self._phases.pop().first if goes_on else sweep.number
            self._phases.append(Phase(sweep.phase, first, sweep.number, sweep.change))
            if sweep.is_last:
                self.last = scene.number

    # What there is to show

    def shown_policy(self) -> ShownPolicy:
        scene = self.scene
        title = f"{TITLES[self.which]} on {self.world.title}, {'sweep' if scene.sweep else 'step'} {scene.number:,}"
        return ShownPolicy.of_values(self.world, self.gamma, scene.v, scene.policy, title)

    @property
    def last_phase_end(self) -> int:
        return next((end for end in reversed(self._phase_ends) if end < self.scene.number), 0)

    @property
    def start_values(self) -> list[tuple[int, float]]:
        """The value of the start, after some of the scenes so far."""
        earlier = [point for point in self._start_values if point[0] < self.scene.number]
        return [*earlier, (self.scene.number, self.world.at_start(self.scene.v))]

    @property
    def is_at_optimum(self) -> bool:
        """Whether the values are the exact ones. With tiny rewards, or with γ near 1, sweeps can stop short of that."""
        if self.exact is None:
            return False
        gap = abs(self.scene.v - self.exact)[self.world.playable].max()
        return bool(gap <= _CLOSE_ENOUGH * abs(self.exact).max())

    @cached_property
    def _reached(self) -> list[int]:
        is_one_action = (self.scene.policy.sum(axis=1) == 1).all()
        return reachable(self.world.model, self.scene.policy.argmax(axis=1) if is_one_action else None)

    def errors(self) -> tuple[Ints, Floats]:
        """Return some episodes so far, and after each the root mean square errors of TD and of Monte Carlo."""
        shown = [*(scene for scene in self._episode_ends if scene.number < self.scene.number), self.scene]
        gaps = (np.array([(scene.v, scene.monte_carlo) for scene in shown]) - self.exact)[..., self._reached]
        return np.array(list(map(_episodes, shown))), np.sqrt((gaps**2).mean(axis=2))

    @property
    def phases(self) -> list[Phase]:
        now = self.scene.number
        return [phase._replace(last=min(phase.last, now)) for phase in self._phases if phase.first <= now]

    @property
    def state(self) -> int | None:
        """The state whose backup or update is shown: the one that the user chose, or else the one that changed most."""
        sweep = self.scene.sweep
        if not sweep:
            return self.scene.trail[-1].transition.state if self.scene.trail else None
        if self.chosen_state is not None or not sweep.number:
            return self.chosen_state
        new = sweep.q.max(axis=1) if sweep.phase == planners.IMPROVEMENT else sweep.v
        playable = self.world.playable
        return playable[int(abs(new - sweep.v_before)[playable].argmax())]
