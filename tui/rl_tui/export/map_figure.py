"""A policy and its values, drawn on the maps of a grid, Blackjack or Taxi."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow, Patch, Rectangle

from rl_tui.export.figures import GREY, INK, action_colour, colour, literal, spell_value
from rl_tui.export.shown_policy import ShownPolicy, end_mark
from rl_tui_agents.basics import Floats
from rl_tui_agents.worlds.grids import DIRECTIONS, TileKind
from rl_tui_agents.worlds.naming import StateMap
from rl_tui_agents.worlds.world import World

_RAMP = ListedColormap(colormaps["Blues"](np.linspace(0.03, 0.9, 256)))
_ALL_TIE = "#f7f7f7"
_NO_VALUE = "#eef1f4"
_MOST_NUMBERED = 13  # tiles along a map's side, for each to show its value
_MOST_MARKED = 32  # and for each to show its action
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}


class _Tile(NamedTuple):
    """A state on a map, and the colour that can be read on it."""

    state: int
    place: tuple[int, int]
    ink: str


def draw(figure: Figure, policy: ShownPolicy, maps: list[StateMap]) -> None:
    """Draw arrows on the values where the actions are moves and there is room. Else give each a map of its own."""
    figure.set_layout_engine("compressed")
    scale = _value_scale(policy, maps)
    if set(policy.world.symbols) & set(DIRECTIONS) and max(maps[0].states.shape) <= _MOST_MARKED:
        _draw_arrows_on_values(figure, policy, maps, scale)
    else:
        _draw_actions_beside_values(figure, policy, maps, scale)
    if policy.v is not None:
        bar = figure.colorbar(scale, ax=figure.axes, label="value", aspect=6 * figure.get_figheight() - 4, pad=0.02)
        bar.outline.set_visible(False)


def _draw_arrows_on_values(figure: Figure, policy: ShownPolicy, maps: list[StateMap], scale: ScalarMappable) -> None:
    height, width = maps[0].states.shape
    across = min(len(maps), 4)
    down = len(maps) // across
    inches = min(0.9, 9 / (across * max(width, height)))  # of a tile
    figure.set_size_inches(across * width * inches + 1.4, down * (height * inches + 0.3) + 0.6)
    has_numbers = len(maps) == 1 and max(width, height) <= _MOST_NUMBERED
    for axes, state_map in zip(figure.subplots(down, across, squeeze=False).flat, maps, strict=True):
        for state, (x, y), ink in _paint(axes, policy.world, state_map, _value_colours(policy, scale)):
            if not policy.world.can_act_in(state):
                _name_tile(axes, policy.world, state, x, y, ink, size=min(13, 24 * inches))
            elif has_numbers and policy.v is not None:
                axes.text(x, y + 0.3, spell_value(policy.v[state]), color=ink, size=min(10.5, 13 * inches), **_CENTRED)
                _draw_best_actions(axes, policy, state, x, y - 0.12, ink, reach=0.23)
            else:
                _draw_best_actions(axes, policy, state, x, y, ink, reach=0.34)
        _draw_landmarks(axes, policy.world, state_map)


def _draw_actions_beside_values(
    figure: Figure, policy: ShownPolicy, maps: list[StateMap], scale: ScalarMappable
) -> None:
    world = policy.world
    height, width = maps[0].states.shape
    across = 1 if policy.v is None else 2
    figure.set_size_inches(4.7 * across + 1, len(maps) * (np.clip(4.2 * height / width, 1, 7) + 0.6) + 0.8)
    choices = list(map(policy.choice_in, range(world.n_states)))
    by_action = to_rgba_array([_ALL_TIE if action is None else action_colour(action) for action in choices])
    has_room = max(width, height) <= _MOST_NUMBERED
    for panels, state_map in zip(figure.subplots(len(maps), across, squeeze=False), maps, strict=True):
        of_what = f": {state_map.title.lower()}" if state_map.title else ""
        tiles = _paint(panels[0], world, state_map._replace(title=f"Policy{of_what}"), by_action)
        for state, place, ink in tiles if has_room else ():
            symbol = "" if choices[state] is None else world.symbols[policy.actions[state]]
            panels[0].text(*place, symbol, color=ink, size=9, **_CENTRED)
        if policy.v is not None:
            tiles = _paint(
                panels[1], world, state_map._replace(title=f"Values{of_what}"), _value_colours(policy, scale)
            )
            for state, place, ink in tiles if has_room else ():
                panels[1].text(*place, _rounded(policy.v[state]), color=ink, size=7.5, **_CENTRED)
    for axes in figure.axes[:-across]:
        axes.set_xlabel("")
    _add_legend(figure, policy, maps)


def _rounded(value: float) -> str:
    """Write a value briefly enough for a small tile."""
    return f"{value:z.{2 if abs(value) < 10 else 0}f}".replace("-", "−")


def _add_legend(figure: Figure, policy: ShownPolicy, maps: list[StateMap]) -> None:
    """Name the colour of each action, and of each kind of tile on which no agent acts."""
    world = policy.world
    names = [f"action {name}" if name.isdigit() else name for name in world.action_names]
    shades = {name: action_colour(action) for action, name in enumerate(names)}
    if None in map(policy.choice_in, _acting_states(world, maps)):
        shades["all tie"] = _ALL_TIE
    if world.grid:
        shades |= {tile.name: _tile_colour(tile) for tile in world.grid.tiles if not tile.can_act}
    keys = [Patch(color=shade, label=literal(name)) for name, shade in shades.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=8)


def _acting_states(world: World, maps: list[StateMap]) -> list[int]:
    return sorted({int(state) for each in maps for state in each.states.flat} & set(world.playable))


def _value_scale(policy: ShownPolicy, maps: list[StateMap]) -> ScalarMappable:
    """Return the colours of values. They go by logarithm where most values are tiny, as on a large lake."""
    if policy.v is None:
        return ScalarMappable()
    values = policy.v[_acting_states(policy.world, maps)]
    low, high = values.min(), values.max()
    if low >= 0 and 0 < np.median(values) < high / 10 and len(values) > _MOST_NUMBERED**2:
        return ScalarMappable(LogNorm(np.percentile(values[values > 0], 1), high, clip=True), _RAMP)
    return ScalarMappable(Normalize(low, high if high > low else low + 1), _RAMP)


def _value_colours(policy: ShownPolicy, scale: ScalarMappable) -> Floats:
    """Return a colour for each state."""
    if policy.v is None:
        return to_rgba_array([_NO_VALUE] * policy.world.n_states)
    return np.array(scale.to_rgba(np.maximum(policy.v, scale.get_clim()[0])))


def _tile_colour(tile: TileKind) -> str:
    """Return the colour of a tile on which no agent acts."""
    if tile.is_wall:
        return "#a9afb7"
    if tile.is_goal:
        return "#f2c14e"
    return "#c8553d" if tile.is_exit else "#33383f"


def _ink_on(background: Floats) -> str:
    brightness = background[:3] @ (0.3, 0.59, 0.11)
    return INK if brightness > 0.55 else "white"


def _paint(axes: Axes, world: World, state_map: StateMap, by_state: Floats) -> list[_Tile]:
    """Fill a map's tiles with each state's colour, label its sides, and return the tiles for writing on."""
    for state, tile in enumerate(world.grid.tiles if world.grid else ()):
        if not tile.can_act:
            by_state[state] = to_rgba_array(_tile_colour(tile))
    colours = by_state[state_map.states]
    height, width = state_map.states.shape
    axes.imshow(colours, interpolation="none")
    if max(height, width) <= _MOST_MARKED:
        axes.hlines(np.arange(height + 1) - 0.5, -0.5, width - 0.5, "white", linewidth=1)
        axes.vlines(np.arange(width + 1) - 0.5, -0.5, height - 0.5, "white", linewidth=1)
    for axis, (name, labels) in ((axes.xaxis, state_map.columns), (axes.yaxis, state_map.rows)):
        every = 1 + len(labels) // _MOST_NUMBERED
        axis.set_ticks(range(0, len(labels), every), labels[::every])
        axis.set_label_text(name)
    axes.set(title=state_map.title, frame_on=False)
    axes.tick_params(length=0)
    tiles = np.ndenumerate(state_map.states)
    return [_Tile(int(state), (x, y), _ink_on(colours[y, x])) for (y, x), state in tiles]


def _name_tile(axes: Axes, world: World, state: int, x: float, y: float, ink: str, size: float) -> None:
    if world.grid and not world.grid.tiles[state].is_wall:
        axes.text(x, y, end_mark(world, state).replace("-", "−"), color=ink, size=size, weight="bold", **_CENTRED)


def _draw_best_actions(axes: Axes, policy: ShownPolicy, state: int, x: float, y: float, ink: str, reach: float) -> None:
    """Draw one arrow through the point, or a short one from it for each action that ties. Other actions are letters."""
    symbols = [policy.world.symbols[action] for action in np.flatnonzero(policy.best[state])]
    arrows = [symbol for symbol in symbols if symbol in DIRECTIONS]
    if not arrows:
        axes.text(x, y, "".join(symbols), color=ink, size=11, weight="bold", **_CENTRED)
    behind = reach if len(symbols) == 1 else 0
    head = 0.45 * reach + 0.25 * behind
    shape: dict[str, Any] = {"width": reach / 7, "head_width": head, "head_length": head, "length_includes_head": True}
    for arrow in arrows:
        way = np.array(DIRECTIONS[arrow]) / np.hypot(*DIRECTIONS[arrow])
        axes.add_artist(FancyArrow(*((x, y) - behind * way), *((behind + reach) * way), color=ink, lw=0, **shape))


def _draw_landmarks(axes: Axes, world: World, state_map: StateMap) -> None:
    """Add a map's walls, and a grid's starts and its wind."""
    for row, column in state_map.walls:
        axes.vlines(column + 0.5, row - 0.5, row + 0.5, INK, linewidth=2.5)
    if grid := world.grid:
        for state in (state for state, tile in enumerate(grid.tiles) if tile.is_start):
            row, column = divmod(state, grid.width)
            frame = Rectangle((column - 0.47, row - 0.47), 0.94, 0.94, fill=False, color=colour(1), lw=2, zorder=3)
            axes.add_artist(frame)
        axes.set_xlabel("the start is framed" if "S" in "".join(grid.rows) else "", color=GREY)
        if grid.wind:
            axes.set_xticks(range(grid.width), map(str, grid.wind))
            axes.set_xlabel("; ".join(filter(None, ["upward wind", axes.get_xlabel()])))
