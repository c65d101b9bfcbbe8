"""Finding the Q-table in a *bundle*, such as {"q": Q, "actions": ["up", "down"], "alpha": 0.1} or (Q, rewards)."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.storage.table_labels import (
    action_numbers,
    are_states,
    named_actions,
    parts_of,
    quoted,
    unknown_actions,
)
from rl_tui_agents.storage.table_shapes import (
    LISTS,
    MOST_NAMES,
    cells_in,
    has_titles_for_keys,
    is_nested,
    is_split,
    sheet_of_data,
    size_of,
)
from rl_tui_agents.storage.table_values import table_of
from rl_tui_agents.worlds.world import World

Bundle = dict[str, Any]

_TABLE_NAME = re.compile(
    r"(?i)_*(q([_\d]\w*|[abs]|sa|tab\w*|val\w*|mat\w*|func\w*|dict)?|\w*_q(_?table|_?values?)?|action_?values?)_*"
)
_ACTIONS_NAME = re.compile(r"(?i)(action|move|column)s?_?(names?|labels?|order|list|map\w*)?")
_STATES_NAME = re.compile(r"(?i)(state|observation|row|index)s?_?(names?|labels?|order|list|ids?|map\w*)?")
_DEEPEST = 2  # bundles within bundles


def table_in(data: Any, world: World, order: Sequence[str] = (), states: Sequence[Any] = (), depth: int = 0) -> Floats:
    """Return the Q-table in a table or a bundle. `order` and `states` are labels that were found beside it."""
    if isinstance(data, dict) and data.keys() == {"schema", "data"}:  # pandas' orient="table"
        data = data["data"]
    if depth < _DEEPEST and _is_a_bundle(data, world):
        pairs = data.items() if isinstance(data, dict) else enumerate(data)
        return _the_one_table({str(name): thing for name, thing in pairs}, world, order, depth)
    return table_of(sheet_of_data(data, world, order, states), world)


def _is_a_bundle(data: Any, world: World) -> bool:
    """Tell a bundle from a table, whose rows are all alike, and whose keys are states, pairs or actions."""
    if isinstance(data, list | tuple) and len(data) < 10:  # such as (q, rewards, settings)
        kinds = {(isinstance(each, dict), size_of(each), is_nested(each)) for each in data}
        return len(kinds) > 1 or (len(data) == 1 and isinstance(data[0], dict))
    if not isinstance(data, dict) or len(data) > MOST_NAMES or is_split(data) or has_titles_for_keys(data, world):
        return False
    keys = list(map(str, data))
    without_actions = [parts_of(key)[:-1] for key in keys]  # of pairs such as (3, "left")
    if are_states(keys, world) or are_states(without_actions, world):
        return False
    return any(map(_is_a_name, keys))


def _is_a_name(key: str) -> bool:
    """Tell a name such as "rewards" from a wrong state such as "(9, 9)". np.savez calls its first array arr_0."""
    return bool(_TABLE_NAME.fullmatch(key)) or key == "arr_0" or not re.search(r"\d", key)


def _the_one_table(bundle: Bundle, world: World, order: Sequence[str], depth: int) -> Floats:
    """Return the table that is named like q, or else the only one that fits."""
    order = _action_order(bundle, world) or order
    states = _state_labels(bundle, world)
    named = list(filter(_TABLE_NAME.fullmatch, bundle))
    tables = {}
    failures = []
    for name in named or bundle:
        try:
            tables[name] = table_in(bundle[name], world, order, states, depth + 1)
        except InputError as error:
            if len(named) == 1:
                raise
            failures.append((size_of(bundle[name]), f"in {name!r}, {error}"))
    if len(tables) > 1:
        raise InputError(f"it holds several tables, {quoted(list(tables))}; save the one to use alone")
    if not tables:
        _, of_the_largest = max(failures)
        shape = (world.n_states, world.n_actions)
        raise InputError(f"none of {quoted(list(bundle))} is a table of shape {shape}; {of_the_largest}")
    return next(iter(tables.values()))


def _state_labels(bundle: Bundle, world: World) -> list[Any]:
    """Return the labels of the table's rows, if the bundle lists them."""
    lists = (_labels_in(bundle[name]) for name in filter(_STATES_NAME.fullmatch, bundle))
    states = next(filter(None, lists), [])
    if bundle.keys() >= {"q", "observations", "policy", "settings"}:
        # rl-tui's own export has every state in order. That of a script has no settings, and only the states it met.
        rows = cells_in(bundle["q"])
        if not bundle["settings"] and len(states) == len(rows) != world.n_states:
            bundle["q"] = dict(zip(map(str, states), rows, strict=True))
        return []
    return states


def _action_order(bundle: Bundle, world: World) -> list[str]:
    """Return the actions' names in the table's order, if the bundle or a dictionary of settings in it lists them."""
    entries = list(bundle.items())
    for name, thing in bundle.items():
        if isinstance(thing, dict) and not _TABLE_NAME.fullmatch(name):
            entries += thing.items()
    small = [(str(name), thing) for name, thing in entries if size_of(thing) <= MOST_NAMES]
    orders = list(filter(None, (_action_names(name, thing, world) for name, thing in small)))
    meanings = {tuple(map(named_actions(order, world).get, order)) for order in orders}
    if len(meanings) > 1:
        raise unknown_actions(orders, world)
    return orders[0] if orders else []


def _action_names(name: str, thing: Any, world: World) -> list[str]:
    """Return the words in an entry of a bundle, if they are or could be the names of the actions."""
    labels = _labels_in(thing)
    if isinstance(thing, str | np.ndarray) and not np.ndim(thing):  # "up, down, left, right" or "UDLR"
        labels = list(parts_of(thing) if len(parts_of(thing)) > 1 else str(thing))
    words = list(map(str, labels))
    from_zero, _ = action_numbers(world)
    if len(words) < 2 or len(set(words)) < len(words) or words == from_zero:
        return []
    if _ACTIONS_NAME.fullmatch(name) or len(named_actions(words, world)) == len(words) == world.n_actions:
        return words
    # Unknown words, one for each action, may be their names in another language. That must not be overlooked.
    is_a_map = re.fullmatch(r"[SFHG]+", "".join(words))  # a lake's rows: ["SFFF", "FHFH", ...]
    if len(words) == world.n_actions and _lists_words(thing) and not (is_a_map or _STATES_NAME.fullmatch(name)):
        return words
    return []


def _lists_words(thing: Any) -> bool:
    is_a_list = isinstance(thing, LISTS) or (isinstance(thing, dict) and all(str(key).isdigit() for key in thing))
    return is_a_list and all(isinstance(cell, str) for cell in cells_in(thing))


def _labels_in(thing: Any) -> list[Any]:
    """Return the labels in a list, or in a dictionary from numbers to labels or from labels to numbers."""
    if not isinstance(thing, dict):
        return cells_in(thing) if isinstance(thing, LISTS) else []
    for pairs in (thing.items(), zip(thing.values(), thing, strict=True)):
        by_number = {int(number): label for number, label in pairs if re.fullmatch(r"\d{1,9}", str(number))}
        if len(by_number) == len(thing):
            return [by_number[number] for number in sorted(by_number)]
    return list(thing)
