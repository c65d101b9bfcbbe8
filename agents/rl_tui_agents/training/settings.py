"""Every setting of a run, defined once: its default, how it is read, and its line of help."""

import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.basics import InputError
from rl_tui_agents.files import expand
from rl_tui_agents.parsing import Setting, checked, one_of, real, switch, whole
from rl_tui_agents.policies import EXPLORATIONS
from rl_tui_agents.policies.base import Exploration
from rl_tui_agents.training.presets import PRESETS
from rl_tui_agents.training.schedules import GLIE, VISITS, Schedule, parse_schedule
from rl_tui_agents.user_code.agent_files import full_file_name, is_python_file
from rl_tui_agents.user_code.objects import is_object_name, keep
from rl_tui_agents.user_code.own_agent import own_algorithm
from rl_tui_agents.worlds import frozen_lake
from rl_tui_agents.worlds.arguments import read_arguments
from rl_tui_agents.worlds.environments import make_world
from rl_tui_agents.worlds.files import BUILT_IN, is_world_file, read_world_text, world_from
from rl_tui_agents.worlds.map_files import read_map_file
from rl_tui_agents.worlds.world import MOST_STEPS, World

MAX_EPISODES = 10**12
_LAKE_SETTINGS = ("map", "success_rate", "rewards")
_ENVIRONMENT_SETTINGS = ("env_args", "bins")
WORLD_SETTINGS = ("env", "env_text", *_ENVIRONMENT_SETTINGS, *_LAKE_SETTINGS, "slippery", "max_steps", "live")
_DECIDE_DEFAULTS = ("algo", "exploration", "env", "env_text")
HIDDEN = ("env_text", "fed_by")  # they follow from other choices, so nobody types them


def _setting(default: object, read: Callable[[Any], object], metavar: str, help: str) -> Any:
    return field(default=default, metadata={"read": read, "metavar": metavar, "help": help})


def _read_env(given: object) -> str:
    name = str(given).strip()
    plain = name.lower().replace("_", "-").replace("×", "x")
    return full_file_name(name) if is_python_file(name) else plain if plain in BUILT_IN else name


def _read_algo(given: object) -> str:
    if is_object_name(given):
        return str(given)
    if is_python_file(given):
        return full_file_name(str(given))
    return one_of([*ALGORITHMS, "FILE.py"])(given)


