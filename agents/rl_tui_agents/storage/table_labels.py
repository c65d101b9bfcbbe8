"""Finding the state or the action that a label in a Q-table's file stands for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.worlds.graphs import Graph
from rl_tui_agents.worlds.observations import numbering_of
from rl_tui_agents.worlds.world import World

Label = tuple[str, ...]  # in parts, such as a row and a column

_ARROWS = "←↓→↑"
_DIRECTIONS = ("left down right up", "west south east north", "l d r u", "w s e n", "< v > ^")
_FILLER_WORDS = ("q", "action", "act", "move", "go", "value", "val")
_SWAPPED = "its states seem to be (column, row); put the row first, or give them the titles 'col' and 'row'"


def words_of(title: str) -> list[str]:
    """Split `QUp`, `q_up` or `Q(up)` into `q` and `up`, and `a3` into `a` and `3`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|(?<!\w)-\d+|\d+|[^\W_]+|[<>^\u2190-\u25ff]", title)
    return [word.lower() for word in words]


def parts_of(label: Any) -> Label:
    """Split a label such as `(3, 1)`, `3,1`, `State 3` or `3_left`, whether it is text or a tuple."""
    text = re.sub(r"(np|numpy)\.(\w+(?=\())?", "", str(label))
    parts = re.split(r"[\s,;:_|/()\[\]'\"]+|(?<=\d)-", text)
    return tuple(part for part in parts if part and part.lower() not in ("state", "action"))


def quoted(labels: Sequence[Any]) -> str:
    """Return the first few labels, for a message."""
    return ", ".join(f"{label!r:.40}" for label in labels[:8])


# Actions


def named_actions(labels: Sequence[str], world: World) -> dict[str, int]:
    """Return the action of each label that is its name, its symbol or its direction, as `left`, `←` or `west`."""
    spellings = [list(world.action_names), list(world.symbols)]
    for directions in _DIRECTIONS:
        of_arrow = dict(zip(_ARROWS, directions.split(), strict=True))
        spellings.append([of_arrow.get(action.symbol, action.name) for action in world.actions])
    return _best_fit(labels, spellings)


def actions_of(labels: Sequence[str], world: World, order: Sequence[str] = ()) -> dict[str, int]:
    """Return the action of each label that names or numbers one.

    With `order`, a number is a place in that list. So with ["up", "down", ...], the label `0` is up.
    """
    named = named_actions(labels, world)
    numbered = _best_fit(labels, action_numbers(world))
    if count_actions(named) >= count_actions(numbered):
        return named
    if not order:
        return numbered
    in_order = actions_of(order, world)
    if not len(order) == count_actions(in_order) == world.n_actions:
        raise unknown_actions([name for name in order if name not in in_order] or order, world)
    return {label: in_order[order[place]] for label, place in numbered.items()}


def action_numbers(world: World) -> list[list[str]]:
    """Return the numbers of the actions, as Python counts them and as R does."""
    return [[str(first + action) for action in range(world.n_actions)] for first in (0, 1)]


def count_actions(actions: dict[str, int]) -> int:
    return len(set(actions.values()))


def unknown_actions(labels: Sequence[Any], world: World) -> InputError:
    return InputError(
        f"the order of its actions is ambiguous, because of {quoted(list(filter(None, labels)) or labels)}; "
        f"name each of them once, as {', '.join(world.action_names)}"
    )


def _best_fit(labels: Sequence[str], spellings: list[list[str]]) -> dict[str, int]:
    """Return the labels' actions in the spelling that finds the most, such as ["l", "d", "r", "u"]."""
    key_words = {label: _key_word(label) for label in set(labels)}
    fits = []
    for words in spellings:
        known = {form: action for change in (str.lower, str) for action, form in enumerate(map(change, words))}
        # A label counts as it is written, or else in small letters, or else by its key word.
        forms = {label: [label, label.lower(), key_word] for label, key_word in key_words.items()}
        fits.append({label: known[form] for label in forms for form in reversed(forms[label]) if form in known})
    return max(fits, key=count_actions)


def _key_word(label: str) -> str:
    """Return `up` for `Q(s, up)` or `3: Up`, and `3` for `action 3`, or for R's `V3` and `X3`."""
    label = re.sub(r"\(s(tate)?,|^[AaVX]_?(?=\d)|(?<=\d)\.0+$", " ", label)
    words = [word for word in words_of(label) if word not in _FILLER_WORDS]
    return "".join(filter(str.isalpha, words)) or "".join(words)


# States


def states_of(labels: list[Label], world: World) -> list[int]:
    """Return the state of each label: a graph's name for it, its observation, its number, or its row and column."""
    distinct = set(labels)
    if isinstance(world.naming, Graph):
        named = {parts_of(name): state for state, name in enumerate(world.naming.names)}
        are_numbers = distinct == {(str(state),) for state in range(world.n_states)}
        if named.keys() >= distinct and not are_numbers:
            return [named[label] for label in labels]
    for first in (0, 1):  # R counts from 1, which is only certain where every state is there
        states = {label: state for label in distinct if (state := _state(label, first, world)) is not None}
        if len(states) == len(distinct) and (first == 0 or len(set(states.values())) == world.n_states):
            return [states[label] for label in labels]
    raise _unknown_state(labels, world)


def are_states(labels: Sequence[Any], world: World) -> bool:
    with suppress(InputError):
        return bool(states_of(list(map(parts_of, labels)), world))
    return False


def refuse_swapped_axes(q: Floats, world: World) -> None:
    """Refuse a table that has learned on a tile where nobody acts, if swapping rows and columns would explain that."""
    if not world.grid:
        return
    learned = {divmod(int(state), world.grid.width) for state in np.flatnonzero(q.max(axis=1) > q.min(axis=1))}
    playable = {divmod(int(state), world.grid.width) for state in world.playable}
    if learned - playable and all((column, row) in playable for row, column in learned):
        raise InputError(f"it has learned at {min(learned - playable)}, where no agent acts, so {_SWAPPED}")


def _unknown_state(labels: list[Label], world: World) -> InputError:
    unknown = next(label for label in labels if _state(label, 0, world) is None)
    message = f"{', '.join(unknown)!r:.60} names no state of {world.title}, which has {world.n_states:,}"
    if world.grid and all(_state(label[::-1], 0, world) is not None for label in labels):
        message += f", and {_SWAPPED}"
    return InputError(message)


def _state(label: Label, first: int, world: World) -> int | None:
    """Return the state of a label whose numbers count from `first`, or None."""
    numbering = numbering_of(world)
    with suppress(ValueError, TypeError):
        numbers = [_whole_number(part) - first for part in label if part.lower() != "s"]
        if len(numbers) == len(numbering.shape):
            return numbering.state_of_values(numbers)
        if len(numbers) == 1 and numbers[0] in range(world.n_states):
            return numbers[0]
        if world.grid and len(numbers) == 2:
            return int(np.ravel_multi_index(numbers, (world.grid.height, world.grid.width)))
    return None


def _whole_number(part: str) -> int:
    """Read `3`, `s3`, `True`, or `3.0` as np.savetxt writes it. Raise ValueError for anything else."""
    text = {"true": "1", "false": "0"}.get(part.lower(), part)
    value = float(re.sub(r"(?i)^(s|state|tile|cell|obs|[xv])(?=\d|$)", "", text))
    if not value.is_integer():
        raise ValueError(part)
    return int(value)
