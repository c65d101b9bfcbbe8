"""The agents of a comparison, from what people type: algorithms, settings of their own, and sweeps."""

import difflib
import math
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import InputError
from rl_tui_agents.parsing import checked, one_of
from rl_tui_agents.planning.optimum import Planner, refuse_unbounded
from rl_tui_agents.planning.planners import PLANNERS
from rl_tui_agents.training.feeding import OF_PLAY, with_the_same_experience
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import DEFINITIONS, HIDDEN, WORLD_SETTINGS, Settings, configure
from rl_tui_agents.user_code.agent_files import is_python_file, read_source
from rl_tui_agents.worlds.arguments import with_argument
from rl_tui_agents.worlds.numbers import UnknownArgument

MOST_VARIANTS = 64
MOST_AGENTS = 4  # side by side
_BY_OPTION = {setting.option: setting.name for setting in DEFINITIONS.values() if setting.name not in HIDDEN}


class Variant(NamedTuple):
    """What one row of a comparison runs: a learner, or a planner in the world and with the γ of `settings`."""

    label: str
    settings: Settings
    planner: Planner | None = None
    swept: Mapping[str, str] = {}  # the values that sweeps have given it, by name, as they were typed

    @property
    def algo(self) -> str:
        return self.planner.name if self.planner else self.settings.algo

    def as_dict(self) -> dict[str, Any]:
        """Return the settings that bear on this row, as plain values."""
        if not self.planner:
            return self.settings.as_dict()
        own = {"gamma": self.settings.gamma, "algo": self.algo, "tolerance": self.planner.tolerance}
        return self.settings.world_choices | own


def _as_option(typed: str) -> str:
    return typed.strip().lstrip("-").strip("_").replace("_", "-").lower()


def setting_named(option: str) -> str:
    """Return the name in the code of the setting that people know by this option."""
    name = _as_option(option)
    if name not in _BY_OPTION:
        raise InputError(f"there is no setting {option.strip()!r}; they are named like the options, such as alpha")
    return _BY_OPTION[name]


