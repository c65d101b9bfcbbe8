"""Where each panel of the main screen goes."""

from typing import NamedTuple

from textual.geometry import Region, Size

from rl_tui.widgets.lake import Grid
from rl_tui.widgets.q_table import HEADING_ROWS
from rl_tui_agents.worlds.world import World

SMALLEST = Size(80, 20)
_SIDE_WIDTH = 39  # the least that the table needs


class Layout(NamedTuple):
    title: Region
    lake: Region
    table: Region
    success: Region
    update: Region
    status: Region
    keys: Region


def lay_out(size: Size, world: World, table_rows: int) -> Layout:
    width, height = size
    roomy = height >= 36
    update_height = 6 if roomy else 4
    top = 2 if roomy else 1
    middle = height - top - update_height - 2
    lake_width = Grid.fitting(world, min(width - _SIDE_WIDTH, width * 70 // 100), middle).panel_width(world)
    lake_width = max(lake_width, SMALLEST.width - _SIDE_WIDTH)
    side = lake_width + (width - lake_width > _SIDE_WIDTH)
    table_height = min(HEADING_ROWS + table_rows + roomy, max(9, middle * 55 // 100))
    return Layout(
        title=Region(0, 0, width, 1),
        lake=Region(0, top, lake_width, middle),
        table=Region(side, top, width - side, table_height - roomy),
        success=Region(side, top + table_height, width - side, middle - table_height - roomy),
        update=Region(0, top + middle, width, update_height),
        status=Region(0, height - 2, width, 1),
        keys=Region(0, height - 1, width, 1),
    )
