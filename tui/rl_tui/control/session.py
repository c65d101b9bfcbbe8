"""Every algorithm's run, and what each command does to them. It has no thread and no clock."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from rl_tui.control.pace import FLAT_OUT, PLAYBACK_SPEED, Pace, auto_speed, next_speed
from rl_tui.control.playback import Playback
from rl_tui.control.rivals import Rivals
from rl_tui_agents import ALGORITHMS, Run
from rl_tui_agents.debugging.breakpoints import Breakpoint, advance_to_breakpoint
from rl_tui_agents.debugging.history import History
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.debugging.workspace import Workspace
from rl_tui_agents.diagnosis.checking import last_case
from rl_tui_agents.diagnosis.diagnose import examine
from rl_tui_agents.diagnosis.mistakes import likely_slip
from rl_tui_agents.notation import plural
from rl_tui_agents.training import events
from rl_tui_agents.training.watch import NEVER
from rl_tui_agents.user_code.randomness import OWN_RANDOMNESS

if TYPE_CHECKING:
    from rl_tui.control.teacher import Teacher

NEW_FUTURE = "A new future starts here. Press u to get the old one back."

_FINISHED = "Finished. Press g to watch the policy play, or c to train further."
_FIRST_REWARD = Breakpoint("first-reward")
_FIRST_REWARD_DWELL = 2.5
_EPISODE_END_DWELL = 0.8
_NOTICE_SECONDS = 5.0
_STEPS_AT_ONCE = 16


class Errand(NamedTuple):
    """What a key has sent the run off to find."""

    stop: Breakpoint
    speed: float
    then: Callable[[], object] | None


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.pace = Pace()
        self.playback: Playback | None = None
        self.errand: Errand | None = None
        self.rivals = Rivals(workspace)
        self.teacher: Teacher | None = None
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
        return self.errand is not None and self.errand.speed == FLAT_OUT and not self.paused

    @property
    def is_automatic(self) -> bool:
        return self.workspace.speed is None and not self.errand

    @property
    def speed(self) -> float:
        if self.errand:
            return self.errand.speed
        return self.workspace.speed or (PLAYBACK_SPEED if self.playback else auto_speed(self.run))

    def say(self, notice: str, lasting: bool = False) -> None:
        """A lasting notice stays until the next key."""
        self.notice, self._notice_age = notice, -math.inf if lasting else 0.0

    def set_paused(self, paused: bool) -> None:
        self.workspace.paused, self.errand = paused, None
        self.pace.reset()

    def halt(self) -> None:
        """Pause, with the run itself on show."""
        self.playback = None
        self.set_paused(True)

    # Time

    def seconds_until_due(self) -> float | None:
        if self.rivals.are_behind:
            return 0.0
        return None if self.paused else self.pace.seconds_until_due(self.speed)

    def tick(self, seconds: float, limit: int) -> int:
        """Let time pass, and take the steps that fall due, up to a limit. Returns how many fell due."""
        steps = 0 if self.paused else self._tick(seconds, limit)
        self._mention_own_randomness()
        return max(steps, self.rivals.follow(limit, self.playback))

    def _mention_own_randomness(self) -> None:
        host = self.run.host
        if host and host.has_own_randomness and host is not self._warned_of:
            self._warned_of = host
            self.say(f"The agent {OWN_RANDOMNESS}.", lasting=True)

    def _tick(self, seconds: float, limit: int) -> int:
        self._notice_age += seconds
        if self._notice_age > _NOTICE_SECONDS and not self.errand:
            self.notice = ""
        steps = self.pace.take(self.speed, seconds, limit)
        if steps and self.playback:
            self._play(self.playback, steps)
        elif steps and self.errand and self.errand.stop.kind in ("step", "episode"):
            self._jump_ahead(self.errand, steps)
        elif steps:
            self._learn(steps, NEVER if self.errand and self.finished else self.timeline.budget)
        return steps

    def _play(self, playback: Playback, steps: int) -> None:
        playback.advance(steps)
        if self.is_automatic and playback.recent[-1].events & events.EPISODE_END:
            self.pace.dwell(_EPISODE_END_DWELL)

    def _jump_ahead(self, errand: Errand, steps: int) -> None:
        if advance_to_breakpoint(self.timeline, [errand.stop], steps, NEVER):
            self.halt()
            self.say("")
            if errand.then:
                errand.then()

    def _learn(self, steps: int, until_episode: int) -> None:
        errand = self.errand
        looks_beyond = self.finished and (self.paused or errand is not None)  # a key has asked for more
        stops = [*self.workspace.breakpoints, *([errand.stop] if errand else [])]
        dwells = self.is_automatic and not self.paused and not self.run.now["first_reward_step"]
        met = advance_to_breakpoint(self.timeline, stops + [_FIRST_REWARD] * dwells, steps, until_episode)
        if hits := [self._describe(point) for point in stops if point in met]:
            lead = "Stopped" if errand and met == [errand.stop] else "Breakpoint"
            self.say(f"{lead}: {'; '.join(dict.fromkeys(hits))}.")
            self.halt()
        elif self.finished and not looks_beyond:
            self._finish()
        elif met:
            episode = self.run.now["first_reward_episode"]
            self.say(f"The first reward, in episode {episode:,}. Now values can spread.")
            self.pace.dwell(_FIRST_REWARD_DWELL)
        if errand and errand.then and (errand.stop in met or self.finished):
            errand.then()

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
            self.say(_FINISHED)
        if (
            self.run.world.is_quick
            and not self.workspace.rivals
            and any(each.is_alarm for each in examine(self.run))
        ):
            self.say("Finished, but it has not learned well. Press d to see why.", lasting=True)

    # Commands

    def toggle_pause(self) -> None:
        errand = self.errand if self.teacher else None  # a caption still has to get where it is going
        self.set_paused(not self.paused)
        self.errand = errand
        if self.finished and not (self.paused or self.playback or errand):
            self.halt()
            self.say(_FINISHED)

    def step(self) -> None:
        self._step_by_hand(1)

    def step_episode(self) -> None:
        self._step_by_hand(self.run.world.max_steps)

    def _step_by_hand(self, steps: int) -> None:
        self.set_paused(True)
        if self.playback:
            self.playback.advance(steps, to_episode_end=True)
        else:
            self._learn(steps, self.run.episodes + 1)
            self._mention_own_randomness()

    def run_until(
        self, stop: Breakpoint, speed: float | None = None, then: Callable[[], object] | None = None
    ) -> None:
        """Flat out, unless given a speed."""
        self.set_paused(False)
        self.errand = Errand(stop, speed or FLAT_OUT, then)
        self._tick(0.0, _STEPS_AT_ONCE)  # what is only a few steps away comes with the first frame

    def shift_speed(self, direction: int) -> None:
        self.set_speed(next_speed(self.speed, direction))

    def set_speed(self, speed: float | None) -> None:
        self.workspace.speed = speed
        if self.errand and speed:
            self.errand = self.errand._replace(speed=speed)
        self.pace.reset()

    def toggle_playback(self) -> None:
        self.playback = None if self.playback else Playback(self.run)
        self.set_paused(not self.playback)

    def train_further(self) -> None:
        self.playback = None
        self.set_paused(False)
        if self.finished:
            self.timeline.budget = self.run.episodes + self.run.settings.episodes
            self.say(f"Training further, to episode {self.timeline.budget:,}.")

    def start(self, run: Run, notice: str) -> None:
        self.workspace.start(run)
        self.show_other_run()
        if idle := [point for point in self.workspace.breakpoints if not point.fits(run.world)]:
            notice = f"{plural(len(idle), 'breakpoint')} cannot fire in this world."
        self.say(notice + (" Press u for the run before." if self.history.shelved else ""))

    def show_other_run(self) -> None:
        self.playback = None
        self.set_paused(self.paused)


Command = Callable[[Session], object]