def split_list(text: str) -> list[str]:
    """Split at commas, or at semicolons if there are any, so that values can hold commas."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(";" if ";" in text else ",")))))


# Agents side by side


def parse_agent(text: str) -> dict[str, Any]:
    """Read the choices in `sarsa alpha=0.1`, or in `sarsa --alpha 0.1`."""
    with_equals = re.sub(r"(--[\w-]+) +(?!--)", r"\1=", text)
    reader = shlex.shlex(re.sub(r"\s*=\s*", "=", with_equals), posix=True)
    reader.whitespace_split = True
    reader.escape = reader.commenters = ""  # a path may hold \ and #
    try:
        algo, *words = reader
    except ValueError:
        raise InputError(f"an agent is an algorithm and its settings, like sarsa alpha=0.1, not {text!r}") from None
    pairs = [word.partition("=") for word in words]
    return {"algo": algo} | {setting_named(option): value if given else True for option, given, value in pairs}


def parse_agents(lines: Iterable[str]) -> list[dict[str, Any]]:
    """Read the choices of agents that are to stand side by side."""
    agents = [parse_agent(line) for line in lines]
    if len(agents) > MOST_AGENTS:
        raise InputError(f"at most {MOST_AGENTS} agents fit side by side")
    if any(name in WORLD_SETTINGS for agent in agents for name in agent):
        raise InputError("agents side by side share one world")
    return agents


def agents_from(lines: Iterable[str], choices: Mapping[str, Any]) -> list[Settings]:
    """Return the settings of agents side by side, which share `choices`."""
    return [configure(**{**choices, **agent}) for agent in parse_agents(lines)]


def spell_agent(settings: Settings, shared: Mapping[str, Any]) -> str:
    """Write an agent as `parse_agent` reads it, without what `shared` already gives."""
    # The default ε depends on the way to explore, so the defaults must be those of this agent's own way.
    usual = configure(**{**shared, "algo": settings.algo, "exploration": settings.exploration}).as_dict()
    # That way itself must still be written out, unless it is the shared one.
    usual["exploration"] = shared.get("exploration", Settings.exploration)
    own = settings.as_dict()
    differing = [name for name in own if own[name] != usual[name] and name not in HIDDEN]
    return shlex.join([settings.algo, *_spell(own, differing)])


def shared_choices(all_settings: Sequence[Settings]) -> dict[str, Any]:
    """Return what was chosen for all these agents alike, apart from the algorithm."""
    first = all_settings[0].as_choices()
    everyone = [settings.as_dict() for settings in all_settings]
    return {
        name: value
        for name, value in first.items()
        if name != "algo" and all(other.get(name) == value for other in everyone)
    }


def labels_for(all_settings: Sequence[Settings]) -> list[str]:
    """Name each agent by its algorithm, and by those of its chosen settings that are not common to all."""
    labels = []
    for settings in all_settings:
        names = _telling_choices(settings, all_settings) or _number_changed_by_others(settings, all_settings)
        labels.append(" ".join([settings.algorithm.title, *_spell(settings.as_dict(), names)]))
    return labels


def _number_changed_by_others(settings: Settings, all_settings: Sequence[Settings]) -> list[str]:
    """Return the name of a number that another agent of the same algorithm has changed, if there is one.

    Beside "Dyna-Q planning-steps=0", an agent with the defaults is then "Dyna-Q planning-steps=5", not just "Dyna-Q".
    """
    own = settings.as_dict()
    same_algorithm = [other for other in all_settings if other.algo == settings.algo]
    changed = [name for other in same_algorithm for name in _telling_choices(other, all_settings)]
    return [name for name in changed if isinstance(own.get(name), int | float)][:1]


def _telling_choices(settings: Settings, all_settings: Sequence[Settings]) -> list[str]:
    """Return the names of the settings that were chosen for this agent, and in which another differs."""
    everyone = [other.as_dict() for other in all_settings]
    return [
        name
        for name, value in settings.as_choices().items()
        if name not in ("algo", *HIDDEN) and any(other.get(name, value) != value for other in everyone)
    ]


def _spell(values: Mapping[str, Any], names: Iterable[str]) -> list[str]:
    return [f"{DEFINITIONS[name].option}={values[name]}" for name in names]


# The rows of a comparison over many seeds


def plan_variants(
    choices: Mapping[str, Any], algos: Sequence[str], sweeps: Iterable[str] = (), same_experience: bool = False
) -> list[Variant]:
    """Return a variant for each algorithm with each combination of swept values. Refuse any that could not run."""
    swept = _read_sweeps(sweeps)
    total = len(algos) * math.prod(map(len, swept.values()))
    if not 0 < total <= MOST_VARIANTS:
        raise InputError(f"a comparison takes 1 to {MOST_VARIANTS} algorithms or settings, not {total:,}")
    file_names = Counter(Path(algo).name for algo in algos)
    variants: list[Variant] = []
    for algo, values in product(algos, product(*swept.values())):
        with _explaining_unknown_names(swept):
            variant = _variant(choices, algo, dict(zip(swept, values, strict=True)))
        if all(variant.as_dict() != other.as_dict() for other in variants):
            name = algo if file_names[Path(algo).name] > 1 else variant.label
            shown = [f"{option}={value}" for option, value in variant.swept.items()]
            variants.append(variant._replace(label=" ".join([name, *shown])))
    worlds = [variant.settings.world for variant in variants]
    if len({(world.counts_successes, world.has_model) for world in worlds}) > 1:
        raise InputError("these worlds are scored in different ways, so they cannot share a comparison")
    unused = [option for option in swept if not any(option in variant.swept for variant in variants)]
    if unused:
        raise InputError(f"none of these algorithms has the setting {unused[0]}")
    return _with_the_same_experience(variants, swept) if same_experience else variants


@contextmanager
def _explaining_unknown_names(swept: Iterable[str]) -> Iterator[None]:
    """Reword a world's refusal of a swept name, since the user may have meant a setting."""
    try:
        yield
    except InputError as error:
        unknown = error.__cause__ or error  # a world's reader wraps the error, to add the file's name
        if not isinstance(unknown, UnknownArgument) or _as_option(unknown.name) not in map(_as_option, swept):
            raise
        close = difflib.get_close_matches(_as_option(unknown.name), _BY_OPTION, n=1, cutoff=0.75)
        hint = f" (did you mean {close[0]}?)" if close else ""
        raise InputError(
            f"cannot sweep {unknown.name!r}: it is not a setting{hint}, and this world takes {unknown.listed}"
        ) from None


