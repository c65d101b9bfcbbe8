"""Lessons: data files of settings and captions. docs/lessons.md describes them."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from rl_tui_agents import InputError, Run, Settings, configure
from rl_tui_agents.comparison.curves import CurveChoice, parse_curve
from rl_tui_agents.comparison.variants import parse_agents, setting_named
from rl_tui_agents.files import expand, read_text
from rl_tui_agents.parsing import checked, one_of, real, whole
from rl_tui_agents.storage.trust import code_named
from rl_tui_agents.timeline.breakpoints import Breakpoint, parse_breakpoint
from rl_tui_agents.training.feeding import with_the_same_experience
from rl_tui_agents.worlds.files import is_world_file
from rl_tui_agents.worlds.frozen_lake import names_a_map
from rl_tui_agents.worlds.graphs import Graph
from rl_tui_agents.worlds.map_files import parse_map
from rl_tui_agents.worlds.world import World

LONGEST_CAPTION = 230  # three lines at 80 columns
OVERLAY_NAMES = ("q", "q*", "error", "visits", "not optimal")
PLANNING_NAMES = ("value iteration", "policy iteration", "td random", "td greedy")
MOST_SEEDS = 5000
MOST_SWEEPS = 1_000_000


class Caption(NamedTuple):
    """A text, and the moment of a run that it is about."""

    text: str
    agents: list[Settings]  # several stand side by side
    route: tuple[Breakpoint, ...]  # from step 0, one after the other
    stops_before: int  # how many of those the caption before has reached
    speed: float | None
    overlay: str
    plays: bool
    curve: CurveChoice
    inspected: tuple[int, int] | None = None  # a state and an action
    planning: str = ""  # the method that the planning view shows
    sweeps: int = 0  # how far that goes
    seeds: int = 0  # of a comparison of its agents


class Lesson(NamedTuple):
    """Captions, in order."""

    title: str
    captions: list[Caption]


def built_in() -> dict[str, Path]:
    """In order, by their names without the number."""
    paths = sorted(Path(__file__).parent.glob("*.toml"), key=lambda path: int(path.stem.partition("-")[0]))
    return {path.stem.partition("-")[2]: path for path in paths}


def title_of(path: Path) -> str:
    """Of a built-in lesson, without the cost of making its worlds."""
    return str(tomllib.loads(path.read_text(encoding="utf-8"))["title"])


def find_lesson(name: str) -> Path:
    lessons = built_in()
    wanted = name.strip().lower()
    if path := (lessons | {str(number): path for number, path in enumerate(lessons.values(), start=1)}).get(wanted):
        return path
    if not expand(name).exists():
        raise InputError(f"a lesson is a file, 1 to {len(lessons)}, or one of {', '.join(lessons)}, not {name!r}")
    return expand(name)


def read_lesson(path: Path) -> Lesson:
    text = read_text(path, limit=2**20)
    place = ""
    try:
        data = tomllib.loads(text)
        _expect(data, title=str, settings=dict, captions=list)
        if not data.get("captions"):
            raise InputError("it has no [[captions]]")
        captions: list[Caption] = []
        choices = _settings(data.get("settings", {}), path.parent)
        for number, entry in enumerate(data["captions"], start=1):
            place = f"caption {number}: "
            captions.append(_caption(entry, choices, captions[-1] if captions else None, path.parent))
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {place}{error}") from None
    return Lesson(" ".join(data.get("title", path.stem).split()), captions)


def _expect(entry: object, **kinds: Any) -> None:
    if not isinstance(entry, dict):
        raise InputError("write each caption under a line [[captions]]")
    for key, value in entry.items():
        if key not in kinds:
            raise InputError(f"{key!r} is not one of {', '.join(kinds)}")
        if not isinstance(value, kinds[key]):
            raise InputError(f"{key} cannot be {value!r}")


def _settings(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    if table.get("no-slippery") is True:
        table = {key: value for key, value in table.items() if key != "no-slippery"} | {"slippery": False}
    choices = {key if key == "preset" else setting_named(key): value for key, value in table.items()}
    if isinstance(lake := choices.get("map"), str) and not names_a_map(lake):
        choices["map"] = parse_map(lake) if "\n" in lake else folder / lake
    if is_world_file(str(choices.get("env"))):
        choices["env"] = str(folder / expand(choices["env"]))
    return choices


def _caption(entry: Any, choices: dict[str, Any], before: Caption | None, folder: Path) -> Caption:
    _expect(
        entry,
        text=str,
        settings=dict,
        agents=list,
        until=str | list,
        speed=int | float,
        overlay=str,
        play=bool,
        curves=str,
        inspect=int | str,
        planning=str,
        sweeps=int | str,
        seeds=int,
        **{"same-experience": bool},
    )
    if not 0 < len(text := " ".join(entry.get("text", "").split())) <= LONGEST_CAPTION:
        raise InputError(f"its text must have 1 to {LONGEST_CAPTION} characters, not {len(text)}")
    route: tuple[Breakpoint, ...]
    if before is None or {"settings", "agents"} & entry.keys():
        agents = _agents(entry, choices | _settings(entry.get("settings", {}), folder))
        route = ()
    elif "same-experience" in entry:
        raise InputError("same-experience needs agents in the same caption")
    else:
        agents = before.agents
        route = before.route
    until = entry.get("until", [])
    stops = [
        Breakpoint("episode", agents[0].episodes) if stop == "end" else parse_breakpoint(str(stop), agents[0].world)
        for stop in ([until] if isinstance(until, str) else until)
    ]
    speed = checked("speed", real(1), entry["speed"]) if "speed" in entry else None
    overlay = checked("overlay", one_of(OVERLAY_NAMES), entry.get("overlay", "q"))
    world = agents[0].world
    curve = parse_curve(entry.get("curves", "greedy"), world)
    inspected = _cell(str(entry["inspect"]), world) if "inspect" in entry else None
    shown = (overlay, entry.get("play", False), curve, inspected)
    return Caption(text, agents, (*route, *stops), len(route), speed, *shown, *_planning(entry, world), _seeds(entry))


def _cell(text: str, world: World) -> tuple[int, int]:
    """A state, or a state and an action, such as 4,left."""
    state, _, action = (part.strip() for part in text.partition(","))
    named = {world.state_name(each): each for each in range(world.n_states)} if isinstance(world.naming, Graph) else {}
    number = named[state] if state in named else checked("the state to inspect", whole(0, world.n_states - 1), state)
    if not world.can_act_in(number):
        raise InputError(f"the agent never acts in {world.describe(number)}, so there is nothing to inspect")
    names = [name.lower() for name in (*world.action_names, *world.symbols)]
    chosen = checked("the action to inspect", one_of(names), action.lower() or names[world.available[number].argmax()])
    return number, names.index(chosen) % world.n_actions


def _planning(entry: dict[str, Any], world: World) -> tuple[str, int]:
    if "planning" not in entry:
        if "sweeps" in entry:
            raise InputError('sweeps needs a method, such as planning = "value iteration"')
        return "", 0
    method = checked("planning", one_of(PLANNING_NAMES), entry["planning"])
    if not world.has_model:
        raise InputError(f"planning needs an exact model, and {world.title} has none")
    if entry.get("sweeps") != "end":
        return method, checked("sweeps", whole(0, MOST_SWEEPS), entry.get("sweeps", 0))
    if method.startswith("td"):
        raise InputError("prediction has no end, so give sweeps as a number of steps")
    return method, MOST_SWEEPS


def _seeds(entry: dict[str, Any]) -> int:
    for other in entry.keys() & {"planning", "until", "inspect", "play"} if "seeds" in entry else ():
        raise InputError(f"seeds opens a comparison, which cannot go with {other}")
    return checked("seeds", whole(1, MOST_SEEDS), entry["seeds"]) if "seeds" in entry else 0


def refuse_code(agents: list[dict[str, Any]]) -> None:
    if code_named(agents):
        raise InputError("a lesson is data, so it cannot name a Python file or module")


def _agents(entry: dict[str, Any], choices: dict[str, Any]) -> list[Settings]:
    agents = parse_agents(map(str, entry.get("agents", []))) or [{}]
    refuse_code([choices | agent for agent in agents])
    settings = [configure(**choices | agent) for agent in agents]
    fed = with_the_same_experience(settings) if entry.get("same-experience") else settings
    return [Run(each).settings for each in fed]
