"""Where each panel of the main screen goes."""

from math import ceil

from textual.geometry import Region, Size

from rl_tui.control.frame import Frame
from rl_tui.widgets.caption import caption_height
from rl_tui.widgets.grid import Grid
from rl_tui.widgets.inspector import STATE_ROWS
from rl_tui.widgets.picture import picture_width
from rl_tui.widgets.q_table import HEADING_ROWS
from rl_tui_agents.worlds.world import World

SMALLEST = Size(80, 20)
_SIDE_WIDTH = 39  # the least that the table needs

_RACE = Size(30, 7)  # the least for the chart of agents side by side

Layout = dict[str, Region]


def beside_lake(world: World, area: Region) -> tuple[Region, Region]:
    """The lake's part of an area, and what is left on its right."""
    room = min(area.width - _SIDE_WIDTH, area.width * 70 // 100)
    lake_width = max(Grid.fitting(world, room, area.height).panel_width, SMALLEST.width - _SIDE_WIDTH)
    lake, side = area.split_vertical(lake_width)
    return lake, side.shrink((0, 0, 0, side.width > _SIDE_WIDTH))


def is_wide(world: World, area: Region) -> bool:
    """Whether the grid gets larger tiles above the other panels than beside them."""
    if not world.rows or world.width < 2.5 * len(world.rows) or len(world.rows) >= area.height - STATE_ROWS:
        return False
    above = Grid.fitting(world, *above_and_below(world, area)[0].size)
    return (
        above.shows_all(world)
        and above.across > Grid.fitting(world, *beside_lake(world, area)[0].size).across
    )


def above_and_below(world: World, area: Region) -> tuple[Region, Region]:
    grid = Grid.fitting(world, area.width, min(area.height - STATE_ROWS, area.height * 60 // 100))
    return area.split_horizontal(min(1 + grid.down * len(grid.rows), area.height - STATE_ROWS))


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
    if frame.page and not (frame.inspection and not roomy):
        body, layout["caption"] = body.split_horizontal(-caption_height(width))
    if frame.rivals and not frame.inspection:
        return layout | _side_by_side(body, frame)
    middle, layout["update"] = body.split_horizontal(-update_height)
    layout |= _lay_out_middle(middle, frame, roomy)
    if frame.output and not frame.inspection:
        figures = 2 if layout["success"].height < 14 else layout["success"].height // 2
        layout["success"], layout["output"] = layout["success"].split_horizontal(figures)
    if frame.inspection:
        state_rows = STATE_ROWS + min(frame.world.n_actions, 6) - 4
        if layout["success"].height >= state_rows + 10:
            layout["state"], layout["cell"] = layout.pop("success").split_horizontal(state_rows)
        else:
            layout["state"], layout["cell"] = layout.pop("success"), layout.pop("update")
    return layout


def _lay_out_middle(area: Region, frame: Frame, roomy: bool) -> Layout:
    world = frame.world
    if is_wide(world, area):
        lake, below = above_and_below(world, area)
        table, success = below.shrink((0, 0, roomy, 1)).split_vertical(area.width // 2 - 1)
        return {"lake": lake, "table": table, "success": success.shrink((0, 0, 0, 1))}
    if world.rows:
        name, (scene, side) = "lake", beside_lake(world, area)
    else:
        name, (scene, side) = (
            "picture",
            area.split_vertical(min(picture_width(frame), area.width - _SIDE_WIDTH)),
        )
    table_rows = HEADING_ROWS + len(world.playable) * len(frame.tables)
    table_height = min(
        table_rows + roomy,
        max(
            min(9, area.height - (6 if len(frame.tables) == 1 else 4)),
            area.height * (35 if frame.inspection else 55) // 100,
        ),
    )
    if frame.inspection:
        table_height = min(table_height, area.height - STATE_ROWS - min(world.n_actions, 6) + 4)
    table, success = (part.shrink((0, 0, roomy, 0)) for part in side.split_horizontal(table_height))
    return {name: scene, "table": table, "success": success}


def _side_by_side(area: Region, frame: Frame) -> Layout:
    """Of all the ways to tile them, with the chart below or beside, the one with the largest tiles."""
    world, count = frame.world, len(frame.agents)
    ways = []
    for columns in range(count, 0, -1):
        rows, below = ceil(count / columns), max(_RACE.height, area.height * 40 // 100)
        for lakes, race in (
            area.split_horizontal(-below),
            area.split_vertical(-max(_RACE.width, area.width // 3)),
        ):
            width, height = lakes.width // columns, lakes.height // rows
            grid = Grid.fitting(world, width, height) if world.rows else None
            worth = (
                (grid.shows_all(world), grid.across * grid.down, len(grid.states(world)))
                if grid
                else (height >= 9, 0, 0)
            )
            places = {
                f"agent {index}": Region(
                    lakes.x + index % columns * width, lakes.y + index // columns * height, width, height
                )
                for index in range(count)
            }
            if grid and rows == 1 and race.x == 0:  # the chart gets the rows that the lakes leave
                used = min(height, 1 + grid.down * len(grid.rows))
                places = {name: place._replace(height=used) for name, place in places.items()}
                race = area.split_horizontal(used)[1]
            ways.append((worth, places | {"race": race}))
    return max(ways, key=lambda way: way[0])[1]