def _read_sweeps(sweeps: Iterable[str]) -> dict[str, list[str]]:
    """Return the values to try, by the option of a setting or else by the name of one of the world's arguments."""
    swept: dict[str, list[str]] = {}
    for text in sweeps:
        typed, _, values = text.partition("=")
        name = _as_option(typed) if _as_option(typed) in _BY_OPTION else typed.strip()
        if not (name and split_list(values)):
            raise InputError(f"a sweep is like alpha=0.1,0.5, not {text!r}")
        if name in ("seed", "algo"):
            raise InputError(f"a sweep cannot change {name}; use {'--seeds' if name == 'seed' else '--algo'}")
        swept.setdefault(name, []).extend(split_list(values))
    return swept


def _variant(choices: Mapping[str, Any], algo: str, swept: dict[str, str]) -> Variant:
    """Return one row, labelled with its algorithm alone. A swept setting that the algorithm lacks is left out."""
    chosen = _with_swept_values(choices, swept)
    if not is_python_file(algo):
        algo = checked("algo", one_of([*ALGORITHMS, *PLANNERS, "FILE.py"]), algo)
    if algo in PLANNERS:
        planner = Planner.of(algo, chosen.pop("tolerance", None))
        settings = configure(**chosen)
        refuse_unbounded(settings.world, settings.gamma)
        settings.world.require_model()
        variant = Variant(algo, settings, planner)
    else:
        settings = configure(**chosen | {"algo": algo})
        _refuse_if_it_cannot_start(settings)
        variant = Variant(settings.algorithm.name, settings)
    lacking = {option for option, name in _BY_OPTION.items() if name not in variant.as_dict()}
    return variant._replace(swept={name: value for name, value in swept.items() if name not in lacking})


def _refuse_if_it_cannot_start(settings: Settings) -> None:
    """Raise now the InputError that every seed would meet later. None of a user's agent is run."""
    run = Run(settings, asleep=True)  # refuses an algorithm that does not suit the world
    if run.users_agent:  # the agent is a user's own
        read_source(settings.algo)  # refuses a file that cannot be opened


def _with_swept_values(choices: Mapping[str, Any], swept: dict[str, str]) -> dict[str, Any]:
    """Put swept values over the choices. Any name that is no setting, or begins with `env.`, goes to the world."""
    chosen = {**choices, "seed": 0} | {_BY_OPTION[name]: value for name, value in swept.items() if name in _BY_OPTION}
    for name, value in swept.items():
        if name not in _BY_OPTION:
            chosen["env_args"] = with_argument(chosen.get("env_args"), name.removeprefix("env."), value)
    return chosen


def _with_the_same_experience(variants: list[Variant], swept: Iterable[str]) -> list[Variant]:
    if any(variant.planner for variant in variants):
        raise InputError("a planner does not play, so it cannot share the experience of others")
    for option in swept:
        if option not in _BY_OPTION or _BY_OPTION[option] in (*OF_PLAY, *WORLD_SETTINGS):
            raise InputError(f"agents with the same experience cannot differ in {option}")
    fed = with_the_same_experience([variant.settings for variant in variants])
    return [variant._replace(settings=settings) for variant, settings in zip(variants, fed, strict=True)]
