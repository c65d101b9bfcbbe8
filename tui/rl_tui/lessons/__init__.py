"""Finding and reading lessons, which are TOML files of settings and captions. docs/lessons.md describes them."""

import textwrap
import tomllib
from pathlib import Path
from typing import Any

from rl_tui.lessons.captions import (
    MOST_SEEDS,
    MOST_SWEEPS,
    OVERLAY_NAMES,
    PLANNING_NAMES,
    SLIDE_WIDTH,
    Caption,
    Lesson,
    Part,
    caption_lines,
    with_colours,
)
from rl_tui_agents import InputError, Run, Settings, configure
from rl_tui_agents.comparison.curves import parse_curve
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

__all__ = ["Caption", "Lesson", "Part", "built_in", "find_lesson", "read_lesson", "title_of"]

_LONGEST_CAPTION = 230  # characters, which make three rows at 80 columns
_MOST_CAPTION_ROWS = 6
_MOST_SLIDE_ROWS = 16

_LESSON_KEYS = {"title": str, "settings": dict, "captions": list}
_CAPTION_KEYS = {
    "text": str,
    "settings": dict,
    "agents": list,
    "same-experience": bool,
    "until": str | list,
    "speed": int | float,
    "overlay": str,
    "play": bool,
    "curves": str,
    "inspect": int | str,
    "planning": str,
    "sweeps": int | str,
    "seeds": int,
    "hide": str | list,
    "slide": bool,
}


def built_in() -> dict[str, Path]:
    """Return the prepared lessons in order, by their names without the number."""
    paths = sorted(Path(__file__).parent.glob("*.toml"), key=lambda path: int(path.stem.partition("-")[0]))
    return {path.stem.partition("-")[2]: path for path in paths}


def title_of(path: Path) -> str:
    """Return a prepared lesson's title, without the cost of making its worlds."""
    return str(tomllib.loads(path.read_text(encoding="utf-8"))["title"])


def find_lesson(name: str) -> Path:
    """Return the file of a lesson that is given by its name, its number or its path."""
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
        _expect(data, _LESSON_KEYS)
        if not data.get("captions"):
            raise InputError("it has no [[captions]]")
        captions: list[Caption] = []
        choices = _settings(data.get("settings", {}), path.parent)
        for number, entry in enumerate(data["captions"], start=1):
            place = f"caption {number}: "
            captions.append(_caption(entry, choices, captions[-1] if captions else None, path.parent))
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {place}{error}") from None
    return Lesson(" ".join(data.get("title", path.stem).split()), with_colours(captions))


def _expect(entry: object, kinds: dict[str, Any]) -> None:
    """Refuse a table that has an unknown key, or a value of the wrong type."""
    if not isinstance(entry, dict):
        raise InputError("write each caption under a line [[captions]]")
    for key, value in entry.items():
        if key not in kinds:
            raise InputError(f"{key!r} is not one of {', '.join(kinds)}")
        if not isinstance(value, kinds[key]):
            raise InputError(f"{key} cannot be {value!r}")


