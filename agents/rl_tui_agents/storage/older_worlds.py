"""Rewriting the world file in a run of format 4 or less, so that today's stricter reader makes the same world of it."""

import json
import tomllib
from typing import Any

from rl_tui_agents.worlds.frozen_lake import read_success_rate as read_chance

_UNUSED_LETTERS = 0xF0000  # from here on, Unicode is for private use


def brought_up_to_date(env_text: str) -> str:
    """Return a world file's name and text, as a saved run holds them."""
    name, _, text = env_text.partition("\n")
    old = _lowered(tomllib.loads(text))
    new = old | (_grid(old) if "grid" in old else {"states": _states(old["states"])})
    if new == old:
        return env_text
    return "\n".join([name, *(f"{_toml(key)} = {_toml(value)}" for key, value in new.items())])


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def _grid(old: dict[str, Any]) -> dict[str, Any]:
    """A small letter under [tiles] was a tile of its own. An entry for a wall or for no tile had no effect."""
    if "tiles" not in old:
        return {}
    grid = old["grid"] if isinstance(old["grid"], str) else "\n".join("".join(row.split()) for row in old["grid"])
    small = [letter for letter in old["tiles"] if letter != letter.upper()]
    renamed = {ord(letter): _UNUSED_LETTERS + place for place, letter in enumerate(small)}
    grid = grid.translate(renamed)
    used = set(grid.upper()) - {"W", "#"}
    tiles = {letter.translate(renamed): tile for letter, tile in old["tiles"].items()}
    return {"grid": grid, "tiles": {letter: tile for letter, tile in tiles.items() if letter in used}}


def _states(states: dict[str, Any]) -> dict[str, Any]:
    return {name: {action: _outcomes(given) for action, given in state.items()} for name, state in states.items()}


def _outcomes(given: Any) -> Any:
    """An outcome could be left with no chance, and a list of states could be an action called `start`."""
    if not isinstance(given, list):
        return given
    outcomes = [{"to": each} if isinstance(each, str) else _lowered(each) for each in given]
    is_all_taken = sum(read_chance(each.get("chance", 0)) for each in outcomes) > 1 - 1e-9
    return [{"chance": 0} | each for each in outcomes] if is_all_taken else outcomes


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
