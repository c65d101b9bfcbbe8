"""Which observation each row of a table stands for, so that a policy can be played elsewhere."""

from functools import lru_cache
from typing import Any

from gymnasium.spaces import Discrete

from rl_tui_agents.basics import InputError
from rl_tui_agents.worlds.bins import Binned
from rl_tui_agents.worlds.graphs import Graph
from rl_tui_agents.worlds.naming import Listed
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import World


@lru_cache(maxsize=4)
def _env_of(world: World) -> Any:
    return world.open_env and world.open_env()


@lru_cache(maxsize=4)
def numbering_of(world: World) -> Numbering:
    """Return how a world's observations are numbered. Without an environment, each is its state's number."""
    return Numbering(_env_of(world).observation_space if world.open_env else Discrete(world.n_states))


def state_of(world: World, observation: Any) -> int:
    """Return the state for an observation as the environment itself gives it."""
    env = _env_of(world)
    try:
        if isinstance(world.naming, Graph) and observation in world.naming.names:
            return world.naming.names.index(observation)
        seen = env.observation(observation) if isinstance(world.naming, Binned) else observation
        return numbering_of(world).state_of(seen)
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(f"{observation!r} is not an observation of {world.title}") from error


def first_action_of(world: World) -> int:
    """Return the number that the environment has for its first action."""
    return int(_env_of(world).action_space.start) if world.open_env else 0


def observations_of(world: World) -> list[Any]:
    """Return the observation of each state, as a number or a flat list."""
    rows: list[Any] = list(map(numbering_of(world).values_of, range(world.n_states)))
    if isinstance(world.naming, Listed):
        rows = list(map(list, world.naming.keys))
    return [row[0] if len(row) == 1 else row for row in rows]
