"""The agents of a comparison: algorithms, times the values of any settings."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from rl_tui_agents.basics import InputError
from rl_tui_agents.training.feeding import OF_PLAY, with_the_same_experience
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import DEFINITIONS, HIDDEN, WORLD_SETTINGS, Settings, configure
from rl_tui_agents.user_code.agent_files import read_source

MOST_VARIANTS = 64
MOST_AGENTS = 4  # side by side
_BY_OPTION = {setting.option: setting.name for setting in DEFINITIONS.values() if setting.name not in HIDDEN}


class Variant(NamedTuple):
    """One row of a comparison."""

    label: str
    settings: Settings


def setting_named(option: str) -> str:
    name = option.strip().lstrip("-").strip("_").replace("_", "-").lower()
    if name not in _BY_OPTION:
        raise InputError(f"there is no setting {option.strip()!r}; they are named like the options, such as alpha")
    return _BY_OPTION[name]


def split_list(text: str) -> list[str]:
    """At semicolons if there are any, so that values can hold commas."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(";" if ";" in text else ",")))))


def parse_sweep(text: str) -> tuple[str, list[str]]:
    option, _, values = text.partition("=")
    if not split_list(values):
        raise InputError(f"a sweep is like alpha=0.1,0.5, not {text!r}")
    if (name := setting_named(option)) in ("seed", "algo"):
        raise InputError(f"a sweep cannot change {name}; use {'--seeds' if name == 'seed' else '--algo'}")
    return name, split_list(values)


def parse_agent(text: str) -> dict[str, Any]:
    """From `sarsa alpha=0.1`, or the same with options."""
    try:
        reader = shlex.shlex(re.sub(r"\s*=\s*", "=", re.sub(r"(--[\w-]+) +(?!--)", r"\1=", text)), posix=True)
        reader.whitespace_split = True
        reader.escape = reader.commenters = ""  # a path may hold \ and #
        algo, *words = reader
    except ValueError:
        raise InputError(f"an agent is an algorithm and its settings, like sarsa alpha=0.1, not {text!r}") from None
    pairs = [word.partition("=") for word in words]
    return {"algo": algo} | {setting_named(option): value if given else True for option, given, value in pairs}


def parse_agents(lines: Iterable[str]) -> list[dict[str, Any]]:
    """Agents that are to stand side by side."""
    agents = [parse_agent(line) for line in lines]
    if len(agents) > MOST_AGENTS:
        raise InputError(f"at most {MOST_AGENTS} agents fit side by side")
    if any(name in WORLD_SETTINGS for agent in agents for name in agent):
        raise InputError("agents side by side share one world")
    return agents


def agents_from(lines: Iterable[str], choices: Mapping[str, Any]) -> list[Settings]:
    """`choices` holds what they share."""
    return [configure(**{**choices, **agent}) for agent in parse_agents(lines)]


def spell_agent(settings: Settings, shared: Mapping[str, Any]) -> str:
    """As `parse_agent` reads it, without what `shared` already gives."""
    usual = configure(**{**shared, "algo": settings.algo, "exploration": settings.exploration}).as_dict()
    usual["exploration"] = shared.get("exploration", Settings.exploration)
    differing = {name: value for name, value in settings.as_dict().items() if value != usual[name]}
    own = [f"{DEFINITIONS[name].option}={value}" for name, value in differing.items() if name not in HIDDEN]
    return shlex.join([settings.algo, *own])


def shared_choices(all_settings: Sequence[Settings]) -> dict[str, Any]:
    """What was chosen for all of them alike, apart from the algorithm."""
    first = all_settings[0].as_choices()
    everyone = [settings.as_dict() for settings in all_settings]
    return {
        name: value
        for name, value in first.items()
        if name != "algo" and all(other.get(name) == value for other in everyone)
    }


def labels_for(all_settings: Sequence[Settings]) -> list[str]:
    """The algorithm, and those of its chosen settings that are not common to all."""
    everyone = [settings.as_dict() for settings in all_settings]

    def telling(settings: Settings) -> list[str]:
        return [
            name
            for name, value in settings.as_choices().items()
            if name not in ("algo", *HIDDEN) and any(other.get(name, value) != value for other in everyone)
        ]

    labels = []
    for settings in all_settings:
        twins = [other for other in all_settings if other.algo == settings.algo]
        # An agent that has all the defaults is told from its twins by a number that they have changed.
        own = settings.as_dict()
        changed = [name for twin in twins for name in telling(twin) if isinstance(own.get(name), int | float)]
        shown = [f"{DEFINITIONS[name].option}={own[name]}" for name in telling(settings) or changed[:1]]
        labels.append(" ".join([settings.algorithm.title, *shown]))
    return labels


def plan_variants(
    choices: Mapping[str, Any], algos: Sequence[str], sweeps: Iterable[str] = (), same_experience: bool = False
) -> list[Variant]:
    swept: dict[str, list[str]] = {}
    for name, listed in map(parse_sweep, sweeps):
        swept.setdefault(name, []).extend(listed)
    file_names = Counter(Path(algo).name for algo in algos)
    if not 0 < (total := len(algos) * math.prod(map(len, swept.values()))) <= MOST_VARIANTS:
        raise InputError(f"a comparison takes 1 to {MOST_VARIANTS} algorithms or settings, not {total:,}")
    variants: list[Variant] = []
    for algo, values in product(algos, product(*swept.values())):
        changes = dict(zip(swept, values, strict=True))
        settings = configure(**{**choices, "algo": algo, "seed": 0, **changes})
        if Run(settings, asleep=True).host:  # what cannot run is refused before anything starts
            read_source(settings.algo)
        shown = [f"{DEFINITIONS[name].option}={value}" for name, value in changes.items() if name in settings.as_dict()]
        if all(settings != other.settings for other in variants):
            name = algo if file_names[Path(algo).name] > 1 else settings.algorithm.name
            variants.append(Variant(" ".join([name, *shown]), settings))
    if len({(each.settings.world.counts_successes, each.settings.world.has_model) for each in variants}) > 1:
        raise InputError("these worlds are scored in different ways, so they cannot share a comparison")
    for name in swept:
        if not any(name in variant.settings.as_dict() for variant in variants):
            raise InputError(f"none of these algorithms has the setting {DEFINITIONS[name].option}")
    if not same_experience:
        return variants
    for name in swept.keys() & {*OF_PLAY, *WORLD_SETTINGS}:
        raise InputError(f"agents with the same experience cannot differ in {DEFINITIONS[name].option}")
    fed = with_the_same_experience([variant.settings for variant in variants])
    return [variant._replace(settings=settings) for variant, settings in zip(variants, fed, strict=True)]
