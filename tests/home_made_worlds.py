"""Environments as a user might write them."""

import itertools

import gymnasium
from gymnasium import spaces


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


gymnasium.register("Corridor-v0", Corridor)
gymnasium.register("Moody-v0", Moody)
