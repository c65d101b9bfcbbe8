"""The actions of one state as a row of bars, as the arms of a bandit are drawn."""

import numpy as np
from textual.geometry import Region

from rl_tui.drawing.bitmap import Bitmap
from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.look import pen
from rl_tui.drawing.scales import colour_range
from rl_tui.pictures.overlays import Overlay
from rl_tui.pictures.world_view import WorldView
from rl_tui.text_width import centre, text_width
from rl_tui_agents.notation import count

_WIDEST = 9


class Bars:
    """A bar for each action's value, with a line across it at the true value.

    Draw the bars before anything else, because their bitmap covers the whole area.
    """

    def __init__(self, canvas: Canvas, area: Region, view: WorldView, overlay: Overlay, state: int) -> None:
        self._canvas = canvas
        self._area = area
        self._view = view
        self._overlay = overlay
        self._state = state
        self._actions: list[int] = np.flatnonzero(view.world.available[state]).tolist()
        self._pitch = max(1, min(_WIDEST, (area.width + 1) // len(self._actions)))
        self._width = max(1, self._pitch - 1)
        # An overlay such as the visits may have a number for each action. Otherwise the bars show Q.
        cells = overlay.cells if overlay.cells is not None and overlay.cells.shape == view.q.shape else view.q
        self._values = np.nan_to_num(cells[state], neginf=0)
        self._truth = view.optimum.q[state] if view.optimum and overlay.cells is view.q else None

    @property
    def legend(self) -> list[Piece]:
        look = self._canvas.look
        return [] if self._truth is None else [("━ ", pen(look.paints.won, look.paper)), ("true value ", look.dim)]

    def draw(self, best_paint: str) -> None:
        """Draw the bars, those of the best actions in `best_paint`, and their labels under them."""
        labels = [self._labels(action) for action in self._actions]
        bars = self._area.shrink((0, 0, len(labels[0]), 0))
        self._paint(bars, best_paint)
        for place, lines in enumerate(labels):
            for y, (text, style) in enumerate(lines, start=bars.bottom):
                self._canvas.put(bars.x + place * self._pitch, y, centre(text, self._width), style)

    def _paint(self, bars: Region, best_paint: str) -> None:
        look = self._canvas.look
        shown = [self._values]
        if self._truth is not None:  # agents side by side share one scale
            shown += [self._truth, *(peer[self._state] for peer in self._view.peers)]
        low, high = colour_range(np.concatenate([[0], *shown]))

        def row_of(value: float) -> int:
            share = float(np.clip((high - value) / (high - low), 0, 1))
            return 2 * bars.y + round(share * (2 * bars.height - 1))

        bitmap = Bitmap(self._canvas)
        bitmap.fill(bars.x, row_of(0), self._pitch * len(self._actions) - 1, 1, look.paints.faint_grey)
        marked = self._overlay.marked[self._state, self._actions]
        margin = 1 if self._width > 4 else 0
        line_width = self._width if margin else self._pitch  # a line as narrow as its bar would look like a bar
        for place, action in enumerate(self._actions):
            x = bars.x + place * self._pitch
            if self._values[action]:
                top, bottom = sorted((row_of(0), row_of(self._values[action])))
                paint = best_paint if marked[place] and not marked.all() else look.paints.grey
                bitmap.fill(x + margin, top, self._width - 2 * margin, bottom - top + 1, paint)
            if self._truth is not None:
                bitmap.fill(x, row_of(self._truth[action]), line_width, 1, look.paints.won)
        bitmap.paint(as_marks=not look.has_pixels)

    def _labels(self, action: int) -> list[Piece]:
        """Return the lines under an action's bar: its name and, as there is room, its value and its visits."""
        look = self._canvas.look
        view = self._view
        symbol, name = view.world.actions[action]
        was_played = view.last_step and view.last_step.transition[:2] == (self._state, action)
        lines = [(name if 1 < text_width(name) <= self._width else symbol, look.agent if was_played else look.strong)]
        if self._area.height >= 5 and self._width >= 3 and self._overlay.action_label:
            lines.append((self._overlay.action_label(self._state, action, min(5, self._width)), look.text))
        if self._area.height >= 8 and view.visits.size:
            lines.append((count(view.visits[self._state, action], self._width), look.dim))
        return lines
