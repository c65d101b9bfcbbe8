"""Conditions that stop the step loop on the very step where they come true."""

import math
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Transition
from rl_tui_agents.algorithms.cells import Cells
from rl_tui_agents.basics import Flags, Floats, Ints, compilable
from rl_tui_agents.training import events
from rl_tui_agents.worlds.world import Model

NEVER = np.iinfo(np.int64).max
_ON_CHANGES = events.VALUE_CHANGE | events.CELL_CHANGE
_ON_POLICY = events.POLICY_CHANGE | events.OPTIMAL
_ON_VALUES = _ON_CHANGES | _ON_POLICY | events.NOT_FINITE


class Watch(NamedTuple):
    armed: int  # bits from `events`
    logs_every_step: bool
    td_limit: float
    cell: tuple[int, int]
    states: Flags
    pair_visits: Ints  # a pair fires once it has been visited this often
    optimal: Ints  # for each state, as `action_bits` gives them
    # Working space, because the loop may not create arrays.
    q_before: Floats
    best_before: Ints
    was_optimal: Flags
    queue: Ints
    length: Ints
    queued: Flags
    seen_best: Ints


def make_watch(shape: tuple[int, ...], armed: int = 0) -> Watch:
    n_states = shape[0]
    return Watch(
        armed=armed,
        logs_every_step=bool(armed),
        td_limit=math.inf,
        cell=(0, 0),
        states=np.zeros(n_states, bool),
        pair_visits=np.full(shape, NEVER),
        optimal=np.zeros(n_states, np.int64),
        q_before=np.zeros(shape),
        best_before=np.zeros(n_states, np.int64),
        was_optimal=np.zeros(1, bool),
        length=np.zeros(1, np.int64),
        seen_best=np.zeros(n_states, np.int64),
        queue=np.zeros(n_states, np.int64),
        queued=np.zeros(n_states, bool),
    )


def action_bits(chosen: Flags) -> Ints:
    """One integer for each state, with a bit for each chosen action."""
    bits: Ints = chosen @ (1 << np.arange(chosen.shape[1]))
    return bits


@compilable
def begin_watch(watch: Watch, model: Model, q: Floats) -> None:
    """Note how things stand, so that the checks see only what changes from here."""
    if watch.armed & _ON_VALUES:
        for state in range(q.shape[0]):
            watch.best_before[state] = _best_actions(q, state)
            for action in range(q.shape[1]):
                watch.q_before[state, action] = q[state, action]
        if watch.armed & events.OPTIMAL:
            watch.was_optimal[0] = _plays_optimally(watch, model, q)


@compilable
def check_step(watch: Watch, visits: Ints, step: Transition, td_error: float) -> int:
    found = events.LARGE_TD_ERROR * int(abs(td_error) > watch.td_limit)
    if watch.armed & (events.STATE | events.PAIR):
        cell = step.state, step.action
        found |= events.STATE * int(
            watch.states[step.next_state] | (step.is_first & watch.states[step.state])
        )
        found |= events.PAIR * int(visits[cell] >= watch.pair_visits[cell])
    return found


@compilable
def check_cell(watch: Watch, model: Model, q: Floats, state: int, action: int) -> int:
    """The watched events that come of writing one cell."""
    if not watch.armed & _ON_VALUES:
        return 0
    return _check_optimal(watch, model, q, _check_value(watch, q, state, action))


@compilable
def check_cells(watch: Watch, model: Model, q: Floats, cells: Cells) -> int:
    if not watch.armed & _ON_VALUES:
        return 0
    found = 0
    for place in range(cells.length[0]):
        found |= _check_value(watch, q, cells.states[place], cells.actions[place])
    return _check_optimal(watch, model, q, found)


@compilable
def _check_value(watch: Watch, q: Floats, state: int, action: int) -> int:
    """Here OPTIMAL means only that the question has to be asked again."""
    value = q[state, action]
    found = events.NOT_FINITE * int(not math.isfinite(value))
    if watch.armed & _ON_CHANGES and value != watch.q_before[state, action]:
        found |= events.VALUE_CHANGE | events.CELL_CHANGE * int(
            state == watch.cell[0] and action == watch.cell[1]
        )
        watch.q_before[state, action] = value
    if watch.armed & events.POLICY_CHANGE:
        best = _best_actions(q, state)
        found |= events.POLICY_CHANGE * int(best != watch.best_before[state])
        watch.best_before[state] = best
    if watch.armed & events.OPTIMAL and watch.queued[state]:
        best = _best_actions(q, state)
        if best != watch.seen_best[state]:
            # One more mistake within reach cannot make a faulty policy optimal.
            still_faulty = best & ~watch.optimal[state] != 0 and not watch.was_optimal[0]
            found |= events.OPTIMAL * int(not still_faulty)
            watch.seen_best[state] = best
    return found


@compilable
def _check_optimal(watch: Watch, model: Model, q: Floats, found: int) -> int:
    if found & events.OPTIMAL:
        was_optimal = watch.was_optimal[0]
        watch.was_optimal[0] = _plays_optimally(watch, model, q)
        if was_optimal or not watch.was_optimal[0]:
            return found & ~events.OPTIMAL
    return found


@compilable
def _best_actions(q: Floats, state: int) -> int:
    """A bit for each action that ties for the best: the arrows that the screen draws."""
    highest = q[state, 0]
    for action in range(1, q.shape[1]):
        highest = max(highest, q[state, action])
    best = 0
    for action in range(q.shape[1]):
        best |= int(q[state, action] == highest) << action
    return best


@compilable
def _plays_optimally(watch: Watch, model: Model, q: Floats) -> bool:
    """Whether every greedy action is optimal in every state that greedy play can reach.

    It leaves `queued` set for the states that it came to: no change elsewhere can change its answer.
    """
    for place in range(watch.length[0]):
        watch.queued[watch.queue[place]] = False
    watch.length[0] = done = 0
    for state in model.start_states:
        if not _come_to(watch, q, state):
            return False
    while done < watch.length[0]:
        state, done = watch.queue[done], done + 1
        for action in range(q.shape[1]):
            if watch.seen_best[state] >> action & 1:
                for outcome in range(model.probability.shape[2]):
                    where = (state, action, outcome)
                    goes_on = model.probability[where] > 0 and not model.terminated[where]
                    if goes_on and not _come_to(watch, q, model.next_state[where]):
                        return False
    return True


@compilable
def _come_to(watch: Watch, q: Floats, state: int) -> bool:
    """Returns False on finding a greedy action that is not optimal."""
    if not watch.queued[state]:
        watch.queued[state], watch.queue[watch.length[0]] = True, state
        watch.length[0] += 1
        watch.seen_best[state] = _best_actions(q, state)
    return bool(watch.seen_best[state] & ~watch.optimal[state] == 0)


def plays_optimally(model: Model, q: Floats, optimal: Flags) -> bool:
    """The test behind `events.OPTIMAL`, for a table as it stands."""
    watch = make_watch(q.shape)._replace(optimal=action_bits(optimal))
    return bool(np.isfinite(q).all()) and _plays_optimally(watch, model, q)
