"""The names that arrays and their fields have in a saved run. Renaming one in the code changes only this."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# By the beginning of an array's path in the code; the first that fits counts.
_ARRAYS = {
    "agent.traces": "table_e",
    "agent.played.": "table_known_",
    "agent.targets": "table_lessons",
    "agent.": "table_",
    "curve.world_version": "curve_edition",
}
_FIELDS = {
    "progress": {"next_reason": "next_choice", "world_version": "edition"},
    "log": {"reason": "choice", "future": "bootstrap"},
    "agent.targets": {"future": "bootstrap"},
}


def saved_name(path: str) -> str:
    start = next((start for start in _ARRAYS if path.startswith(start)), "")
    return (_ARRAYS.get(start, "") + path.removeprefix(start)).replace(".", "_")


def as_saved(path: str, array: NDArray[Any]) -> NDArray[Any]:
    names = _FIELDS.get(path)
    if not names:
        return array
    return array.astype([(names.get(name, name), array.dtype[name]) for name in array.dtype.names or ()])


def from_saved(path: str, saved: NDArray[Any], like: NDArray[Any]) -> NDArray[Any]:
    """`saved` has one more axis than `like`, first. A field that an older format lacks is 0."""
    if not like.dtype.names:
        return saved
    array = np.zeros(saved.shape, like.dtype)
    for name in like.dtype.names:
        field = _FIELDS.get(path, {}).get(name, name)
        if field in (saved.dtype.names or ()):
            array[name] = saved[field]
    return array


def add_cells_to_log(log: NDArray[Any], table: NDArray[Any], has_two_tables: bool) -> None:
    """Format 1 logged only the action read and which of two tables was written."""
    log["read_state"] = log["next_state"]
    log["wrote_state"] = log["state"]
    log["wrote_action"] = log["action"]
    if has_two_tables:
        log["wrote_table"] = 1 + table
        log["read_table"] = 2 - table
