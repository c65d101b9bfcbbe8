"""The painted layer of a picture of tiles: their shades, the route between them, and rings round them."""

from collections.abc import Iterable

from textual.geometry import Region

from rl_tui.drawing.bitmap import Bitmap
from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import pen
from rl_tui.pictures.placing import Placing, middle
from rl_tui_agents.planning.routes import Hop


class Floor:
    """Tiles in their shades. Lay them, add the route and the rings, `paint`, and only then write on them."""

    def __init__(self, canvas: Canvas, placing: Placing) -> None:
        self._canvas = canvas
        self._placing = placing
        self.bitmap = Bitmap(canvas)
        self.boxes = placing.boxes()
        self.shades: dict[int, str] = {}
        self.has_gaps = placing.has_gaps
        self.has_rings = placing.has_gaps and canvas.look.has_pixels

    def lay(self, shades: dict[int, str]) -> None:
        """Lay the tiles, in these shades."""
        self.shades = shades
        for tile, shade in shades.items():
            self.bitmap.fill(*self._placing.pixels(self.boxes[tile]), shade)

    def lay_route(self, route: Iterable[Hop], series: int) -> None:
        """Draw a line from tile to tile, in the colour of that series and in grey where it takes a slip.

        It passes under each tile, and so shows only in the gaps. Where it has no pixels, see `write_route`.
        """
        look = self._canvas.look
        paint = look.series_paint(series)
        if self._has_pixels_for_route and (hops := self._in_view(route)):
            for state, next_state, is_slip in hops:
                self.bitmap.line(self._stop(state), self._stop(next_state), look.paints.grey if is_slip else paint)
            for tile, shade in self.shades.items():
                self.bitmap.fill(*self._clear_part(self.boxes[tile]), shade)

    def write_route(self, route: Iterable[Hop], series: int) -> None:
        """Light the arrows on a route that has no pixels, and join those in a row. This comes after all writing."""
        if self._has_pixels_for_route:
            return
        canvas, look = self._canvas, self._canvas.look
        paint = look.series_paint(series)
        lit = pen(look.paper, paint) if look.has_colour else look.cursor
        for state, next_state, _ in self._in_view(route):
            (x, y), (next_x, next_y) = middle(self.boxes[state]), middle(self.boxes[next_state])
            canvas.styles[y][x] = lit
            for between in range(min(x, next_x) + 1, max(x, next_x)) if y == next_y else ():
                if canvas.characters[y][between] == " ":
                    shade = self.shades[state if abs(between - x) < abs(between - next_x) else next_state]
                    canvas.put(between, y, "-" if look.ascii_only else "━", pen(paint, shade))

    def _in_view(self, route: Iterable[Hop]) -> list[Hop]:
        return [hop for hop in route if hop.state in self.boxes and hop.next_state in self.boxes]

    @property
    def _has_pixels_for_route(self) -> bool:
        """Whether a line fits between the tiles, or else above every row of arrows."""
        placing = self._placing
        has_room = placing.has_gaps or (placing.down > 1 and placing.top > 0)
        return has_room and not self._canvas.look.ascii_only

    def _stop(self, tile: int) -> tuple[int, int]:
        """Return the pixel of a tile through which a route goes. Without gaps, that is just above its arrow."""
        box = self.boxes[tile]
        return middle(box)[0], 2 * (box.y + box.height // 2) - (0 if self.has_gaps else 1)

    def _clear_part(self, box: Region) -> Region:
        """Return the pixels of a tile that a route leaves clear."""
        return self._placing.pixels(box) if self.has_gaps else Region(box.x, 2 * box.y, box.width, 2 * box.height)

    def label_width(self, tile: int) -> int:
        """Return the most cells that a tile's label may take, if it is not to touch its neighbour's."""
        return self.boxes[tile].width - (0 if self.has_gaps else 1)

    def ring(self, tile: int, paint: str) -> None:
        """Draw a ring round a tile, if the tiles have gaps and the terminal has pixels."""
        if self.has_rings and tile in self.boxes:
            self.bitmap.frame(*self._placing.pixels(self.boxes[tile]), paint)

    def paint(self) -> None:
        """Put it all on the canvas. Without colour, a cross marks each tile's corner."""
        self.bitmap.paint()
        if self.has_gaps and not self._canvas.look.has_colour:
            for box in self.boxes.values():
                for x in (box.x - 1, box.right):
                    self._canvas.put(x, box.y - 1, "+", self._canvas.look.rule)

    def write_brackets(self, tile: int) -> None:
        """Mark the cursor's tile where it cannot have a ring."""
        if not self.has_rings and tile in self.boxes:
            box = self.boxes[tile]
            for y in box.line_range:
                self._canvas.put(box.x - 1, y, "[", self._canvas.look.cursor)
                self._canvas.put(box.right, y, "]", self._canvas.look.cursor)
