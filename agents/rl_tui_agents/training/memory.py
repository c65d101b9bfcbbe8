"""What a run remembers besides the agent's tables. All of it is plain arrays of fixed size."""

import math
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import NO_ACTION
from rl_tui_agents.basics import Ints, Records
from rl_tui_agents.training.step_log import empty_log

RECENT_EPISODES = 100

PROGRESS = np.dtype(
    [
        ("steps", "i8"),
        ("episodes", "i8"),  # finished ones
        ("episode_steps", "i8"),  # 0 means that the next step begins an episode
        ("episode_return", "f8"),
        ("state", "u4"),
        ("next_action", "i8"),  # already chosen, or NO_ACTION
        ("next_choice", "i8"),
        ("pinned_epsilon", "f8"),  # NaN while the schedule rules
        ("pinned_alpha", "f8"),
        ("successes", "i8"),
        ("timeouts", "i8"),
        ("total_return", "f8"),
        ("first_reward_step", "i8"),  # 0 until there is one
        ("first_reward_episode", "i8"),  # counted from 1
        ("first_reward_epsilon", "f8"),
        ("curve_points", "i8"),
        ("edition", "i8"),  # of the world, which the lake editor can change
    ],
    align=True,
)
EPISODE = np.dtype([("return", "f8"), ("success", "i8")])


class Memory(NamedTuple):
    progress: Records  # one record
    visits: Ints  # states × actions
    recent_episodes: Records  # a ring
    log: Records  # a ring of the latest steps


def fresh_memory(n_states: int, n_actions: int) -> Memory:
    progress = np.zeros(1, PROGRESS)
    progress["next_action"] = NO_ACTION
    progress["pinned_epsilon"] = progress["pinned_alpha"] = math.nan
    visits = np.zeros((n_states, n_actions), np.int64)
    return Memory(progress, visits, np.zeros(RECENT_EPISODES, EPISODE), empty_log())
