"""Every setting of a run, defined once: its default, how it is read, and its line of help."""

import math
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.algorithms.acting import EXPLORATIONS
from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.basics import InputError
from rl_tui_agents.parsing import Setting, one_of, real, switch, whole
from rl_tui_agents.training.presets import PRESETS
from rl_tui_agents.training.schedules import GLIE, Schedule, parse_schedule
from rl_tui_agents.worlds.frozen_lake import MAPS, make_lake
from rl_tui_agents.worlds.world import World

MAX_EPISODES = 10**12
MAX_NOISE = 1000.0
WORLD_SETTINGS = ("map", "slippery", "max_steps")


def _setting(default: object, read: Callable[[Any], object], metavar: str, help: str) -> Any:
    return field(default=default, metadata={"read": read, "metavar": metavar, "help": help})


@dataclass(frozen=True)
class Settings:
    """Checked settings. `configure` makes them from a preset and an algorithm's own defaults."""

    map: str = _setting("4x4", one_of(MAPS), "4x4|8x8", "The lake.")
    slippery: bool = _setting(True, switch, "", "Two moves in three go sideways.")
    max_steps: int | None = _setting(
        None, whole(1, 10_000), "N", "Steps an episode; else 100, or 200 on 8x8."
    )
    gamma: float = _setting(0.99, real(0, 1), "G", "Discount γ, from 0 to 1.")
    algo: str = _setting("q-learning", one_of(ALGORITHMS), "NAME", f"One of {', '.join(ALGORITHMS)}.")
    episodes: int = _setting(20_000, whole(1, MAX_EPISODES), "N", "Episodes to train for.")
    seed: int = _setting(0, whole(0, 10**15), "N", "The same seed gives the same run.")
    alpha: Schedule = _setting("exponential:0.5:0.01", parse_schedule, "A", "Step size α, or a schedule.")
    epsilon: Schedule = _setting("linear:1:0.01:0.8", parse_schedule, "E", "Exploration ε, or a schedule.")
    exploration: str = _setting(
        "epsilon-greedy", one_of(EXPLORATIONS), "KIND", f"One of {', '.join(EXPLORATIONS)}."
    )
    ties: str = _setting("random", one_of(("random", "first")), "random|first", "How ties break.")
    initial_q: float | None = _setting(None, real(-1e6, 1e6), "Q", "Every cell's first value; else 0.")
    reseed: bool = _setting(False, switch, "", "Reset the world with seed k in episode k.")
    own: Mapping[str, Any] = field(default_factory=dict)  # the algorithm's own settings

    def __post_init__(self) -> None:
        for setting in COMMON:
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))
        own = {
            each.name: each.check(self.own.get(each.name, each.default)) for each in self.algorithm.settings
        }
        object.__setattr__(self, "own", own)
        if not all(0 < value <= 1 for value in _extremes(self.alpha)):
            raise InputError(f"alpha must be above 0 and at most 1, not {self.alpha}")
        if not all(0 <= value <= self.max_epsilon for value in _extremes(self.epsilon)):
            raise InputError(f"epsilon must be between 0 and {self.max_epsilon:g}, not {self.epsilon}")

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Settings":
        """From plain values, where an algorithm's own settings stand beside the common ones."""
        for name in values.keys() - DEFINITIONS.keys():
            raise InputError(f"there is no setting {name!r}")
        own = {name: OWN[name].check(value) for name, value in values.items() if name in OWN}
        return cls(**{name: value for name, value in values.items() if name not in OWN}, own=own)

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.algo]

    @property
    def max_epsilon(self) -> float:
        return 1.0 if self.exploration == "epsilon-greedy" else MAX_NOISE

    @property
    def world(self) -> World:
        return make_lake(self.map, self.slippery, self.max_steps)

    @property
    def lowest_start(self) -> float:
        """What the initial values must not be below."""
        return self.world.highest_return(self.gamma) if self.algorithm.is_optimistic else -math.inf

    def as_dict(self) -> dict[str, Any]:
        """Plain values, which `Settings.of` reads back."""
        values = {setting.name: getattr(self, setting.name) for setting in COMMON} | dict(self.own)
        return {name: str(value) if isinstance(value, Schedule) else value for name, value in values.items()}

    def as_choices(self) -> dict[str, Any]:
        """Those that differ from the algorithm's defaults."""
        defaults = configure(algo=self.algo).as_dict() | {"algo": None}
        return {name: value for name, value in self.as_dict().items() if value != defaults[name]}

    def as_options(self) -> str:
        """The command-line options that give these settings."""
        words = []
        for name, value in self.as_choices().items():
            option = DEFINITIONS[name].option
            words += (
                [f"--{'' if value else 'no-'}{option}"]
                if isinstance(value, bool)
                else [f"--{option}", str(value)]
            )
        return shlex.join(words)


COMMON = [Setting(each.name, each.default, **each.metadata) for each in fields(Settings) if each.metadata]
OWN = {setting.name: setting for algorithm in ALGORITHMS.values() for setting in algorithm.settings}
DEFINITIONS = {setting.name: setting for setting in COMMON} | OWN


def _extremes(schedule: Schedule) -> tuple[float, ...]:
    return (schedule.start,) if schedule.kind == GLIE else (schedule.start, schedule.end)


def configure(preset: str | None = None, **choices: Any) -> Settings:
    """Choices override the preset, which overrides the algorithm's defaults and then the common ones."""
    chosen = {**preset_settings(preset), **choices}
    algorithm = Settings(algo=chosen.get("algo", Settings.algo)).algorithm
    return Settings.of({**algorithm.defaults, **chosen})


def preset_settings(name: str | None) -> Mapping[str, object]:
    try:
        return {} if name is None else PRESETS[one_of(PRESETS)(name)]
    except InputError as error:
        raise InputError(f"preset {error}") from None
