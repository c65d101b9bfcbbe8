"""Which column of a Q-table's header is which action."""

import re

from rl_tui_agents.basics import InputError
from rl_tui_agents.worlds.world import World

# Each way of naming them, in the order ←↓→↑.
_DIRECTIONS = ("left down right up", "west south east north", "l d r u", "w s e n", "< v > ^")

_PAIR = ("state", "action")
_VALUE_TITLES = ("q", "qsa", "qvalue", "qval", "value", "actionvalue")
_ROW_NUMBER_TITLES = ("", "index", "unnamed0")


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


def pair_columns(header: list[str], world: World) -> tuple[int, int, int] | None:
    """Those of the state, the action and the value, where the header is that of a line for each pair."""
    titles = [re.sub(r"[\W_]", "", title.lower()) for title in header]
    state, action = (next((titles.index(each) for each in (word, word[0]) if each in titles), None) for word in _PAIR)
    if state is None or action is None or len(titles) < 3:
        return None
    if {name.lower() for name in world.action_names} <= set(titles):  # such as the actions a and b
        return None
    others = [column for column, title in enumerate(titles) if column not in (state, action)]
    values = [column for column in others if titles[column] in _VALUE_TITLES]
    values = values or [column for column in others if titles[column] not in _ROW_NUMBER_TITLES] or others[-1:]
    if len(values) > 1 and titles[action] == "a":  # it is more likely the first of the actions
        return None
    if len(values) > 1:
        listed = " or ".join(repr(header[column]) for column in values)
        raise InputError(
            f"the Q-values could be in the column {listed}; call theirs 'q', and the others something else"
        )
    return state, action, values[0]
