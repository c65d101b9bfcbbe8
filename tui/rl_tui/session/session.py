"""Every algorithm's run, and the passing of time. It has no thread and no clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from rl_tui.lessons import Caption, Lesson
from rl_tui.session.followers import Followers
from rl_tui.session.greedy_play import Playback
from rl_tui.session.pace import FLAT_OUT, PLAYBACK_SPEED, Pace, auto_speed
from rl_tui.session.step_source import StepSource
from rl_tui_agents import Run, Settings
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.experience import events
from rl_tui_agents.timeline.breakpoints import Breakpoint, advance_to_breakpoint
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.watch import NEVER
from rl_tui_agents.user_code.randomness import OWN_RANDOMNESS

NEW_FUTURE = "A new future starts here. Press u to get the old one back."
_FIRST_REWARD = Breakpoint("first-reward")
_FIRST_REWARD_DWELL = 2.5
_EPISODE_END_DWELL = 0.8
_NOTICE_SECONDS = 5.0
_STEPS_AT_ONCE = 16
_NEWS_SECONDS = 0.05  # between looks at a script that runs


class Journey(NamedTuple):
    """What a key has sent the run off to find. It may lead on past the run's last episode."""

    stop: Breakpoint
    speed: float
    then: Callable[[], object] | None  # called at the stop, or where the run ends first, but not at another breakpoint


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
    """The runs, and how they move as time passes.

    A run is *finished* once it has played its *budget* of episodes, though a key can take it further. A recording
    also has a *horizon*: the last step that its script has taken so far, where it waits for more.
    """

    def __init__(self, workspace: Workspace, source: StepSource | None = None) -> None:
        self.workspace = workspace
        self.source = source or StepSource()
        self.next_source: StepSource | None = None  # it takes over once it has steps to show
        self.pace = Pace()
        self.playback: Playback | None = None
        self.journey: Journey | None = None
        self.followers = Followers(workspace)
        self.lesson: OpenLesson | None = None
        self.pages_turned = 0  # in lessons; it tells the caption's panel that there is another page
        self.earlier: Workspace | None = None  # what was open before a saved run was
        self.inspected: tuple[int, int] | None = None
        self.curve = CurveChoice()  # of agents side by side
        self.is_compiling = False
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
    def run(self) -> Playable:
        return self.timeline.run

    @property
    def learner(self) -> Run:
        """The run on show, for commands that change it. A recording refuses that."""
        return self.timeline.learner

    def require_changeable(self) -> None:
        """Refuse a command that would change a recording."""
        _ = self.learner

    @property
    def paused(self) -> bool:
        return self.workspace.paused

    @property
    def finished(self) -> bool:
        return self.workspace.is_finished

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

    @property
    def awaits_news(self) -> bool:
        return self.next_source is not None or self.source.has_news

    def make_room_for(self, settings: Settings) -> None:
        """Open a workspace in which a run with these settings can start, unless this is one."""
        if not self.workspace.is_changeable:
            self.turn_to(Workspace.fresh(**settings.as_choices()), StepSource())

    def turn_to(self, workspace: Workspace, source: StepSource) -> None:
        """Show other runs, paused."""
        self.halt()
        workspace.paused = True
        self.source.stop()
        self.source = source
        self.earlier = self.workspace
        self.workspace = workspace
        self.followers = Followers(workspace)
        self.lesson = None
        self.inspected = None

    def say(self, notice: str, lasting: bool = False) -> None:
        """Show a notice for a few seconds. A lasting one stays until the next key."""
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

    def stop_greedy_play(self) -> None:
        """Put the run itself on show, paused or running as it was, and with no journey."""
        self.playback = None
        self.set_paused(self.paused)

    # Time

    def seconds_until_due(self) -> float | None:
        """Return how long the session can be left alone, or None if only a command can change it."""
        if self.followers.are_behind:
            return 0.0
        if self.paused:
            return _NEWS_SECONDS if self.awaits_news else None
        if self.run.steps >= self.run.horizon:
            return _NEWS_SECONDS
        next_step = self.pace.seconds_until_due(self.speed)
        return min(next_step, _NEWS_SECONDS) if self.awaits_news else next_step

    def tick(self, seconds: float, limit: int) -> int:
        """Let time pass, and take the steps that fall due, up to a limit.

        Return how much work that was, in steps: 0 if nothing has changed, and `limit` if there was more to do.
        """
        has_news = self.next_source.take_news(self) if self.next_source else False
        has_news = has_news or self.source.take_news(self)
        steps = 0 if self.paused else self._tick(seconds, limit)
        return max(steps, has_news, self.followers.follow(limit, self.playback))

    def _tick(self, seconds: float, limit: int) -> int:
        self._notice_age += seconds
        if self._notice_age > _NOTICE_SECONDS and not self.journey:
            self.notice = ""
        if self.run.steps >= self.run.horizon and not self.playback:
            self.pace.take(self.speed, seconds, 0)  # waiting for a script counts against the speed
            self._wait_or_end()
            return 0
        steps = self.pace.take(self.speed, seconds, limit)
        if steps and self.playback:
            self._play(self.playback, steps)
        elif steps and self.journey and self.journey.stop.condition.is_a_moment:
            self._jump_ahead(self.journey, steps)
        elif steps:
            goes_past_the_end = self.journey is not None and self.finished
            self.learn(steps, until_episode=NEVER if goes_past_the_end else self.timeline.budget)
        return steps

    def _wait_or_end(self) -> None:
        """Stop at a recording's horizon, unless its script is still to take further steps."""
        journey = self.journey
        has_arrived = journey is not None and journey.stop == Breakpoint("step", self.run.steps)
        if self.finished or has_arrived:
            self._finish()
            if journey and journey.then:
                journey.then()

    def _finish(self) -> None:
        """Let the greedy policy play, or pause, now that the run is over."""
        if self.source.plays_when_finished and self.is_automatic and not self.paused:
            self.playback = Playback(self.run)
            self.pace.reset()
        else:
            self.halt()
        if words := self.source.last_words(self.workspace):
            self.say(words, lasting=True)

    def _play(self, playback: Playback, steps: int) -> None:
        playback.advance(steps)
        if self.is_automatic and playback.recent[-1].events & events.EPISODE_END:
            self.pace.dwell(_EPISODE_END_DWELL)

    def _jump_ahead(self, journey: Journey, steps: int) -> None:
        """Take steps towards a given step or episode, past any breakpoints."""
        is_met = advance_to_breakpoint(self.timeline, [journey.stop], steps, NEVER)
        # A part of a recording that has been thinned is crossed whole, and the step may lie within it.
        is_passed = journey.stop.kind == "step" and self.run.steps > journey.stop.value
        if is_met or is_passed:
            self.halt()
            self.say("")
            if journey.then:
                journey.then()

    def learn(self, steps: int, until_episode: int) -> None:
        """Take steps until a breakpoint, the journey's stop or the end of the run."""
        journey = self.journey
        looks_beyond = self.finished and (self.paused or journey is not None)  # a key has asked for more
        stops = list(self.workspace.breakpoints)
        if journey:
            stops.append(journey.stop)
        watched = [*stops, _FIRST_REWARD] if self._awaits_first_reward else stops
        met = advance_to_breakpoint(self.timeline, watched, steps, until_episode)
        if hits := [point for point in stops if point in met]:
            self._stop_at(hits)
        elif self.finished and not looks_beyond:
            self._finish()
        elif met:
            episode = self.run.now["first_reward_episode"]
            self.say(f"The first reward, in episode {episode:,}. Now values can spread.")
            self.pace.dwell(_FIRST_REWARD_DWELL)
        self._warn_of_own_randomness()
        if journey and journey.then and (journey.stop in met or self.finished):
            journey.then()

    @property
    def _awaits_first_reward(self) -> bool:
        """Whether the automatic speed has yet to linger on the first reward."""
        return self.is_automatic and not self.paused and not self.run.now["first_reward_step"]

    def _stop_at(self, hits: list[Breakpoint]) -> None:
        is_journeys_end = self.journey is not None and set(hits) == {self.journey.stop}
        reasons = "; ".join(dict.fromkeys(point.describe(self.run.world) for point in hits))
        self.say(f"{'Stopped' if is_journeys_end else 'Breakpoint'}: {reasons}.")
        self.halt()

    def _warn_of_own_randomness(self) -> None:
        users_agent = self.run.users_agent
        if users_agent and users_agent.has_own_randomness and users_agent is not self._warned_of:
            self._warned_of = users_agent
            self.say(f"The agent {OWN_RANDOMNESS}.", lasting=True)

    def run_until(self, stop: Breakpoint, speed: float | None = None, then: Callable[[], object] | None = None) -> None:
        """Run to the stop, flat out unless a speed is given, and call `then` there."""
        self.set_paused(False)
        self.journey = Journey(stop, speed or FLAT_OUT, then)
        self._tick(0.0, _STEPS_AT_ONCE)  # what is only a few steps away comes with the first frame
