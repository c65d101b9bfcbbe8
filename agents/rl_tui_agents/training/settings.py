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
from rl_tui_agents.parsing import Setting, chance, checked, one_of, real, standard_spelling, switch, whole
from rl_tui_agents.policies import EXPLORATIONS
from rl_tui_agents.policies.base import Exploration
from rl_tui_agents.training.presets import PRESETS
from rl_tui_agents.training.schedules import GLIE, VISITS, Schedule, parse_schedule
from rl_tui_agents.training.world_defaults import defaults_in_a_file, defaults_in_an_environment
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
WORLD_SETTINGS = ("env", "env_text", "env_args", "bins", *_LAKE_SETTINGS, "slippery", "max_steps", "live")
_DECIDE_DEFAULTS = ("algo", "exploration", "env", "env_text", "env_args", "live")
HIDDEN = ("env_text", "fed_by")  # they follow from other choices, so nobody types them


def _setting(default: object, read: Callable[[Any], object], metavar: str, help: str) -> Any:
    return field(default=default, metadata={"read": read, "metavar": metavar, "help": help})


def _read_env(given: object) -> str:
    name = str(given).strip()
    if is_python_file(name):
        return full_file_name(name)
    return standard_spelling(name) if standard_spelling(name) in BUILT_IN else name


def _read_algo(given: object) -> str:
    if (name := standard_spelling(given)) in ("value-iteration", "policy-iteration"):
        raise InputError(f"{name} plans and does not learn; use rl-tui solve or compare, or type /planning in the app")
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
    env_text: str | None = _setting(None, str, "", "")  # a TOML file's name and text, so a saved run needs no file
    bins: int | None = _setting(None, whole(2, 1000), "N", "Bins for each dimension of a continuous observation.")
    env_args: str | None = _setting(
        None, read_arguments, "K=V,...", "A world's numbers, or a class's arguments: slip=0.1."
    )
    map: str | None = _setting(None, frozen_lake.read_map, "MAP", "The lake: 4x4, 8x8, random:N or a file; else 4x4.")
    slippery: bool | None = _setting(None, switch, "", "Moves can go sideways; a lake's do unless told not to.")
    success_rate: float | None = _setting(
        None, chance, "P", "The chance that a move on slippery ice goes as meant; else 1/3."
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
        """Read each value into its standard form, and check that they fit together."""
        self._set({each.name: each.check(getattr(self, each.name)) for each in COMMON})
        own = {each.name: each.check(self.own.get(each.name, each.default)) for each in self.algorithm.settings}
        self._set({"own": own, "env_text": _name_and_text(self.env, self.env_text)})
        if self.env in frozen_lake.LAKE_IDS and self.env_args:
            self._set(frozen_lake.settings_from_arguments(self.env_args, self.map, self.rewards))
        self._check_schedules()
        if self.algorithm.own_policy and self.exploration != Settings.exploration:
            raise InputError(f"{self.algorithm.title} explores in its own way, so exploration cannot be set")

    def _set(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)  # the class is frozen

    def _check_schedules(self) -> None:
        if self.epsilon.kind == VISITS:
            raise InputError("epsilon cannot be 1/visits; glie is 1/k in episode k")
        if self.alpha.kind == VISITS and not self.algorithm.takes_visits:
            title = self.algorithm.title
            raise InputError(f"alpha cannot be 1/visits in {title}, whose updates are not of one value at a time")
        if not all(0 < value <= 1 for value in _extremes(self.alpha)):
            raise InputError(f"alpha must be above 0 and at most 1, not {self.alpha}")
        highest = self.explorer.max_epsilon
        if not all(0 <= value <= highest for value in _extremes(self.epsilon)):
            raise InputError(f"epsilon must be between 0 and {highest:g}, not {self.epsilon}")

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Settings":
        """Make settings from plain values, where an algorithm's own settings stand beside the common ones."""
        for name in values.keys() - DEFINITIONS.keys():
            raise InputError(f"there is no setting {name!r}")
        own = {name: OWN[name].check(value) for name, value in values.items() if name in OWN}
        return cls(**{name: value for name, value in values.items() if name not in OWN}, own=own)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """Return these settings with some plain values replaced, checked again."""
        if changes.keys() & {"exploration", "env", "env_args", "live"}:  # these bring other defaults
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
        """Whether the world is a lake that rl-tui makes from a map."""
        return self.env in frozen_lake.LAKE_IDS and not (self.env_args or self.bins or self.live)

    @property
    def has_world_file(self) -> bool:
        return self.env in BUILT_IN or is_world_file(self.env)

    @cached_property
    def world(self) -> World:
        """The world that these settings describe: from a file, a lake's map, or an environment."""
        if self.has_world_file:
            for option in self._options_given("bins", *_LAKE_SETTINGS, "slippery", "live"):
                hint = "--env-args sets its numbers, as in slip=0.1"
                raise InputError(f"{self.env} is described by its file, so leave out {option}; {hint}")
            text = self.env_text and self.env_text.removeprefix(f"{self.env}\n")
            return world_from(self.env, text, self.max_steps, self.env_args)
        if self.is_lake:
            name = self.map or frozen_lake.LAKE_IDS[self.env]
            slippery = self.slippery is not False
            return frozen_lake.make_lake(name, slippery, self.success_rate, self.rewards, self.max_steps)
        for option in self._options_given(*_LAKE_SETTINGS):
            where = "with env-args, bins or live" if self.env in frozen_lake.LAKE_IDS else f"in {self.env}"
            raise InputError(f"{option} is for lakes, so leave it out {where}")
        arguments = json.loads(self.env_args or "{}")
        if self.slippery is not None:
            arguments["is_slippery"] = self.slippery
        return make_world(self.env, json.dumps(arguments), self.max_steps, self.bins, self.live)

    def _options_given(self, *names: str) -> list[str]:
        return [DEFINITIONS[name].option for name in names if getattr(self, name) != DEFINITIONS[name].default]

    @property
    def world_choices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in WORLD_SETTINGS}

    def as_dict(self) -> dict[str, Any]:
        """Return plain values, which `Settings.of` reads back."""
        values = {setting.name: getattr(self, setting.name) for setting in COMMON} | dict(self.own)
        return {name: str(value) if isinstance(value, Schedule) else value for name, value in values.items()}

    def defaults(self) -> dict[str, Any]:
        """Return the defaults of this algorithm, this way to explore, and this world."""
        return configure(**{name: getattr(self, name) for name in _DECIDE_DEFAULTS}).as_dict()

    def as_choices(self) -> dict[str, Any]:
        """Return the fewest choices from which `configure` makes these settings."""
        defaults = self.defaults() | {"algo": None, "exploration": Settings.exploration, "fed_by": self.fed_by}
        defaults |= {"env": Settings.env, "env_text": None, "env_args": None, "live": False}
        return {name: value for name, value in self.as_dict().items() if value != defaults[name]}

    def as_options(self) -> str:
        """Return the command-line options that give these settings."""
        return spell_options(self.as_choices())


