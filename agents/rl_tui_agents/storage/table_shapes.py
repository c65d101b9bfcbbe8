"""Making states × actions of a table in whatever shape it was kept: an array, rows by state, or values by pair."""

import ast
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.storage.pickles import unwrapped
from rl_tui_agents.storage.table_headers import action_columns, refuse_unknown_names
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import World

_TABLE_NAME = re.compile(
    r"_*(q([_\d]\w*|[abs]|sa|tab\w*|val\w*|mat\w*|func\w*|dict)?|\w*_q(_?table|_?values?)?|action_?values?)_*", re.I
)
_DEEPEST = 6
_MOST_ITEMS = 2_000_000  # a small pickle can name one list very many times over


def check_shape(shape: tuple[int, ...], world: World) -> None:
    if shape != (expected := (world.n_states, world.n_actions)):
        hint = "; is it transposed?" if shape == expected[::-1] else ""
        raise InputError(f"{world.title} needs a table of shape {expected}, states × actions, not {shape}{hint}")


def _parts(key: Any) -> list[Any]:
    """JSON has only text for keys, such as "3", "(3, 1)" or "3_left"."""
    if isinstance(key, tuple | list):
        return [part for each in key for part in _parts(each)]
    if not isinstance(key, str):
        return [int(key) if isinstance(key, int | float) and key % 1 == 0 else key]
    words = re.findall(
        r"(?<!\w)-?\d+(?:\.\d+)?|\d+|[^\W\d_]+|[←↓→↑]", re.sub(r"(np|numpy)\.\w+?(?=\()|(np|numpy)\.", "", key)
    )
    truths = {"true": 1, "false": 0}
    return [
        _parts(float(word))[0] if word[-1].isdigit() else truths.get(word.lower(), word)
        for word in words
        if word.lower() not in ("s", "state", "action")
    ] or [key]


