"""Where each panel goes, on the main screen and in the planning view."""

from math import ceil

from textual.geometry import Region, Size

from rl_tui.drawing.look import Look
from rl_tui.panels import caption, inspector, message, planning, scores
from rl_tui.panels.caption import ROOMY, CaptionView
from rl_tui.panels.frame import Frame
from rl_tui.panels.message import MessageView
from rl_tui.panels.registry import PANELS, Place
from rl_tui.pictures.picture import TABLE_WIDTH, Fit
from rl_tui.pictures.registry import picture_of
from rl_tui.pictures.tiled_picture import FLAT
from rl_tui.session.demonstration import Demonstration
from rl_tui_agents.experience.steps import StepKind

SMALLEST = Size(80, 20)
_LEAST_BODY_ROWS = 5
_LEAST_CURVES = Size(30, 7)  # for the chart of agents side by side
_ROWS_FOR_FIGURES = 2  # of those agents, without the chart
_EPISODES_FOR_A_CHART = 5
_WIDTH_FOR_A_MARGIN = 44  # beside the world
_SMALL_TABLE = 12  # rows

Layout = dict[str, Region]


def stack(area: Region, top: dict[str, int], bottom: dict[str, int]) -> tuple[Layout, Region]:
    """Give each named panel its rows at the area's top or bottom. Return their places, and what is left between.

    The lowest panels come first. One that would leave too little between is left out.
    """
    layout = {}
    for name, rows in top.items():
        layout[name], area = area.split_horizontal(rows)
    for name, rows in reversed(bottom.items()):
        if 0 < rows <= area.height - _LEAST_BODY_ROWS:
            area, layout[name] = area.split_horizontal(-rows)
    return layout, area


