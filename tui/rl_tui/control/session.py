"""Every algorithm's run, and what each command does to them. It has no thread and no clock."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rl_tui.control.knobs import nudge_alpha, nudge_epsilon
from rl_tui.control.pace import PLAYBACK_SPEED, Pace, auto_speed
from rl_tui.control.playback import Playback
from rl_tui_agents import ALGORITHMS, Run, Settings, configure
from rl_tui_agents.debugging.history import History
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.training import events
from rl_tui_agents.training.watch import Watch, make_watch

SYMBOLS = {"epsilon": "ε", "alpha": "α"}

_FIRST_REWARD_DWELL = 2.5
_EPISODE_END_DWELL = 0.8
_NOTICE_SECONDS = 5.0


class Session:
    def __init__(self, choices: Mapping[str, Any], speed: float | None = None, paused: bool = False) -> None:
        """`choices` are the user's own settings; each algorithm fills in the rest with its defaults."""
        self.choices = dict(choices)
        settings = configure(**choices)
        self.algo = settings.algo
        self.histories = {self.algo: History(Timeline(Run(settings)))}
        self.pace = Pace(speed)
        self.paused = paused
        self.playback: Playback | None = None
        self.notice = ""
        self._notice_age = 0.0

    @property
    def history(self) -> History:
        return self.histories[self.algo]

    @property
    def timeline(self) -> Timeline:
        return self.history.timeline

    @property
    def run(self) -> Run:
        return self.timeline.run

    @property
    def finished(self) -> bool:
        return self.run.episodes >= self.timeline.budget

    @property
    def speed(self) -> float:
        if self.pace.chosen is not None:
            return self.pace.chosen
        return PLAYBACK_SPEED if self.playback else auto_speed(self.run)

    def say(self, notice: str) -> None:
        self.notice, self._notice_age = notice, 0.0

    # Time

    def seconds_until_due(self) -> float | None:
        return None if self.paused else self.pace.seconds_until_due(self.speed)

    def tick(self, seconds: float, limit: int) -> int:
        """Let time pass, and take the steps that fall due, up to a limit. Returns how many fell due."""
        if self.paused:
            return 0
        self._notice_age += seconds
        if self._notice_age > _NOTICE_SECONDS:
            self.notice = ""
        steps = self.pace.take(self.speed, seconds, limit)
        if steps and self.playback:
            self._play(self.playback, steps)
        elif steps:
            self._learn(steps, self.timeline.budget)
        return steps

    def _play(self, playback: Playback, steps: int) -> None:
        playback.advance(steps)
        if self.pace.chosen is None and playback.recent[-1].events & events.EPISODE_END:
            self.pace.dwell(_EPISODE_END_DWELL)

    def _learn(self, steps: int, until_episode: int) -> None:
        fired = self.timeline.advance(steps, until_episode, self._watch())
        if fired & events.FIRST_REWARD:
            self.say(f"The first reward, in episode {self.run.episodes:,}. Now values can spread.")
            self.pace.dwell(_FIRST_REWARD_DWELL)
        if self.finished and self.pace.chosen is None and not self.paused:
            self.playback = Playback(self.run)
            self.pace.reset()
        elif self.finished:
            self.paused = True
            self.say("Finished. Press g to watch the policy play, or c to train further.")

    def _watch(self) -> Watch | None:
        if self.pace.chosen is None and not self.paused and not self.run.now["first_reward_step"]:
            return make_watch(self.run.world.model, events.FIRST_REWARD)
        return None

    # Commands

    def toggle_pause(self) -> None:
        self.paused = not self.paused
        self.pace.reset()
        if not self.paused and not self.playback:
            self._extend_if_finished()

    def step(self) -> None:
        self._step_by_hand(1)

    def step_episode(self) -> None:
        self._step_by_hand(self.run.world.model.max_steps)

    def _step_by_hand(self, steps: int) -> None:
        self.paused = True
        if self.playback:
            self.playback.advance(steps, to_episode_end=True)
        else:
            self._extend_if_finished()
            self._learn(steps, self.run.episodes + 1)

    def shift_speed(self, direction: int) -> None:
        self.pace.shift(self.speed, direction)

    def set_speed(self, speed: float | None) -> None:
        self.pace = Pace(speed)

    def toggle_playback(self) -> None:
        self.playback = None if self.playback else Playback(self.run)
        self.paused = not self.playback
        self.pace.reset()

    def train_further(self) -> None:
        self.playback, self.paused = None, False
        self._extend_if_finished()

    def _extend_if_finished(self) -> None:
        if self.finished:
            self.timeline.budget = self.run.episodes + self.run.settings.episodes
            self.say(f"Training further, to episode {self.timeline.budget:,}.")

    def adjust(self, name: str, direction: int) -> None:
        """Move "epsilon" or "alpha" a notch up or down, and pin it there."""
        parameters = self.run.parameters
        if name == "epsilon":
            value = nudge_epsilon(parameters.epsilon, direction, self.run.settings.max_epsilon)
        else:
            value = nudge_alpha(parameters.alpha, direction)
        key = "e" if name == "epsilon" else "E"
        self._pin(name, value, f"{SYMBOLS[name]} is pinned. Press {key} to return it to its schedule.")

    def unpin(self, name: str) -> None:
        self._pin(name, None, f"{SYMBOLS[name]} follows its schedule, {getattr(self.run.settings, name)}.")

    def _pin(self, name: str, value: float | None, notice: str) -> None:
        self.history.change(name, value)
        self.say(notice)

    def next_algorithm(self) -> None:
        names = list(ALGORITHMS)
        self.switch(names[(names.index(self.algo) + 1) % len(names)])

    def switch(self, algo: str, hand_over: bool = False) -> None:
        """With `hand_over`, the algorithm starts a new run from the Q-values on screen."""
        giver, is_new = self.run, algo not in self.histories
        if is_new:
            self.histories[algo] = History(Timeline(Run(self._settings_for(algo))))
        self.algo = algo
        if hand_over:
            self._start(Run(self.run.settings, giver.q), f"Starting from {giver.algorithm.title}'s values.")
        else:
            self._leave_playback()
            self.say(
                f"{self.run.algorithm.title}: {'a new run' if is_new else 'its own run, as it was left'}."
            )

    def _settings_for(self, algo: str) -> Settings:
        return configure(**{**self.choices, "algo": algo})

    def restart(self, new_seed: bool = False) -> None:
        settings = replace(self.run.settings, seed=self.run.settings.seed + new_seed)
        self._start(Run(settings), f"Restarted with seed {settings.seed}.")

    def _start(self, run: Run, notice: str) -> None:
        self.history.replace(run)
        self._leave_playback()
        self.say(notice + (" Press u for the run before." if self.history.shelved else ""))

    def swap_timeline(self) -> None:
        if not self.history.shelved:
            self.say("There is no other timeline: a restart or a change in the past leaves one.")
            return
        self.history.swap()
        self._leave_playback()
        self.paused = True
        self.say(f"Another timeline, {self.timeline.end:,} steps long. Press u for the next.")

    def _leave_playback(self) -> None:
        self.playback = None
        self.pace.reset()


Command = Callable[[Session], object]
