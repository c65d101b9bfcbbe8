"""A table of transitions for a world that has none, estimated from the recorded steps."""

import math

import numpy as np

from rl_tui_agents.advice.moves import Moves
from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.worlds.model import Model

_MOST_OUTCOMES = 200_000
_STEP_CAP = 200
_FEWEST_SQUARES = 25  # of a guessed grid
_DIRECTIONS = ((0, -1), (0, 1), (-1, 0), (1, 0))


def estimate(moves: Moves, goal_reward: float | None = None) -> Model | None:
    """Return the table that the steps suggest, or None if they show too little or too many states.

    With a `goal_reward`, the goal was never seen, and the table includes a guess at the way to it.
    """
    is_known = (moves.state != UNKNOWN) & (moves.action != UNKNOWN) & (moves.ended | (moves.reached != UNKNOWN))
    is_known &= np.isfinite(moves.reward)
    starts, times = np.unique(moves.state[moves.is_first & (moves.state != UNKNOWN)], return_counts=True)
    if moves.is_binned or (is_known | moves.is_cut).mean() < 0.8 or not is_known.any() or not len(starts):
        return None
    steps = np.column_stack([moves.state, moves.action, moves.reached.clip(0), moves.ended, moves.reward])[is_known]
    n_states, n_actions = moves.was_played.shape
    if goal_reward is not None:
        steps = np.vstack([steps, _guessed_steps(moves, is_known, goal_reward)])
        n_states = int(steps[:, 2].max()) + 1  # the guessed goal is the last state that is reached
    step_state, step_action, step_reached, step_ended = steps[:, :4].T.astype(int)
    step_reward = steps[:, 4]

    # Steps have the same outcome if all but their rewards agree, and those have the same sign.
    sign = np.sign(step_reward).astype(int) + 1
    sizes = (n_states, n_actions, n_states, 2, 3)
    codes = np.ravel_multi_index([step_state, step_action, step_reached, step_ended, sign], sizes)
    outcomes, outcome_of_step, counts = np.unique(codes, return_inverse=True, return_counts=True)
    state, action, reached, ended, _ = np.unravel_index(outcomes, sizes)
    pair = state * n_actions + action
    place_in_pair = np.arange(len(pair)) - np.searchsorted(pair, pair)
    at = (state, action, place_in_pair)
    shape = (n_states, n_actions, int(place_in_pair.max()) + 1)
    if math.prod(shape) > _MOST_OUTCOMES:
        return None

    # An action that was never tried is taken to gain nothing: it stays in place, or ends an episode where time pays.
    probability = np.zeros(shape)
    probability[..., 0] = 1
    next_state = np.indices(shape, np.uint32)[0]
    reward = np.full(shape, min(moves.usual_reward, 0.0))
    terminated = np.full(shape, moves.usual_reward > 0)
    probability[at] = counts / np.bincount(pair, counts)[pair]
    next_state[at] = reached
    reward[at] = np.bincount(outcome_of_step, step_reward) / counts
    terminated[at] = ended
    tables = (probability, probability.cumsum(axis=2), next_state, reward, terminated)
    unused = (np.zeros(shape, bool), np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape))
    shares = times / times.sum()
    return Model(*tables, *unused, starts.astype(np.uint32), shares, shares.cumsum(), _STEP_CAP)


def _guessed_steps(moves: Moves, is_known: Flags, goal_reward: float) -> Floats:
    """Return steps that lead from each untried action into a grid, and across that to a goal in its far corner.

    The grid is as large as the script's whole table. If that has met bad endings, one square in nine is a pit.
    """
    n_states, n_actions = moves.was_played.shape
    usual = moves.usual_reward
    side = math.ceil(math.sqrt(max(n_states, _FEWEST_SQUARES)))
    height, width = (side, side) if n_actions >= len(_DIRECTIONS) else (1, max(n_states, side))
    pit_rewards = moves.reward[moves.ended]
    is_untried = np.ones((n_states, n_actions), bool)
    is_untried[moves.state[is_known], moves.action[is_known]] = False
    steps = [(state, action, n_states, False, usual) for state, action in np.argwhere(is_untried)]
    for row, column, action in np.ndindex(height, width, n_actions):
        down, across = _DIRECTIONS[action % len(_DIRECTIONS)]
        next_row = min(max(row + down, 0), height - 1)
        next_column = min(max(column + across, 0), width - 1)
        if (next_row, next_column) == (height - 1, width - 1):
            result = (True, goal_reward + abs(usual) * 2 * (height + width))  # it is worth the way
        elif len(pit_rewards) and next_row % 3 == next_column % 3 == 1:
            result = (True, pit_rewards[0])
        else:
            result = (False, usual)
        steps.append((n_states + row * width + column, action, n_states + next_row * width + next_column, *result))
    return np.array(steps, float)
