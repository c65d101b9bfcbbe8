"""Which column of a Q-table's header is which action."""

import re

from rl_tui_agents.basics import InputError
from rl_tui_agents.worlds.world import World

# Each way of naming them, in the order ←↓→↑.
_DIRECTIONS = ("left down right up", "west south east north", "l d r u", "w s e n", "< v > ^")


def _words(title: str) -> set[str]:
    """`QUp`, `q_up` and `Q(up)` all hold `up`, and `a3` holds `3`."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\w\s]", title)}


def is_state_title(title: str) -> bool:
    return "state" in _words(title) or title in ("s", "obs", "observation")


def action_columns(header: list[str], world: World) -> list[int] | None:
    """In the world's order of actions; None where the header names none."""
    numbers = range(world.n_actions)
    schemes = [[name.lower() for name in world.action_names], list(world.symbols.lower())]
    if set(world.symbols) == set("←↓→↑"):
        schemes += [[names.split()["←↓→↑".index(arrow)] for arrow in world.symbols] for names in _DIRECTIONS]
    schemes += [[str(number + first) for number in numbers] for first in (0, 1)]

    words = [set() if is_state_title(title) and len(header) > world.n_actions else _words(title) for title in header]
    matches = [[[column for column, own in enumerate(words) if name in own] for name in names] for names in schemes]
    best = max(matches, key=lambda found: sum(len(columns) == 1 for columns in found))
    if all(len(columns) == 1 for columns in best) and len({columns[0] for columns in best}) == len(best):
        return [columns[0] for columns in best]
    if len({columns[0] for columns in best if columns}) >= 2:
        names = ", ".join(world.action_names)
        shape = (world.n_states, world.n_actions)
        raise InputError(f"it needs a column for each action ({names}), for a table of shape {shape}")
    return None


def refuse_unknown_names(titles: list[str], world: World) -> None:
    """Names that are not understood may stand for any order. A title line does not fill every column."""
    if all(titles):
        raise InputError(
            f"the order of its columns is ambiguous, because {', '.join(map(repr, titles))} are not known "
            f"names of actions; rename them, each to one of {', '.join(world.action_names)}"
        )
