"""Reading a Q-table that was learned elsewhere."""

import csv
import io
import json
import math
import re
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.experience.steps import LACKING
from rl_tui_agents.files import read_bytes, read_text
from rl_tui_agents.storage.pickles import read_pickle
from rl_tui_agents.storage.table_headers import action_columns, is_state_title, pair_columns, refuse_unknown_names
from rl_tui_agents.storage.table_shapes import Shaper, check_shape, from_printed
from rl_tui_agents.training.state import checked_values
from rl_tui_agents.worlds.world import World

PICKLES = (".pkl", ".pickle", ".pck", ".p")

_LARGEST_FILE = 8 * 2**20
_NPY = b"\x93NUMPY"
_ZIP = b"PK\x03\x04"
_PICKLE = b"\x80"
_PRINTED = re.compile(r"\[\s*\[|\[array|\{.*:")

_Line = tuple[int, list[str]]  # with its number


def read_q_table(path: Path, world: World) -> Floats:
    content = read_bytes(path, _LARGEST_FILE)
    is_binary = content.startswith((_NPY, _ZIP, _PICKLE)) or path.suffix.lower() in (".npy", ".npz", *PICKLES)
    text = "" if is_binary else read_text(path, _LARGEST_FILE)
    try:
        if is_binary:
            q = Shaper(world).table(_from_binary(content, path.suffix.lower()))
        elif path.suffix.lower() == ".json":
            q = Shaper(world).table(_from_json(text))
        else:
            q = Shaper(world).table(from_printed(text)) if _PRINTED.search(text) else _from_csv(text, world)
        return checked_values(q, world)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _from_binary(content: bytes, ending: str) -> Any:
    if content.startswith(_PICKLE) or (ending in PICKLES and not content.startswith((_NPY, _ZIP))):
        return read_pickle(content)
    try:
        if not content.startswith(_ZIP):
            return _from_npy(content)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > 8 * _LARGEST_FILE:
                raise InputError(f"it unpacks to over {8 * _LARGEST_FILE // 2**20} MB")
            return {name.removesuffix(".npy"): _from_npy(archive.read(name)) for name in archive.namelist()}
    except InputError:
        raise
    except (ValueError, EOFError, SyntaxError, tokenize.TokenError, zipfile.BadZipFile, zlib.error):
        raise InputError("it is not a whole .npy or .npz file of numbers") from None


def _from_npy(content: bytes) -> Any:
    """np.load would trust the size in its header, and run the pickle in which np.save keeps a dictionary."""
    file = io.BytesIO(content)
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, is_transposed, kind = read_header(file)
    if kind.hasobject:
        return read_pickle(file.read())
    return np.frombuffer(file.read(), kind).reshape(shape, order="F" if is_transposed else "C")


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
    if (by_pair := _by_pair(lines, world)) is not None:
        return by_pair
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
    check_shape((len(rows), len(columns)), world)
    if header and not named:
        refuse_unknown_names([header[column] for column in columns], world)
    blank = LACKING if world.lacks_actions else None  # which is refused later, if its state has that action
    q = np.array([[_value(line, column, blank) for column in columns] for line in rows])
    return q if label is None else q[np.argsort([_state(line, label) for line in rows])]


def _from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON ({error})") from None


def _by_pair(lines: list[_Line], world: World) -> Floats | None:
    """Where each line holds a state, an action and a value."""
    first = next((index for index, (_, cells) in enumerate(lines) if _has_a_number(cells)), len(lines))
    rows = lines[first:]
    header = lines[first - 1][1] if first and rows else []
    named = pair_columns(header, world)
    if not (named or (rows and len(rows[0][1]) == 3)):
        return None
    state, action, value = named or (0, 1, 2)
    pairs = [(cells[state], cells[action]) for _, cells in rows]
    is_each_once = len(set(pairs)) == len(pairs)
    states_repeat = len({state for state, _ in pairs}) < len(pairs)
    has_actions = all((_number(action) or 0) in range(world.n_actions) for _, action in pairs)
    if not (named or (is_each_once and states_repeat and has_actions)):
        return None
    if not is_each_once:
        raise InputError("it has a line for each state and action, and some pair stands there twice")
    return Shaper(world).table({pair: _value(line, value) for pair, line in zip(pairs, rows, strict=True)})


def _has_a_number(cells: list[str]) -> bool:
    return any(_number(cell) is not None for cell in cells)


def _is_data(cells: list[str]) -> bool:
    numbers = [_number(cell) is not None for cell in cells if cell]
    return 2 * sum(numbers) > len(numbers) or numbers[1:] == [True]


def _counts_states(rows: list[_Line], column: int) -> bool:
    states = sorted(_state(line, column) for line in rows)
    return states in (list(range(len(rows))), list(range(1, len(rows) + 1)))


def _value(line: _Line, column: int, blank: float | None = None) -> float:
    number, cells = line
    if (value := _number(cells[column]) if cells[column] else blank) is None:
        raise InputError(f"line {number}, column {column + 1}: {cells[column]!r} is not a number")
    return value


def _state(line: _Line, column: int) -> float:
    """From 3, s3 or state 3. Or 3.0, as np.savetxt writes it."""
    value = _number(re.sub(r"^[A-Za-z_ ]+", "", line[1][column]))
    return math.inf if value is None else value
