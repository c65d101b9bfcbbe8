"""How ε and α change from episode to episode."""

import math
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import InputError, Ints
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import BY_VISITS, Transition
from rl_tui_agents.parsing import real

KINDS = ("constant", "linear", "exponential", "glie", "1/visits")
CONSTANT, LINEAR, EXPONENTIAL, GLIE, VISITS = range(5)

_SPELLINGS = (
    "a number, linear:START:END[:SHARE], exponential:START:END[:SHARE], glie[:START[:HALF]] or, for α, 1/visits"
)


class Schedule(NamedTuple):
    """One value's course over a run."""

    kind: int
    start: float
    end: float
    span: float  # the share of the run that the change takes; for GLIE, the episodes that halve it

    def __str__(self) -> str:
        start, end, span = (repr(value).removesuffix(".0") for value in self[1:])
        if self.kind == CONSTANT:
            return start
        if self.kind == VISITS:
            return KINDS[VISITS]
        if self.kind == GLIE:
            return f"glie:{start}:{span}"
        return f"{KINDS[self.kind]}:{start}:{end}:{span}"


@compilable
def value_at(schedule: Schedule, episode: int, planned_episodes: int) -> float:
    """Return a schedule's value in an episode, counted from 0. Past the planned ones, it carries on as it ended."""
    if schedule.kind == CONSTANT:
        return schedule.start
    if schedule.kind == VISITS:
        return BY_VISITS
    if schedule.kind == GLIE:
        return schedule.start / (1 + episode / schedule.span)
    progress = episode / (schedule.span * planned_episodes)
    if progress >= 1:
        return schedule.end
    if schedule.kind == LINEAR:
        return schedule.start + (schedule.end - schedule.start) * progress
    return float(schedule.start * (schedule.end / schedule.start) ** progress)


class Parameters(NamedTuple):
    """The step size, the discount and the amount of exploration, as they stand in one episode."""

    alpha: float
    gamma: float
    epsilon: float


class Plan(NamedTuple):
    """The settings from which each episode's Parameters follow."""

    alpha: Schedule
    epsilon: Schedule
    episodes: int
    gamma: float


@compilable
class Schedules(NamedTuple):
    """A plan, and how far a run has got with it. What a person has pinned comes first."""

    plan: Plan
    now: np.void
    visits: Ints  # of each pair, before this step
    agent_counts_visits: bool

    def for_this_episode(self) -> Parameters:
        alpha = self.now["pinned_alpha"]
        epsilon = self.now["pinned_epsilon"]
        if math.isnan(alpha):
            alpha = value_at(self.plan.alpha, self.now["episodes"], self.plan.episodes)
        if math.isnan(epsilon):
            epsilon = value_at(self.plan.epsilon, self.now["episodes"], self.plan.episodes)
        return Parameters(alpha, self.plan.gamma, epsilon)

    def step_size(self, step: Transition, alpha: float) -> float:
        """Return the episode's α, unless that is one over the visits of the pair just played."""
        if alpha == BY_VISITS and not self.agent_counts_visits:
            return float(1 / (self.visits[step.state, step.action] + 1))
        return alpha


def parse_schedule(given: object) -> Schedule:
    """Read a number, or text such as linear:1:0.01:0.8."""
    name, *parts = str(given).strip().lower().split(":")
    if name.replace(" ", "") in ("1/visits", "1/n", "visits") and not parts:
        return Schedule(VISITS, 1.0, 1.0, 1.0)
    if name == "glie" and len(parts) <= 2:
        start, half = [*map(real(), parts), 1.0, 1.0][:2]
        if half <= 0:
            raise InputError(f"must halve after more than 0 episodes, not {half:g}")
        return Schedule(GLIE, start, 0.0, half)
    if name in ("linear", "exponential") and len(parts) in (2, 3):
        start, end, share = [*map(real(), parts), 1.0][:3]
        if not 0 < share <= 1:
            raise InputError(f"must change over a share of the run above 0 and at most 1, not {share:g}")
        if name == "exponential" and min(start, end) <= 0:
            raise InputError(f"must start and end above 0 to change exponentially, not {given}")
        return Schedule(KINDS.index(name), start, end, share)
    try:
        value = real()(given)
    except InputError:
        raise InputError(f"must be {_SPELLINGS}, not {str(given)!r}") from None
    return Schedule(CONSTANT, value, value, 1.0)
