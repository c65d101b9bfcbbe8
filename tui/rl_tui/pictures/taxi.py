"""Taxi's town. Each square shows the state that the taxi would be in there, with this passenger and destination."""

from functools import cache

from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.look import Look
from rl_tui.pictures.floor import Floor
from rl_tui.pictures.overlays import Overlay
from rl_tui.pictures.picture import Heading
from rl_tui.pictures.tile import Tile, write_centred, write_tile
from rl_tui.pictures.tiled_picture import TiledPicture
from rl_tui.pictures.world_view import WorldView
from rl_tui_agents.planning.routes import Hop, chosen_action
from rl_tui_agents.worlds.grids import DIRECTIONS, Grid
from rl_tui_agents.worlds.taxi import SIDE, STANDS, Town, Trip, town_states
from rl_tui_agents.worlds.world import World

_SQUARES = Grid("Town", ("F" * SIDE,) * SIDE)
_DEEDS = {"P": "pick", "D": "drop"}


class TaxiPicture(TiledPicture):
    """Five squares by five, with the walls, the stands, the passenger and the taxi."""

    _trip = Trip(0, 0, 0, 0)  # the one last drawn

    @staticmethod
    def suits(world: World) -> bool:
        return isinstance(world.naming, Town)

    @property
    def grid(self) -> Grid:
        return _SQUARES

    @property
    def _town(self) -> Town:
        assert isinstance(self.world.naming, Town)
        return self.world.naming

    def split(self, area: Region, side_width: int = 0, rendering: str = "") -> tuple[Region, Region]:
        """The table has six actions and long names, so it needs more room than usual."""
        return super().split(area, side_width or (64 if area.width >= 110 else 49))

    def wants_state_line(self, height: int) -> bool:
        return True

    def states_on_scale(self, view: WorldView) -> list[int]:
        return _states_of(Trip.of(view.focus))

    def state_at(self, x: int, y: int) -> int | None:
        square = self.tile_at(x, y)
        return None if square is None else _states_of(self._trip)[square]

    def draw(self, canvas: Canvas, view: WorldView, overlay: Overlay) -> Heading:
        look = canvas.look
        self._trip = Trip.of(view.focus)
        taxi = self._trip.row * SIDE + self._trip.column
        states = _states_of(self._trip)
        floor = Floor(canvas, self.place_tiles(canvas, taxi))
        floor.lay({square: overlay.shade(states[square]) for square in floor.boxes})
        floor.lay_route(self._route(taxi, states, overlay), self.series)
        floor.ring(taxi, look.paints.accent)
        floor.paint()
        stands = {row * SIDE + column: stand for stand, (row, column) in enumerate(self._town.stands)}
        for square, box in floor.boxes.items():
            shade = floor.shades[square]
            best = overlay.arrows(states[square], self.world.symbols)
            if best in _DEEDS and box.width >= len(_DEEDS[best]):
                write_centred(canvas, box, _DEEDS[best], look.on(shade, bold=True))
            else:
                write_tile(canvas, Tile(box, shade, best))
            if square in stands:
                canvas.put(box.x, box.bottom - 1, *self._sign(stands[square], box, look))
            if square == taxi:
                canvas.put(box.right - 1, box.y, "@", look.on(shade, bold=True) if floor.has_rings else look.agent)
            if divmod(square, SIDE) in self._town.walls:
                _write_wall(canvas, box, floor.has_gaps)
        return Heading(_SQUARES.name)

    def _sign(self, stand: int, box: Region, look: Look) -> Piece:
        """Return a stand's letter, with a word or a mark where the passenger waits (*) and at the destination (!)."""
        letter = STANDS[stand]
        if stand == self._trip.passenger:
            word, mark, style = "rider", "*", look.written
        elif stand == self._trip.destination:
            word, mark, style = "goal", "!", look.won
        else:
            return letter, look.badge
        if box.width >= 7 and box.height > 1:
            return f"{letter} {word}".center(box.width), style
        return (letter + mark if box.height > 1 else mark), style

    def _route(self, square: int, states: list[int], overlay: Overlay) -> list[Hop]:
        """Return the way from a square along the arrows, until they stop, meet a wall, pick up or drop off."""
        route: dict[int, Hop] = {}
        while square not in route and (action := chosen_action(overlay.marked, states[square])) is not None:
            arrow = self.world.symbols[action]
            if arrow not in DIRECTIONS:
                break
            onward = _SQUARES.neighbour(square, arrow)
            if arrow in "←→" and divmod(min(square, onward), SIDE) in self._town.walls:
                break
            route[square] = Hop(square, onward)
            square = onward
        return list(route.values())


@cache
def _states_of(trip: Trip) -> list[int]:
    """Return for each square the state in which the taxi is there, with the trip's passenger and destination."""
    return list(town_states(trip.passenger, trip.destination).ravel().tolist())


def _write_wall(canvas: Canvas, box: Region, has_gaps: bool) -> None:
    """Draw a wall on the right of a square."""
    for y in range(box.y - 1, box.bottom) if has_gaps else box.line_range:
        canvas.put(box.right if has_gaps else box.right - 1, y, "┃", canvas.look.strong)