COMMON = [Setting(each.name, each.default, **each.metadata) for each in fields(Settings) if each.metadata]
OWN = {setting.name: setting for algorithm in ALGORITHMS.values() for setting in algorithm.settings}
DEFINITIONS = {setting.name: setting for setting in COMMON} | OWN


def spell_options(values: Mapping[str, Any]) -> str:
    """Return plain values as they are typed on the command line."""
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
    """Return the first and last values of a schedule. GLIE never reaches its last."""
    return (schedule.start,) if schedule.kind == GLIE else (schedule.start, schedule.end)


def configure(preset: str | None = None, **choices: Any) -> Settings:
    """Return checked settings. Choices override the preset, which overrides the defaults."""
    chosen = {**preset_settings(preset), **choices}
    lake = chosen.get("map")
    if isinstance(lake, Path) or (isinstance(lake, str) and not frozen_lake.names_a_map(lake)):
        chosen["map"] = _rows_in(expand(lake))
    if not isinstance(env := chosen.get("env", ""), str | Path):
        if not (hasattr(env, "reset") and hasattr(env, "step")):
            raise InputError(f"env must be a name, or an object with the methods reset and step, not {env!r}")
        chosen["env"] = keep(env)
    if not isinstance(algo := chosen.get("algo", ""), str | Path):
        if not (isinstance(algo, type) and hasattr(algo, "act") and hasattr(algo, "learn")):
            raise InputError(f"algo must be a name, or a class with the methods act and learn, not {algo!r}")
        chosen["algo"] = keep(algo)
    return Settings.of(_defaults_for(chosen) | chosen)


def _defaults_for(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults that follow from the algorithm, the way to explore and the world."""
    basis = Settings.of({name: chosen[name] for name in _DECIDE_DEFAULTS if name in chosen})
    if basis.has_world_file:
        of_the_world = defaults_in_a_file(basis.world, basis.algo)
    else:
        of_the_world = defaults_in_an_environment(basis.env, basis.algo, basis.live)
    return {**basis.algorithm.defaults, **of_the_world, **basis.explorer.defaults, "env_text": basis.env_text}


def _name_and_text(env: str, env_text: str | None) -> str | None:
    """Return what `env_text` should hold. The file is read only if it holds none, or another file's."""
    if not is_world_file(env):
        return None
    if env_text and env_text.startswith(f"{env}\n"):
        return env_text
    return f"{env}\n{read_world_text(env)}"


def _rows_in(path: Path) -> tuple[str, ...]:
    """Read a map file. The settings hold its rows and not its path, so that a saved run does not depend on the file."""
    if not path.exists():
        raise InputError(f"map must be 4x4, 8x8, random:N, rows like SFF/FHG or a file, and there is no file {path}")
    return read_map_file(path)


def preset_settings(name: str | None) -> Mapping[str, object]:
    return {} if name is None else PRESETS[checked("preset", one_of(PRESETS), name)]
