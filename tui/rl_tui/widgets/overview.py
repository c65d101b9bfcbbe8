"""A large lake as a compact heat map, in which one cell stands for a block of tiles."""

import math
from functools import lru_cache

import numpy as np

from rl_tui.widgets.canvas import Canvas
from rl_tui.widgets.grid import MARGIN
from rl_tui.widgets.overlays import Overlay
from rl_tui_agents.basics import Floats
from rl_tui_agents.worlds.world import World

_SHADES = " .:-=+*#"


class Overview:
    def __init__(self, world: World, width: int, height: int) -> None:
        self._world = world
        self._across, self._down = (
            math.ceil(world.width / (width - MARGIN - 1)),
            math.ceil(len(world.rows) / (height - 1)),
        )

    def state_at(self, world: World, x: int, y: int) -> int | None:
        row, column = (y - 1) * self._down, (x - MARGIN) * self._across
        inside = 0 <= row < len(world.rows) and 0 <= column < world.width
        return row * world.width + column if inside else None

    def draw(self, canvas: Canvas, overlay: Overlay, agent: int) -> None:
        look, world, ramp = canvas.look, self._world, overlay.ramp
        heat = _blocks(world, overlay.heat, self._across, self._down).max(axis=(1, 3))
        shades = np.ceil(heat * (len(ramp if look.has_colour else _SHADES) - 1)).astype(int).tolist()
        for y, row in enumerate(shades, start=1):
            if look.has_colour:
                canvas.styles[y][MARGIN : MARGIN + len(row)] = [ramp[shade] for shade in row]
            else:
                canvas.put(MARGIN, y, "".join(_SHADES[shade] for shade in row), look.text)
        for y, x in _mostly_holes(world, self._across, self._down):
            canvas.put(MARGIN + x, 1 + y, "≈", look.hole)
        marks = [
            (world.first_start, "S", look.cursor),
            (world.tiles.rfind("G"), "G", look.goal),
            (agent, "@", look.agent),
        ]
        for state, mark, style in marks:
            canvas.put(
                MARGIN + state % world.width // self._across,
                1 + state // world.width // self._down,
                mark,
                style,
            )


def _blocks(world: World, values: Floats, across: int, down: int) -> Floats:
    tiles = np.pad(
        values.reshape(-1, world.width), [(0, -len(world.rows) % down), (0, -world.width % across)]
    )
    return tiles.reshape(len(tiles) // down, down, -1, across)


@lru_cache(maxsize=4)
def _mostly_holes(world: World, across: int, down: int) -> list[list[int]]:
    holes = np.array([tile == "H" for tile in world.tiles], float)
    return list(np.argwhere(_blocks(world, holes, across, down).mean(axis=(1, 3)) >= 0.5).tolist())
