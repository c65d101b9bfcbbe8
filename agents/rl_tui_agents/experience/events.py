"""Things that can happen in a step, as bits of one integer."""

from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Transition

SUCCESS = 1 << 0  # the episode has terminated, as at the goal
FAILURE = 1 << 1  # or in any other way, as in a hole
TIMEOUT = 1 << 2
SLIP = 1 << 3
FIRST_REWARD = 1 << 4

# These are worked out only while a Watch asks for them.
STATE = 1 << 5
PAIR = 1 << 6
LARGE_TD_ERROR = 1 << 7
VALUE_CHANGE = 1 << 8
POLICY_CHANGE = 1 << 9
OPTIMAL = 1 << 10
NOT_FINITE = 1 << 11
CELL_CHANGE = 1 << 12

EPISODE_END = SUCCESS | FAILURE | TIMEOUT


@compilable
def events_of(step: Transition) -> int:
    slip = SLIP if step.move != step.action else 0
    if step.terminated:
        return slip | (SUCCESS if step.success else FAILURE)
    return slip | (TIMEOUT if step.truncated else 0)