class Shaper:
    """For one world."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._items = 0

    @cached_property
    def _numbering(self) -> Numbering | None:
        return Numbering(self._world.open_env().observation_space) if self._world.open_env else None

    def table(self, data: Any, depth: int = 0) -> Floats:
        data = unwrapped(data)
        if isinstance(data, dict):
            return self._from_dict(data, depth)
        try:
            return self._from_array(np.array(self._plain(data), float))
        except (ValueError, TypeError) as error:
            if isinstance(error, InputError) or not (isinstance(data, list | tuple) and depth < 2 and len(data) < 10):
                raise error if isinstance(error, InputError) else InputError("it holds no table of numbers") from None
        return self._the_one_among(dict(enumerate(data)), depth)

    def _plain(self, data: Any, depth: int = 0) -> Any:
        data = unwrapped(data)
        self._items += getattr(data, "size", 1)
        if self._items > _MOST_ITEMS or depth > _DEEPEST:
            raise InputError("it holds far more than a table")
        if isinstance(data, np.ndarray) and data.dtype.kind not in "fiu":
            raise InputError(f"it holds {data.dtype}, not real numbers")
        return [self._plain(each, depth + 1) for each in data] if isinstance(data, list | tuple) else data

    def _from_array(self, q: Floats) -> Floats:
        """It may have an axis for each part of a state, as rows × columns × actions does."""
        world = self._world
        if q.ndim > 2 and q.shape[:-1] in self._state_shapes():
            q = q.reshape(world.n_states, -1)
        check_shape(q.shape, world)
        return q

    def _state_shapes(self) -> list[tuple[int, ...]]:
        grid = self._world.grid
        return [(grid.height, grid.width)] if grid else [self._numbering.shape] if self._numbering else []

    def _from_dict(self, data: dict[Any, Any], depth: int) -> Floats:
        if not data:
            raise InputError("it holds an empty dictionary")
        if isinstance(data.get("q"), list) and (isinstance(data.get("actions"), list) or "observations" in data):
            return self._exported(data)
        is_by_name = any(
            isinstance(key, str) and not re.search(r"\d", key.replace("arr_0", "")) for key in data
        ) or any(_TABLE_NAME.fullmatch(str(key)) for key in data)
        if (
            is_by_name
            and len(data) == self._world.n_actions
            and (columns := action_columns(list(map(str, data)), self._world))
        ):
            return self._by_action([list(data.values())[column] for column in columns])
        if is_by_name and depth < 2:
            return self._the_one_among(data, depth)
        q = np.zeros((self._world.n_states, self._world.n_actions))  # a state that was never visited has no entry
        for key, value in data.items():
            value = unwrapped(value)
            if isinstance(value, dict):
                for action, each in value.items():
                    q[self._state(_parts(key), key), self._action(_parts(action), key)] = _number(each, key)
            elif isinstance(value, list | tuple | np.ndarray) and len(value) == self._world.n_actions:
                q[self._state(_parts(key), key)] = [_number(each, key) for each in value]
            elif isinstance(value, list | tuple | np.ndarray):
                raise InputError(
                    f"the row of {key!r} has {len(value)} values, and {self._world.title} has "
                    f"{self._world.n_actions} actions"
                )
            else:
                q[self._state(_parts(key)[:-1], key), self._action(_parts(key)[-1:], key)] = _number(value, key)
        return q

    def _by_action(self, columns: list[Any]) -> Floats:
        """As pandas writes JSON."""
        pairs = {
            (state, action): value
            for action, column in enumerate(columns)
            for state, value in (column.items() if isinstance(column, dict) else enumerate(unwrapped(column)))
        }
        return self._from_dict(pairs, 2)

    def _exported(self, data: dict[str, Any]) -> Floats:
        """As rl-tui writes it."""
        observations = data.get("observations")
        # A script's table may hold only the states that it has met. Any other is whole.
        is_listed = isinstance(observations, list) and len(observations) == len(data["q"]) != self._world.n_states
        is_listed = is_listed and not data.get("settings")
        q = self.table(dict(zip(map(str, data["observations"]), data["q"], strict=True)) if is_listed else data["q"], 2)
        names = [str(name) for name in data.get("actions", ())]
        if len(names) != self._world.n_actions:
            return q
        columns = action_columns(names, self._world)
        if columns is None:
            refuse_unknown_names(names, self._world)
        return q[:, columns] if columns else q

    def _the_one_among(self, things: dict[Any, Any], depth: int) -> Floats:
        """Beside the table there may be settings, counts or rewards."""
        named = {key: value for key, value in things.items() if _TABLE_NAME.fullmatch(str(key))}
        if len(named) == 1:
            return self.table(next(iter(named.values())), depth + 1)
        found = {}
        for key, value in (named or things).items():
            with suppress(InputError):
                found[key] = self.table(value, depth + 1)
        if len(found) == 1:
            return next(iter(found.values()))
        listed = ", ".join(map(repr, list(found or things)[:6]))
        shape = (self._world.n_states, self._world.n_actions)
        raise InputError(
            f"it holds several tables, {listed}; save the one to use alone"
            if found
            else f"none of {listed} is a table of shape {shape}"
        )

    def _state(self, parts: list[Any], key: Any) -> int:
        world = self._world
        if all(isinstance(part, int) for part in parts):
            with suppress(ValueError):
                if self._numbering and len(parts) == len(self._numbering.shape):
                    return self._numbering.state_of_values(parts)
                if len(parts) == 1 and parts[0] in range(world.n_states):
                    return int(parts[0])
                if world.grid and len(parts) == 2:
                    return int(np.ravel_multi_index(parts, (world.grid.height, world.grid.width)))
        raise InputError(f"{key!r} names no state of {world.title}, which has {world.n_states:,}")

    def _action(self, parts: list[Any], key: Any) -> int:
        world = self._world
        for action, names in enumerate(world.actions):
            if len(parts) == 1 and str(parts[0]).lower() in (
                str(action),
                names.symbol.lower(),
                names.name,
                *[names.name[0]] * bool(world.grid),
            ):
                return action
        raise InputError(f"at {key!r}, the action must be one of {', '.join(world.action_names)}, or its number")


def _number(value: Any, key: Any) -> float:
    value = unwrapped(value)
    if not isinstance(value, int | float | np.number):
        raise InputError(f"the value at {key!r} is not a number")
    return float(value)


def from_printed(text: str) -> Any:
    """The text of print(table), for an array, lists or a dictionary."""
    if "..." in text:
        raise InputError("numpy has left out its middle, with '...'. Save it with np.save, or print all of it")
    start = min(place for place in map(text.find, "[{") if place >= 0)
    body = text[start : max(map(text.rfind, "]}")) + 1]
    body = re.sub(
        r",\s*dtype=\w+|(np\.|numpy\.)\w+(?=\()|array(?=\()|np\.(?=True|False)|(?<=True)_|(?<=False)_", "", body
    )
    body = re.sub(r"(?<=[\d.\]])\s+(?=[-\d\[.])", ", ", body)  # numpy prints no commas
    try:
        return ast.literal_eval(body)
    except (ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
        raise InputError("it looks like the text of print(table), but is not all of one, or not all numbers") from None
