"""Recording each step: counters, visits, the log and the learning curve."""

from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints, RecordArray
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience import events
from rl_tui_agents.experience.play import Source, no_progress
from rl_tui_agents.experience.steps import Transition, Update
from rl_tui_agents.training.curve import Curve, empty_curve
from rl_tui_agents.training.step_log import LOG_LENGTH, empty_log, write_step
from rl_tui_agents.training.watch import Unwatched, Watch

RECENT_EPISODES = 100
_EPISODE = np.dtype([("return", "f8"), ("success", "i8")])


class Records(NamedTuple):
    """What a run remembers besides the agent. All of it is plain arrays of fixed size."""

    progress: RecordArray  # one record
    visits: Ints  # states × actions
    recent_episodes: RecordArray  # each new one replaces the oldest
    log: RecordArray  # the latest steps, kept in the same way
    curve: Curve


def no_records(n_states: int, n_actions: int) -> Records:
    visits = np.zeros((n_states, n_actions), np.int64)
    recent_episodes = np.zeros(RECENT_EPISODES, _EPISODE)
    return Records(no_progress(), visits, recent_episodes, empty_log(), empty_curve(n_states, n_actions))


@compilable
class Recorder(NamedTuple):
    """The part of the loop that keeps the records, and says when to stop."""

    records: Records
    now: np.void  # the one record of `records.progress`
    q: Floats  # the agent's table
    watch: Watch | Unwatched  # the breakpoints
    until_step: int
    until_episode: int

    def begin(self, agents_q: Floats, source: Source) -> None:
        """Tell the compiler the table's sizes, and let the breakpoints note how things stand.

        `agents_q` and `self.q` are one array. The compiler cannot know that, so it is told of each.
        """
        source.assume_sizes(agents_q)
        source.assume_sizes(self.q)
        self.watch.begin(self.q)

    def wants_more(self) -> bool:
        """Return whether no limit has been reached, and no breakpoint has fired."""
        wants_more: bool = (
            self.now["steps"] < self.until_step and self.now["episodes"] < self.until_episode and self.watch.is_quiet()
        )
        return wants_more

    def record(self, step: Transition, update: Update, alpha: float) -> None:
        now = self.now
        happened = events.events_of(step)
        now["steps"] += 1
        now["episode_return"] += step.reward
        self.records.visits[step.state, step.action] += 1
        if now["first_reward_step"] == 0 and step.reward != 0:
            now["first_reward_step"] = now["steps"]
            now["first_reward_episode"] = now["episodes"] + 1
            now["first_reward_epsilon"] = step.epsilon
            happened |= events.FIRST_REWARD

        # Only the steps shortly before a stop stay in the log, so writing the others would be wasted.
        is_near_a_stop = (
            now["steps"] + LOG_LENGTH >= self.until_step or now["episodes"] + LOG_LENGTH >= self.until_episode
        )
        if is_near_a_stop or self.watch.needs_log():
            write_step(self.records.log, now, step, update, happened, alpha, self.q)

        if step.terminated or step.truncated:
            episode = self.records.recent_episodes[now["episodes"] % RECENT_EPISODES]
            episode["return"] = now["episode_return"]
            episode["success"] = 1 if happened & events.SUCCESS else 0
            now["episodes"] += 1
            now["successes"] += episode["success"]
            now["timeouts"] += 1 if step.truncated else 0
            now["total_return"] += now["episode_return"]
            now["episode_return"] = 0.0
            self.records.curve.add_point_if_due(now, self.q, self.records.visits)
        self.watch.check(step, update, happened, self.q, self.records.visits)
