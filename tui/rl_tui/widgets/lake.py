"""The lake: tiles, the agent and its trail."""

import math
from itertools import compress
from typing import NamedTuple

from rich.style import Style
from textual.events import Click

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.look import Look, bold, faded, lower_edge
from rl_tui.widgets.messages import CellClicked
from rl_tui.widgets.overlays import Overlay, overlays_of
from rl_tui.widgets.panel import Panel
from rl_tui_agents.training import events
from rl_tui_agents.worlds.world import World

DIRECTIONS = {"←": (-1, 0), "↓": (0, 1), "→": (1, 0), "↑": (0, -1)}
_MOVED = dict(zip(DIRECTIONS, "◄▼►▲", strict=True))
_MEANT = dict(zip(DIRECTIONS, "◁▽▷△", strict=True))

_MARGIN = 1
_WIDE_ENOUGH_FOR_ACTIONS = 11


class Grid(NamedTuple):
    """From one tile to the next, in cells. The last column and row of each step are the gap."""

    across: int
    down: int

    @classmethod
    def fitting(cls, world: World, width: int, height: int) -> "Grid":
        # The heading takes a row, and the last gap may fall off the bottom.
        down = max(1, height // len(world.rows))
        across = min((width - _MARGIN) // world.width, 2 * down + 4)
        return cls(across - across % 2 if across > 5 else across, down)

    def panel_width(self, world: World) -> int:
        return _MARGIN + self.across * world.width

    @property
    def tile_width(self) -> int:
        return self.across - 1

    @property
    def tile_height(self) -> int:
        return max(1, self.down - 1)

    def corner(self, world: World, state: int) -> tuple[int, int]:
        row, column = divmod(state, world.width)
        return _MARGIN + column * self.across, 1 + row * self.down


class Lake(Panel):
    overlay = "Q"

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

    def on_click(self, click: Click) -> None:
        if self.frame:
            world = self.frame.world
            grid = Grid.fitting(world, *self.size)
            row, column = (click.y - 1) // grid.down, (click.x - _MARGIN) // grid.across
            if 0 <= row < len(world.rows) and 0 <= column < world.width:
                self.post_message(CellClicked(row * world.width + column))

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        name, overlay = self.choose_overlay(frame)
        grid = Grid.fitting(frame.world, canvas.width, canvas.height)
        canvas.heading(
            [("Lake", self.look.strong), (f" · {name}", self.look.text)], self._legend(overlay), x=1
        )
        canvas.put(canvas.width - 1, 0, " ", self.look.text)
        for state in range(frame.world.n_states):
            _Tile(canvas, grid, frame, overlay, state).draw()
        self._draw_touched(canvas, grid, frame)
        self._draw_trail(canvas, grid, frame)
        if frame.inspection:
            x, y = grid.corner(frame.world, frame.inspection.state)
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
            if grid.down > 1 and strength > 0.01:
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
            if y > 0 and (grid.down > 1 or not dy):
                is_latest = index >= len(frame.trail) - 1
                canvas.put(x, y, shapes[arrow], self.look.trail if is_latest else self.look.dim)


class _Tile:
    def __init__(self, canvas: Canvas, grid: Grid, frame: Frame, overlay: Overlay, state: int) -> None:
        self.canvas, self.grid, self.frame, self.overlay, self.state = canvas, grid, frame, overlay, state
        self.x, self.y = grid.corner(frame.world, state)
        self.width, self.height = grid.tile_width, grid.tile_height
        self.kind = frame.world.tiles[state]
        self.has_agent = frame.shows_agent and state == frame.agent
        self.ending = frame.last_step.events & events.EPISODE_END if self.has_agent and frame.last_step else 0
        self.style = self._style(canvas.look)
        self.arrows = "".join(compress(frame.world.arrows, overlay.arrows[state].tolist()))
        undecided = len(self.arrows) == frame.world.n_actions and not self.has_agent
        self.arrow_style = faded(self.style) if undecided else bold(self.style)

    def _style(self, look: Look) -> Style:
        if self.has_agent:
            endings = {events.GOAL: look.won, events.HOLE: look.fell, events.TIMEOUT: look.timed_out}
            return endings.get(self.ending, look.agent)
        if self.kind in "HG":
            return look.hole if self.kind == "H" else look.goal
        ramp = self.overlay.ramp
        return ramp[math.ceil(float(self.overlay.heat[self.state]) * (len(ramp) - 1))]

    def draw(self) -> None:
        for row in range(self.height):
            self.canvas.put(self.x, self.y + row, " " * self.width, self.style)
            if not self.canvas.look.has_colour:
                self.canvas.put(self.x + self.width, self.y + row, "│", self.canvas.look.rule)
        if self.grid.down > 1:
            look = self.canvas.look
            mark, style = ("▀", lower_edge(self.style, look.text)) if look.has_colour else ("─", look.rule)
            self.canvas.put(self.x, self.y + self.height, mark * self.width, style)
        if self.kind in "HG" or self.ending:
            self._draw_end()
        elif self.height < 3:
            self._draw_small()
        elif self.width >= _WIDE_ENOUGH_FOR_ACTIONS and self.overlay.action_label:
            self._draw_actions()
        else:
            self._centre(self.height // 2, self.arrows, self.arrow_style)
            self._centre(self.height // 2 + 1, self.overlay.label(self.state, min(self.width, 7)))
            self._centre(self.height // 2 - 1, "(@)" if self.has_agent else "")
        if self.height >= 3:
            self._put(0, 0, str(self.state), faded(self.style))
            self._put(self.width - 1, 0, "S" if self.kind == "S" else "")

    def _draw_end(self) -> None:
        middle = self.height // 2
        if self.ending:
            word, mark = {events.GOAL: ("GOAL!", "@ G"), events.HOLE: ("fell in", "@ H")}.get(
                self.ending, ("time up", "@ T")
            )
            if self.height >= 2 and self.width >= len(word):
                self._centre(min(middle, self.height - 2), "(@)")
                self._centre(min(middle + 1, self.height - 1), word)
            else:
                self._centre(middle, mark)
        elif self.kind == "G":
            self._centre(middle, "GOAL" if self.width % 2 == 0 else "G O A L" if self.width >= 9 else "G")
        else:
            self._centre(middle, "≈" * (self.width - 2))
            if self.height >= 3:
                self._centre(middle + 1, "≈" * (self.width - 6))
                self._centre(middle - 1, "≈" * (self.width - 6))

    def _draw_small(self) -> None:
        arrows, label = self.arrows, self.overlay.label(self.state, self.width)
        mark = "@" if self.has_agent else "S" if self.kind == "S" and len(arrows) < self.width else ""
        if self.height == 1 and self.overlay.label_first:
            self._centre(0, mark if self.has_agent else label)
        else:
            self._centre(0, mark + arrows if len(mark + arrows) <= self.width else mark, self.arrow_style)
        if self.height == 2:
            self._centre(1, label)

    def _draw_actions(self) -> None:
        """Each action's number lies in its own direction from the centre."""
        assert self.overlay.action_label
        arrows, middle = self.arrows, self.height // 2
        room = min(5, (self.width - max(3, len(arrows))) // 2)
        inset, reach = int(self.width >= 17), max(1, middle - 1)
        for action, arrow in enumerate(self.frame.world.arrows):
            label = self.overlay.action_label(self.state, action, room)
            style = self.arrow_style if arrow in arrows else self.style
            dx, dy = DIRECTIONS[arrow]
            if dy:
                self._centre(middle + dy * reach, label, style)
            else:
                self._put(inset if dx < 0 else self.width - inset - len(label), middle, label, style)
        self._centre(middle, arrows, self.arrow_style)
        if self.has_agent:
            if reach > 1:
                self._centre(middle - 1, "(@)")
            else:
                self._put(0, self.height - 1, "(@)")

    def _centre(self, row: int, text: str, style: Style | None = None) -> None:
        self._put((self.width - len(text)) // 2, row, text, style)

    def _put(self, column: int, row: int, text: str, style: Style | None = None) -> None:
        self.canvas.put(self.x + column, self.y + row, text, style or self.style)
