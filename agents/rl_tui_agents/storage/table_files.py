"""Reading a Q-table that was learned elsewhere.

Every kind of file first becomes a `Spreadsheet`: text through `table_text`, and other data through `table_bundles` and
`table_shapes`. Then `table_values` puts each value at its state and action.
"""

import ast
import io
import json
import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.files import read_bytes, read_text
from rl_tui_agents.storage.archive import unpack
from rl_tui_agents.storage.pickles import Allowance, array_from, read_pickle
from rl_tui_agents.storage.table_bundles import table_in
from rl_tui_agents.storage.table_headers import order_in_notes
from rl_tui_agents.storage.table_text import sheet_of_text
from rl_tui_agents.storage.table_values import table_of
from rl_tui_agents.training.state import checked_values
from rl_tui_agents.worlds.world import World

PICKLES = (".pkl", ".pickle", ".pck", ".p")

_LARGEST_FILE = 8 * 2**20
_NPY = b"\x93NUMPY"
_ZIP = b"PK\x03\x04"
_PICKLE = b"\x80"
_PRINTED = re.compile(r"\[\s*\[|\[array|\{[^{]*:")  # how print begins an array, lists or a dictionary
# What numpy prints around its numbers: `array(`, `, dtype=float32`, `np.int64(` and `np.True_`.
_NUMPY_WORDS = re.compile(r",\s*dtype=\w+|(np|numpy)\.\w+(?=\()|array(?=\()|np\.(?=True|False)|(?<=True)_|(?<=False)_")


def read_q_table(path: Path, world: World) -> Floats:
    """Return the table in a file as states × actions, or raise an InputError that names the cause."""
    content = read_bytes(path, _LARGEST_FILE)
    ending = path.suffix.lower()
    is_binary = content.startswith((_NPY, _ZIP, _PICKLE)) or ending in (".npy", ".npz", *PICKLES)
    text = "" if is_binary else read_text(path, _LARGEST_FILE)
    try:
        if is_binary:
            q = table_in(_from_binary(content, ending), world)
        elif ending in (".json", ".jsonl"):
            q = table_in(_from_json(text), world)
        elif printed := _PRINTED.search(_with_comments_blanked(text)):
            q = _from_printed(text, printed.start(), world)
        else:
            q = table_of(sheet_of_text(text, world), world)
        return checked_values(q, world)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _with_comments_blanked(text: str) -> str:
    return re.sub(r"(?m)^#.*", lambda comment: " " * len(comment[0]), text)


def _from_binary(content: bytes, ending: str) -> Any:
    """Return the data in a pickle, an .npy file or an .npz file."""
    allowance = Allowance(len(content))
    if content.startswith(_PICKLE) or (ending in PICKLES and not content.startswith((_NPY, _ZIP))):
        return read_pickle(content, allowance)
    try:
        if not content.startswith(_ZIP):
            return _from_npy(content, allowance)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > 8 * _LARGEST_FILE:
                raise InputError(f"it unpacks to over {8 * _LARGEST_FILE // 2**20} MB")
            names = archive.namelist()
            return _once_each(
                [(name.removesuffix(".npy"), _from_npy(unpack(archive, name), allowance)) for name in names]
            )
    except InputError:
        raise
    except Exception:  # damage can trip zipfile, zlib or numpy in any number of ways
        raise InputError("it is not a whole .npy or .npz file of numbers") from None


def _from_npy(content: bytes, allowance: Allowance) -> Any:
    """Read an array. np.load would trust the size in its header, and run the pickle of a dictionary."""
    file = io.BytesIO(content)
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, is_by_column, kind = read_header(file)
    if kind.hasobject:
        return read_pickle(file.read(), allowance)
    return array_from(file.read(), kind, shape, is_by_column)


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return the pairs as a dictionary. `dict` alone would silently drop one of two that share a key."""
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} stands there twice")
    return found


def _from_json(text: str) -> Any:
    if re.match(r"\{.*\}\s*\n\{", text):  # a record on each line
        text = f"[{','.join(text.strip().splitlines())}]"
    try:
        return json.loads(text, object_pairs_hook=_once_each)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not the JSON of a table ({error})") from None


def _from_printed(text: str, start: int, world: World) -> Floats:
    """Read the text of print(table), for an array, lists or a dictionary."""
    end = max(map(text.rfind, "]}")) + 1
    body = text[start:end]
    if "..." in body:
        raise InputError("numpy has left out its middle, with '...'. Save it with np.save, or print all of it")
    body = _NUMPY_WORDS.sub("", body)
    body = re.sub(r"(?<=[\d.\]])\s+(?=[-\d\[.])", ", ", body)  # numpy prints no commas
    try:
        data = ast.literal_eval(body)
    except (ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
        raise InputError("it looks like the text of print(table), but is not all of one, or not all numbers") from None
    notes = re.sub(r"defaultdict\(.*", "", text[:start]).splitlines() + text[end:].splitlines()
    return table_in(data, world, order_in_notes(notes, world))
