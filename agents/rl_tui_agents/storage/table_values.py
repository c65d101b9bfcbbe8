"""Putting each value of a spreadsheet at its state and action. A label that is not understood is refused by name.

A sheet has one of three layouts:

    a row for each state     a row for each action     a row for each pair
    state  left  right              0    1    2        state  action  q
    0      0.1   0.5         left   0.1  0.2  0.3      0      left    0.1
"""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.storage.table_labels import (
    Label,
    actions_of,
    count_actions,
    named_actions,
    quoted,
    refuse_swapped_axes,
    states_of,
    unknown_actions,
    words_of,
)
from rl_tui_agents.storage.table_sheets import Holds, Spreadsheet, action_titles, number_in, wrong_shape
from rl_tui_agents.worlds.observations import numbering_of
from rl_tui_agents.worlds.world import World

Columns = dict[Holds, list[int]]  # the numbers of a sheet's columns, by what they hold


def table_of(sheet: Spreadsheet, world: World) -> Floats:
    """Return the Q-table in a sheet, as states × actions."""
    if _has_a_row_for_each_action(sheet, world):
        sheet = _transposed(sheet)
    if not sheet.header:
        sheet = sheet._replace(header=[_usual_titles(sheet, world)])
    titles = sheet.titles
    has_labels = len(titles) > world.n_actions  # then the title s is for the states, and not for south
    actions = actions_of([title for title in titles if not (title == "s" and has_labels)], world, sheet.order)
    # One title alone proves little, except in a dictionary, which may hold only one action that was tried.
    if len(actions) >= min(2, world.n_actions) or (actions and sheet.is_sparse):
        return _read_state_rows(sheet, actions, world)
    columns = _columns_by_kind(titles, range(len(titles)))
    # As in "state, a, score", where the one column that is left over must hold the values.
    has_one_unknown = len(columns[Holds.UNKNOWN] + columns[Holds.REMARK]) == 1 and titles[-1]
    if columns[Holds.VALUE] or "action" in map(str.lower, titles) or has_one_unknown:
        return _read_pair_rows(sheet, columns, world)
    raise unknown_actions(titles[-world.n_actions :], world)


def _columns_by_kind(titles: list[str], numbers: Iterable[int]) -> Columns:
    columns: Columns = defaultdict(list)
    for number in numbers:
        columns[Holds.under(titles[number])].append(number)
    return columns


def _has_a_row_for_each_action(sheet: Spreadsheet, world: World) -> bool:
    if len(sheet.rows) != world.n_actions:
        return False
    labels = sheet.texts(0)
    titles = sheet.titles[1:]
    if count_actions(named_actions(labels, world)) == world.n_actions:
        return count_actions(named_actions(titles, world)) < world.n_actions
    # Rows that are only numbered 0, 1, 2, 3 are actions if the shape leaves no doubt.
    has_a_column_for_each_state = len(titles) == world.n_states and world.n_states != world.n_actions
    return has_a_column_for_each_state and count_actions(actions_of(labels, world)) == world.n_actions


def _transposed(sheet: Spreadsheet) -> Spreadsheet:
    first, *others = zip(*sheet.header, *sheet.rows, strict=True)
    levels = len(sheet.header)
    corner = [title if Holds.under(title) in (Holds.ROW, Holds.COLUMN) else "" for title in first[:levels]]
    return Spreadsheet([[*corner, *map(str, first[levels:])]], list(map(list, others)), sheet.order)


def _usual_titles(sheet: Spreadsheet, world: World) -> list[str]:
    """Return the titles of a sheet that has none. Any labels come before the values."""
    width = len(sheet.rows[0])
    if 3 <= width <= 8 and _looks_like_pairs(sheet, world):  # a state of up to six parts, an action and a value
        return [""] * (width - 1) + ["q"]
    labels = range(width - world.n_actions)
    cells = [cell for column in labels for cell in sheet.texts(column) if "," not in cell]
    has_fractions = any((number_in(cell) or 0) % 1 for cell in cells)  # then they are values, and no labels
    if width < world.n_actions or has_fractions or (labels and sheet.repeats(*labels)):
        raise wrong_shape((len(sheet.rows), width), world)
    return [""] * len(labels) + action_titles(world)


