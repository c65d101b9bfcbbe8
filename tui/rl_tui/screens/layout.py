"""Where each panel of the main screen goes."""

from textual.geometry import Region, Size

from rl_tui.control.frame import Frame
from rl_tui.widgets.inspector import STATE_ROWS
from rl_tui.widgets.lake import Grid
from rl_tui.widgets.q_table import HEADING_ROWS
from rl_tui_agents.worlds.world import World

SMALLEST = Size(80, 20)
_SIDE_WIDTH = 39  # the least that the table needs

Layout = dict[str, Region]


def beside_lake(world: World, area: Region) -> tuple[Region, Region]:
    """The lake's part of an area, and what is left on its right."""
    room = min(area.width - _SIDE_WIDTH, area.width * 70 // 100)
    lake_width = max(Grid.fitting(world, room, area.height).panel_width(world), SMALLEST.width - _SIDE_WIDTH)
    lake, side = area.split_vertical(lake_width)
    return lake, side.shrink((0, 0, 0, side.width > _SIDE_WIDTH))


def lay_out(size: Size, frame: Frame) -> Layout:
    (width, height), world = size, frame.world
    roomy = height >= 36
    top, update_height = (2, 6) if roomy else (1, 4)
    middle = height - top - update_height - 2
    lake, beside = beside_lake(world, Region(0, top, width, middle))
    side = beside.x
    table_rows = HEADING_ROWS + len(world.playable) * len(frame.tables)
    table_height = min(table_rows + roomy, max(9, middle * (35 if frame.inspection else 55) // 100))
    if frame.inspection:
        table_height = min(table_height, middle - STATE_ROWS)
    below_table = Region(side, top + table_height, width - side, middle - table_height - roomy)
    layout = {
        "title": Region(0, 0, width, 1),
        "lake": lake,
        "table": Region(side, top, width - side, table_height - roomy),
        "success": below_table,
        "update": Region(0, top + middle, width, update_height),
        "status": Region(0, height - 2, width, 1),
        "keys": Region(0, height - 1, width, 1),
    }
    if frame.inspection and below_table.height >= STATE_ROWS + 10:
        layout["state"], layout["cell"] = layout.pop("success").split_horizontal(STATE_ROWS)
    elif frame.inspection:
        layout["state"], layout["cell"] = layout.pop("success"), layout.pop("update")
    return layout
