"""An environment that runs through its own `step`.

Its inner state cannot be copied, so it is kept as the seed of the episode and the actions played since.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import InputError
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import Outcome, World, draw_outcome, draw_start


class LiveEnv:
    def __init__(self, world: World) -> None:
        self.world, self.max_steps = world, world.max_steps
        self.episode = np.zeros(3, np.int64)  # its seed, its length so far, and the state that it is in
        self.actions = np.zeros(world.max_steps, np.uint8)
        self.next_seed: int | None = None
        self.is_stale = False  # the arrays were restored, and the environment has yet to follow

    @cached_property
    def env(self) -> Any:
        assert self.world.open_env
        return self.world.open_env()

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.env.observation_space)

    def begin(self, rng: Generator) -> int:
        seed = int(rng.integers(2**31)) if self.next_seed is None else self.next_seed
        with self._blaming("reset"):
            if not isinstance(answer := self.env.reset(seed=seed), tuple):
                raise TypeError("it must return (observation, info)")
            state = self.numbering.state_of(answer[0])
        self.episode[:], self.actions[:], self.is_stale = (seed, 0, state), 0, False
        return state

    def take(self, state: int, action: int, rng: Generator) -> Outcome:
        self.catch_up()
        outcome = self._step(action)
        self.actions[self.episode[1]] = action
        self.episode[1:] = self.episode[1] + 1, outcome.next_state
        return outcome

    def catch_up(self) -> None:
        if self.is_stale:
            seed, length, expected = self.episode.tolist()
            state = self.numbering.state_of(self.env.reset(seed=seed)[0])
            for action in self.actions[:length].tolist():
                state = self._step(action).next_state
            if length and state != expected:
                raise InputError(f"{self.world.title} played this episode differently again; restart with r")
            self.is_stale = False

    def _step(self, action: int) -> Outcome:
        with self._blaming("step"):
            observation, reward, terminated, truncated, _ = self.env.step(
                int(action + self.env.action_space.start)
            )
            if not math.isfinite(reward):
                raise ValueError(f"the reward is {reward}")
            state, won = self.numbering.state_of(observation), bool(terminated and reward > 0)
            return Outcome(state, float(reward), bool(terminated), bool(truncated), won, action)

    @contextmanager
    def _blaming(self, method: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.world.title} failed in {method}: {type(error).__name__}: {error}"
            ) from error


def is_replayable(world: World, steps: int = 1000) -> bool:
    """Whether an episode depends on its seed and actions alone: play some, and again in reverse order."""
    live, rng, episodes = LiveEnv(world), np.random.default_rng(0), list[list[Outcome]]()

    def play(seed: int) -> list[Outcome]:
        live.next_seed, choices = seed, np.random.default_rng(seed)
        outcomes = [Outcome(live.begin(rng), 0.0, False, False, False, 0)]
        while len(outcomes) <= world.max_steps and not (outcomes[-1].terminated or outcomes[-1].truncated):
            outcomes.append(live.take(0, int(choices.integers(world.n_actions)), rng))
        return outcomes

    while sum(map(len, episodes)) < steps or len(episodes) < 3:
        episodes.append(play(len(episodes)))
    return all(play(seed) == episodes[seed] for seed in reversed(range(len(episodes))))


class Dynamics(NamedTuple):
    """How to play in a world: both functions take `source` first."""

    source: Any
    begin: Callable[[Any, Generator], int]
    take: Callable[[Any, int, int, Generator], Outcome]


def dynamics_of(world: World) -> Dynamics:
    if world.known:
        return Dynamics(world.known, draw_start, draw_outcome)
    return Dynamics(LiveEnv(world), LiveEnv.begin, LiveEnv.take)
