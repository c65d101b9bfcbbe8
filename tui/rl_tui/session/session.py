"""Every algorithm's run, and the passing of time. It has no thread and no clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rl_tui.lessons import Caption, Lesson
from rl_tui.session.pace import FLAT_OUT, PLAYBACK_SPEED, Pace, auto_speed
from rl_tui.session.playback import Playback
from rl_tui.session.side_by_side import Followers
from rl_tui_agents import ALGORITHMS, Run
from rl_tui_agents.diagnosis.agent_checks import last_case
from rl_tui_agents.diagnosis.diagnose import observe
from rl_tui_agents.diagnosis.mistakes import likely_slip
from rl_tui_agents.experience import events
from rl_tui_agents.timeline.breakpoints import Breakpoint, advance_to_breakpoint
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.watch import NEVER
from rl_tui_agents.user_code.randomness import OWN_RANDOMNESS

NEW_FUTURE = "A new future starts here. Press u to get the old one back."

FINISHED = "Finished. Press g to watch the policy play, or c to train further."
_FIRST_REWARD = Breakpoint("first-reward")
_FIRST_REWARD_DWELL = 2.5
_EPISODE_END_DWELL = 0.8
_NOTICE_SECONDS = 5.0
_STEPS_AT_ONCE = 16


class Journey(NamedTuple):
    """What a key has sent the run off to find."""

    stop: Breakpoint
    speed: float
    then: Callable[[], object] | None


@dataclass
class OpenLesson:
    """A lesson, and how far it has got."""

    lesson: Lesson
    index: int  # of the caption on show
    run: Run | None  # the one that follows the lesson
    reached: dict[tuple[Breakpoint, ...], int] = field(default_factory=lambda: {(): 0})  # each route's last step
    has_arrived: bool = False  # at the moment that the caption is about

    @property
    def caption(self) -> Caption:
        return self.lesson.captions[self.index]


class Session:
    """The runs, and how they move as time passes."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.pace = Pace()
        self.playback: Playback | None = None
        self.journey: Journey | None = None
        self.followers = Followers(workspace)
        self.lesson: OpenLesson | None = None
        self.pages_turned = 0
        self.earlier: Workspace | None = None  # what was open before a saved run was
        self.inspected: tuple[int, int] | None = None
        self.notice = ""
        self._notice_age = 0.0
        self._warned_of: object = None

    @property
    def history(self) -> History:
        return self.workspace.histories[self.workspace.algo]

    @property
    def timeline(self) -> Timeline:
        return self.workspace.timeline

    @property
    def run(self) -> Run:
        return self.timeline.run

    @property
    def paused(self) -> bool:
        return self.workspace.paused

    @property
    def finished(self) -> bool:
        return self.run.episodes >= self.timeline.budget

    @property
    def is_travelling(self) -> bool:
        """Whether a key has sent the run somewhere flat out, and it has yet to arrive."""
        return self.journey is not None and self.journey.speed == FLAT_OUT and not self.paused

    @property
    def is_automatic(self) -> bool:
        return self.workspace.speed is None and not self.journey

    @property
    def speed(self) -> float:
        if self.journey:
            return self.journey.speed
        return self.workspace.speed or (PLAYBACK_SPEED if self.playback else auto_speed(self.run))

    def turn_to(self, workspace: Workspace) -> None:
        self.halt()
        self.earlier = self.workspace
        self.workspace = workspace
        self.followers = Followers(workspace)
        self.lesson = None
        self.inspected = None

    def say(self, notice: str, lasting: bool = False) -> None:
        """A lasting notice stays until the next key."""
        self.notice = notice
        self._notice_age = -math.inf if lasting else 0.0

    def set_paused(self, paused: bool) -> None:
        self.workspace.paused = paused
        self.journey = None
        self.pace.reset()

    def halt(self) -> None:
        """Pause, with the run itself on show."""
        self.playback = None
        self.set_paused(True)

    # Time

    def seconds_until_due(self) -> float | None:
        if self.followers.are_behind:
            return 0.0
        return None if self.paused else self.pace.seconds_until_due(self.speed)

    def tick(self, seconds: float, limit: int) -> int:
        """Let time pass, and take the steps that fall due, up to a limit. Returns how many fell due."""
        steps = 0 if self.paused else self._tick(seconds, limit)
        return max(steps, self.followers.follow(limit, self.playback))

    def _tick(self, seconds: float, limit: int) -> int:
        self._notice_age += seconds
        if self._notice_age > _NOTICE_SECONDS and not self.journey:
            self.notice = ""
        steps = self.pace.take(self.speed, seconds, limit)
        if steps and self.playback:
            self._play(self.playback, steps)
        elif steps and self.journey and self.journey.stop.condition.is_a_moment:
            self._jump_ahead(self.journey, steps)
        elif steps:
            self.learn(steps, NEVER if self.journey and self.finished else self.timeline.budget)
        return steps

    def _play(self, playback: Playback, steps: int) -> None:
        playback.advance(steps)
        if self.is_automatic and playback.recent[-1].events & events.EPISODE_END:
            self.pace.dwell(_EPISODE_END_DWELL)

    def _jump_ahead(self, journey: Journey, steps: int) -> None:
        if advance_to_breakpoint(self.timeline, [journey.stop], steps, NEVER):
            self.halt()
            self.say("")
            if journey.then:
                journey.then()

    def learn(self, steps: int, until_episode: int) -> None:
        journey = self.journey
        looks_beyond = self.finished and (self.paused or journey is not None)  # a key has asked for more
        stops = [*self.workspace.breakpoints, *([journey.stop] if journey else [])]
        dwells = self.is_automatic and not self.paused and not self.run.now["first_reward_step"]
        met = advance_to_breakpoint(self.timeline, stops + [_FIRST_REWARD] * dwells, steps, until_episode)
        if hits := [self._describe(point) for point in stops if point in met]:
            lead = "Stopped" if journey and met == [journey.stop] else "Breakpoint"
            self.say(f"{lead}: {'; '.join(dict.fromkeys(hits))}.")
            self.halt()
        elif self.finished and not looks_beyond:
            self._finish()
        elif met:
            episode = self.run.now["first_reward_episode"]
            self.say(f"The first reward, in episode {episode:,}. Now values can spread.")
            self.pace.dwell(_FIRST_REWARD_DWELL)
        host = self.run.host
        if host and host.has_own_randomness and host is not self._warned_of:
            self._warned_of = host
            self.say(f"The agent {OWN_RANDOMNESS}.", lasting=True)
        if journey and journey.then and (journey.stop in met or self.finished):
            journey.then()

    def _describe(self, hit: Breakpoint) -> str:
        if hit.rule and (slip := likely_slip([last_case(self.run)], hit.rule)):
            return f"not {ALGORITHMS[hit.rule].title}'s update. Likely: {slip.name}"
        return hit.describe(self.run.world)

    def _finish(self) -> None:
        if self.is_automatic and not self.paused:
            self.playback = Playback(self.run)
            self.pace.reset()
        else:
            self.halt()
            self.say(FINISHED)
        if (
            self.run.world.is_quick
            and not self.workspace.other_agents
            and any(each.is_alarm for each in observe(self.run))
        ):
            self.say("Finished, but it has not learned well. Press d to see why.", lasting=True)

    def run_until(self, stop: Breakpoint, speed: float | None = None, then: Callable[[], object] | None = None) -> None:
        """Flat out, unless given a speed."""
        self.set_paused(False)
        self.journey = Journey(stop, speed or FLAT_OUT, then)
        self._tick(0.0, _STEPS_AT_ONCE)  # what is only a few steps away comes with the first frame


Command = Callable[..., Any]  # it is given the session first