def _settings(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return a table of options as settings. Files that it names are looked for in the lesson's folder."""
    if table.get("no-slippery") is True:
        table = {key: value for key, value in table.items() if key != "no-slippery"} | {"slippery": False}
    choices = {key if key == "preset" else setting_named(key): value for key, value in table.items()}
    if isinstance(lake := choices.get("map"), str) and not names_a_map(lake):
        choices["map"] = parse_map(lake) if "\n" in lake else folder / lake
    if is_world_file(str(choices.get("env"))):
        choices["env"] = str(folder / expand(choices["env"]))
    return choices


def _caption(entry: Any, choices: dict[str, Any], before: Caption | None, folder: Path) -> Caption:
    _expect(entry, _CAPTION_KEYS)
    _refuse_clashes(entry)
    is_slide = entry.get("slide", False)
    text = _text(entry.get("text", ""), is_slide)
    route: tuple[Breakpoint, ...] = ()
    if before is None or {"settings", "agents"} & entry.keys():
        agents = _agents(entry, choices | _settings(entry.get("settings", {}), folder))
    elif "same-experience" in entry:
        raise InputError("same-experience needs agents in the same caption")
    else:
        agents, route = before.agents, before.route
    world = agents[0].world
    planning, sweeps = _planning(entry, world)
    caption = Caption(
        text=text,
        agents=agents,
        route=(*route, *(_stop(stop, agents[0]) for stop in _listed(entry, "until"))),
        stops_before=len(route),
        speed=checked("speed", real(1), entry["speed"]) if "speed" in entry else None,
        overlay=checked("overlay", one_of(OVERLAY_NAMES), entry.get("overlay", "q")),
        plays=entry.get("play", False),
        curve=parse_curve(entry.get("curves", "greedy"), world),
        inspected=_cell(str(entry["inspect"]), world) if "inspect" in entry else None,
        planning=planning,
        sweeps=sweeps,
        seeds=checked("seeds", whole(1, MOST_SEEDS), entry["seeds"]) if "seeds" in entry else 0,
        hidden=frozenset(Part(checked("hide", one_of(list(Part)), name)) for name in _listed(entry, "hide")),
        is_slide=is_slide,
    )
    needs_optimum = caption.overlay in ("q*", "error", "not optimal") or caption.curve.kind == "error"
    if needs_optimum and Part.OPTIMAL in caption.hidden:
        raise InputError("its overlay or its curves show the optimum, which it hides")
    return caption


def _listed(entry: dict[str, Any], key: str) -> list[str]:
    """Return the value of a key that takes one text or a list of them."""
    value = entry.get(key, [])
    return [value] if isinstance(value, str) else list(map(str, value))


def _refuse_clashes(entry: dict[str, Any]) -> None:
    for other in ("planning", "until", "inspect", "play"):
        if "seeds" in entry and other in entry:
            raise InputError(f"seeds opens a comparison, which cannot go with {other}")
    for other in ("planning", "seeds", "inspect", "play"):
        if entry.get("slide") and other in entry:
            raise InputError(f"a slide is text alone, so it cannot go with {other}")


def _text(written: str, is_slide: bool) -> str:
    """Return a caption's text with its line breaks, but without the indentation that all of its lines share."""
    lines = textwrap.dedent(written.expandtabs(4)).splitlines()
    text = "\n".join(line.rstrip() for line in lines).strip("\n")
    length = len(" ".join(text.split()))
    if not length or (length > _LONGEST_CAPTION and not is_slide):
        raise InputError(f"its text must have 1 to {_LONGEST_CAPTION} characters, not {length}; a slide takes more")
    rows = len(caption_lines(text, SLIDE_WIDTH))
    most_rows = _MOST_SLIDE_ROWS if is_slide else _MOST_CAPTION_ROWS
    if rows > most_rows and (is_slide or "\n" in text):
        raise InputError(f"its text takes {rows} rows at 80 columns, and only {most_rows} fit")
    return text


def _stop(text: str, agent: Settings) -> Breakpoint:
    return Breakpoint("episode", agent.episodes) if text == "end" else parse_breakpoint(text, agent.world)


def _cell(text: str, world: World) -> tuple[int, int]:
    """Return the state and the action that a text such as "4" or "4,left" names."""
    state, _, action = (part.strip() for part in text.partition(","))
    named = {world.state_name(each): each for each in range(world.n_states)} if isinstance(world.naming, Graph) else {}
    number = named[state] if state in named else checked("the state to inspect", whole(0, world.n_states - 1), state)
    if not world.can_act_in(number):
        raise InputError(f"the agent never acts in {world.describe(number)}, so there is nothing to inspect")
    first = int(world.available[number].argmax())
    return number, checked("the action to inspect", world.action_named, action) if action else first


def _planning(entry: dict[str, Any], world: World) -> tuple[str, int]:
    """Return the planning view's method and its number of sweeps."""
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


def refuse_code(agents: list[dict[str, Any]]) -> None:
    if code_named(agents):
        raise InputError("a lesson is data, so it cannot name a Python file or module")


def _agents(entry: dict[str, Any], choices: dict[str, Any]) -> list[Settings]:
    agents = parse_agents(map(str, entry.get("agents", []))) or [{}]
    refuse_code([choices | agent for agent in agents])
    settings = [configure(**choices | agent) for agent in agents]
    fed = with_the_same_experience(settings) if entry.get("same-experience") else settings
    return [Run(each).settings for each in fed]
