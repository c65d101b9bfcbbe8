"""Reading a Q-table that was learned elsewhere."""

import csv
import json
import math
import re
from pathlib import Path

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.files import read_text
from rl_tui_agents.storage.table_headers import action_columns, is_state_title, refuse_unknown_names
from rl_tui_agents.training.state import checked_values
from rl_tui_agents.worlds.world import World

_LARGEST_FILE = 8 * 2**20

_Line = tuple[int, list[str]]  # with its number


def read_q_table(path: Path, world: World) -> Floats:
    text = None if path.suffix.lower() == ".npy" else read_text(path, _LARGEST_FILE)
    try:
        if text is None:
            q = _from_npy(path)
        else:
            q = _from_json(text, world) if path.suffix.lower() == ".json" else _from_csv(text, world)
        _check_shape(q.shape, world)
        return checked_values(q, world)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _check_shape(shape: tuple[int, ...], world: World) -> None:
    if shape != (expected := (world.n_states, world.n_actions)):
        hint = "; is it transposed?" if shape == expected[::-1] else ""
        raise InputError(f"{world.title} needs a table of shape {expected}, states × actions, not {shape}{hint}")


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
    every = [(number, line) for number, line in enumerate(text.splitlines(), start=1) if line.strip()]
    numbered = [(number, line) for number, line in every if not line.lstrip().startswith(("#", "```"))]
    if not numbered:
        return []
    middle = numbered[len(numbered) // 2][1]
    delimiter = next((each for each in ";\t," if each in middle), " ")
    if before := every.index(numbered[0]):  # np.savetxt writes its header as a comment
        number, comment = every[before - 1]
        names = comment.lstrip("# ")
        split = None if delimiter == " " else delimiter
        if len(names.split(split)) == len(middle.split(split)):
            numbered.insert(0, (number, names))
    lines = []
    for number, line in numbered:
        try:
            cells = next(
                csv.reader([line.strip() if delimiter == " " else line], delimiter=delimiter, skipinitialspace=True)
            )
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from None
        if any(cells := [cell.strip() for cell in cells]):
            if (delimiter == "," or "." in middle) and (
                bad := next((cell for cell in cells if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell)), None)
            ):
                raise InputError(f"line {number}: is the comma in {bad!r} a decimal point? Write numbers like 1234.5")
            lines.append((number, cells))
    width = max((len(cells) for _, cells in lines), default=0)
    used = [
        column for column in range(width) if any(cells[column : column + 1] not in ([], [""]) for _, cells in lines)
    ]
    return [(number, [(cells + [""] * width)[column] for column in used]) for number, cells in lines]


def _from_csv(text: str, world: World) -> Floats:
    lines = _lines(text)
    first = next((index for index, (_, cells) in enumerate(lines) if _is_data(cells)), None)
    if first is None:
        raise InputError("it holds no row of numbers")
    if lines[first][1][-world.n_actions :] == [str(action) for action in range(world.n_actions)]:
        first += 1  # pandas numbers the columns
    header = lines[first - 1][1] if first else []
    rows = lines[first:]
    width = len(rows[0][1]) if rows else 0
    named = action_columns(header, world)
    others = [column for column in range(width) if column not in (named or range(1, width))]
    titled = [column for column in others if header and is_state_title(header[column])]
    if not (named or titled or width > world.n_actions or header[:1] == [""]):
        others = []  # a bare table, even if its first column happens to count up
    label = next((column for column in (*titled, *others) if _counts_states(rows, column)), None)
    if label is None and titled and len(rows) == world.n_states:
        raise InputError(f"the column {header[titled[0]]!r} must hold each state once")
    columns = named or list(range(label is not None or bool(titled), width))
    _check_shape((len(rows), len(columns)), world)
    if header and not named:
        refuse_unknown_names([header[column] for column in columns], world)
    q = np.array([[_value(line, column) for column in columns] for line in rows])
    return q if label is None else q[np.argsort([_state(line, label) for line in rows])]


def _from_json(text: str, world: World) -> Floats:
    try:
        data = json.loads(text)
        table = data if isinstance(data, dict) else {"q": data}
        q = np.array(table["q"], float)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError('it must be a JSON list of rows of numbers, or an object with one as "q"') from None
    _check_shape(q.shape, world)
    if not isinstance(table.get("actions"), list) or len(table["actions"]) != world.n_actions:
        return q
    names = [str(name) for name in table["actions"]]
    columns = action_columns(names, world)
    if columns is None:
        refuse_unknown_names(names, world)
    return q[:, columns] if columns else q


def _is_data(cells: list[str]) -> bool:
    numbers = [_number(cell) is not None for cell in cells]
    return 2 * sum(numbers) > len(cells) or numbers[1:] == [True]


def _counts_states(rows: list[_Line], column: int) -> bool:
    states = sorted(_state(line, column) for line in rows)
    return states in (list(range(len(rows))), list(range(1, len(rows) + 1)))


def _value(line: _Line, column: int) -> float:
    number, cells = line
    if (value := _number(cells[column])) is None:
        raise InputError(f"line {number}, column {column + 1}: {cells[column]!r} is not a number")
    return value


def _state(line: _Line, column: int) -> float:
    """From 3, s3 or state 3. Or 3.0, as np.savetxt writes it."""
    value = _number(re.sub(r"^[A-Za-z_ ]+", "", line[1][column]))
    return math.inf if value is None else value
