"""Reading a Q-table that was learned elsewhere."""

import csv
import math
import re
from pathlib import Path

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.files import read_text
from rl_tui_agents.worlds.world import World

_LARGEST_FILE = 8 * 2**20

_Line = tuple[int, list[str]]  # with its number


def read_q_table(path: Path, world: World) -> Floats:
    text = None if path.suffix.lower() == ".npy" else read_text(path, _LARGEST_FILE)
    try:
        q = _from_npy(path) if text is None else _from_csv(text, world)
        _check_shape(q.shape, world)
        if not np.isfinite(q).all():
            state, action = np.argwhere(~np.isfinite(q))[0]
            raise InputError(f"the value of action {action} in state {state} is {q[state, action]}")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return np.array(q, float)


def _check_shape(shape: tuple[int, ...], world: World) -> None:
    if shape != (expected := (world.n_states, world.n_actions)):
        hint = "; is it transposed?" if shape == expected[::-1] else ""
        raise InputError(
            f"{world.title} needs a table of shape {expected}, states × actions, not {shape}{hint}"
        )


def _from_npy(path: Path) -> Floats:
    try:
        q = np.lib.format.open_memmap(path, "r")  # reads no data yet, and never a pickle
    except OSError as error:
        raise InputError(f"cannot open it: {error.strerror}") from None
    except (ValueError, EOFError):
        raise InputError("it is not a whole .npy file of numbers") from None
    if q.dtype.kind not in "fiu":
        raise InputError(f"it holds {q.dtype}, not real numbers")
    return q


def _number(text: str) -> float | None:
    try:
        return float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        return None


def _lines(text: str) -> list[_Line]:
    """Without comments, empty lines and empty columns. A comma separates only where nothing else does."""
    numbered = [
        (number, line)
        for number, line in enumerate(text.splitlines(), start=1)
        if line.strip() and not line.lstrip().startswith(("#", "```"))
    ]
    middle = numbered[len(numbered) // 2][1] if numbered else ""
    delimiter = next((each for each in ";\t," if each in middle), " ")
    lines = []
    for number, line in numbered:
        try:
            cells = next(
                csv.reader(
                    [line.strip() if delimiter == " " else line], delimiter=delimiter, skipinitialspace=True
                )
            )
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from None
        if any(cells := [cell.strip() for cell in cells]):
            if (delimiter == "," or "." in middle) and (
                bad := next((cell for cell in cells if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell)), None)
            ):
                raise InputError(
                    f"line {number}: is the comma in {bad!r} a decimal point? Write numbers like 1234.5"
                )
            lines.append((number, cells))
    width = max((len(cells) for _, cells in lines), default=0)
    used = [
        column
        for column in range(width)
        if any(cells[column : column + 1] not in ([], [""]) for _, cells in lines)
    ]
    return [(number, [(cells + [""] * width)[column] for column in used]) for number, cells in lines]


def _from_csv(text: str, world: World) -> Floats:
    lines = _lines(text)
    first = next((index for index, (_, cells) in enumerate(lines) if _is_data(cells)), None)
    if first is None:
        raise InputError("it holds no row of numbers")
    counts_up = [str(action) for action in range(world.n_actions)]
    if len(lines) - first != world.n_states and lines[first][1][-world.n_actions :] == counts_up:
        first += 1  # pandas numbers the columns
    header, rows = [cell.lower() for cell in lines[first - 1][1]] if first else [], lines[first:]
    columns, label = _columns(header, rows, world)
    _check_shape((len(rows), len(columns)), world)
    q = np.array([[_value(line, column) for column in columns] for line in rows])
    if label is None:
        return q
    states = [_state(line, label) for line in rows]
    if sorted(states) not in (list(range(len(rows))), list(range(1, len(rows) + 1))):
        _check_shape((len(rows), len(columns) + 1), world)
    return q[np.argsort(states)]


def _is_data(cells: list[str]) -> bool:
    return 2 * sum(_number(cell) is not None for cell in cells) > len(cells) or (
        len(cells) == 2 and _number(cells[1]) is not None
    )


def _columns(header: list[str], rows: list[_Line], world: World) -> tuple[list[int], int | None]:
    """Those of the actions, by name where they have names, and that of the states, if there is one."""
    width = len(rows[0][1]) if rows else 0
    for names in (world.action_names, world.arrows.lower(), map(str, range(world.n_actions))):
        found = [
            [column for column, title in enumerate(header) if name in (title, *re.split(r"[\W_]+", title))]
            for name in names
        ]
        if all(len(columns) == 1 for columns in found):
            actions = [column for (column,) in found]
            labels = [
                column
                for column, title in enumerate(header)
                if column not in actions and title in ("state", "s", "index", "")
            ]
            return actions, labels[0] if labels else 0 if width == len(
                actions
            ) + 1 and 0 not in actions else None
    has_labels = width == world.n_actions + 1 or header[:1] == ["state"]
    return list(range(has_labels, width)), 0 if has_labels else None


def _value(line: _Line, column: int) -> float:
    number, cells = line
    if (value := _number(cells[column])) is None:
        raise InputError(f"line {number}, column {column + 1}: {cells[column]!r} is not a number")
    return value


def _state(line: _Line, column: int) -> float:
    """From 3, 3.0, s3 or state 3."""
    value = _number(re.sub(r"^[A-Za-z_ ]+", "", line[1][column]))
    return math.nan if value is None else value