@dataclass(frozen=True)
class Settings:
    """Checked settings. `configure` makes them from a preset and an algorithm's own defaults."""

    env: str = _setting(
        "FrozenLake-v1", _read_env, "WORLD", f"{', '.join(BUILT_IN)}; a Gymnasium id; FILE.toml; or FILE.py[:Class]."
    )
    env_text: str | None = _setting(
        None, str, "", ""
    )  # a TOML file's name and text, so that a saved run can do without it
    bins: int | None = _setting(None, whole(2, 1000), "N", "Bins for each dimension of a continuous observation.")
    env_args: str | None = _setting(None, read_arguments, "K=V,...", "Keyword arguments for the environment.")
    map: str | None = _setting(None, frozen_lake.read_map, "MAP", "The lake: 4x4, 8x8, random:N or a file; else 4x4.")
    slippery: bool | None = _setting(None, switch, "", "Moves can go sideways; a lake's do unless told not to.")
    success_rate: float | None = _setting(
        None, frozen_lake.read_success_rate, "P", "The chance that a move on slippery ice goes as meant; else 1/3."
    )
    rewards: str | None = _setting(None, frozen_lake.read_rewards, "GOAL,HOLE,STEP", "A lake's rewards; else 1,0,0.")
    max_steps: int | None = _setting(None, whole(1, MOST_STEPS), "N", "Steps an episode; else as suits the world.")
    live: bool = _setting(False, switch, "", "Play through the environment's own step, even if it has a model.")
    gamma: float = _setting(0.99, real(0, 1), "G", "Discount γ, from 0 to 1; a world's file may give its own.")
    algo: str = _setting("q-learning", _read_algo, "NAME", f"One of {', '.join(ALGORITHMS)}; or FILE.py.")
    episodes: int = _setting(20_000, whole(1, MAX_EPISODES), "N", "Episodes to train for.")
    seed: int = _setting(0, whole(0, 10**15), "N", "The same seed gives the same run.")
    alpha: Schedule = _setting("exponential:0.5:0.01", parse_schedule, "A", "Step size α, or a schedule.")
    epsilon: Schedule = _setting("linear:1:0.01:0.8", parse_schedule, "E", "Exploration ε, or a schedule.")
    exploration: str = _setting("epsilon-greedy", one_of(EXPLORATIONS), "KIND", f"One of {', '.join(EXPLORATIONS)}.")
    ties: str = _setting("random", one_of(("random", "first")), "random|first", "How ties break.")
    initial_q: float | None = _setting(None, real(-1e6, 1e6), "Q", "Every cell's first value; else 0.")
    reseed: bool = _setting(False, switch, "", "Reset the world with seed k in episode k.")
    fed_by: str | None = _setting(None, str, "", "")  # the settings of the agent that plays for it, as JSON
    own: Mapping[str, Any] = field(default_factory=dict)  # the algorithm's own settings

    def __post_init__(self) -> None:
        for setting in COMMON:
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))
        own = {each.name: each.check(self.own.get(each.name, each.default)) for each in self.algorithm.settings}
        object.__setattr__(self, "own", own)
        object.__setattr__(self, "env_text", self._text_of_its_file())
        if self.epsilon.kind == VISITS:
            raise InputError("epsilon cannot be 1/visits; glie is 1/k in episode k")
        if self.alpha.kind == VISITS and not self.algorithm.takes_visits:
            raise InputError(
                f"alpha cannot be 1/visits in {self.algorithm.title}, whose updates are not of one value at a time"
            )
        if not all(0 < value <= 1 for value in _extremes(self.alpha)):
            raise InputError(f"alpha must be above 0 and at most 1, not {self.alpha}")
        highest = self.explorer.max_epsilon
        if not all(0 <= value <= highest for value in _extremes(self.epsilon)):
            raise InputError(f"epsilon must be between 0 and {highest:g}, not {self.epsilon}")
        if self.algorithm.own_policy and self.exploration != Settings.exploration:
            raise InputError(f"{self.algorithm.title} explores in its own way, so exploration cannot be set")

    def _text_of_its_file(self) -> str | None:
        if not is_world_file(self.env):
            return None
        is_read = self.env_text and self.env_text.startswith(f"{self.env}\n")
        return self.env_text if is_read else f"{self.env}\n{read_world_text(self.env)}"

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Settings":
        """From plain values, where an algorithm's own settings stand beside the common ones."""
        for name in values.keys() - DEFINITIONS.keys():
            raise InputError(f"there is no setting {name!r}")
        own = {name: OWN[name].check(value) for name, value in values.items() if name in OWN}
        return cls(**{name: value for name, value in values.items() if name not in OWN}, own=own)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """These settings with some plain values replaced, checked again."""
        if changes.keys() & {"exploration", "env"}:  # an ε or a γ that was left at its default takes the new default
            return configure(**{**self.as_choices(), "fed_by": self.fed_by, **changes})
        return Settings.of({**self.as_dict(), **changes})

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS.get(self.algo) or own_algorithm(self.algo)

    @property
    def explorer(self) -> Exploration:
        return EXPLORATIONS[self.exploration]

    @property
    def is_lake(self) -> bool:
        """One that is made from a map."""
        return self.env in frozen_lake.LAKE_IDS and not (self.env_args or self.bins or self.live)

    @cached_property
    def world(self) -> World:
        if self.env in BUILT_IN or self.env_text:
            for name in (*_ENVIRONMENT_SETTINGS, *_LAKE_SETTINGS, "slippery", "live"):
                if getattr(self, name) != DEFINITIONS[name].default:
                    raise InputError(f"{self.env} is described by its file, so leave out {DEFINITIONS[name].option}")
            return world_from(self.env, self.env_text and self.env_text.removeprefix(f"{self.env}\n"), self.max_steps)
        if self.is_lake:
            slippery = self.slippery is not False
            if not slippery and self.success_rate is not None:
                raise InputError("success-rate needs slippery ice; on dry ice every move succeeds")
            name = self.map or frozen_lake.LAKE_IDS[self.env]
            return frozen_lake.make_lake(name, slippery, self.success_rate, self.rewards, self.max_steps)
        for name in _LAKE_SETTINGS:
            if getattr(self, name) is not None:
                other = "with env-args, bins or live" if self.env in frozen_lake.LAKE_IDS else f"in {self.env}"
                raise InputError(f"{DEFINITIONS[name].option} is for lakes, so leave it out {other}")
        arguments = json.loads(self.env_args or "{}") | (
            {} if self.slippery is None else {"is_slippery": self.slippery}
        )
        return make_world(self.env, json.dumps(arguments), self.max_steps, self.bins, self.live)

    @property
    def world_choices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in WORLD_SETTINGS}

    def as_dict(self) -> dict[str, Any]:
        """Plain values, which `Settings.of` reads back."""
        values = {setting.name: getattr(self, setting.name) for setting in COMMON} | dict(self.own)
        return {name: str(value) if isinstance(value, Schedule) else value for name, value in values.items()}

    def defaults(self) -> dict[str, Any]:
        """Those of this algorithm, this way to explore, and this world."""
        return configure(**{name: getattr(self, name) for name in _DECIDE_DEFAULTS}).as_dict()

    def as_choices(self) -> dict[str, Any]:
        """Those that differ from the algorithm's defaults."""
        defaults = self.defaults() | {"algo": None, "exploration": Settings.exploration, "fed_by": self.fed_by}
        defaults |= {"env": Settings.env, "env_text": None}
        return {name: value for name, value in self.as_dict().items() if value != defaults[name]}

    def as_options(self) -> str:
        """The command-line options that give these settings."""
        return spell_options(self.as_choices())


