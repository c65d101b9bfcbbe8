"""Breakpoints as the loop sees them: conditions that stop it on the very step where they come true."""

import math
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience import events
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import Transition, Update
from rl_tui_agents.planning.greedy_walk import NO_WALK, GreedyWalk, best_action_bits
from rl_tui_agents.worlds.world import World

NEVER = np.iinfo(np.int64).max
_ON_CHANGES = events.VALUE_CHANGE | events.CELL_CHANGE
_ON_VALUES = _ON_CHANGES | events.POLICY_CHANGE | events.OPTIMAL | events.NOT_FINITE


@compilable
class Unwatched(NamedTuple):
    """A Watch that does nothing, for a run without breakpoints."""

    armed: int = 0

    def begin(self, q: Floats) -> None:
        pass

    def is_quiet(self) -> bool:
        return True

    def needs_log(self) -> bool:
        return False

    def check(self, step: Transition, update: Update, happened: int, q: Floats, visits: Ints) -> None:
        pass


@compilable
class Watch(NamedTuple):
    """What to stop on, and working space, because compiled code makes no arrays."""

    armed: int  # the events to stop on, as bits from `events`
    logs_every_step: bool
    td_limit: float
    cell: tuple[int, int]  # for CELL_CHANGE
    states: Flags  # those that fire STATE
    pair_visits: Ints  # a pair fires once it has been visited this often
    touched: Cells  # the agent's own list of the further cells that it wrote
    walk: GreedyWalk
    fired: Ints  # one number: the armed events of the last step
    q_before: Floats
    best_before: Ints  # each state's greedy actions, as bits

    def begin(self, q: Floats) -> None:
        """Note how things stand, so that the checks see only what changes from here."""
        self.fired[0] = 0
        if self.armed & _ON_VALUES:
            for state in range(q.shape[0]):
                self.best_before[state] = best_action_bits(q, state)
                for action in range(q.shape[1]):
                    self.q_before[state, action] = q[state, action]
            if self.armed & events.OPTIMAL:
                self.walk.finds_only_optimal(q)

    def is_quiet(self) -> bool:
        """Return whether nothing has fired."""
        return not (self.armed and self.fired[0])

    def needs_log(self) -> bool:
        """Return whether this step must be logged, as a breakpoint may stop the run at any time."""
        return self.logs_every_step

    def check(self, step: Transition, update: Update, happened: int, q: Floats, visits: Ints) -> None:
        """Work out the armed events of a step, and put those that happened into `fired`."""
        if not self.armed:
            return
        if abs(update.td_error) > self.td_limit:
            happened |= events.LARGE_TD_ERROR
        if self.armed & (events.STATE | events.PAIR):
            if self.states[step.next_state] or (step.is_first and self.states[step.state]):
                happened |= events.STATE
            if visits[step.state, step.action] >= self.pair_visits[step.state, step.action]:
                happened |= events.PAIR
        if self.armed & _ON_VALUES:
            happened |= self.check_value(q, step.state, step.action)
            for place in range(self.touched.length[0]):
                happened |= self.check_value(q, self.touched.states[place], self.touched.actions[place])
            if happened & events.OPTIMAL:
                was_optimal = self.walk.was_optimal[0]
                if not self.walk.finds_only_optimal(q) or was_optimal:
                    happened &= ~events.OPTIMAL
        self.fired[0] = happened & self.armed

    def check_value(self, q: Floats, state: int, action: int) -> int:
        """Return the events that come of writing one cell. OPTIMAL only means that the policy needs a new look."""
        value = q[state, action]
        found = 0 if math.isfinite(value) else events.NOT_FINITE
        if self.armed & _ON_CHANGES and value != self.q_before[state, action]:
            self.q_before[state, action] = value
            found |= events.VALUE_CHANGE
            if state == self.cell[0] and action == self.cell[1]:
                found |= events.CELL_CHANGE
        if self.armed & events.POLICY_CHANGE and best_action_bits(q, state) != self.best_before[state]:
            self.best_before[state] = best_action_bits(q, state)
            found |= events.POLICY_CHANGE
        if self.armed & events.OPTIMAL and self.walk.is_outdated_by(q, state):
            found |= events.OPTIMAL
        return found


def make_watch(world: World, touched: Cells | None, armed: int) -> Watch:
    """Return a watch for the events whose bits are in `armed`."""
    n_states = world.n_states
    shape = (n_states, world.n_actions)
    return Watch(
        armed=armed,
        logs_every_step=bool(armed),
        td_limit=math.inf,
        cell=(0, 0),
        states=np.zeros(n_states, bool),
        pair_visits=np.full(shape, NEVER),
        touched=touched or no_cells(0),
        walk=NO_WALK,
        fired=np.zeros(1, np.int64),
        q_before=np.zeros(shape),
        best_before=np.zeros(n_states, np.int64),
    )
