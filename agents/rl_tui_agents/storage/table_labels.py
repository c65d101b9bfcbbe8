"""Which state or action a label in a Q-table's file stands for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from rl_tui_agents.basics import InputError
from rl_tui_agents.worlds.graphs import Graph
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import World

Label = tuple[str, ...]  # in parts, such as a row and a column

_ARROWS = "←↓→↑"
_DIRECTIONS = ("left down right up", "west south east north", "l d r u", "w s e n", "< v > ^")
_FILLER = ("q", "action", "act", "move", "go", "value", "val")


def words_of(title: str) -> list[str]:
    """Split `QUp`, `q_up` or `Q(up)` into `q` and `up`, and `a3` into `a` and `3`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|(?<!\w)-\d+|\d+|[^\W_]+|[<>^\u2190-\u25ff]", title)
    return [word.lower() for word in words]


def _core(title: str) -> str:
    """Return `up` for `Q(s, up)` or `3: Up`, and `3` for `action 3`, or for R's `V3` and `X3`."""
    title = re.sub(r"\(s(tate)?,|^[AaVX]_?(?=\d)|(?<=\d)\.0+$", " ", title)
    words = [word for word in words_of(title) if word not in _FILLER]
    return "".join(filter(str.isalpha, words)) or "".join(words)


def by_name(titles: Sequence[str], world: World) -> dict[str, int]:
    """Return the action of each title that names one, in the spelling that fits the most."""
    spellings = [list(world.action_names), list(world.symbols)]
    for directions in _DIRECTIONS:
        of_arrow = dict(zip(_ARROWS, directions.split(), strict=True))
        spellings.append([of_arrow.get(action.symbol, action.name) for action in world.actions])
    return _best(titles, [{name: action for action, name in enumerate(names)} for names in spellings])


def _best(titles: Sequence[str], spellings: list[dict[str, int]]) -> dict[str, int]:
    cores = {title: _core(title) for title in set(titles)}
    fits = []
    for spelling in spellings:
        known = {name.lower(): action for name, action in spelling.items()} | spelling
        found = {title: known.get(title, known.get(title.lower(), known.get(core))) for title, core in cores.items()}
        fits.append({title: action for title, action in found.items() if action is not None})
    return max(fits, key=lambda fit: len(set(fit.values())))


def actions_in(titles: Sequence[str], world: World, order: Sequence[str] = ()) -> dict[str, int]:
    """Return the action of each title that stands for one. Numbers count through `order`, from 0 or from 1."""
    named = by_name(titles, world)
    numbered = _best(titles, [{str(first + place): place for place in range(world.n_actions)} for first in (0, 1)])
    if len(set(named.values())) >= len(set(numbered.values())):
        return named
    if not order:
        return numbered
    meant = actions_in(order, world)
    if len(order) != world.n_actions or len(set(meant.values())) != world.n_actions:
        raise unknown_actions([name for name in order if name not in meant] or order, world)
    return {title: meant[order[place]] for title, place in numbered.items()}


def unknown_actions(titles: Sequence[Any], world: World) -> InputError:
    return InputError(
        f"the order of its actions is ambiguous, because of {listed(list(filter(None, titles)) or titles)}; "
        f"name each of them once, as {', '.join(world.action_names)}"
    )


def listed(names: Sequence[Any]) -> str:
    return ", ".join(f"{name!r:.40}" for name in names[:8])


def parts_of(label: Any) -> Label:
    """Split a label such as `(3, 1)`, `3,1`, `State 3` or `3_left`, whether it is text or a tuple."""
    text = re.sub(r"(np|numpy)\.(\w+(?=\())?", "", str(label))
    parts = re.split(r"[\s,;:_|/()\[\]'\"]+|(?<=\d)-", text)
    return tuple(part for part in parts if part and part.lower() not in ("state", "action"))


def _whole_number(part: str) -> int | None:
    """Read `3`, `s3`, `True`, or `3.0` as np.savetxt writes it."""
    with suppress(ValueError):
        text = {"true": "1", "false": "0"}.get(part.lower(), part)
        value = float(re.sub(r"(?i)^(s|state|tile|cell|obs|[xv])(?=\d|$)", "", text))
        return int(value) if value.is_integer() else None
    return None


@lru_cache(maxsize=4)
def numbering_of(world: World) -> Numbering | None:
    return Numbering(world.open_env().observation_space) if world.open_env else None


def states_of(labels: list[Label], world: World) -> list[int]:
    """Return the state of each label: a graph's name for it, its observation, its number, or its row and column."""
    distinct = list(dict.fromkeys(labels))
    if isinstance(world.naming, Graph):
        named = {parts_of(name): state for state, name in enumerate(world.naming.names)}
        are_numbers = set(distinct) == {(str(state),) for state in range(world.n_states)}
        if named.keys() >= set(distinct) and not are_numbers:
            return [named[label] for label in labels]
    numbering = numbering_of(world)
    found = {label: _state(label, 0, world, numbering) for label in distinct}
    if None in found.values():  # R counts from 1, which is only certain where every state is there
        from_one = {label: _state(label, 1, world, numbering) for label in distinct}
        if set(from_one.values()) == set(range(world.n_states)):
            found = from_one
    states = []
    for label in labels:
        if (number := found[label]) is None:
            raise InputError(f"{', '.join(label)!r:.60} names no state of {world.title}, which has {world.n_states:,}")
        states.append(number)
    return states


def are_states(labels: Sequence[Any], world: World) -> bool:
    with suppress(InputError):
        return bool(states_of(list(map(parts_of, labels)), world))
    return False


def _state(label: Label, first: int, world: World, numbering: Numbering | None) -> int | None:
    given = [_whole_number(part) for part in label if part.lower() != "s"]
    numbers = [number - first for number in given if number is not None]
    if len(numbers) < len(given):
        return None
    with suppress(ValueError, TypeError):
        if numbering and len(numbers) == len(numbering.shape):
            return numbering.state_of_values(numbers)
        if len(numbers) == 1 and numbers[0] in range(world.n_states):
            return numbers[0]
        if world.grid and len(numbers) == 2:
            return int(np.ravel_multi_index(numbers, (world.grid.height, world.grid.width)))
    return None
