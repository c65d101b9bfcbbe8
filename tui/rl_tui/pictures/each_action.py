"""Ways to show every action of a tile at once: a spoke for its chance, or its own number."""

from textual.geometry import Region

from rl_tui.drawing.bitmap import Bitmap
from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.palettes import Paints
from rl_tui.pictures import arrows
from rl_tui.pictures.placing import middle
from rl_tui.pictures.tile import LARGE_HEIGHT, Tile, write_corners
from rl_tui_agents.worlds.grids import DIRECTIONS

SURE = 0.8  # a policy with so likely an action gets an arrow, and no spokes
_LONGEST_SPOKE = 5  # pixels
NUMBER_WIDTH = 5


def paint_spokes(bitmap: Bitmap, pixels: Region, chances: dict[str, float], paints: Paints) -> None:
    """Paint a spoke from the middle of a tile for each arrow, as long as its action is likely."""
    x, y = middle(pixels)
    longest = min(_LONGEST_SPOKE, min(pixels.size) // 2)
    for arrow, chance in chances.items():
        length = min(longest, round(chance / SURE * (longest + 1)))
        dx, dy = DIRECTIONS[arrow]
        bitmap.line((x, y), (x + dx * length, y + dy * length), paints.faint_ink)
    bitmap.fill(x, y, 1, 1, paints.grey)


def has_room_for_numbers(box: Region) -> bool:
    """Return whether a tile can hold a number on each side of its arrow."""
    return box.width >= 3 * NUMBER_WIDTH + 2 and box.height >= LARGE_HEIGHT


def write_numbers(canvas: Canvas, tile: Tile, numbers: dict[str, str], has_spokes: bool) -> None:
    """Write each arrow's number on that side of the tile, and the best arrows between them."""
    look = canvas.look
    box = tile.box
    x, y = middle(box)
    if tile.arrows and not has_spokes:
        between = box.shrink((1, NUMBER_WIDTH + 1, 1, NUMBER_WIDTH + 1))
        arrows.write_across(canvas, between, tile.arrows, look.on(tile.shade, bold=True))
    for arrow, text in numbers.items():
        dx, dy = DIRECTIONS[arrow]
        left = {-1: box.x + 1, 0: x - len(text) // 2, 1: box.right - 1 - len(text)}[dx]
        top = {-1: box.y, 0: y, 1: box.bottom - 1}[dy]
        canvas.put(left, top, text, look.on(tile.shade, bold=arrow in tile.arrows))
    write_corners(canvas, tile)