COMMON = [Setting(each.name, each.default, **each.metadata) for each in fields(Settings) if each.metadata]
OWN = {setting.name: setting for algorithm in ALGORITHMS.values() for setting in algorithm.settings}
DEFINITIONS = {setting.name: setting for setting in COMMON} | OWN


def spell_options(values: Mapping[str, Any]) -> str:
    """As they are typed on the command line."""
    words = []
    for name, value in values.items():
        if name in HIDDEN:
            continue
        option = DEFINITIONS[name].option
        if isinstance(value, bool):
            words.append(f"--{option}" if value else f"--no-{option}")
        else:
            words += [f"--{option}", str(value).removesuffix(".0") if isinstance(value, float) else str(value)]
    return shlex.join(words)


def _extremes(schedule: Schedule) -> tuple[float, ...]:
    return (schedule.start,) if schedule.kind == GLIE else (schedule.start, schedule.end)


def configure(preset: str | None = None, **choices: Any) -> Settings:
    """Choices override the preset, which overrides the algorithm's defaults and then the common ones."""
    chosen = {**preset_settings(preset), **choices}
    if isinstance(lake := chosen.get("map"), Path) or (isinstance(lake, str) and not frozen_lake.names_a_map(lake)):
        chosen["map"] = _rows_in(expand(lake))
    if not isinstance(chosen.get("env", ""), str | Path):
        chosen["env"] = _kept(chosen["env"], "env", ("reset", "step"))
    if not isinstance(chosen.get("algo", ""), str | Path):
        chosen["algo"] = _kept(chosen["algo"], "algo", ("act", "learn"))
    kind = Settings.of({name: chosen[name] for name in chosen.keys() & _DECIDE_DEFAULTS})
    gamma = kind.world.gamma if kind.env in BUILT_IN or kind.env_text else None
    of_the_world = {"env_text": kind.env_text} | ({} if gamma is None else {"gamma": gamma})
    return Settings.of({**kind.algorithm.defaults, **kind.explorer.defaults, **of_the_world, **chosen})


def _kept(given: object, name: str, methods: tuple[str, str]) -> str:
    is_a_class = isinstance(given, type)
    if not all(hasattr(given, method) for method in methods) or (name == "algo" and not is_a_class):
        what = "a class" if name == "algo" else "an object"
        raise InputError(f"{name} must be a name, or {what} with the methods {' and '.join(methods)}, not {given!r}")
    return keep(given)


def _rows_in(path: Path) -> tuple[str, ...]:
    """The settings hold the rows and not the path, so that a saved run does not depend on the file."""
    if not path.exists():
        raise InputError(f"map must be 4x4, 8x8, random:N, rows like SFF/FHG or a file, and there is no file {path}")
    return read_map_file(path)


def preset_settings(name: str | None) -> Mapping[str, object]:
    return {} if name is None else PRESETS[checked("preset", one_of(PRESETS), name)]
