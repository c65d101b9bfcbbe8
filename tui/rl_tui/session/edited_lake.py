"""A lake that is being edited."""

from dataclasses import dataclass, replace
from typing import Any

from rl_tui_agents import InputError, Settings
from rl_tui_agents.worlds.frozen_lake import LAKE_IDS, USUAL_SUCCESS_RATE, rows_of
from rl_tui_agents.worlds.grids import Grid
from rl_tui_agents.worlds.map_files import LARGEST

_GRIPS = (0.0, 0.1, 0.2, USUAL_SUCCESS_RATE, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
_NEXT_TILE = dict(zip("FHGSW", "HGSWF", strict=True))


@dataclass(frozen=True)
class EditedLake:
    """Tiles and ice, which need not make a valid lake yet."""

    rows: tuple[str, ...]
    grip: float  # the chance that a move goes as meant

    @classmethod
    def of(cls, settings: Settings) -> "EditedLake":
        if not settings.is_lake or not settings.world.grid:
            raise InputError("the editor is for lakes given by --map")
        grip = USUAL_SUCCESS_RATE if settings.success_rate is None else settings.success_rate
        return cls(settings.world.grid.rows, 1.0 if settings.slippery is False else grip)

    @property
    def grid(self) -> Grid:
        return Grid("Lake", self.rows)

    def choices(self) -> dict[str, Any]:
        """Return the settings that give this lake, or raise InputError if it lacks a start or a goal."""
        for letter, name in (("S", "start"), ("G", "goal")):
            if not any(letter in row for row in self.rows):
                raise InputError(f"the lake needs a {name}: press {letter.lower()}")
        name = next((name for name in LAKE_IDS.values() if rows_of(name) == self.rows), "/".join(self.rows))
        grip = None if self.grip in (1, USUAL_SUCCESS_RATE) else self.grip
        return {"map": name, "slippery": False if self.grip == 1 else None, "success_rate": grip}

    def command(self, file: str) -> str:
        """Return the command that opens this lake from a map file."""
        ice = {1: " --no-slippery", USUAL_SUCCESS_RATE: ""}.get(self.grip, f" --success-rate {self.grip:g}")
        return f"rl-tui --map {file}{ice}"

    def as_file(self) -> str:
        """Return the text of a map file. That holds tiles alone, so the ice goes into a comment."""
        return "\n".join([f"# {self.command('FILE')}", *self.rows, ""])

    def painted(self, state: int, tile: str | None) -> "EditedLake":
        """Return the lake with one tile changed: to the given kind, or with None to the next."""
        row, column = divmod(state, len(self.rows[0]))
        rows = list(self.rows)
        rows[row] = rows[row][:column] + (tile or _NEXT_TILE[rows[row][column]]) + rows[row][column + 1 :]
        return replace(self, rows=tuple(rows))

    def resized(self, more_columns: int, more_rows: int) -> "EditedLake":
        """Return the lake cut, or filled with ice, at its right and bottom. A key press adds one row at most."""
        width, height = (
            max(1, min(LARGEST, size)) for size in (len(self.rows[0]) + more_columns, len(self.rows) + more_rows)
        )
        with_spare_row = (*self.rows, "")
        return replace(self, rows=tuple(row[:width].ljust(width, "F") for row in with_spare_row[:height]))

    def with_grip(self, direction: int) -> "EditedLake":
        """Return the lake with the next higher grip for 1, or the next lower for -1."""
        beyond = [grip for grip in _GRIPS[::direction] if (grip - self.grip) * direction > 0]
        return replace(self, grip=beyond[0]) if beyond else self