def in_halves(area: Region) -> tuple[Region, Region]:
    left, right = area.split_vertical(area.width // 2 - 1)
    return left, right.shrink((0, 0, 0, 2 if area.width > 100 else 1))


def with_margin(side: Region) -> Region:
    """Return the area beside the world, with a column of space on either hand if it can spare them."""
    if side.width < _WIDTH_FOR_A_MARGIN:
        return side
    return side.shrink((0, 1, 0, 1 if side.x > 1 else 0))


def _rows_wanted(frame: Frame, place: Place, room: Size, look: Look) -> dict[str, int]:
    views = {name: frame.views[name] for name, kind in PANELS.items() if kind.place == place}
    return {name: PANELS[name].rows(view, room, look) for name, view in views.items() if view is not None}


def lay_out(size: Size, frame: Frame, look: Look, is_on_table: bool = False, has_large_chart: bool = False) -> Layout:
    top, bottom = (_rows_wanted(frame, place, size, look) for place in (Place.TOP, Place.BOTTOM))
    if frame.caption and frame.caption.shown.is_slide:
        layout, slide = stack(size.region, {}, {"message": bottom["message"], "keys": 1})
        return layout | {"caption": slide}
    layout, body = stack(size.region, top, bottom | {"keys": 1})
    gap = 1 if size.height >= ROOMY else 0
    if frame.views["curves"]:
        return layout | _side_by_side(body.shrink((gap, 0, 0, 0)), frame)
    body = body.shrink((gap, 0, gap, 0))
    picture = picture_of(frame.world)
    if picture.wants_state_line(body.height):
        layout["where"], body = body.split_horizontal(1)
    layout["world"], side = picture.split(body, rendering=frame.agents[0].world.picture)
    side = with_margin(side)
    if frame.inspector:
        return layout | _inspector(side, frame, is_on_table)
    return layout | _beside_the_world(side, frame, look, has_large_chart)


def _beside_the_world(area: Region, frame: Frame, look: Look, has_large_chart: bool) -> Layout:
    has_scores = frame.update.step_kind == StepKind.MOVE  # else no rewards were seen
    is_in_halves = area.x <= 1 and has_scores and not has_large_chart  # under a wide picture
    table, column = in_halves(area) if is_in_halves else (area, area)
    layout, column = stack(column, {}, _rows_wanted(frame, Place.SIDE, column.size, look))
    if not has_scores:
        return layout | {"table": column}
    if has_large_chart:
        return layout | {"scores": column}
    if not is_in_halves:
        table, column = column.split_horizontal(_table_height(column.height, frame))
        column = column.shrink((1 if column.height >= 12 else 0, 0, 0, 0))
    return layout | {"table": table, "scores": column}


def _table_height(height: int, frame: Frame) -> int:
    """Return the table's share of these rows. A small one is shown whole, even if the scores then get one line."""
    rows = len(frame.world.playable) * len(frame.table.tables)
    spare = height - rows
    least_spare = 2 + scores.CHART_ROWS if frame.agents[0].scores.trouble else 2
    if spare >= least_spare and (rows <= _SMALL_TABLE or spare >= _SMALL_TABLE):
        return rows + (2 if spare >= 2 * scores.CHART_ROWS else 1)
    return max(min(10, height - scores.CHART_ROWS), height * 55 // 100)


def _inspector(area: Region, frame: Frame, is_on_table: bool) -> Layout:
    """Return the inspector's places. Where room is short, the table is there only while the cursor is on it."""
    if area.x <= 1:
        left, right = in_halves(area)
        return {"state": left, "table" if is_on_table else "cell": right}
    layout = {}
    rows = min(area.height - 3, inspector.rows_wanted(frame.world))
    is_tall = area.height >= rows + 18
    if is_tall or (is_on_table and area.height > 8):
        layout["table"], area = area.split_horizontal(max(5, area.height * 30 // 100))
        area = area.shrink((1 if is_tall else 0, 0, 0, 0))
    if area.height < rows + 3:
        return layout | {"state": area}
    layout["state"], layout["cell"] = area.split_horizontal(rows)
    return layout


def _side_by_side(area: Region, frame: Frame) -> Layout:
    """Return the places of the agents, with their chart below or beside them.

    Early in a lesson, the chart is nearly empty. It then gives way, if the pictures would be cut or their tiles flat.
    """
    splits = [area.split_vertical(-max(_LEAST_CURVES.width, area.width // 3))]
    if area.height > _LEAST_CURVES.height:
        splits[:0] = [
            area.split_horizontal(-max(_LEAST_CURVES.height, area.height * share // 100)) for share in (40, 28)
        ]
    fit, layout = _largest_pictures(area, frame, splits)
    is_cramped = not fit.is_whole or fit.detail[:1] == (FLAT,)
    if is_cramped and frame.caption and frame.agents[0].scores.episodes < _EPISODES_FOR_A_CHART:
        _, layout = _largest_pictures(area, frame, [*splits, area.split_horizontal(-_ROWS_FOR_FIGURES)])
    return layout


def _largest_pictures(area: Region, frame: Frame, splits: list[tuple[Region, Region]]) -> tuple[Fit, Layout]:
    """Return the best way to tile the agents. Each split has the room for them all, and that for their chart."""
    picture = picture_of(frame.world)
    count = len(frame.agents)
    ways = []
    for columns in range(count, 0, -1):
        rows = ceil(count / columns)
        for worlds, curves in splits:
            width, height = worlds.width // columns, worlds.height // rows
            fit = picture.fit(Size(width, height))
            if curves.x == 0:  # the chart gets the rows that the pictures leave, but for one under each
                height = min(height, fit.height + 1)
            layout = {
                f"agent {index}": Region(index % columns * width, area.y + index // columns * height, width, height)
                for index in range(count)
            }
            layout["curves"] = (curves if curves.x else area.split_horizontal(rows * height)[1]).shrink((0, 1, 0, 0))
            ways.append((fit, layout))
    return max(ways, key=lambda way: (way[0].is_whole, way[0].detail))


def lay_out_planning(
    size: Size, view: Demonstration, notice: MessageView, shown: CaptionView | None, look: Look
) -> Layout:
    gap = 1 if size.height >= ROOMY else 0
    bottom = {
        "account": planning.ACCOUNT_ROWS + gap,
        "message": message.rows(notice, size, look) if notice.notice or gap else 0,
        "caption": caption.rows(shown, size, look) if shown else 0,
        "keys": 1,
    }
    layout, body = stack(size.region, {"title": 1}, bottom)
    body = body.shrink((gap, 0, gap, 0))
    side = body.shrink((0, 0, 0, 1))
    picture = picture_of(view.world)
    if picture.has_overlays:
        layout["world"], side = picture.split(body, side_width=TABLE_WIDTH)
    side = with_margin(side)
    if side.x <= 1:  # under a wide picture
        values, chart = in_halves(side)
        return layout | {"values": values, "chart": chart}
    most_rows = max(2, min(side.height - 5, max(9, side.height // 2)))
    values, chart = side.split_horizontal(min(planning.values_rows(view, side.width), most_rows))
    return layout | {"values": values, "chart": chart.shrink((gap, 0, 0, 0))}
