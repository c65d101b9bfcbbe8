"""A world of named states: boxes for the states, lines for where their actions lead, and bars for many actions."""

from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.pictures.arms import Bars
from rl_tui.pictures.edges import EdgeWriter
from rl_tui.pictures.overlays import Overlay
from rl_tui.pictures.picture import LEAST_WIDTH, TABLE_WIDTH, Heading, Picture
from rl_tui.pictures.world_view import WorldView
from rl_tui.text_width import centre, clip, text_width
from rl_tui_agents.worlds.graphs import Graph
from rl_tui_agents.worlds.world import World

_MOST_STATES = 16
_ROOMY = 70  # columns
_FEW_ACTIONS = 3  # their values stand on their lines; more get bars
_ROW_HEIGHT = 4  # a row of boxes, with labels above and below


class GraphPicture(Picture):
    """A small graph of states, or the arms of a bandit."""

    least_height = 5

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._boxes: list[Region] = []  # of each state, as last drawn

    @staticmethod
    def suits(world: World) -> bool:
        return isinstance(world.naming, Graph) and (world.n_states <= _MOST_STATES or len(world.playable) == 1)

    @property
    def _graph(self) -> Graph:
        assert isinstance(self.world.naming, Graph)
        return self.world.naming

    @property
    def _is_one_row(self) -> bool:
        return len(self.world.playable) > 1 and len({down for _, down in self._graph.places}) == 1

    @property
    def _has_many_actions(self) -> bool:
        return bool(self.world.pairs.sum(axis=1).max() > _FEW_ACTIONS)

    def split(self, area: Region, side_width: int = 0, rendering: str = "") -> tuple[Region, Region]:
        """A row of states goes above the other panels, and any other graph on their left."""
        if not self._is_one_row:
            return area.split_vertical(max(LEAST_WIDTH, min(area.width - TABLE_WIDTH, area.width * 55 // 100)))
        height = area.height // 2 if self._has_many_actions else area.height // 4
        above, below = area.split_horizontal(max(self.least_height, min(area.height - 6, height)))
        return above, below.shrink((0, 0, 0, 1))

    def state_at(self, x: int, y: int) -> int | None:
        return next((state for state, box in enumerate(self._boxes) if box.contains(x, y)), None)

    def draw(self, canvas: Canvas, view: WorldView, overlay: Overlay) -> Heading:
        for_states, for_bars = self._parts(Region(1, 1, canvas.width - 2, canvas.height - 1))
        legend: list[Piece] = []
        if for_bars:
            state = self._state_with_bars(view)
            bars = Bars(canvas, for_bars, view, overlay, state)
            bars.draw(canvas.look.series_paint(self.series))
            if for_states:
                legend.append((f"bars: {self.world.state_name(state)} ", canvas.look.dim))
            legend += bars.legend
        self._boxes = self._placed(for_states) if for_states else []
        if self._boxes:
            is_crowded = canvas.width < _ROOMY and not self._is_one_row
            EdgeWriter(canvas, for_states, self._boxes, view, overlay).write(self.series, is_crowded)
        for state, box in enumerate(self._boxes):
            _write_state(canvas, box, view, overlay, state)
        return Heading("States" if self._boxes else "Arms", legend=legend or None)

    def _parts(self, area: Region) -> tuple[Region, Region]:
        """Return the room for the states, and that for the bars. One of them may be empty."""
        if len(self.world.playable) == 1:
            return Region(), area
        if not self._has_many_actions:
            return area, Region()
        if not self._is_one_row:
            return area.split_horizontal(area.height * 2 // 3)
        if area.width < _ROOMY:
            return area.split_horizontal(_ROW_HEIGHT)
        states, bars = area.split_vertical(area.width // 2)
        return states.shrink((0, 2, 0, 0)), bars

    def _state_with_bars(self, view: WorldView) -> int:
        """Return the cursor's state, or else the one with the most actions."""
        if view.cursor is not None and self.world.can_act_in(view.cursor):
            return view.cursor
        return int(self.world.pairs.sum(axis=1).argmax())

    def _placed(self, area: Region) -> list[Region]:
        """Return the box of each state. A row is kept free above and below them, for labels."""
        graph = self._graph
        columns = len({across for across, _ in graph.places})
        is_large = area.height >= 8 and area.width >= 14 * columns
        wanted = max(7 if is_large else 5, *(text_width(name) + 1 for name in graph.names))
        width = min(wanted, max(3, area.width // columns - 2))
        height = 3 if is_large and (self._is_one_row or area.height >= 20) else 2
        spare_rows = max(0, area.height - 2 - height)
        return [
            Region(area.x + round(across * (area.width - width)), area.y + 1 + round(down * spare_rows), width, height)
            for across, down in graph.places
        ]


def _write_state(canvas: Canvas, box: Region, view: WorldView, overlay: Overlay, state: int) -> None:
    """Write a state's box. Its name lights up where the agent is, and its value where the formula names it."""
    look = canvas.look
    can_act = view.world.can_act_in(state)
    shade = overlay.shade(state) if can_act else look.paints.faint_grey
    name, name_style = view.world.state_name(state), look.on(shade, bold=can_act)
    if view.shows_agent and state == view.agent:
        name, name_style = f"@{name}", look.agent
    if state == view.cursor:
        name_style = look.cursor
    for y in box.line_range:
        canvas.put(box.x, y, " " * box.width, look.on(shade))
    canvas.put(box.x, box.y, centre(clip(name, box.width), box.width), name_style)
    if can_act:
        value = overlay.label(state, min(5, box.width))
        style = look.written if state == view.written else look.read_on_tile if state in view.read else look.on(shade)
        canvas.put(box.x + (box.width - text_width(value)) // 2, box.y + 1, value, style)
