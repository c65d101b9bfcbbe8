"""Line charts in Braille dots, two across and four down in each cell."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from rich.style import Style
from textual.geometry import Region

from rl_tui.widgets.canvas import Canvas
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.notation import count, number
from rl_tui_agents.worlds.world import World

_LABEL_WIDTH = 5
_BRAILLE = 0x2800
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])


class Axes(NamedTuple):
    """Where a chart lies, and the values at its edges."""

    area: Region
    x_max: float
    y_min: float
    y_max: float

    def dot_rows(self, values: Floats) -> Ints:
        share = (self.y_max - values) / ((self.y_max - self.y_min) or 1)
        rows: Ints = np.rint(share.clip(0, 1) * (4 * self.area.height - 1)).astype(int)
        return rows

    def row_of(self, value: float) -> int:
        return self.area.y + int(self.dot_rows(np.array([value]))[0]) // 4


def round_up(value: float) -> int:
    """To the next of 10, 20, 50, 100 …, so that an axis holds still while the data grows."""
    scale = 10
    while 5 * scale < value:
        scale *= 10
    return next(step * scale for step in (1, 2, 5) if step * scale >= value)


def merit_range(world: World, best: float | None, values: Floats) -> tuple[float, float]:
    """For an axis of success rates or returns. The disasters of the first episodes fall off its bottom."""
    values = values[np.isfinite(values)]
    if world.counts_successes:
        return 0, min(1.0, max(1.15 * (best or 0), values.max(initial=0))) or 1.0
    high = max(values.max(initial=-np.inf), -np.inf if best is None else best)
    if not len(values):
        return (-1, 1) if best is None else (best - 1, best)
    return min(max(values.min(), high - 8 * max(1, abs(high))), high - 0.1), high


def _label(value: float, as_percent: bool) -> str:
    return f"{f'{value:.0%}' if as_percent else number(value, _LABEL_WIDTH, 2):>{_LABEL_WIDTH}}"


def draw_axes(
    canvas: Canvas, box: Region, x_max: float, span: tuple[float, float], as_percent: bool, unit: str = "episodes"
) -> Axes:
    look = canvas.look
    area = box.shrink((0, 0, 1, _LABEL_WIDTH + 1))
    for y in area.line_range:
        canvas.put(area.x - 1, y, "│", look.rule)
    canvas.put(box.x, area.bottom - 1, _label(span[0], as_percent), look.dim)
    canvas.put(box.x, area.y, _label(span[1], as_percent), look.dim)
    canvas.put(area.x - 1, area.bottom, "└" + "─" * area.width, look.rule)
    end = f" {count(x_max)} {unit}"
    canvas.put(area.right - len(end), area.bottom, end, look.dim)
    return Axes(area, x_max, *span)


def draw_level(canvas: Canvas, axes: Axes, value: float, as_percent: bool) -> None:
    """A dotted line across, for what is aimed at."""
    canvas.put(axes.area.x - _LABEL_WIDTH - 1, axes.row_of(value), _label(value, as_percent), canvas.look.good)
    draw_line(canvas, axes, np.array([0, axes.x_max]), np.array([value, value]), canvas.look.good, dotted=True)


def draw_line(canvas: Canvas, axes: Axes, xs: Ints, ys: Floats, style: Style, *, dotted: bool = False) -> None:
    """Points that are not finite are skipped. A later line hides an earlier one in the cells they share."""
    is_finite = np.isfinite(ys)
    if not is_finite.any() or not axes.area:
        return
    left, top, width, height = axes.area
    columns = np.linspace(0, axes.x_max, 2 * width)
    rows = axes.dot_rows(np.interp(columns, xs[is_finite], ys[is_finite]))
    before = np.concatenate([rows[:1], rows[:-1]])
    ladder = np.arange(4 * height)[:, np.newaxis]
    # Each column reaches up or down to its neighbour, so that a steep line has no gaps.
    dots = (ladder == rows) | ((ladder > np.minimum(rows, before)) & (ladder < np.maximum(rows, before)))
    dots &= columns <= xs[is_finite][-1]
    if dotted:
        dots[:, 1::2] = False
    cells = np.einsum("yaxb,ab->yx", dots.reshape(height, 4, width, 2), _DOT_BITS)
    for (y, x), bits in zip(np.argwhere(cells).tolist(), cells[cells > 0].tolist(), strict=True):
        canvas.put(left + x, top + y, chr(_BRAILLE + bits), style)


def draw_band(canvas: Canvas, axes: Axes, xs: Ints, bounds: Floats, style: Style) -> None:
    """A shade between two curves."""
    if not (is_finite := np.isfinite(bounds).all(axis=0)).any() or not axes.area:
        return
    columns = np.linspace(0, axes.x_max, axes.area.width)
    bottoms, tops = (axes.dot_rows(np.interp(columns, xs[is_finite], bound[is_finite])) // 4 for bound in bounds)
    for x in np.flatnonzero(columns <= xs[-1]).tolist():
        for y in range(tops[x], bottoms[x] + 1):
            canvas.put(axes.area.x + x, axes.area.y + y, "░", style)


def mark_ends(canvas: Canvas, axes: Axes, curves: dict[int, tuple[Ints, Floats]]) -> None:
    """Each curve's number at its end. Numbers that would collide are stacked in the order of their values."""
    by_column = defaultdict(list)
    for index, (xs, ys) in curves.items():
        if np.isfinite(ys[-1]) and axes.area:
            by_column[axes.area.x + int(xs[-1] / (axes.x_max or 1) * axes.area.width)].append((-ys[-1], index))
    for x, ends in by_column.items():
        y = axes.area.y - 1
        for place, (negated, index) in enumerate(sorted(ends)):
            y = max(y + 1, min(axes.row_of(-negated), axes.area.bottom - len(ends) + place))
            canvas.put(x, y, str(index + 1), canvas.look.series(index))


def mark_floor(canvas: Canvas, axes: Axes, values: Floats) -> None:
    """Say so where lower values are drawn on the bottom line."""
    if (values < axes.y_min).any():
        label = f"<{number(axes.y_min, _LABEL_WIDTH - 1, 0)}"
        canvas.put(axes.area.x - _LABEL_WIDTH - 1, axes.area.bottom - 1, label.rjust(_LABEL_WIDTH), canvas.look.dim)
