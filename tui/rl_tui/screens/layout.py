"""Where each panel of the main screen goes."""

from math import ceil

from textual.geometry import Region, Size

from rl_tui.views.panels import Frame
from rl_tui.widgets.inspector import STATE_ROWS
from rl_tui.widgets.picture import picture_width
from rl_tui.widgets.placing import Placing
from rl_tui.widgets.q_table import HEADING_ROWS
from rl_tui.widgets.texts import caption_height
from rl_tui_agents.worlds.grids import Grid

SMALLEST = Size(80, 20)
_SIDE_WIDTH = 39  # the least that the table needs

_CURVES = Size(30, 7)  # the least for the chart of agents side by side

Layout = dict[str, Region]


def beside_lake(grid: Grid, area: Region) -> tuple[Region, Region]:
    """The lake's part of an area, and what is left on its right."""
    room = min(area.width - _SIDE_WIDTH, area.width * 70 // 100)
    lake_width = max(Placing.fitting(grid, room, area.height).panel_width, SMALLEST.width - _SIDE_WIDTH)
    lake, side = area.split_vertical(lake_width)
    return lake, side.shrink((0, 0, 0, side.width > _SIDE_WIDTH))


def is_wide(grid: Grid, area: Region) -> bool:
    """Whether the grid gets larger tiles above the other panels than beside them."""
    if grid.width < 2.5 * grid.height or grid.height >= area.height - STATE_ROWS:
        return False
    above = Placing.fitting(grid, *above_and_below(grid, area)[0].size)
    return above.shows_all(grid) and above.across > Placing.fitting(grid, *beside_lake(grid, area)[0].size).across


def above_and_below(grid: Grid, area: Region) -> tuple[Region, Region]:
    placing = Placing.fitting(grid, area.width, min(area.height - STATE_ROWS, area.height * 60 // 100))
    return area.split_horizontal(min(1 + placing.down * len(placing.rows), area.height - STATE_ROWS))


def lay_out(size: Size, frame: Frame) -> Layout:
    width, height = size
    roomy = height >= 36
    top, update_height = (2, 6) if roomy else (1, 4)
    layout = {
        "title": Region(0, 0, width, 1),
        "status": Region(0, height - 2, width, 1),
        "keys": Region(0, height - 1, width, 1),
    }
    body = Region(0, top, width, height - top - 2)
    if frame.caption and not (frame.inspector and not roomy):
        body, layout["caption"] = body.split_horizontal(-caption_height(width))
    if len(frame.agents) > 1 and not frame.inspector:
        return layout | _side_by_side(body, frame)
    middle, layout["update"] = body.split_horizontal(-update_height)
    layout |= _lay_out_middle(middle, frame, roomy)
    if frame.output.lines and not frame.inspector:
        figures = 2 if layout["success"].height < 14 else layout["success"].height // 2
        layout["success"], layout["output"] = layout["success"].split_horizontal(figures)
    if frame.inspector:
        state_rows = STATE_ROWS + min(frame.world.n_actions, 6) - 4
        if layout["success"].height >= state_rows + 10:
            layout["state"], layout["cell"] = layout.pop("success").split_horizontal(state_rows)
        else:
            layout["state"] = layout.pop("success")
            layout["cell"] = layout.pop("update")
    return layout


def _lay_out_middle(area: Region, frame: Frame, roomy: bool) -> Layout:
    world = frame.world
    grid = world.grid
    if grid and is_wide(grid, area):
        lake, below = above_and_below(grid, area)
        table, success = below.shrink((0, 0, roomy, 1)).split_vertical(area.width // 2 - 1)
        return {"lake": lake, "table": table, "success": success.shrink((0, 0, 0, 1))}
    if grid:
        name = "lake"
        scene, side = beside_lake(grid, area)
    else:
        name = "picture"
        scene, side = area.split_vertical(min(picture_width(frame.agents[0].world), area.width - _SIDE_WIDTH))
    table_rows = HEADING_ROWS + len(world.playable) * len(frame.table.tables)
    table_height = min(
        table_rows + roomy,
        max(
            min(9, area.height - (6 if len(frame.table.tables) == 1 else 4)),
            area.height * (35 if frame.inspector else 55) // 100,
        ),
    )
    if frame.inspector:
        table_height = min(table_height, area.height - STATE_ROWS - min(world.n_actions, 6) + 4)
    table, success = (part.shrink((0, 0, roomy, 0)) for part in side.split_horizontal(table_height))
    return {name: scene, "table": table, "success": success}


def _side_by_side(area: Region, frame: Frame) -> Layout:
    """Of all the ways to tile them, with the chart below or beside, the one with the largest tiles."""
    grid = frame.world.grid
    count = len(frame.agents)
    ways = []
    for columns in range(count, 0, -1):
        rows = ceil(count / columns)
        below = max(_CURVES.height, area.height * 40 // 100)
        for lakes, curves in (area.split_horizontal(-below), area.split_vertical(-max(_CURVES.width, area.width // 3))):
            width = lakes.width // columns
            height = lakes.height // rows
            placing = Placing.fitting(grid, width, height) if grid else None
            worth = (
                (placing.shows_all(grid), placing.across * placing.down, len(placing.states(grid)))
                if grid and placing
                else (height >= 9, 0, 0)
            )
            places = {
                f"agent {index}": Region(
                    lakes.x + index % columns * width, lakes.y + index // columns * height, width, height
                )
                for index in range(count)
            }
            if placing and rows == 1 and curves.x == 0:  # the chart gets the rows that the lakes leave
                used = min(height, 1 + placing.down * len(placing.rows))
                places = {name: place._replace(height=used) for name, place in places.items()}
                curves = area.split_horizontal(used)[1]
            ways.append((worth, places | {"curves": curves}))
    return max(ways, key=lambda way: way[0])[1]
