"""Reading a table of transitions as a model. `P[state][action]` lists (probability, next state, reward, terminated)."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.worlds.grids import Grid
from rl_tui_agents.worlds.model import Model
from rl_tui_agents.worlds.possibilities import Possibilities, model_of, outcome_counts
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import World

_MOST_TRANSITIONS = 2_000_000
_SUM_TOLERANCE = 1.001e-5  # 3 × 0.33333 passes for 1, whichever way the floats round
_GRID_OUTCOMES = 3  # a slip to one side, the move as meant, and a slip to the other
_ONLY_NUMBERS = (
    "it holds plain numbers. From arrays T and R as in mdptoolbox, "
    "make P[s][a] = [(p, to, R[s][a], False) for to, p in enumerate(T[a][s]) if p]"
)
_MISREAD = (AttributeError, LookupError, TypeError, ValueError)  # what a table of another form can raise


class UnusableTable(Exception):
    """A table cannot serve as a model, so its environment has to run through `step`. The message says why."""


def read_table(table: Any, states: Numbering | None = None, first_action: int = 0) -> Possibilities:
    """Return the outcomes of each pair that has any. `states` is needed unless the states are numbers from 0."""
    state_of = states.state_of if states else int
    possibilities = {}
    where = "P"
    try:
        for observation, row in _items(table):
            for action, outcomes in _items(row):
                where = f"P[{observation}][{action}]"
                if np.isscalar(outcomes) or any(map(np.isscalar, outcomes)):
                    raise ValueError(_ONLY_NUMBERS)
                listed = [(float(p), state_of(to), float(reward), bool(ends)) for p, to, reward, ends in outcomes]
                if listed:
                    possibilities[state_of(observation), int(action) - first_action] = listed
    except _MISREAD as error:
        form = "P[state][action] must be a list of (probability, next state, reward, terminated)"
        raise UnusableTable(f"{form}, and {where} does not fit: {error}") from error
    return possibilities


def _items(container: Any) -> Iterable[tuple[Any, Any]]:
    return container.items() if isinstance(container, Mapping) else enumerate(container)


def check_table(table: Possibilities, world: World) -> None:
    """Raise UnusableTable unless the table has this world's states and actions, and sound numbers."""
    if not table:
        raise UnusableTable("P is empty")
    if world.n_states * world.n_actions * max(map(len, table.values())) > _MOST_TRANSITIONS:
        raise UnusableTable(f"states × actions × the longest list of outcomes is over {_MOST_TRANSITIONS:,}")
    states = range(world.n_states)
    for (state, action), outcomes in table.items():
        entry = f"P[{state}][{action}]"
        chances, next_states, rewards, _ = zip(*outcomes, strict=True)
        if state not in states or action not in range(world.n_actions):
            raise UnusableTable(f"it has {entry}, but only {world.n_states:,} states and {world.n_actions} actions")
        for next_state in next_states:
            if next_state not in states:
                raise UnusableTable(f"{entry} leads to {next_state}, which is not a state")
        if min(chances) < 0:
            raise UnusableTable(f"a probability in {entry} is negative")
        if not math.isclose(sum(chances), 1, abs_tol=_SUM_TOLERANCE):
            raise UnusableTable(f"the probabilities of {entry} add up to {sum(chances):g}, not 1")
        if not math.isfinite(sum(rewards)):
            raise UnusableTable(f"a reward in {entry} is not a finite number")


def model_from_table(table: Possibilities, starts: Floats, world: World) -> Model:
    """Return the model of a table. A success is to reach a goal or, off a grid, to end with a positive reward."""
    shape = (world.n_states, world.n_actions)
    model = model_of(table, shape, starts, world.max_steps, least_outcomes=_GRID_OUTCOMES if world.grid else 1)
    if not world.grid:
        return model._replace(success=model.terminated & (model.reward > 0))
    # Where Gymnasium lists three outcomes, the first and the last are slips. The model has room for
    # three even if nothing slips, so that this assignment fits.
    slips = np.zeros(model.move.shape, np.int64)
    slips[outcome_counts(table, shape) == _GRID_OUTCOMES, :_GRID_OUTCOMES] = (-1, 0, 1)
    is_goal: Flags = np.array([tile.is_goal for tile in world.grid.tiles])
    success = model.terminated & is_goal[model.next_state]
    return model._replace(success=success, move=(model.move + slips) % world.n_actions)


def read_model(env: Any, world: World) -> Model:
    """Return the model of an unwrapped environment that has Gymnasium's `P` and `initial_state_distrib`."""
    starts = stated_starts(env, world.n_states)
    if starts is None:
        raise UnusableTable("it does not say where its episodes start")
    table = read_table(env.P)
    check_table(table, world)
    return model_from_table(table, starts, world)


def stated_starts(env: Any, n_states: int) -> Floats | None:
    """Return the environment's `initial_state_distrib`, if that is a chance for each state."""
    try:
        starts = np.asarray(env.initial_state_distrib, float)
    except _MISREAD:
        return None
    return starts if starts.shape == (n_states,) and starts.min() >= 0 and np.isclose(starts.sum(), 1) else None


def with_true_moves(model: Model, grid: Grid, arrows: str) -> Model:
    """Work out the direction of each outcome, for a grid that need not list them in Gymnasium's order."""
    move = model.move.copy()
    for state, action, outcome in np.argwhere(model.probability > 0).tolist():
        at = (state, action, outcome)
        move[at] = grid.move_between(state, model.next_state[at], arrows, [move[at], action])
    return model._replace(move=move)
