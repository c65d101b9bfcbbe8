"""Where a grid world's tiles go. A grid that does not fit is seen through a window."""

from typing import NamedTuple

from rl_tui_agents.worlds.grids import Grid

MARGIN = 1
_LEAST_ACROSS = 3
_MOST_DOWN = 10
_WINDOW_STEP = (5, 2)


class Placing(NamedTuple):
    """The size of the tiles, and which of them are in view."""

    across: int  # from one tile to the next, in cells; the last column and row of each step are the gap
    down: int
    columns: range  # those in view
    rows: range

    @classmethod
    def fitting(cls, grid: Grid, width: int, height: int) -> "Placing":
        # The heading takes a row, and the last gap may fall off the bottom.
        n_columns = grid.width
        n_rows = grid.height
        across = (width - MARGIN) // n_columns
        down = min(height // n_rows, _MOST_DOWN)
        if across < _LEAST_ACROSS or n_rows >= height:
            across, down = _WINDOW_STEP
            columns = min(n_columns, (width - MARGIN) // across)
            rows = min(n_rows, height // down)
            return cls(across, down, range(columns), range(rows))
        across = min(across, 2 * down + 4)
        down = min(down, across // 2 + 1)
        return cls(across - across % 2 if across > 5 else across, down, range(n_columns), range(n_rows))

    def shows_all(self, grid: Grid) -> bool:
        return len(self.columns) * len(self.rows) == len(grid.tiles)

    def following(self, grid: Grid, state: int, before: "Placing | None") -> "Placing":
        """The window moves only when the state comes to its edge, and then centres on it."""

        def slide(view: range, old: range, place: int, length: int) -> range:
            start = old.start if old.start < place < old.start + len(view) - 1 else place - len(view) // 2
            start = max(0, min(start, length - len(view)))
            return range(start, start + len(view))

        row, column = divmod(state, grid.width)
        before = before or self
        return self._replace(
            columns=slide(self.columns, before.columns, column, grid.width),
            rows=slide(self.rows, before.rows, row, grid.height),
        )

    @property
    def panel_width(self) -> int:
        return MARGIN + self.across * len(self.columns)

    @property
    def tile_width(self) -> int:
        return self.across - 1

    @property
    def tile_height(self) -> int:
        return max(1, self.down - 1)

    def states(self, grid: Grid) -> list[int]:
        return [row * grid.width + column for row in self.rows for column in self.columns]

    def holds(self, grid: Grid, state: int) -> bool:
        return state // grid.width in self.rows and state % grid.width in self.columns

    def corner(self, grid: Grid, state: int) -> tuple[int, int]:
        row, column = divmod(state, grid.width)
        return MARGIN + (column - self.columns.start) * self.across, 1 + (row - self.rows.start) * self.down

    def state_at(self, grid: Grid, x: int, y: int) -> int | None:
        row = self.rows.start + (y - 1) // self.down
        column = self.columns.start + (x - MARGIN) // self.across
        return row * grid.width + column if row in self.rows and column in self.columns else None
