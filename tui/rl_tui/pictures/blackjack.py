"""Blackjack's familiar charts: stick or hit, by the player's sum and the dealer's card, beside the optimal ones."""

from typing import NamedTuple

from rich.style import Style
from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import Look
from rl_tui.pictures.overlays import Overlay
from rl_tui.pictures.picture import Heading, Picture
from rl_tui.pictures.world_view import WorldView
from rl_tui_agents.planning.routes import chosen_action
from rl_tui_agents.worlds.blackjack import STICK, Hands
from rl_tui_agents.worlds.world import World

_HARD, _SOFT = Hands().maps()
_SUMS = _HARD.rows.labels
_CARDS = _HARD.columns.labels
_STATES: dict[bool, list[list[int]]] = {False: _HARD.states.tolist(), True: _SOFT.states.tolist()}  # by `is_soft`
_LEFT = 4  # columns, for the sums
_TOP = 2
_TABLE_WIDTH = 34


def _width_of(charts: int, cell_width: int) -> int:
    return _LEFT + charts * (len(_CARDS) * cell_width + 1) + 1


class HandChart(NamedTuple):
    """One block of ten sums by ten cards."""

    is_soft: bool
    is_optimal: bool
    x: int
    cell_width: int
    cell_height: int

    def state_at(self, x: int, y: int) -> int | None:
        row = (y - _TOP) // self.cell_height
        column = (x - self.x) // self.cell_width
        return _STATES[self.is_soft][row][column] if 0 <= row < len(_SUMS) and 0 <= column < len(_CARDS) else None

    def write_frame(self, canvas: Canvas) -> None:
        """Write the chart's title above it, and the dealer's cards below."""
        look = canvas.look
        kind = "soft" if self.is_soft else "hard"
        canvas.put(
            self.x, 1, f"{kind}, best" if self.is_optimal else kind, look.dim if self.is_optimal else look.strong
        )
        cards = "".join(card.ljust(self.cell_width) for card in _CARDS)
        canvas.put(self.x, _TOP + len(_SUMS) * self.cell_height, cards, look.dim)

    def write_cell(self, canvas: Canvas, row: int, column: int, letter: str, style: Style) -> None:
        x = self.x + column * self.cell_width
        y = _TOP + row * self.cell_height
        for down in range(self.cell_height):
            canvas.put(x, y + down, ("" if down else letter).ljust(self.cell_width), style)


class BlackjackPicture(Picture):
    """The agent's charts for hard and soft hands. A choice that is not optimal has a small letter, on red."""

    least_height = 13

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._charts: list[HandChart] = []  # as last drawn

    @staticmethod
    def suits(world: World) -> bool:
        return isinstance(world.naming, Hands)

    def split(self, area: Region, side_width: int = 0, rendering: str = "") -> tuple[Region, Region]:
        is_roomy = area.width - _TABLE_WIDTH >= _width_of(4, 2)
        return area.split_vertical(_width_of(4, 2 if is_roomy else 1))

    def wants_state_line(self, height: int) -> bool:
        return height > self.least_height

    def state_at(self, x: int, y: int) -> int | None:
        states = (chart.state_at(x, y) for chart in self._charts)
        return next((state for state in states if state is not None), None)

    def draw(self, canvas: Canvas, view: WorldView, overlay: Overlay) -> Heading:
        look = canvas.look
        self._charts = _fitting(canvas, has_optimum=view.optimum is not None)
        for row, total in enumerate(_SUMS):
            canvas.put(1, _TOP + row * self._charts[0].cell_height, total, look.dim)
        differing = sum(_draw_chart(canvas, chart, view, overlay) for chart in self._charts)
        if overlay.cells is not view.q:
            return Heading("Stick or Hit")
        legend = [(f"{differing} of 200 differ ", look.bad if differing else look.good)] if view.optimum else []
        return Heading("Stick or Hit", legend=legend)


def _fitting(canvas: Canvas, has_optimum: bool) -> list[HandChart]:
    """Return the charts that the canvas has room for, each of the agent's with the optimal one on its right."""
    kinds = [(False, False), (True, False)]
    if has_optimum and canvas.width >= _width_of(4, 1):
        kinds = [(False, False), (False, True), (True, False), (True, True)]
    width = 2 if canvas.width >= _width_of(len(kinds), 2) else 1
    height = 2 if width == 2 and canvas.height > 2 * len(_SUMS) + _TOP else 1
    pitch = width * len(_CARDS) + 1
    return [
        HandChart(is_soft, is_optimal, _LEFT + place * pitch + (1 if is_soft else 0), width, height)
        for place, (is_soft, is_optimal) in enumerate(kinds)
    ]


def _draw_chart(canvas: Canvas, chart: HandChart, view: WorldView, overlay: Overlay) -> int:
    """Draw one chart, and return how many of its choices differ from the optimum's."""
    look = canvas.look
    optimal = view.optimum.optimal if view.optimum else None
    marked = optimal if chart.is_optimal and optimal is not None else overlay.marked
    shows_choices = chart.is_optimal or overlay.cells is view.q
    marks = {} if chart.is_optimal else _marks(view, look)
    chart.write_frame(canvas)
    differing = 0
    for row, states in enumerate(_STATES[chart.is_soft]):
        for column, state in enumerate(states):
            action = chosen_action(marked, state)
            letter = "·" if action is None else view.world.symbols[action]
            is_wrong = optimal is not None and (action is None or not optimal[state, action])
            differing += is_wrong
            shade = _shade_of(action, is_wrong, look) if shows_choices else overlay.shade(state)
            letter = letter.lower() if is_wrong else letter
            chart.write_cell(canvas, row, column, letter, marks.get(state, look.on(shade)))
    return differing


def _marks(view: WorldView, look: Look) -> dict[int | None, Style]:
    """Return the styles of the cursor's state and, during a pause, of the agent's."""
    agent = view.agent if view.last_step and not view.speed else None
    return {agent: look.agent, view.cursor: look.cursor}


def _shade_of(action: int | None, is_wrong: bool, look: Look) -> str:
    if action is None:
        return look.paper
    if is_wrong:
        return look.errors[-1]
    return look.values[len(look.values) // 2] if action == STICK else look.values[0]
