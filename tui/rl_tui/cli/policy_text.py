"""A policy and its values as lines of text, for every kind of world."""

from itertools import zip_longest

from rl_tui.export.shown_policy import ShownPolicy, end_mark
from rl_tui.text_width import ljust, text_width
from rl_tui_agents.basics import Floats
from rl_tui_agents.notation import number, plural
from rl_tui_agents.worlds.naming import StateMap

_WIDTH = 78
_MOST_LINES = 40
_WIDEST_WITH_VALUES = 12  # tiles
_WIDEST_WITH_GAPS = 40


def policy_text(policy: ShownPolicy) -> str:
    world = policy.world
    maps = world.maps()
    if world.grid and world.grid.width <= _WIDEST_WITH_VALUES and policy.v is not None:
        lines = _with_values(policy, maps[0], policy.v)
    elif world.grid or (maps and len(maps[0].states) <= _MOST_LINES):
        lines = _in_rows([_titled(policy, each) for each in maps])
    elif world.has_model or len(world.playable) <= _MOST_LINES:
        lines = _listed(policy)
    else:  # a learner will not have been to most of these states
        lines = []
    return "\n".join(f"  {line}".rstrip() for line in lines)


def _with_values(policy: ShownPolicy, grid: StateMap, v: Floats) -> list[str]:
    """Return a grid's arrows, with its values beside them, or below them if they do not fit there."""
    arrows = ["Policy", *_marks(policy, grid, gap=2 if grid.states.shape[1] <= 8 else 1)]
    texts = [number(value, 5) if policy.world.can_act_in(state) else "·" for state, value in enumerate(v)]
    values = ["Values", *(" ".join(texts[state].rjust(5) for state in row) for row in grid.states)]
    lines = _side_by_side([arrows, values])
    return lines if len(lines[0]) <= _WIDTH else [*arrows, "", *values]


def _marks(policy: ShownPolicy, state_map: StateMap, gap: int) -> list[str]:
    """Return a map's rows, with an action's symbol for each state. Each column is as wide as its widest mark."""
    world = policy.world
    rows = [
        [world.symbols[policy.actions[state]] if world.can_act_in(state) else end_mark(world, state) for state in row]
        for row in state_map.states
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(" " * gap).join(map(str.center, row, widths)) for row in rows]


def _titled(policy: ShownPolicy, state_map: StateMap) -> list[str]:
    """Return a map's rows, with its title and the labels of its rows and columns."""
    lines = _marks(policy, state_map, gap=1 if state_map.states.shape[1] <= _WIDEST_WITH_GAPS else 0)
    rows, columns = state_map.rows, state_map.columns
    if not rows.labels:
        return [state_map.title, *lines] if state_map.title else lines
    title = state_map.title or f"{rows.name} against {columns.name}"
    last_digits = " ".join(label[-1] for label in columns.labels)[: len(lines[0])]
    labels = ["", "", *rows.labels]
    return [f"{label:>2}  {line}" for label, line in zip(labels, [title, last_digits, *lines], strict=True)]


def _in_rows(blocks: list[list[str]]) -> list[str]:
    """Set blocks of lines four to a row, as Taxi has four maps for each destination."""
    lines = []
    for first in range(0, len(blocks), 4):
        lines += ["", *_side_by_side(blocks[first : first + 4])]
    return lines[1:]


def _side_by_side(blocks: list[list[str]]) -> list[str]:
    widths = [max(map(text_width, block)) for block in blocks]
    return ["    ".join(map(ljust, parts, widths)) for parts in zip_longest(*blocks, fillvalue="")]


def _listed(policy: ShownPolicy) -> list[str]:
    """Return a line for each state, or where those are many, for each stretch of states with the same action."""
    world = policy.world
    is_short = len(world.playable) <= _MOST_LINES
    stretches = [[state] for state in world.playable] if is_short else policy.stretches()
    columns = [["State"], ["Action"], ["" if policy.v is None else "Value"]]
    for states in stretches[:_MOST_LINES]:
        ends = sorted({states[0], states[-1]})
        columns[0].append(" to ".join(map(world.state_name, ends)))
        columns[1].append(policy.action_name(states[0]))
        if policy.v is not None:
            extremes = (number(value, 8, 4) for value in (policy.v[states].min(), policy.v[states].max()))
            columns[2].append(" to ".join(dict.fromkeys(extremes)))
    lines = _side_by_side(columns)
    if left_out := sum(map(len, stretches[_MOST_LINES:])):
        lines.append(f"and {plural(left_out, 'more state')}, which an export to a .csv file has")
    return lines
