"""The lake: tiles, the agent and its trail."""

import math
from collections.abc import Callable

from rl_tui.views.panels import WorldView
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.look import Look
from rl_tui.widgets.overlays import Overlay
from rl_tui.widgets.overview import Overview
from rl_tui.widgets.placing import Placing
from rl_tui.widgets.tile import Tile
from rl_tui_agents.experience import events
from rl_tui_agents.worlds.grids import DIRECTIONS, Grid
from rl_tui_agents.worlds.world import World

_MOVED = dict(zip(DIRECTIONS, "◄▼►▲", strict=True))
_MEANT = dict(zip(DIRECTIONS, "◁▽▷△", strict=True))
_TOO_FAST_TO_FOLLOW = 60  # steps a second


class Lake:
    """It remembers which part of a large lake is in view."""

    def __init__(self, overlay: Callable[[WorldView, Look], tuple[str, Overlay]]) -> None:
        self._overlay = overlay
        self._shown: Placing | Overview | None = None
        self._wants_overview: bool | None = None  # until the user says, it goes by the speed

    def toggle_zoom(self, world: World) -> bool:
        """Returns whether there is anything to zoom."""
        if not world.grid or (isinstance(self._shown, Placing) and self._shown.shows_all(world.grid)):
            return False
        self._wants_overview = not isinstance(self._shown, Overview)
        return True

    def state_at(self, world: World, x: int, y: int) -> int | None:
        return self._shown.state_at(world.grid, x, y) if self._shown and world.grid else None

    def draw(self, canvas: Canvas, view: WorldView) -> None:
        grid = view.world.grid
        if not grid:
            return
        look = canvas.look
        cursor = view.cursor
        name, overlay = self._overlay(view, look)
        focus = view.agent if cursor is None else cursor
        before = self._shown if isinstance(self._shown, Placing) else None
        placing = Placing.fitting(grid, canvas.width, canvas.height).following(grid, focus, before)
        title: list[Piece] = [(grid.name, look.strong), (f" · {name}", look.text)]
        if not placing.shows_all(grid):
            title.append((" at {},{}".format(*divmod(focus, grid.width)), look.dim))
        canvas.heading(title, _legend(overlay, look), x=1)
        canvas.put(canvas.width - 1, 0, " ", look.text)

        is_racing = view.speed > _TOO_FAST_TO_FOLLOW and cursor is None
        if not placing.shows_all(grid) and (is_racing if self._wants_overview is None else self._wants_overview):
            self._shown = Overview(grid, canvas.width, canvas.height)
            self._shown.draw(canvas, overlay, focus)
            return
        self._shown = placing
        for state in placing.states(grid):
            Tile(canvas, grid, placing, view, overlay, state).draw()
        _draw_touched(canvas, grid, placing, view)
        _draw_trail(canvas, grid, placing, view)
        if cursor is not None:
            x, y = placing.corner(grid, cursor)
            for row in range(y, y + placing.tile_height):
                canvas.put(x - 1, row, "[", look.cursor)
                canvas.put(x + placing.tile_width, row, "]", look.cursor)


def _legend(overlay: Overlay, look: Look) -> list[Piece]:
    low, high = overlay.legend
    ramp = overlay.ramp
    dim = look.dim
    if not low:
        return [(f"{high} ", look.text)]
    if not look.has_colour:
        return []
    shades = [(" ", ramp[round(part / 5 * (len(ramp) - 1))]) for part in range(6)]
    return [(f"{low} ", dim), *shades, (f" {high} ", dim)]


def _draw_touched(canvas: Canvas, grid: Grid, placing: Placing, view: WorldView) -> None:
    """A bar under each tile that the update also reached, as long as its trace is strong."""
    for (state, _), strength in view.touched.items():
        if placing.down > 1 and strength > 0.01 and placing.holds(grid, state):
            x, y = placing.corner(grid, state)
            bar = "━" * math.ceil(strength * placing.tile_width)
            canvas.put(x, y + placing.tile_height, bar, canvas.look.written_ink)


def _draw_trail(canvas: Canvas, grid: Grid, placing: Placing, view: WorldView) -> None:
    """Solid triangles between tiles are real moves; a hollow one is the move that a slip replaced."""
    marks = [(step.transition.state, step.transition.move, _MOVED) for step in view.trail]
    if (last := view.last_step) and last.events & events.SLIP:
        marks.append((last.transition.state, last.transition.action, _MEANT))
    for index, (state, action, shapes) in enumerate(marks):
        arrow = view.world.symbols[action]
        x, y = placing.corner(grid, state)
        dx, dy = DIRECTIONS[arrow]
        x += {-1: -1, 0: (placing.tile_width - 1) // 2, 1: placing.tile_width}[dx]
        y += {-1: -1, 0: placing.tile_height // 2, 1: placing.tile_height}[dy]
        if y > 0 and (placing.down > 1 or not dy) and placing.holds(grid, state):
            is_latest = index >= len(view.trail) - 1
            canvas.put(x, y, shapes[arrow], canvas.look.trail if is_latest else canvas.look.dim)
