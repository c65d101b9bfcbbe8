"""Turning the arrays, lists and dictionaries of a Q-table's file into a spreadsheet."""

from collections.abc import Sequence, Sized
from contextlib import suppress
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.storage.pickles import items_in
from rl_tui_agents.storage.table_labels import (
    are_states,
    count_actions,
    named_actions,
    quoted,
    refuse_swapped_axes,
)
from rl_tui_agents.storage.table_sheets import Spreadsheet, action_titles, check_size, wrong_shape
from rl_tui_agents.worlds.observations import numbering_of
from rl_tui_agents.worlds.world import World

MOST_NAMES = 200  # a dictionary with more keys has states for keys
LISTS = (list, tuple, np.ndarray)
_CONTAINERS = (dict, *LISTS)


def sheet_of_data(data: Any, world: World, order: Sequence[str], states: Sequence[Any]) -> Spreadsheet:
    """Return the sheet of one table. `order` and `states` are any labels that were found beside it."""
    if is_split(data):
        sheet = _of_split(data)
    elif isinstance(data, dict):
        sheet = _of_dictionary(data, world)
    elif isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        sheet = _sheet(*_lined_up(data, missing=None))  # [{"state": 0, "left": 0.1, ...}, ...]
    else:
        rows = _rows_of(data, world, bool(order), len(states))
        if states and len(states) == len(rows):
            sheet = _sheet(["", *action_titles(world)], _with_labels(states, rows))
        else:
            sheet = _sheet([], rows)
    return sheet._replace(order=order)


def is_split(data: Any) -> bool:
    """Return whether pandas wrote this with orient="split" or "tight"."""
    return isinstance(data, dict) and isinstance(data.get("data"), list) and bool(data.keys() & {"index", "columns"})


def has_titles_for_keys(data: dict[Any, Any], world: World) -> bool:
    """Return whether a dictionary holds columns, as {"left": [...], "up": [...]} does, and not rows."""
    keys = list(map(str, data))
    if len(keys) > MOST_NAMES or not all(isinstance(value, _CONTAINERS) for value in data.values()):
        return False
    are_equally_long = len(set(map(size_of, data.values()))) == 1
    if "action" in keys and are_equally_long:  # {"state": [0, 0], "action": ["left", "up"], "q": [0.1, 0.5]}
        return True
    actions = named_actions(keys, world)
    return len(actions) == count_actions(actions) == world.n_actions and not are_states(keys, world)


def cells_in(thing: Any) -> list[Any]:
    """Return what a container holds. Anything else is one cell."""
    if isinstance(thing, np.ndarray):
        check_size(size_of(thing))
        thing = thing.tolist()
    if isinstance(thing, dict):
        return list(thing.values())
    return list(thing) if isinstance(thing, list | tuple) else [thing]


def size_of(thing: Any) -> int:
    if isinstance(thing, np.ndarray):
        return items_in(thing)
    return len(thing) if isinstance(thing, Sized) else 1


def is_nested(thing: Any) -> bool:
    if isinstance(thing, np.ndarray):
        return thing.ndim > 1
    return any(isinstance(cell, _CONTAINERS) for cell in cells_in(thing))


def _sheet(titles: list[Any], rows: list[list[Any]], is_sparse: bool = False) -> Spreadsheet:
    if not rows or not rows[0]:
        raise InputError("it holds no table of numbers")
    _check_widths(rows, len(titles or rows[0]))
    return Spreadsheet([list(map(str, titles))] if titles else [], rows, is_sparse=is_sparse)


def _check_widths(rows: list[list[Any]], width: int) -> None:
    for row in rows:
        if len(row) != width:
            problem = "long" if len(row) > width else "short"
            raise InputError(f"the row that begins with {quoted(row[:1])} is too {problem}")


