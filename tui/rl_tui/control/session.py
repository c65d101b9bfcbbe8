"""Every algorithm's run, and what each command does to them. It has no thread and no clock."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rl_tui.control.knobs import nudge_alpha, nudge_epsilon
from rl_tui.control.pace import FLAT_OUT, PLAYBACK_SPEED, Pace, auto_speed, next_speed
from rl_tui.control.playback import Playback
from rl_tui_agents import ALGORITHMS, InputError, Run
from rl_tui_agents.debugging.breakpoints import Breakpoint, advance_to_breakpoint
from rl_tui_agents.debugging.diagnosis import warnings
from rl_tui_agents.debugging.history import History
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.debugging.workspace import Workspace
from rl_tui_agents.training import events
from rl_tui_agents.training.watch import NEVER

SYMBOLS = {"epsilon": "ε", "alpha": "α"}
NEW_FUTURE = "A new future starts here. Press u to get the old one back."

_FIRST_REWARD = Breakpoint("first-reward")
_FIRST_REWARD_DWELL = 2.5
_EPISODE_END_DWELL = 0.8
_NOTICE_SECONDS = 5.0
_STEPS_AT_ONCE = 16


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.pace = Pace()
        self.playback: Playback | None = None
        self.errand: Breakpoint | None = None  # what a key has sent the run off to find, flat out
        self.inspected: tuple[int, int] | None = None
        self.notice = ""
        self._notice_age = 0.0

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
    def is_automatic(self) -> bool:
        return self.workspace.speed is None and not self.errand

    @property
    def speed(self) -> float:
        if self.errand:
            return FLAT_OUT
        return self.workspace.speed or (PLAYBACK_SPEED if self.playback else auto_speed(self.run))

    def say(self, notice: str) -> None:
        self.notice, self._notice_age = notice, 0.0

    def set_paused(self, paused: bool) -> None:
        self.workspace.paused, self.errand = paused, None
        self.pace.reset()

    def halt(self) -> None:
        """Pause, with the run itself on show."""
        self.playback = None
        self.set_paused(True)

    # Time

    def seconds_until_due(self) -> float | None:
        return None if self.paused else self.pace.seconds_until_due(self.speed)

    def tick(self, seconds: float, limit: int) -> int:
        """Let time pass, and take the steps that fall due, up to a limit. Returns how many fell due."""
        if self.paused:
            return 0
        self._notice_age += seconds
        if self._notice_age > _NOTICE_SECONDS and not self.errand:
            self.notice = ""
        steps = self.pace.take(self.speed, seconds, limit)
        if steps and self.playback:
            self._play(self.playback, steps)
        elif steps and self.errand and self.errand.kind in ("step", "episode"):
            self._jump_ahead(self.errand, steps)
        elif steps:
            self._learn(steps, self.timeline.budget)
        return steps

    def _play(self, playback: Playback, steps: int) -> None:
        playback.advance(steps)
        if self.is_automatic and playback.recent[-1].events & events.EPISODE_END:
            self.pace.dwell(_EPISODE_END_DWELL)

    def _jump_ahead(self, place: Breakpoint, steps: int) -> None:
        if advance_to_breakpoint(self.timeline, [place], steps, NEVER):
            self.halt()
            self.say("")

    def _learn(self, steps: int, until_episode: int) -> None:
        stops = [*self.workspace.breakpoints, *([self.errand] if self.errand else [])]
        dwells = self.is_automatic and not self.paused and not self.run.now["first_reward_step"]
        met = advance_to_breakpoint(self.timeline, stops + [_FIRST_REWARD] * dwells, steps, until_episode)
        if hits := [point.describe(self.run.world) for point in stops if point in met]:
            lead = "Stopped" if met == [self.errand] else "Breakpoint"
            self.say(f"{lead}: {'; '.join(dict.fromkeys(hits))}.")
            self.halt()
        elif self.finished:
            self._finish()
        elif met:
            episode = self.run.now["first_reward_episode"]
            self.say(f"The first reward, in episode {episode:,}. Now values can spread.")
            self.pace.dwell(_FIRST_REWARD_DWELL)

    def _finish(self) -> None:
        if self.is_automatic and not self.paused:
            self.playback = Playback(self.run)
            self.pace.reset()
        else:
            self.halt()
            self.say("Finished. Press g to watch the policy play, or c to train further.")
        if self.run.world.is_quick and warnings(self.run):
            self.say("Finished, but it has not learned well. Press d to see why.")
            self._notice_age = -FLAT_OUT

    # Commands

    def toggle_pause(self) -> None:
        self.set_paused(not self.paused)
        if not self.paused and not self.playback:
            self._extend_if_finished()

    def step(self) -> None:
        self._step_by_hand(1)

    def step_episode(self) -> None:
        self._step_by_hand(self.run.world.max_steps)

    def _step_by_hand(self, steps: int) -> None:
        self.set_paused(True)
        if self.playback:
            self.playback.advance(steps, to_episode_end=True)
        else:
            self._extend_if_finished()
            self._learn(steps, self.run.episodes + 1)

    def run_until(self, errand: Breakpoint) -> None:
        self.set_paused(False)
        self.errand = errand
        self._extend_if_finished()
        self.tick(0.0, _STEPS_AT_ONCE)  # what is only a few steps away comes with the first frame

    def shift_speed(self, direction: int) -> None:
        self.set_speed(next_speed(self.speed, direction))

    def set_speed(self, speed: float | None) -> None:
        self.workspace.speed = speed
        self.pace.reset()

    def toggle_playback(self) -> None:
        self.playback = None if self.playback else Playback(self.run)
        self.set_paused(not self.playback)

    def train_further(self) -> None:
        self.playback = None
        self.set_paused(False)
        self._extend_if_finished()

    def _extend_if_finished(self) -> None:
        if self.finished:
            self.timeline.budget = self.run.episodes + self.run.settings.episodes
            self.say(f"Training further, to episode {self.timeline.budget:,}.")

    def adjust(self, name: str, direction: int) -> None:
        """Move "epsilon" or "alpha" a notch up or down, and pin it there."""
        parameters = self.run.parameters
        if name == "alpha" and self.run.algorithm.is_optimistic:
            raise InputError(f"{self.run.algorithm.title} has no step size")
        if name == "epsilon":
            value = nudge_epsilon(parameters.epsilon, direction, self.run.settings.max_epsilon)
        else:
            value = nudge_alpha(parameters.alpha, direction)
        key = "e" if name == "epsilon" else "E"
        self._pin(name, value, f"{SYMBOLS[name]} is pinned. Press {key} to return it to its schedule.")

    def unpin(self, name: str) -> None:
        self._pin(name, None, f"{SYMBOLS[name]} follows its schedule, {getattr(self.run.settings, name)}.")

    def _pin(self, name: str, value: float | None, notice: str) -> None:
        self.say(NEW_FUTURE if self.history.change(name, value) else notice)

    def next_algorithm(self) -> None:
        """The next one that can run with these settings."""
        names = list(ALGORITHMS)
        place = names.index(self.workspace.algo) + 1 if self.workspace.algo in names else 0
        for name in names[place:] + names[:place]:
            with suppress(InputError):
                return self.switch(name)
        return None

    def switch(self, algo: str, hand_over: bool = False) -> None:
        """With `hand_over`, the algorithm starts a new run from the Q-values on screen."""
        giver = self.run
        taker = Run(self.workspace.settings_for(algo), giver.q) if hand_over else None
        self.workspace.select(algo)
        if taker:
            self.start(taker, f"Starting from {giver.algorithm.title}'s values.")
        else:
            self._show_other_run()
            which = "its own run, as it was left" if self.timeline.end else "a new run"
            self.say(f"{self.run.algorithm.title}: {which}.")

    def restart(self, new_seed: bool = False) -> None:
        settings = replace(self.run.settings, seed=self.run.settings.seed + new_seed)
        self.start(Run(settings), f"Restarted with seed {settings.seed}.")

    def reconfigure(self, changes: dict[str, Any]) -> None:
        self.start(self.workspace.reconfigured(changes), "Restarted with the new settings.")

    def start(self, run: Run, notice: str) -> None:
        self.history.replace(run)
        self._show_other_run()
        self.say(notice + (" Press u for the run before." if self.history.shelved else ""))

    def swap_timeline(self) -> None:
        if not self.history.shelved:
            self.say("There is no other timeline: a restart or a change in the past leaves one.")
            return
        self.history.swap()
        self.halt()
        self.say(f"Another timeline, {self.timeline.end:,} steps long. Press u for the next.")

    def _show_other_run(self) -> None:
        self.playback = None
        self.set_paused(self.paused)


Command = Callable[[Session], object]
