"""The world of a script, made from what was seen of it. None of the script's code runs for that.

A *key* is what the script indexes its table with, as a tuple: `(2, 3)` for the state in `Q[2, 3][a]`.
"""

import math
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, TaxiEnv

from rl_tui_agents.basics import Floats, InputError, Ints
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.table_layout import Parts, each_of, majority
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.worlds.grids import ARROWS, DIRECTIONS, Grid
from rl_tui_agents.worlds.model import Model
from rl_tui_agents.worlds.naming import Listed
from rl_tui_agents.worlds.recognition import with_claimed_grid, with_names
from rl_tui_agents.worlds.transition_tables import UnusableTable, read_model, with_true_moves
from rl_tui_agents.worlds.world import ACTION_SYMBOLS, Action, World, moves

MOST_PAIRS = 200_000
_STEP_CAP = 200
_LARGEST_SIDE = 60
_ROW_LENGTH = 8


def _sorted(keys: set[Parts]) -> list[Parts]:
    return sorted(keys, key=lambda parts: [(isinstance(part, str), part) for part in parts])


def _value_map(rows: list[Parts], world: dict[str, Any]) -> Ints:
    """Return the states in rows and columns: by the parts of their keys, or else in the order of reading."""
    if min(map(len, rows)) > 1:
        down = _sorted({parts[:1] for parts in rows})
        across = _sorted({parts[:0:-1] for parts in rows})  # so that Blackjack's hands with an ace stand together
        if len(down) * len(across) <= 4 * len(rows):  # else the map would be mostly gaps
            states = {(parts[:1], parts[:0:-1]): state for state, parts in enumerate(rows)}
            return np.array([[states.get((row, column), UNKNOWN) for column in across] for row in down])
    tiles = np.array(world.get("desc", world.get("_cliff", [[]])))
    side = math.isqrt(len(rows))
    width = side if side**2 == len(rows) else min(len(rows), _ROW_LENGTH)
    if tiles.size == len(rows):
        width = tiles.shape[-1]
    return np.append(np.arange(len(rows)), [UNKNOWN] * (-len(rows) % width)).astype(np.int64).reshape(-1, width)


def _squares(keys: list[Parts], origin: Ints, reached: Ints) -> Ints | None:
    """Return a row and a column for each key of a state, or None if they are no squares. Some moves are given."""
    are_whole_numbers = all(isinstance(part, int) and part >= 0 for key in keys for part in key)
    if not are_whole_numbers or set(map(len, keys)) not in ({1}, {2}):
        return None
    numbers: Ints = np.array(keys)
    if numbers.shape[1] == 2:
        return numbers
    strides = abs(numbers[reached, 0] - numbers[origin, 0])
    width = np.bincount(strides[strides > 1], minlength=2).argmax() or 1  # a move down adds the width; 1 if none
    return np.column_stack(np.divmod(numbers[:, 0], width))


def _tiles(run: TrainingRun, states: Ints, size: int) -> Any:
    """Return a lake's letter for each square: the first start, and a goal or a hole wherever episodes end."""
    tiles = np.full(size, "F")
    tiles[states[run.played_row[run.is_first & (run.played_row != UNKNOWN)][:1]]] = "S"
    ends = run.has_ended & (run.reached_row != UNKNOWN)
    rewards = run.reward[ends]
    is_goal = rewards > 0 if (rewards > 0).any() else rewards >= np.median(run.reward)
    tiles[states[run.reached_row[ends]]] = np.where(is_goal, "G", "H")
    return tiles


def _looked_up(places: Ints, keys: list[Parts], numbers: dict[Parts, int]) -> Ints:
    """Return the world's number for each of these rows or columns, by way of its key."""
    return each_of(places, lambda place: UNKNOWN if place == UNKNOWN else numbers.get(keys[place], UNKNOWN))