def _with_labels(labels: Sequence[Any], rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    return [[label, *row] for label, row in zip(labels, rows, strict=True)]


def _lined_up(records: list[dict[Any, Any]], missing: float | None) -> tuple[list[Any], list[list[Any]]]:
    """Return all the keys of some dictionaries, and the values that each dictionary has for them."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_size(len(keys) * len(records))
    return keys, [[record.get(key, missing) for key in keys] for record in records]


def _of_split(data: dict[str, Any]) -> Spreadsheet:
    """Read pandas' `{"index": [0, 1], "columns": ["left", "right"], "data": rows}`."""
    rows = list(map(cells_in, data["data"]))
    titles = cells_in(data.get("columns", "q"))  # a Series has one column, and no "columns"
    if "index" not in data:
        return _sheet(titles, rows)
    index = cells_in(data["index"])
    if len(index) != len(rows):
        raise InputError(f"its index has {len(index):,} labels, for {len(rows):,} rows")
    # Only "tight" names the parts of its index, such as ["row", "col"]. Else a label is one cell, with no title.
    index_titles = [name or "" for name in cells_in(data.get("index_names", [""]))]
    labels = [cells_in(label) if len(index_titles) > 1 else [label] for label in index]
    return _sheet(index_titles + titles, [label + row for label, row in zip(labels, rows, strict=True)])


def _of_dictionary(data: dict[Any, Any], world: World) -> Spreadsheet:
    """Read `{(s, a): q}`, or a dictionary of rows or columns."""
    if not is_nested(data):
        return _sheet(["", "q"], [[key, value] for key, value in data.items()])
    is_a_dictionary = [isinstance(value, dict) for value in data.values()]
    if all(is_a_dictionary):
        return _of_dictionaries(data, world)
    if any(is_a_dictionary):
        raise InputError("some of its rows are dictionaries, and some are not")
    return _of_lists(data, world)


def _of_dictionaries(data: dict[Any, Any], world: World) -> Spreadsheet:
    """Read `{s: {a: q}}` or `{"left": {s: q}}`. What was never tried has no entry, and is 0."""
    inner_keys, lines = _lined_up(list(data.values()), missing=0.0)
    if has_titles_for_keys(data, world):
        return _sheet(["", *data], _with_labels(inner_keys, list(zip(*lines, strict=True))), is_sparse=True)
    return _sheet(["", *inner_keys], _with_labels(list(data), lines), is_sparse=True)


def _of_lists(data: dict[Any, Any], world: World) -> Spreadsheet:
    """Read `{s: row}`, `{"left": column}` or `{0: column}`. The last is left with a row for each action."""
    check_size(sum(map(size_of, data.values())))
    lines = list(map(cells_in, data.values()))
    holds_columns = has_titles_for_keys(data, world)
    has_a_list_for_each_action = (len(lines), len(lines[0])) == (world.n_actions, world.n_states)
    places = range(len(lines[0]) if holds_columns or has_a_list_for_each_action else world.n_actions)
    labelled = _with_labels(list(data), lines)
    if not holds_columns:
        return _sheet(["", *places], labelled, is_sparse=True)
    _check_widths(labelled, 1 + len(places))
    return _sheet(["", *data], _with_labels(places, list(zip(*lines, strict=True))))


def _rows_of(data: Any, world: World, has_order: bool, n_labels: int) -> list[list[Any]]:
    """Return the rows of an array, or of lists. Either may have an axis for each part of a state."""
    if not isinstance(data, np.ndarray):
        rows = list(map(cells_in, cells_in(data)))
        if rows and is_nested(rows[0]):
            with suppress(ValueError, TypeError, OverflowError):
                return _rows_of(np.array(data, float), world, has_order, n_labels)
        return rows
    if data.dtype.kind not in "fiu":
        raise InputError(f"it holds {data.dtype}, not real numbers")
    q = _with_one_axis_of_states(data, world)
    if q.shape in ((world.n_states, world.n_actions), (n_labels, world.n_actions)):
        return cells_in(q)
    # Actions × states is accepted only with the actions' names beside it. Else the error asks if it is transposed.
    if has_order and q.shape == (world.n_actions, world.n_states):
        return cells_in(q.T)
    raise wrong_shape(q.shape, world)


def _with_one_axis_of_states(q: Floats, world: World) -> Floats:
    """Turn `q[row, column, action]`, or Blackjack's `q[total, dealer, ace, action]`, into `q[state, action]`."""
    if world.grid and q.shape[:-1] == (world.grid.height, world.grid.width):
        q = q.reshape(world.n_states, -1)
        refuse_swapped_axes(q, world)
    elif q.ndim > 2 and q.shape[:-1] == numbering_of(world).shape:
        q = q.reshape(world.n_states, -1)
    return q
