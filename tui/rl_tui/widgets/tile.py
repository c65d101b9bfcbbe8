"""One tile of a grid world, with as much on it as its size allows."""

import math
from itertools import compress

from rich.style import Style

from rl_tui.views.panels import WorldView
from rl_tui.widgets.canvas import Canvas
from rl_tui.widgets.look import Look, bold, faded, lower_edge
from rl_tui.widgets.overlays import Overlay
from rl_tui.widgets.placing import Placing
from rl_tui_agents.experience import events
from rl_tui_agents.worlds.grids import DIRECTIONS, Grid

_WIDE_ENOUGH_FOR_ACTIONS = 11


class Tile:
    """The drawing of one state."""

    def __init__(
        self, canvas: Canvas, grid: Grid, placing: Placing, view: WorldView, overlay: Overlay, state: int
    ) -> None:
        self.canvas = canvas
        self.placing = placing
        self.view = view
        self.overlay = overlay
        self.state = state
        self.x, self.y = placing.corner(grid, state)
        self.width = placing.tile_width
        self.height = placing.tile_height
        self.kind = grid.tiles[state]
        self.has_agent = view.shows_agent and state == view.agent
        self.ending = view.last_step.events & events.EPISODE_END if self.has_agent and view.last_step else 0
        self.style = self._style(canvas.look)
        self.arrows = "".join(compress(view.world.symbols, overlay.marked[state].tolist()))
        undecided = len(self.arrows) == view.world.n_actions and not self.has_agent
        self.arrow_style = faded(self.style) if undecided else bold(self.style)

    def _style(self, look: Look) -> Style:
        if self.has_agent:
            endings = {events.SUCCESS: look.won, events.FAILURE: look.fell, events.TIMEOUT: look.timed_out}
            return endings.get(self.ending, look.agent)
        if not self.kind.can_act:
            return look.goal if self.kind.is_goal else look.hole
        ramp = self.overlay.ramp
        return ramp[math.ceil(float(self.overlay.heat[self.state]) * (len(ramp) - 1))]

    def draw(self) -> None:
        for row in range(self.height):
            self.canvas.put(self.x, self.y + row, " " * self.width, self.style)
            if not self.canvas.look.has_colour:
                self.canvas.put(self.x + self.width, self.y + row, "│", self.canvas.look.rule)
        if self.placing.down > 1:
            look = self.canvas.look
            mark, style = ("▀", lower_edge(self.style, look.text)) if look.has_colour else ("─", look.rule)
            self.canvas.put(self.x, self.y + self.height, mark * self.width, style)
        if not self.kind.can_act or self.ending:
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
            self._put(self.width - 1, 0, "S" if self.kind.is_start else "")

    def _draw_end(self) -> None:
        middle = self.height // 2
        if self.ending:
            word, mark = {events.SUCCESS: ("GOAL!", "@ G"), events.FAILURE: ("fell in", "@ H")}.get(
                self.ending, ("time up", "@ T")
            )
            if self.height >= 2 and self.width >= len(word):
                self._centre(min(middle, self.height - 2), "(@)")
                self._centre(min(middle + 1, self.height - 1), word)
            else:
                self._centre(middle, mark if self.width >= 3 else mark.replace(" ", ""))
        elif self.kind.is_goal:
            self._centre(middle, "GOAL" if self.width % 2 == 0 else "G O A L" if self.width >= 9 else "G")
        elif self.kind.sends_to_start:
            self._centre(middle, self.kind.name if self.width >= len(self.kind.name) else self.kind.letter)
        else:
            self._centre(middle, "≈" * max(1, self.width - 2))
            if self.height >= 3:
                self._centre(middle + 1, "≈" * (self.width - 6))
                self._centre(middle - 1, "≈" * (self.width - 6))

    def _draw_small(self) -> None:
        arrows = self.arrows
        label = self.overlay.label(self.state, self.width)
        mark = "@" if self.has_agent else "S" if self.kind.is_start and len(arrows) < self.width else ""
        if self.height == 1 and self.overlay.label_first:
            self._centre(0, mark if self.has_agent else label)
        else:
            self._centre(0, mark + arrows if len(mark + arrows) <= self.width else mark or "+", self.arrow_style)
        if self.height == 2:
            self._centre(1, label)

    def _draw_actions(self) -> None:
        """Each action's number lies in its own direction from the centre."""
        assert self.overlay.action_label
        arrows = self.arrows
        middle = self.height // 2
        room = min(5, (self.width - max(3, len(arrows))) // 2)
        inset = int(self.width >= 17)
        reach = max(1, middle - 1)
        for action, arrow in enumerate(self.view.world.symbols):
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
