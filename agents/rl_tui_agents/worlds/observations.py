"""Which observation each row of a table stands for, so that a policy can be played elsewhere."""

from typing import Any

from rl_tui_agents.worlds.naming import Listed
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import World


def observations_of(world: World) -> tuple[list[Any], int]:
    """A number or a flat list for each state, and the number of the environment's first action."""
    rows: list[Any] = [[state] for state in range(world.n_states)]
    first_action = 0
    if isinstance(world.naming, Listed):
        rows = list(map(list, world.naming.keys))
    elif world.open_env:
        env = world.open_env()
        rows = list(map(Numbering(env.observation_space).values_of, range(world.n_states)))
        first_action = int(env.action_space.start)
    return [row[0] if len(row) == 1 else row for row in rows], first_action
