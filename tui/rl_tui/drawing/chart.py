"""Charts: thin curves of braille dots, between axes with ticks, and named where they end."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from rich.style import Style
from textual.geometry import Region

from rl_tui.drawing.bitmap import Bitmap
from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import pen
from rl_tui.drawing.scales import by_column, smoothed, ticks
from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.notation import count, number

_LABEL_WIDTH = 5
_LABEL_GAP = 3  # the least cells between two numbers on the x axis
_ROWS_FOR_TICKS = 10  # in a smaller chart, the numbers stand in the line of the x axis
_ROWS_FOR_TWO_DOTS = 14  # in so tall a chart, a line of single dots would be lost from the back of a room
_DASH = 2  # the cells for which one curve is shown, where several run together

# A cell holds four rows of two dots. Each dot is one bit of a braille character's code.
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_NO_DOTS = 0x2800


class Axes(NamedTuple):
    """The values at a chart's edges, and how they are written."""

    x_max: float
    y_min: float
    y_max: float
    as_percent: bool = False
    unit: str = "episodes"


class _Name(NamedTuple):
    """The legend of one curve or level."""

    value: float
    text: str
    style: Style


@cache
def _character(dots: int, has_braille: bool) -> str:
    """Return the braille character with these dots, or else a plain one at about their height."""
    if has_braille:
        return chr(_NO_DOTS + dots)
    rows = [row for row, bits in enumerate(_DOT_BITS.sum(axis=1)) if dots & bits]
    return "|" if len(rows) > 2 else "'--_"[sum(rows) // len(rows)]


def _between(tops: Ints, bottoms: Ints, height: int) -> Flags:
    """Return a mask that is filled, in each column, from its top to its bottom."""
    rows = np.arange(height)[:, np.newaxis]
    return (tops <= rows) & (rows <= bottoms)


class Chart:
    """A chart in one box of a canvas. Add a band, levels and curves, and then call `draw`."""

    def __init__(self, canvas: Canvas, box: Region, axes: Axes, name_width: int = 0) -> None:
        """`name_width` is the room for names on the right. With 0, no names are drawn."""
        self._canvas = canvas
        self._axes = axes
        self._axis_rows = 2 if box.height >= _ROWS_FOR_TICKS else 1
        self._area = box.shrink((0, name_width + 1 if name_width else 0, self._axis_rows, _LABEL_WIDTH + 1))
        self._has_names = name_width > 0
        self._has_braille = not (canvas.look.ascii_only or canvas.look.few_glyphs)
        self._names: list[_Name] = []
        self._levels: list[float] = []
        self._curves: list[tuple[Floats, str]] = []  # the value in each column, and the paint
        self._is_shaded = np.zeros((self._area.height, self._area.width), bool)
        self._runs_off_bottom = False
        self._runs_off_top = False
        self.is_smoothed = False

    def band(self, xs: Ints, bounds: Floats) -> None:
        """Shade the space between two curves. This wipes the canvas, so it must come first."""
        area = self._area
        low, high = (self._rows(self._columns(xs, bound, smooth=True), parts=2) for bound in bounds)
        if self._canvas.look.has_pixels and len(low) == len(high):
            mask = _between(high, low, 2 * area.height)
            self._is_shaded[:, : len(low)] = mask[::2] & mask[1::2]
            bitmap = Bitmap(self._canvas)
            bitmap.stencil(area.x, 2 * area.y, mask, self._canvas.look.paints.faint_grey)
            bitmap.paint()

    def level(self, value: float, name: str = "") -> None:
        """Add a dotted line across the chart, for the value that the curves aim at."""
        self._levels.append(value)
        if name:
            self._names.append(_Name(value, name, self._canvas.look.good))

    def curve(self, xs: Ints, ys: Floats, paint: str, name: str = "", *, smooth: bool = True) -> None:
        """Add a curve. Points that are not finite are skipped."""
        values = self._columns(xs, ys, smooth)
        if len(values):
            self._curves.append((values, paint))
        if name:
            end = values[-1] if len(values) else -math.inf
            self._names.append(_Name(end, name, pen(paint, self._canvas.look.paper)))

    def draw(self) -> None:
        if not self._area:
            return
        self._draw_levels()
        if self._curves:
            self._draw_curves()
        self._draw_y_axis()
        self._draw_x_axis()
        if self._has_names:
            self._draw_names()

    def _columns(self, xs: Ints, ys: Floats, smooth: bool) -> Floats:
        """Return a curve's value in each column, as far as it goes."""
        axes = self._axes
        self._runs_off_bottom |= bool((ys < axes.y_min).any())
        self._runs_off_top |= bool((ys > axes.y_max + 0.05 * (axes.y_max - axes.y_min)).any())
        values = by_column(xs, ys.clip(min=axes.y_min), axes.x_max, self._area.width)
        calm = smoothed(values) if smooth else values
        self.is_smoothed |= calm is not values
        return calm

    def _rows(self, values: Floats, parts: int = 4) -> Ints:
        """Return each value's row from the top, where a row of cells is divided into so many parts."""
        axes = self._axes
        last = parts * self._area.height - 1
        rows = last - (values - axes.y_min) * (last / ((axes.y_max - axes.y_min) or 1))
        return np.asarray(np.rint(np.fmin(last, np.fmax(0, rows))), int)

    def _y_of(self, value: float) -> int:
        """Return the line of the canvas on which a value lies."""
        axes, area = self._axes, self._area
        share = (value - axes.y_min) / ((axes.y_max - axes.y_min) or 1)
        return area.y + round((1 - min(1, max(0, share))) * (4 * area.height - 1)) // 4

    def _dots(self, values: Floats) -> Ints:
        """Return the dots that a curve has in each cell."""
        area = self._area
        rows = self._rows(np.interp(np.arange(2 * len(values)) / 2 - 0.25, np.arange(len(values)), values))
        # Each column of dots reaches halfway to its neighbours, so that a steep line has no gaps.
        halves = ((rows[1:] - rows[:-1]) / 2).astype(int)
        reach = np.array([rows, rows, rows])
        reach[1, :-1] += halves
        reach[2, 1:] -= halves
        tops, bottoms = reach.min(axis=0), reach.max(axis=0)
        if area.height >= _ROWS_FOR_TWO_DOTS:
            tops = np.minimum(tops, bottoms - 1).clip(min=0)
            bottoms = bottoms.clip(min=1)
        mask = _between(tops, bottoms, 4 * area.height).reshape(area.height, 4, -1)
        dots = np.zeros((area.height, area.width), int)
        dots[:, : len(values)] = _DOT_BITS[:, 0] @ mask[..., ::2] + _DOT_BITS[:, 1] @ mask[..., 1::2]
        return dots

    def _draw_curves(self) -> None:
        """Draw every curve. A cell has only one colour, so curves that share cells take turns, as dashes."""
        dots = np.array([self._dots(values) for values, _ in self._curves])
        rows, columns = np.nonzero(dots.any(axis=0))
        dots = dots[:, rows, columns]  # curves × the cells that have any
        ranks = (dots > 0).cumsum(axis=0)
        owners = (ranks > (rows + columns // _DASH) % ranks[-1]).argmax(axis=0)
        canvas, area = self._canvas, self._area
        papers = (canvas.look.paper, canvas.look.paints.faint_grey)
        styles = [[pen(paint, paper) for paper in papers] for _, paint in self._curves]
        cells = [
            area.x + columns,
            area.y + rows,
            owners,
            dots[owners, np.arange(len(owners))],
            self._is_shaded[rows, columns],
        ]
        for x, y, owner, own_dots, is_shaded in np.transpose(cells).tolist():
            canvas.characters[y][x] = _character(own_dots, self._has_braille)
            canvas.styles[y][x] = styles[owner][is_shaded]

    def _draw_levels(self) -> None:
        look, area = self._canvas.look, self._area
        plain, shaded = (pen(look.paints.level, paper) for paper in (look.paper, look.paints.faint_grey))
        for level in self._levels:
            row, dot_row = divmod(int(self._rows(np.array(level))), 4)
            dot = chr(_NO_DOTS + _DOT_BITS[dot_row, 0]) if self._has_braille else "·"
            self._canvas.put(area.x, area.y + row, dot * area.width, plain)
            for column in np.flatnonzero(self._is_shaded[row]):
                self._canvas.styles[area.y + row][area.x + column] = shaded

    def _label(self, value: float) -> str:
        if self._axes.as_percent:
            return f"{value:.0%}"
        short = f"{round(value, 10):g}"
        return short if len(short) <= _LABEL_WIDTH else number(value, _LABEL_WIDTH, 2)

    def _draw_y_axis(self) -> None:
        canvas, axes, area = self._canvas, self._axes, self._area
        look = canvas.look
        labels = {self._y_of(tick): self._label(tick) for tick in ticks(axes.y_min, axes.y_max, area.height // 4 + 2)}
        if len(labels) < 2:
            labels = {self._y_of(end): self._label(end) for end in (axes.y_min, axes.y_max)}
        if self._runs_off_bottom:
            labels[area.bottom - 1] = f"<{number(axes.y_min, _LABEL_WIDTH - 1, 0)}"
        if self._runs_off_top:
            labels[area.y] = f">{number(axes.y_max, _LABEL_WIDTH - 1, 0)}"
        levels = {self._y_of(level): self._label(level) for level in self._levels}
        for y in area.line_range:
            if label := levels.get(y) or labels.get(y):
                canvas.put(area.x - 1 - len(label), y, label, look.good if y in levels else look.dim)
            canvas.characters[y][area.x - 1] = "┤" if label else "│"
            canvas.styles[y][area.x - 1] = look.rule

    def _draw_x_axis(self) -> None:
        canvas, axes, area = self._canvas, self._axes, self._area
        look = canvas.look
        y = area.bottom + self._axis_rows - 1
        canvas.put(area.x - 1, area.bottom, "└" + "─" * area.width, look.rule)
        unit_x = min(area.right, canvas.width - len(axes.unit) - 1)
        canvas.put(unit_x, y, f" {axes.unit}", look.dim)
        free_up_to = unit_x
        for tick in reversed(ticks(0, axes.x_max, max(3, area.width // 12 + 1))):
            x = area.x + round(tick / axes.x_max * (area.width - 1))
            label = count(tick, 4).replace(".0", "")
            left = min(x - len(label) // 2, unit_x - len(label))
            has_room = area.x <= left <= free_up_to - len(label)
            is_in_place = has_room and (x <= left + len(label) or tick == axes.x_max)
            if tick and tick == int(tick) and is_in_place:
                if self._axis_rows > 1:
                    canvas.put(x, area.bottom, "┬", look.rule)
                canvas.put(left, y, label, look.dim)
                free_up_to = left - _LABEL_GAP

    def _draw_names(self) -> None:
        """Write each name as near to its curve's end as the other names allow."""
        area = self._area
        y = area.y - 1
        for place, name in enumerate(sorted(self._names, key=lambda name: -name.value)):
            y = max(y + 1, min(self._y_of(name.value), area.bottom - len(self._names) + place))
            self._canvas.put(area.right + 1, y, name.text, name.style)
