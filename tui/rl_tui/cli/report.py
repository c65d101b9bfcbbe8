"""Results as JSON, and as text for people."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import click

from rl_tui.export.tables import strict_json
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.notation import number
from rl_tui_agents.planning.reach import goal_trouble
from rl_tui_agents.worlds.world import NO_STANDING, World


def stray_output_to_stderr() -> AbstractContextManager[object]:
    """Users' agents and worlds may print, and stdout is for the result."""
    return redirect_stdout(sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    click.echo(strict_json(result))


def policy_grid(world: World, policy: Ints, values: Floats) -> str:
    """The policy, with the value of each state in a grid beside it, as far as they fit."""
    if not world.rows or world.width > 40:
        return ""
    if world.width > 12:
        marks = "".join(
            tile if tile in NO_STANDING else world.arrows[action]
            for tile, action in zip(world.tiles, policy, strict=True)
        )
        return "\n".join(
            "  " + " ".join(marks[first : first + world.width]) for first in range(0, len(marks), world.width)
        )
    gap = 3 if world.width <= 8 else 2
    lines = [f"  {'Policy':<{max(8, gap * world.width)}}  Values"]
    for first in range(0, world.n_states, world.width):
        arrows, numbers = "", ""
        for state in range(first, first + world.width):
            tile = world.tiles[state]
            arrows += f"{tile if tile in NO_STANDING else world.arrows[policy[state]]:<{gap}}"
            numbers += f"{'·' if tile in NO_STANDING else number(values[state], 5):>5} "
        lines.append(f"  {arrows:<8}  {numbers}".rstrip())
    return "\n".join(lines)


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def warn_of_goal(world: World) -> None:
    if trouble := goal_trouble(world):
        click.echo(f"rl-tui: warning: {'. '.join(trouble)}", err=True)


def labelled(rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"  {label:<17}{text}" for label, text in rows)