def _looks_like_pairs(sheet: Spreadsheet, world: World) -> bool:
    """Return whether each row of a sheet without titles is a state, an action and a value, as in `3,left,0.5`."""
    *state_columns, action_column, _ = range(len(sheet.rows[0]))
    labels = sheet.texts(action_column)
    could_be_values = len(sheet.rows) == world.n_states and len(sheet.rows[0]) >= world.n_actions
    actions = named_actions(labels, world) if could_be_values else actions_of(labels, world)
    has_each_pair_once = not sheet.repeats(*state_columns, action_column)
    return has_each_pair_once and sheet.repeats(*state_columns) and actions.keys() == set(labels)


# A row for each state


def _read_state_rows(sheet: Spreadsheet, actions: dict[str, int], world: World) -> Floats:
    titles = sheet.titles
    action_in = {column: actions[title] for column, title in enumerate(titles) if title in actions}
    columns = _columns_by_kind(titles, (column for column in range(len(titles)) if column not in action_in))
    if count_actions(actions) < len(action_in):
        raise unknown_actions([titles[column] for column in action_in], world)
    if len(action_in) < world.n_actions and (not sheet.is_sparse or columns[Holds.UNKNOWN]):
        names = ", ".join(world.action_names)
        raise InputError(f"it needs a column for each action ({names}), and has {quoted(list(filter(None, titles)))}")
    _sort_out_index(sheet, columns)
    labels = _state_labels(sheet, columns, world)
    states = _states_of_rows(sheet, labels, columns, world)
    q = np.zeros((world.n_states, world.n_actions))
    for row, state in enumerate(states):
        for column, action in action_in.items():
            q[state, action] = _value(sheet, row, column, world)
    _check_axes(q, labels, columns, world)
    _check_rows(sheet, states, world)
    return q


def _sort_out_index(sheet: Spreadsheet, columns: Columns) -> None:
    """Decide which of pandas' own columns are part of a state's label, and note that in `columns`."""
    index = columns[Holds.INDEX]
    if columns[Holds.STATE]:  # a label such as (0, 3) may be split at its space, with a title over its last part
        columns[Holds.STATE] = sorted([*columns[Holds.STATE], *filter(sheet.repeats, index)])
    elif index and sheet.titles[index[-1]] and not sheet.repeats(index[-1]):
        del index[:-1]  # each reset_index() or read_csv() has put a mere count in front of it


def _states_of_rows(sheet: Spreadsheet, labels: list[Label], columns: Columns, world: World) -> list[int]:
    """Return the state of each row. Without labels, the rows are in order."""
    if not labels:
        if len(sheet.rows) != world.n_states:
            raise wrong_shape((len(sheet.rows), world.n_actions), world)
        return list(range(world.n_states))
    states = states_of(labels, world)
    places = sheet.labels(columns[Holds.ROW] + columns[Holds.COLUMN])
    if places and states_of(places, world) != states:
        raise InputError("its column of states does not agree with its rows and columns")
    counts = np.bincount(states)
    if counts.max() > 1:
        raise InputError(f"it must hold each state once, and holds {world.state_name(int(counts.argmax()))} again")
    return states


def _check_rows(sheet: Spreadsheet, states: list[int], world: World) -> None:
    """Refuse a sheet that lacks a state in which an agent acts."""
    has_parts = len(numbering_of(world).shape) > 1  # as in Blackjack, where many combinations never occur
    missing = set(world.playable) - set(states)
    if missing and not sheet.is_sparse and not has_parts:
        shape = wrong_shape((len(states), world.n_actions), world)
        raise InputError(f"{shape}; state {world.state_name(min(missing))} has no row")


# A row for each pair


