"""Environments as a user might write them."""

import itertools

import gymnasium
from gymnasium import spaces
from gymnasium.envs.toy_text import FrozenLakeEnv


class Corridor(gymnasium.Env):
    metadata = {"render_modes": ["ansi"]}  # noqa: RUF012

    def __init__(self, length=4, render_mode=None):
        self.length, self.render_mode = length, render_mode
        self.observation_space, self.action_space = (
            spaces.Discrete(length, start=10),
            spaces.Discrete(2, start=-1),
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 0
        return 10, {}

    def step(self, action):
        self.place += int(action == 0 and self.moves())
        return 10 + self.place, -1.0, self.place == self.length - 1, False, {}

    def moves(self):
        return self.np_random.random() < 0.8

    def render(self):
        return "[b]" + "." * self.place + "me"


class Moody(Corridor):
    ticks = itertools.count()

    def moves(self):
        return next(self.ticks) % 7 > 2


class Bandit(gymnasium.Env):
    """Arm 0 pays about 10 or nothing, and arm 1 pays 3."""

    observation_space, action_space = spaces.Discrete(1), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, 3.0 if action else self.np_random.normal(10) * self.np_random.integers(2), True, False, {}


class RichLake(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, 100 * reward, *rest


DRY_8X8 = {"map_name": "8x8", "is_slippery": False}
gymnasium.register("Bandit-v0", Bandit)
gymnasium.register("Rich-v0", RichLake, max_episode_steps=15, kwargs=DRY_8X8)
gymnasium.register(
    "Wrapped-v0", lambda: gymnasium.wrappers.TransformReward(FrozenLakeEnv(**DRY_8X8), lambda r: 100 * r)
)
gymnasium.register("Corridor-v0", Corridor)
gymnasium.register("Moody-v0", Moody)
