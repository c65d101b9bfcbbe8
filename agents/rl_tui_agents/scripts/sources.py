"""Reading a script or a notebook, and naming a place in it."""

import ast
import importlib.util
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from rl_tui_agents.basics import InputError
from rl_tui_agents.files import read_bytes
from rl_tui_agents.scripts.tracer.names import identifier

_LARGEST_SCRIPT = 2 * 2**20
_LARGEST_NOTEBOOK = 64 * 2**20  # its pictures are in it
_MAGIC = re.compile(r"(\s*)(?:%time\s+(.*)|(?:\w+\s*=\s*)?[%!].*|\?.*|[\w.]+\?\??)")
_CELL_MAGICS_OF_PYTHON = ("%%time", "%%capture", "%%prun", "%%timeit")


class Place(NamedTuple):
    """A line of one of the script's files."""

    file: str  # its name; empty for the script itself
    line: int  # within its cell, in a notebook
    cell: int | None
    source: str

    def __str__(self) -> str:
        within = f"{self.file}, " if self.file else f"cell {self.cell}, " if self.cell else ""
        return f"{within}line {self.line}"


class Script(NamedTuple):
    """A notebook's code cells are joined into one text."""

    path: Path
    text: str
    cells: list[tuple[int, int]]  # for each code cell: its first line in the text, and its number among all cells

    @property
    def takes_five_values(self) -> bool:
        """From `step`, as in Gymnasium and in the last version of gym."""
        tree = ast.parse(self.text)
        for node in ast.walk(tree):
            is_step = (
                isinstance(node, ast.Assign) and isinstance(node.value, ast.Call) and identifier(node.value) == "step"
            )
            results = getattr(node.targets[0], "elts", []) if is_step and isinstance(node, ast.Assign) else []
            if results and not any(isinstance(each, ast.Starred) for each in results):
                return len(results) == 5
        return bool(re.search(r"\.reset\([^)]*\)\[0\]|,\s*\w+\s*=\s*\w+\.reset\(", self.text))

    def place(self, line: int) -> Place:
        source = "".join(self.text.split("\n")[line - 1 : line]).strip()
        first, cell = max((each for each in self.cells if each[0] <= line), default=(1, None))
        return Place("", line - first + 1, cell, source)


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_script(path: Path) -> Script:
    """Raises InputError for one that Python could not even begin."""
    if path.suffix.lower() not in (".py", ".ipynb"):
        raise InputError(f"a script's name ends in .py or .ipynb, and {path} does not")
    content = read_bytes(path, _LARGEST_NOTEBOOK if is_notebook(path) else _LARGEST_SCRIPT)
    try:
        text, cells = (
            _join_cells(json.loads(content)) if is_notebook(path) else (importlib.util.decode_source(content), [])
        )
    except (ValueError, SyntaxError, LookupError, TypeError, AttributeError):
        kind = "a Jupyter notebook" if is_notebook(path) else "UTF-8 text; save the file as UTF-8"
        raise InputError(f"{path} is not {kind}") from None
    script = Script(path.resolve(), text, cells)
    try:
        ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise NotPython(script.place(getattr(error, "lineno", 1) or 1), path, error) from None
    return script


class NotPython(InputError):
    """A script with a syntax error."""

    def __init__(self, place: Place, path: Path, error: Exception) -> None:
        self.place = place
        self.cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        super().__init__(f"{path}, {place}: {self.cause}")


def _join_cells(notebook: dict[str, Any]) -> tuple[str, list[tuple[int, int]]]:
    lines: list[str] = []
    cells = []
    for number, cell in enumerate(notebook["cells"], start=1):
        if cell["cell_type"] == "code":
            cells.append((len(lines) + 1, number))
            lines += _without_magics("".join(cell["source"]).replace("\r\n", "\n"))
    return "\n".join(lines) + "\n", cells


def _without_magics(source: str) -> list[str]:
    """Every line keeps its number. A cell that is Python already is left alone, since % is also an operator."""
    lines = source.split("\n")
    try:
        ast.parse(source)
    except SyntaxError:
        if source.lstrip().startswith("%%") and not source.lstrip().startswith(_CELL_MAGICS_OF_PYTHON):
            return [""] * len(lines)
        magics = (_MAGIC.fullmatch(re.sub(r"^(pip|conda) install", "!", line)) for line in lines)
        return [f"{magic[1]}{magic[2] or 'pass'}" if magic else line for line, magic in zip(lines, magics, strict=True)]
    return lines
