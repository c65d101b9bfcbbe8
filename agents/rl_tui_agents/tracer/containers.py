"""Looking into the things that people keep a table in: arrays, nested lists, dictionaries and data frames."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from .log import WHOLE_AXIS, as_number, flatten

MOST_CELLS = 100_000  # that are looked at in one table
_LONGEST_KEY = 200  # a list can hold itself

Keys = tuple[Any, ...]


def is_array(thing: Any) -> bool:
    return hasattr(type(thing), "nonzero") and thing.ndim > 0


def does_arithmetic(thing: Any) -> bool:
    """Tell whether something is an array or a data frame, all of whose numbers can be added to at once."""
    return is_array(thing) or hasattr(type(thing), "iloc")


def is_indexer(thing: Any) -> bool:
    return type(thing).__name__.endswith("Indexer")  # such as a data frame's .loc


def is_container(thing: Any) -> bool:
    return isinstance(thing, (dict, list)) or does_arithmetic(thing)


def children(container: Any) -> list[tuple[Any, Any]]:
    if isinstance(container, dict):
        return list(container.items())
    return list(enumerate(container)) if isinstance(container, list) else []


def cells_of(container: Any, keys: Keys = ()) -> dict[Keys, float]:
    """Return a container's numbers by their keys. Looking adds nothing to a defaultdict."""
    return {key: value for key, value in islice(_cells(container, keys), MOST_CELLS) if not math.isnan(value)}


def _cells(thing: Any, keys: Keys) -> Iterator[tuple[Keys, float]]:
    if hasattr(type(thing), "iloc"):
        for labels, value in zip(product(*thing.axes), thing.to_numpy().ravel()):
            yield (*keys, *flatten(labels)), as_number(value)
    elif is_array(thing):
        values = thing.reshape(-1)[:MOST_CELLS].tolist()
        for index, value in zip(product(*map(range, thing.shape)), flat_list(values)):
            yield from _cells(value, (*keys, *index))
    elif isinstance(thing, (dict, list)):
        for key, child in children(thing) if len(keys) < _LONGEST_KEY else ():
            yield from _cells(child, (*keys, *flatten(key)))
    else:
        yield keys, as_number(thing)


def changed_cells(before: Any, after: Any) -> dict[Keys, tuple[float, float]]:
    """Return the old and the new value of each cell in which two arrays, or two data frames, differ."""
    if is_array(after):
        changed = zip(*(axis.tolist() for axis in (before != after).nonzero()))
        return {keys: (before[keys], after[keys]) for keys in changed}
    old = cells_of(before)
    return {keys: (old[keys], new) for keys, new in cells_of(after).items() if old.get(keys, new) != new}


def shares_rows(container: Any) -> bool:
    """Tell whether most of a container's rows are one object, as in `[[0] * 4] * 16`, or those of its first row are."""
    rows = [child for _, child in children(container) if is_container(child)]
    return len(rows) > 1 and (len(set(map(id, rows))) <= len(rows) / 2 or shares_rows(rows[0]))


def flat_list(values: list[Any]) -> list[Any]:
    """Return the numbers of a row. That of a numpy matrix comes inside another list."""
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def locate(container: Any, keys: Keys) -> tuple[Any, Keys]:
    """Return the container that an index goes to, and the index as plain parts, as `cells_of` has them."""
    if is_indexer(container) and hasattr(container, "obj"):
        data_frame = container.obj
        first = keys[0] if isinstance(keys[0], tuple) else keys[:1]
        if container.name in ("iloc", "iat"):  # they take positions, and cells go by labels
            first = tuple(key if isinstance(key, slice) else axis[key] for axis, key in zip(data_frame.axes, first))
        return data_frame, _parts((*first, *keys[1:]), is_in_array=True)
    if hasattr(type(container), "columns"):  # a data frame is indexed by its column first: Q["left"][s]
        return container, _parts(keys[::-1] if len(keys) > 1 else (slice(None), *keys), is_in_array=True)
    if not is_array(container):
        return container, _parts(keys, is_in_array=False)
    parts = _parts(keys, is_in_array=True)
    # Q[-1] is the same cell as Q[15], in a table of 16.
    from_the_start = (part % size if isinstance(part, int) else part for part, size in zip(parts, container.shape))
    return container, (*from_the_start, *parts[container.ndim :])  # its items may be containers too


def _parts(keys: Keys, is_in_array: bool) -> Keys:
    """Return keys as flat parts, with WHOLE_AXIS for each that takes several items, as in `Q[s, legal_actions]`."""
    parts: list[Any] = []
    for key in keys:
        for each in key if isinstance(key, tuple) else (key,):
            if type(each) is int:
                parts.append(each)
            elif isinstance(each, slice) or each is ... or _picks_several(each, is_in_array):
                parts.append(WHOLE_AXIS)
            else:
                parts += flatten(each)
    return tuple(parts)


def _picks_several(key: Any, is_in_array: bool) -> bool:
    if is_array(key):
        return bool(key.size != 1)
    return isinstance(key, (list, range)) and (is_in_array or isinstance(key, list))


def place_in(view: Any, array: Any) -> Keys | None:
    """Return the index that gives this view of an array, such as (s,) for `Q[s]`, or None if it is no such view."""
    if getattr(view, "base", None) is None or not hasattr(array, "strides") or view.ndim >= array.ndim:
        return None
    offset = view.__array_interface__["data"][0] - array.__array_interface__["data"][0]
    if view.strides != array.strides[-view.ndim :] or not 0 <= offset < array.nbytes:
        return None
    return tuple(offset // stride % size for stride, size in zip(array.strides[: -view.ndim], array.shape))


def is_copy(other: Any, container: Any, before: dict[Keys, float] | None = None) -> bool:
    """Tell whether two containers hold the same numbers. `before` has the old value of a cell just written."""
    is_alike = type(other) is type(container) or (isinstance(other, dict) and isinstance(container, dict))
    if not is_alike or len(other) != len(container):
        return False
    return cells_of(other) == {**cells_of(container), **(before or {})}
