"""Gymnasium's FrozenLake, read into tables."""

from functools import lru_cache
from typing import Any

import gymnasium
import numpy as np

from rl_tui_agents.worlds.world import Model, World

MAPS = {"4x4": "FrozenLake-v1", "8x8": "FrozenLake8x8-v1"}
ARROWS = "←↓→↑"


@lru_cache(maxsize=16)
def make_lake(map_name: str = "4x4", slippery: bool = True, max_steps: int | None = None) -> World:
    env = gymnasium.make(MAPS[map_name], is_slippery=slippery, max_episode_steps=max_steps)
    assert env.spec is not None
    assert env.spec.max_episode_steps is not None
    lake: Any = env.unwrapped
    rows = tuple(row.tobytes().decode() for row in lake.desc)
    title = f"FrozenLake {len(rows)}×{len(rows[0])} {'slippery' if slippery else 'dry'}"
    return World(title, rows, ARROWS, _read_model(lake, env.spec.max_episode_steps))


def _read_model(lake: Any, max_steps: int) -> Model:
    # Where an action has one outcome and not three, the rest is padding of probability 0.
    table = np.zeros((len(lake.P), len(ARROWS), 3, 5))
    for state, actions in lake.P.items():
        for action, outcomes in actions.items():
            turns = (-1, 0, 1) if len(outcomes) == 3 else (0,)  # Gymnasium's order of slips
            for index, (outcome, turn) in enumerate(zip(outcomes, turns, strict=True)):
                table[state, action, index] = (*outcome, (action + turn) % len(ARROWS))
    probability, next_state, reward, terminated, move = np.moveaxis(table, -1, 0).copy()
    is_goal = lake.desc.ravel() == b"G"
    start_states = np.flatnonzero(lake.initial_state_distrib).astype(np.uint32)
    start_probability = lake.initial_state_distrib[start_states]
    return Model(
        probability=probability,
        cumulative=probability.cumsum(axis=-1),
        next_state=next_state.astype(np.uint32),
        reward=reward,
        terminated=terminated.astype(bool),
        success=is_goal[next_state.astype(np.int64)],
        move=move.astype(np.int64),
        start_states=start_states,
        start_probability=start_probability,
        start_cumulative=start_probability.cumsum(),
        max_steps=max_steps,
    )