class SeenWorld:
    """A script's world, with the state of each row of its table and the action of each column."""

    def __init__(self, run: TrainingRun) -> None:
        self._default = float(np.nan_to_num(run.default))
        self.layout = layout = run.layout
        seen = run.world
        number = run.recording.described["worlds"].index(seen) if run.has_steps else UNKNOWN
        observed = np.array(sorted(run.recording.observed[number] - {UNKNOWN}), int)
        layout.rows_of(observed)  # this gives a row to each state that was only met later
        self._states = self._numbers(layout.rows, layout.row_names, seen.get("states"))
        self._actions = self._numbers(layout.columns, layout.column_names, seen.get("actions"))
        world = self._world_with_model(run) if self._states and self._actions and layout.has_actions else None
        self.world = world or self._world_from_keys(run)

    def _numbers(self, places: dict[Parts, int], names: dict[int, int] | None, size: int | None) -> dict[Parts, int]:
        """Return the world's number for each key of the table's rows or columns, or nothing if it does not count so."""
        keys = list(places)
        if names is None:  # the table uses the world's own names
            in_world = {key: key for key in [*keys, *((number,) for number in range(size or 0))]}
        else:
            in_world = {keys[place]: self.layout.parts(key) for key, place in names.items()}
        is_one_to_one = names is None or len(in_world) == len(names)
        if size and is_one_to_one and all(len(each) == 1 and each[0] in range(size) for each in in_world.values()):
            return {key: int(number) for key, (number,) in in_world.items()}
        return {}

    def _world_with_model(self, run: TrainingRun) -> World | None:
        """Return the world with its exact model, if it has a table of transitions in which all that was seen fits."""
        seen = run.world
        if not run.has_model:
            return None
        arrays = {name: np.array(seen[name]) for name in ("desc", "_cliff", "initial_state_distrib") if name in seen}
        env = SimpleNamespace(**arrays, P=seen["P"])
        actions = tuple(Action(symbol, str(action)) for action, symbol in enumerate(ACTION_SYMBOLS[: seen["actions"]]))
        world = World(seen["name"], seen["states"], actions, min(seen["max_steps"] or _STEP_CAP, 10_000))
        world = with_names(world, TaxiEnv()) if seen["class"] == "TaxiEnv" else with_claimed_grid(world, env)
        try:
            model = read_model(env, world)
            if not self._explains(run, model):
                return None
            if world.grid is None:
                return replace(world, exact_model=model)
            if seen["class"] == "FrozenLakeEnv":
                ice = "slippery" if (model.probability.max(axis=2) < 1).any() else "dry"
                world = replace(world, title=f"FrozenLake {world.grid.height}×{world.grid.width} {ice}")
            assert world.grid
            return replace(world, exact_model=with_true_moves(model, world.grid, world.symbols))
        except (UnusableTable, InputError):
            return None

    def _explains(self, run: TrainingRun, model: Model) -> bool:
        """Tell whether every step of a run can happen in a model."""
        own = run.excerpt.steps["world"] == run.recording.described["worlds"].index(run.world)
        state, action, reached = (
            each_of(run.excerpt.whole(name)[own], self._plain_number) for name in ("state", "action", "next_state")
        )
        is_outcome = model.next_state[state, action] == reached[:, np.newaxis]
        is_outcome &= model.probability[state, action] > 0
        return bool(is_outcome.any(axis=1)[state != UNKNOWN].all())

    def _plain_number(self, key: int) -> int:
        parts = self.layout.parts(key)
        return int(parts[0]) if parts and isinstance(parts[0], int) else UNKNOWN

    def _world_from_keys(self, run: TrainingRun) -> World:
        """Return a world with just the states and actions that the table has."""
        seen = run.world
        layout = self.layout
        columns = _sorted(set(layout.columns) | set(self._actions))[: len(ACTION_SYMBOLS)] or [(0,)]
        rows = _sorted(set(layout.rows))[: MOST_PAIRS // len(columns)] or [(0,)]
        self._actions = {parts: action for action, parts in enumerate(columns)}
        self._states = {parts: state for state, parts in enumerate(rows)}
        names = [",".join(map(str, parts)) for parts in columns]
        symbols = [ARROWS.get(name.lower(), ACTION_SYMBOLS[action]) for action, name in enumerate(names)]
        is_counted = rows == [(state,) for state in range(len(rows))]
        naming = None if is_counted else Listed(tuple(rows))
        world = World(
            seen.get("name", "its own world"), len(rows), tuple(map(Action, symbols, names)), _STEP_CAP, naming=naming
        )
        if not layout.has_actions:
            return replace(world, actions=(Action("V", "V"),), value_map=_value_map(rows, seen))
        if seen.get("class") == "BlackjackEnv" and len(columns) == 2:
            return replace(world, actions=with_names(world, BlackjackEnv()).actions)
        return self._as_grid(run, world) or world

    def _as_grid(self, run: TrainingRun, world: World) -> World | None:
        """Return the world as a grid, if each of four actions mostly leads to a neighbour in its own direction."""
        moved = (run.played_row != run.reached_row) & (run.played_column != UNKNOWN)
        moved &= (run.played_row != UNKNOWN) & (run.reached_row != UNKNOWN)
        origin, reached = run.played_row[moved], run.reached_row[moved]
        squares = _squares(list(self.layout.rows), origin, reached) if world.n_actions == 4 and moved.any() else None
        if squares is None:
            return None
        down, across = (squares[reached] - squares[origin]).T
        ways = [(across == dx) & (down == dy) for dx, dy in map(DIRECTIONS.__getitem__, ARROWS.values())]
        direction = np.select(ways, range(4), default=4)  # 4 is a jump to no neighbour
        usual, _ = majority(self.actions(run.played_column[moved]), direction)
        height, width = squares.max(axis=0) + 1
        is_a_grid = sorted(usual.values()) == [0, 1, 2, 3] and (direction == 4).mean() <= 0.3
        if not is_a_grid or max(height, width) > _LARGEST_SIDE:
            return None
        states = squares[:, 0] * width + squares[:, 1]
        self._states = dict(zip(self.layout.rows, states.tolist(), strict=True))
        grid = Grid("Grid", tuple(map("".join, _tiles(run, states, height * width).reshape(height, width))))
        arrows = "".join(list(DIRECTIONS)[usual[action]] for action in range(4))
        return replace(world, n_states=int(height * width), actions=moves(arrows), grid=grid, naming=None)

    def states(self, rows: Ints) -> Ints:
        return _looked_up(rows, list(self.layout.rows), self._states)

    def actions(self, columns: Ints) -> Ints:
        return _looked_up(columns, list(self.layout.columns), self._actions)

    def table(self, values: Floats) -> Floats:
        """Return a table of rows × columns as one of states × actions."""
        rows = min(len(values) - 1, len(self.layout.rows))
        columns = min(values.shape[1], len(self.layout.columns))
        q = np.full((self.world.n_states + 1, self.world.n_actions + 1), self._default)  # the last take what is unknown
        q[np.ix_(self.states(np.arange(rows)), self.actions(np.arange(columns)))] = values[:rows, :columns]
        return np.asarray(np.nan_to_num(q[:-1, :-1], nan=self._default))

    def is_same_as(self, other: "SeenWorld") -> bool:
        mine, theirs = ((each._states, each._actions, each.world.grid, each.world.has_model) for each in (self, other))
        return mine == theirs