def _read_pair_rows(sheet: Spreadsheet, columns: Columns, world: World) -> Floats:
    value_column = _take_value_column(sheet, columns)
    labels, names = _states_and_actions(sheet, columns, world)
    if not all(labels):
        raise InputError(
            f"it has only one value in a row, and so needs a state and an action for each, not {names[0]!r}"
        )
    actions = actions_of(names, world, sheet.order)
    if unknown := sorted(set(names) - actions.keys()):
        raise unknown_actions(unknown, world)
    q = np.zeros((world.n_states, world.n_actions))
    seen = set()
    for row, (state, name) in enumerate(zip(states_of(labels, world), names, strict=True)):
        pair = (state, actions[name])
        if pair in seen:
            raise InputError(f"the pair of state {world.state_name(state)} and action {name} stands there twice")
        seen.add(pair)
        q[pair] = _value(sheet, row, value_column, world)
    _check_axes(q, labels, columns, world)
    return q


def _take_value_column(sheet: Spreadsheet, columns: Columns) -> int:
    """Return the one column that can hold the Q-values, and take it out of `columns`."""
    found = columns[Holds.VALUE] or sorted(columns.pop(Holds.UNKNOWN) + columns.pop(Holds.REMARK))
    if len(found) != 1:
        choices = " or ".join(repr(sheet.titles[column]) for column in found[:8] or [-1])
        raise InputError(
            f"the Q-values could be in the column {choices}; call theirs 'q', and the others something else"
        )
    return found[0]


def _states_and_actions(sheet: Spreadsheet, columns: Columns, world: World) -> tuple[list[Label], list[str]]:
    """Return the label of each row's state, and that of its action."""
    last = len(sheet.titles) - 2
    if last in columns[Holds.INDEX] and last - 1 in columns[Holds.STATE] + columns[Holds.COLUMN]:
        columns[Holds.ACTION].append(columns[Holds.INDEX].pop())  # pandas' stack() gives the actions no title
    if columns[Holds.ACTION]:
        if columns[Holds.STATE]:
            columns[Holds.UNKNOWN] = []
        return _state_labels(sheet, columns, world) or [()], sheet.texts(columns[Holds.ACTION][0])
    # The action is a part of each label: the last, as in (3, 0), unless the first is a name, as in ("left", 3).
    labels = _state_labels(sheet, columns, world, n_action_parts=1) or [()]
    firsts = ["".join(label[:1]) for label in labels]
    lasts = ["".join(label[-1:]) for label in labels]
    if len(named_actions(firsts, world)) > len(named_actions(lasts, world)):
        return [label[1:] for label in labels], firsts
    return [label[:-1] for label in labels], lasts


# Both kinds of sheet


def _state_labels(sheet: Spreadsheet, columns: Columns, world: World, n_action_parts: int = 0) -> list[Label]:
    """Return each row's label: from `state`, or `row` and `col`, or columns with other titles, or pandas' index."""
    titled = columns[Holds.STATE] or columns[Holds.ROW] + columns[Holds.COLUMN]
    unknown = columns[Holds.UNKNOWN]
    if titled:  # then an unknown column of words does no harm, but one of numbers could be an action's values
        unknown = [column for column in unknown if any(number_in(row[column]) is not None for row in sheet.rows)]
    titles = [sheet.titles[column] for column in unknown]
    # On a grid, x and y could each be the row. Elsewhere, unknown columns are the parts of an observation.
    are_axes = len(unknown) > 1 + n_action_parts or {"x", "y", "col", "column"} & {*words_of(" ".join(titles))}
    if unknown and (titled or (are_axes and world.grid and not world.naming)):
        raise InputError(
            f"it is not clear what is in the column {quoted(titles)}; "
            "name the columns after the actions, and those of the states 'state', or 'row' and 'col'"
        )
    return sheet.labels(titled or unknown or columns[Holds.INDEX])


def _check_axes(q: Floats, labels: list[Label], columns: Columns, world: World) -> None:
    """Check labels of two parts that were taken for a row and a column, though no title says so."""
    if labels and len(labels[0]) == 2 and not columns[Holds.ROW]:
        refuse_swapped_axes(q, world)


def _value(sheet: Spreadsheet, row: int, column: int, world: World) -> float:
    cell = sheet.rows[row][column]
    if world.lacks_actions and (cell is None or cell == ""):
        return math.nan  # which is refused later, if its state has that action
    value = number_in(cell)
    if value is None:
        place = f"line {sheet.lines[row]}" if sheet.lines else f"row {row + 1}"
        raise InputError(f"{place}, column {column + 1}: {cell!r:.40} is not a number")
    return value
