"""Where each panel of the main screen goes."""

from textual.geometry import Region, Size

from rl_tui.control.frame import Frame
from rl_tui.widgets.inspector import STATE_ROWS
from rl_tui.widgets.lake import Grid
from rl_tui.widgets.q_table import HEADING_ROWS

SMALLEST = Size(80, 20)
_SIDE_WIDTH = 39  # the least that the table needs

Layout = dict[str, Region]


def lay_out(size: Size, frame: Frame) -> Layout:
    """Empty where the terminal is too small."""
    (width, height), world = size, frame.world
    if width < SMALLEST.width or height < SMALLEST.height:
        return {}
    roomy = height >= 36
    top, update_height = (2, 6) if roomy else (1, 4)
    middle = height - top - update_height - 2
    lake_width = Grid.fitting(world, min(width - _SIDE_WIDTH, width * 70 // 100), middle).panel_width(world)
    lake_width = max(lake_width, SMALLEST.width - _SIDE_WIDTH)
    side = lake_width + (width - lake_width > _SIDE_WIDTH)
    table_rows = HEADING_ROWS + len(world.playable) * len(frame.tables)
    table_height = min(table_rows + roomy, max(9, middle * (35 if frame.inspection else 55) // 100))
    if frame.inspection:
        table_height = min(table_height, middle - STATE_ROWS)
    below_table = Region(side, top + table_height, width - side, middle - table_height - roomy)
    layout = {
        "title": Region(0, 0, width, 1),
        "lake": Region(0, top, lake_width, middle),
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
