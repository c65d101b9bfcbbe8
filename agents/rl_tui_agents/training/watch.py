"""Conditions that stop the step loop on the very step where they come true."""

import math
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Transition
from rl_tui_agents.basics import Flags, Floats, Ints, compilable
from rl_tui_agents.training import events
from rl_tui_agents.worlds.world import Model

NEVER = np.iinfo(np.int64).max
_ON_VALUES = events.VALUE_CHANGE | events.POLICY_CHANGE | events.OPTIMAL | events.NOT_FINITE


class Watch(NamedTuple):
    armed: int  # bits from `events`
    td_limit: float
    states: Flags
    pair_visits: Ints  # a pair fires once it has been visited this often
    optimal: Flags
    # Working space, because the loop may not create arrays.
    q_before: Floats
    best_before: Ints
    was_optimal: Flags
    queue: Ints
    queued: Flags
    examined: Flags


def make_watch(model: Model, armed: int = 0) -> Watch:
    n_states, n_actions, _ = model.probability.shape
    return Watch(
        armed=armed,
        td_limit=math.inf,
        states=np.zeros(n_states, bool),
        pair_visits=np.full((n_states, n_actions), NEVER),
        optimal=np.zeros((n_states, n_actions), bool),
        q_before=np.zeros((n_states, n_actions)),
        best_before=np.zeros(n_states, np.int64),
        was_optimal=np.zeros(1, bool),
        queue=np.zeros(n_states, np.int64),
        queued=np.zeros(n_states, bool),
        examined=np.zeros(n_states, bool),
    )


@compilable
def begin_watch(watch: Watch, model: Model, q: Floats) -> None:
    """Note how things stand, so that `check_step` sees only what changes from here."""
    if watch.armed & _ON_VALUES:
        for state in range(q.shape[0]):
            watch.best_before[state] = _best_actions(q, state)
            for action in range(q.shape[1]):
                watch.q_before[state, action] = q[state, action]
        if watch.armed & events.OPTIMAL:
            watch.was_optimal[0] = _plays_optimally(watch, model)


@compilable
def check_step(
    watch: Watch, model: Model, q: Floats, visits: Ints, step: Transition, td_error: float, began: bool
) -> int:
    """The watched events of this step. `began` says that it was the first of an episode."""
    found = events.STATE * int(watch.states[step.next_state] | (began & watch.states[step.state]))
    found |= events.PAIR * int(visits[step.state, step.action] >= watch.pair_visits[step.state, step.action])
    found |= events.LARGE_TD_ERROR * int(abs(td_error) > watch.td_limit)
    if watch.armed & _ON_VALUES:
        found |= _check_value(watch, q, step.state, step.action)
        # A change in a state that the last search never came to cannot change its answer.
        if watch.armed & events.OPTIMAL and found & events.POLICY_CHANGE and watch.examined[step.state]:
            is_optimal = _plays_optimally(watch, model)
            found |= events.OPTIMAL * int(is_optimal and not watch.was_optimal[0])
            watch.was_optimal[0] = is_optimal
    return found


@compilable
def _check_value(watch: Watch, q: Floats, state: int, action: int) -> int:
    value, found = q[state, action], 0
    if not math.isfinite(value):
        found |= events.NOT_FINITE
    if watch.armed & events.VALUE_CHANGE:
        found |= events.VALUE_CHANGE * int(value != watch.q_before[state, action])
        watch.q_before[state, action] = value
    if watch.armed & (events.POLICY_CHANGE | events.OPTIMAL):
        best = _best_actions(q, state)
        found |= events.POLICY_CHANGE * int(best != watch.best_before[state])
        watch.best_before[state] = best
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
def _plays_optimally(watch: Watch, model: Model) -> bool:
    """Whether every greedy action is optimal in every state that greedy play can reach."""
    for state in range(len(watch.queued)):
        watch.queued[state] = watch.examined[state] = False
    length = 0
    for state in model.start_states:
        length = _enqueue(watch, state, length)
    done = 0
    while done < length:
        state = watch.queue[done]
        watch.examined[state] = True
        done += 1
        for action in range(watch.optimal.shape[1]):
            if watch.best_before[state] >> action & 1:
                if not watch.optimal[state, action]:
                    return False
                for outcome in range(model.probability.shape[2]):
                    where = (state, action, outcome)
                    if model.probability[where] > 0 and not model.terminated[where]:
                        length = _enqueue(watch, model.next_state[where], length)
    return True


@compilable
def _enqueue(watch: Watch, state: int, length: int) -> int:
    if watch.queued[state]:
        return length
    watch.queued[state] = True
    watch.queue[length] = state
    return length + 1


def plays_optimally(model: Model, q: Floats, optimal: Flags) -> bool:
    """The test behind `events.OPTIMAL`, for a table as it stands."""
    watch = make_watch(model)._replace(optimal=optimal)
    watch.best_before[:] = (q == q.max(axis=1, keepdims=True)) @ (1 << np.arange(q.shape[1]))
    return bool(np.isfinite(q).all()) and _plays_optimally(watch, model)
