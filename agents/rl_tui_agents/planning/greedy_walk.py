"""Whether greedy play takes only optimal actions, quickly enough to ask inside the loop."""

import math
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints, States
from rl_tui_agents.engine import compilable
from rl_tui_agents.planning.exact_scores import Score, main_score
from rl_tui_agents.planning.optimum import Optimum
from rl_tui_agents.worlds.model import Model
from rl_tui_agents.worlds.world import World

_SAME_SCORE = 1e-4


@compilable
def best_action_bits(q: Floats, state: int) -> int:
    """Return a number with a bit set for each action that ties for the best."""
    highest = q[state, 0]
    bits = int(not math.isnan(highest))
    for action in range(1, q.shape[1]):
        if q[state, action] > highest:
            highest = q[state, action]
            bits = 0
        bits |= int(q[state, action] == highest) << action
    return bits


@compilable
class GreedyWalk(NamedTuple):
    """A breadth-first search through the states that greedy play can reach, in arrays that compiled code can use."""

    start_states: States
    next_state: States  # these two are states × actions × outcomes
    goes_on: Flags  # whether the outcome can happen, and does not end the episode
    optimal: Ints  # for each state, a bit for each optimal action
    greedy: Ints  # the same for the greedy actions, or 0 in a state that it did not come to
    queue: Ints  # the states that the last search came to
    length: Ints  # of the queue, as an array of one number
    was_optimal: Flags  # the last search's answer, likewise

    def finds_only_optimal(self, q: Floats) -> bool:
        """Search from the starts, and return whether every greedy action on the way is optimal."""
        for place in range(self.length[0]):
            self.greedy[self.queue[place]] = 0
        self.length[0] = 0
        for state in self.start_states:
            self.come_to(q, state)
        self.was_optimal[0] = False
        done = 0
        while done < self.length[0]:
            state = self.queue[done]
            if self.greedy[state] & ~self.optimal[state]:
                return False
            for action in range(q.shape[1]):
                for outcome in range(self.goes_on.shape[2] if self.greedy[state] >> action & 1 else 0):
                    if self.goes_on[state, action, outcome]:
                        self.come_to(q, self.next_state[state, action, outcome])
            done += 1
        self.was_optimal[0] = True
        return True

    def come_to(self, q: Floats, state: int) -> None:
        """Put a state in the queue, unless it is there already."""
        if not self.greedy[state]:
            self.greedy[state] = best_action_bits(q, state) or -1  # with NaN, no action is the best
            self.queue[self.length[0]] = state
            self.length[0] += 1

    def is_outdated_by(self, q: Floats, state: int) -> bool:
        """Return whether the new values of this state could change the last search's answer."""
        if not self.greedy[state]:
            return False
        bits = best_action_bits(q, state) or -1
        has_changed = bits != self.greedy[state]
        self.greedy[state] = bits
        # One more mistake within reach cannot make a faulty policy optimal.
        return bool(has_changed and (self.was_optimal[0] or bits & ~self.optimal[state] == 0))


def new_walk(model: Model, optimal: Flags) -> GreedyWalk:
    bits = optimal.astype(np.int64) @ (1 << np.arange(optimal.shape[1]))
    goes_on = (model.probability > 0) & ~model.terminated
    space = np.zeros_like(bits), np.zeros_like(bits), np.zeros(1, np.int64), np.zeros(1, bool)
    return GreedyWalk(model.start_states, model.next_state, goes_on, bits, *space)


# Compiled code needs a walk of the right types even where it takes none.
_STATE = np.zeros((1, 1, 1), np.uint32)
NO_WALK = GreedyWalk(_STATE[0, 0], _STATE, _STATE > 0, *np.zeros((4, 1), np.int64), np.zeros(1, bool))  # type: ignore[call-arg]


def plays_optimally(model: Model, q: Floats, optimum: Optimum) -> bool:
    """Return whether every greedy action is optimal in every state that greedy play can reach."""
    return bool(np.isfinite(q[np.isfinite(optimum.q)]).all()) and new_walk(model, optimum.optimal).finds_only_optimal(q)


def is_optimal(world: World, q: Floats, optimum: Optimum, score: Score) -> bool:
    """Return whether greedy play is optimal, and scores so too. At γ 1, pacing about for ever ties with arriving."""
    best = main_score(world, optimum.score)
    return main_score(world, score) >= best - _SAME_SCORE * abs(best) and plays_optimally(world.model, q, optimum)
