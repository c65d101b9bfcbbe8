"""An environment that runs through its own `step`.

Its inner state cannot be copied, so it is kept as the seed of the episode and the actions played since.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import InputError
from rl_tui_agents.experience.steps import Outcome
from rl_tui_agents.user_code.blame import UserCodeError, blame
from rl_tui_agents.user_code.calls import Call
from rl_tui_agents.worlds.own_worlds import Adapted
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import World


def inner_of(env: Any) -> Any:
    """Return the object that holds an environment's table and state, without any wrapper or adapter."""
    return env.unwrapped.world if isinstance(env.unwrapped, Adapted) else env.unwrapped


class LiveEnv:
    """An environment with the methods of a Model. Only the steps of a run `may_write` to the user's files."""

    def __init__(self, world: World, may_write: bool = False) -> None:
        self.world = world
        self.max_steps = world.max_steps
        self.episode = np.zeros(3, np.int64)  # its seed, its length so far, and the state that it is in
        self.actions = np.zeros(world.max_steps, np.uint8)
        self.next_seed: int | None = None  # for all later resets, in place of a random one
        self.may_write = may_write
        self.is_stale = False  # the arrays were restored, and the environment has yet to follow

    @cached_property
    def env(self) -> Any:
        assert self.world.open_env
        with self._calling("making it", self.may_write):
            return self.world.open_env()

    @cached_property
    def inner(self) -> Any:
        return inner_of(self.env)

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.env.observation_space)

    def reset(self, rng: Generator) -> int:
        seed = int(rng.integers(2**31)) if self.next_seed is None else self.next_seed
        state = self._reset(seed, self.may_write)
        self.episode[:] = (seed, 0, state)
        self.actions[:] = 0
        self.is_stale = False
        return state

    def take(self, state: int, action: int, rng: Generator) -> Outcome:
        self.catch_up()
        outcome = self._step(state, action, self.may_write)
        seed, length, _ = self.episode
        self.actions[length] = action
        self.episode[:] = (seed, length + 1, outcome.next_state)
        return outcome

    def assume_sizes(self, n_actions: int, n_outcomes: int) -> None:
        """Do nothing, since only compiled code gains by knowing the sizes."""

    def holds_state(self, attribute: str, state: int) -> bool:
        """Return whether this attribute of the environment is the observation of this state."""
        value = getattr(self.inner, attribute, None)
        parts = value if isinstance(value, tuple) else (value,)
        is_whole = all(isinstance(part, int | np.integer) for part in parts)
        return is_whole and list(parts) == self.numbering.values_of(state)

    def place(self, attributes: tuple[str, ...], state: int) -> None:
        """Put the environment into a state, by setting the attributes that hold it."""
        for attribute in attributes:
            setattr(self.inner, attribute, self.numbering.observation_of(state))

    def catch_up(self) -> None:
        """Play the episode again up to the present step, if the run has gone back or forward since."""
        if self.is_stale:
            seed, length, expected = self.episode.tolist()
            state = self._reset(seed, may_write=False)
            for action in self.actions[:length].tolist():
                state = self._step(state, action, may_write=False).next_state
            if length and state != expected:  # it may never have been reset
                raise InputError(f"{self.world.title} played this episode differently again; restart with r")
            self.is_stale = False

    def _reset(self, seed: int, may_write: bool) -> int:
        env = self.env
        with self._calling("reset", may_write):
            answer = env.reset(seed=seed)
            if not isinstance(answer, tuple):
                raise TypeError("it must return (observation, info)")
            return self.numbering.state_of(answer[0])

    def _step(self, state: int, action: int, may_write: bool) -> Outcome:
        env = self.env
        world = self.world
        with self._calling("step", may_write):
            observation, reward, terminated, truncated, _ = env.step(int(action + env.action_space.start))
            if not math.isfinite(reward):
                raise ValueError(f"the reward is {reward}")
            next_state = self.numbering.state_of(observation)
        grid = world.grid
        if grid:
            won = grid.tiles[next_state].is_goal
            move = grid.move_between(state, next_state, world.symbols, [action])
        else:
            won = reward > 0 and world.has_success
            move = action
        return Outcome(next_state, float(reward), bool(terminated), bool(truncated), bool(terminated and won), move)

    @contextmanager
    def _calling(self, method: str, may_write: bool) -> Iterator[None]:
        """Run the user's code, and name its file and line if it fails."""
        try:
            with Call(self.world.title, may_write):
                yield
        except (Exception, SystemExit) as error:
            raise blame(error, self.world.title, method, UserCodeError) from error
