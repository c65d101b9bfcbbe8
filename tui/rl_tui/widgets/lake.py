"""The lake: tiles, the agent and its trail."""

import math

from textual.events import Click

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.grid import DIRECTIONS, Grid
from rl_tui.widgets.messages import CellClicked
from rl_tui.widgets.overlays import Overlay, overlays_of
from rl_tui.widgets.overview import Overview
from rl_tui.widgets.panel import Panel
from rl_tui.widgets.tile import Tile
from rl_tui_agents.training import events

_MOVED = dict(zip(DIRECTIONS, "◄▼►▲", strict=True))
_MEANT = dict(zip(DIRECTIONS, "◁▽▷△", strict=True))
_TOO_FAST_TO_FOLLOW = 60  # steps a second


class Lake(Panel):
    overlay = "Q"
    _view: Grid | Overview | None = None
    _wants_overview: bool | None = None  # until the user says, it goes by the speed

    def cycle_overlay(self, direction: int) -> None:
        if self.frame:
            names = list(overlays_of(self.frame))
            self.overlay = names[(names.index(self._overlay_name(self.frame)) + direction) % len(names)]
            self.redraw()

    def _overlay_name(self, frame: Frame) -> str:
        return self.overlay if self.overlay in overlays_of(frame) else "Q"

    def choose_overlay(self, frame: Frame) -> tuple[str, Overlay]:
        name = self._overlay_name(frame)
        return name, overlays_of(frame)[name](frame, self.look)

    def cursor_in(self, frame: Frame) -> int | None:
        return frame.inspection.state if frame.inspection else None

    def toggle_zoom(self) -> bool:
        """Returns whether there is anything to zoom."""
        if not (self.frame and self.frame.world.rows):
            return False
        if isinstance(self._view, Grid) and self._view.shows_all(self.frame.world):
            return False
        self._wants_overview = not isinstance(self._view, Overview)
        self.redraw()
        return True

    def on_click(self, click: Click) -> None:
        if self.frame and (view := self._view):
            state = view.state_at(self.frame.world, click.x, click.y)
            if state is not None:
                self.post_message(CellClicked(state))

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        (name, overlay), world, cursor = self.choose_overlay(frame), frame.world, self.cursor_in(frame)
        focus = frame.agent if cursor is None else cursor
        before = self._view if isinstance(self._view, Grid) else None
        grid = Grid.fitting(world, canvas.width, canvas.height).following(world, focus, before)
        title: list[Piece] = [(world.kind.title(), self.look.strong), (f" · {name}", self.look.text)]
        if not grid.shows_all(world):
            title.append((" at {},{}".format(*divmod(focus, world.width)), self.look.dim))
        canvas.heading(title, self._legend(overlay), x=1)
        canvas.put(canvas.width - 1, 0, " ", self.look.text)

        is_racing = not frame.paused and frame.speed > _TOO_FAST_TO_FOLLOW and cursor is None
        if not grid.shows_all(world) and (
            is_racing if self._wants_overview is None else self._wants_overview
        ):
            self._view = Overview(world, canvas.width, canvas.height)
            self._view.draw(canvas, overlay, focus)
            return
        self._view = grid
        for state in grid.states(world):
            Tile(canvas, grid, frame, overlay, state).draw()
        self._draw_touched(canvas, grid, frame)
        self._draw_trail(canvas, grid, frame)
        if cursor is not None:
            x, y = grid.corner(world, cursor)
            for row in range(y, y + grid.tile_height):
                canvas.put(x - 1, row, "[", self.look.cursor)
                canvas.put(x + grid.tile_width, row, "]", self.look.cursor)

    def _legend(self, overlay: Overlay) -> list[Piece]:
        (low, high), ramp, dim = overlay.legend, overlay.ramp, self.look.dim
        if not low:
            return [(f"{high} ", self.look.text)]
        if not self.look.has_colour:
            return []
        shades = [(" ", ramp[round(part / 5 * (len(ramp) - 1))]) for part in range(6)]
        return [(f"{low} ", dim), *shades, (f" {high} ", dim)]

    def _draw_touched(self, canvas: Canvas, grid: Grid, frame: Frame) -> None:
        """A bar under each tile that the update also reached, as long as its trace is strong."""
        for (state, _), strength in frame.explanation.touched.items() if frame.explanation else ():
            if grid.down > 1 and strength > 0.01 and grid.holds(frame.world, state):
                x, y = grid.corner(frame.world, state)
                bar = "━" * math.ceil(strength * grid.tile_width)
                canvas.put(x, y + grid.tile_height, bar, self.look.written_ink)

    def _draw_trail(self, canvas: Canvas, grid: Grid, frame: Frame) -> None:
        """Solid triangles between tiles are real moves; a hollow one is the move that a slip replaced."""
        marks = [(step.transition.state, step.move, _MOVED) for step in frame.trail]
        if (last := frame.last_step) and last.events & events.SLIP:
            marks.append((last.transition.state, last.transition.action, _MEANT))
        for index, (state, action, shapes) in enumerate(marks):
            arrow = frame.world.arrows[action]
            (x, y), (dx, dy) = grid.corner(frame.world, state), DIRECTIONS[arrow]
            x += {-1: -1, 0: (grid.tile_width - 1) // 2, 1: grid.tile_width}[dx]
            y += {-1: -1, 0: grid.tile_height // 2, 1: grid.tile_height}[dy]
            if y > 0 and (grid.down > 1 or not dy) and grid.holds(frame.world, state):
                is_latest = index >= len(frame.trail) - 1
                canvas.put(x, y, shapes[arrow], self.look.trail if is_latest else self.look.dim)
