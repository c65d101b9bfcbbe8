"""The greedy policy on show: it plays, and the run stands still."""

from collections import deque
from itertools import islice

from rl_tui_agents.training import events
from rl_tui_agents.training.playback import play
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.live import dynamics_of

TRAIL_LENGTH = 8


class Playback:
    def __init__(self, run: Run) -> None:
        dynamics = dynamics_of(run.world)
        self.live = dynamics.source if run.live else None
        self._steps = play(dynamics, run.policy)
        self.recent: deque[Step] = deque(maxlen=TRAIL_LENGTH)
        self.steps = self.episodes = 0
        self.successes = 0

    def advance(self, steps: int, *, to_episode_end: bool = False) -> None:
        for step in islice(self._steps, max(0, steps)):
            self.steps += 1
            self.recent.append(step)
            if step.events & events.EPISODE_END:
                self.episodes += 1
                self.successes += bool(step.events & events.GOAL)
                if to_episode_end:
                    return
