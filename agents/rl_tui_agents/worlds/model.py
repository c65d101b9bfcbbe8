"""A world's probabilities, in arrays that compiled code can play from."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import Flags, Floats, Ints, States
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.steps import Outcome


@compilable
class Model(NamedTuple):
    """A world's probabilities. It draws from them just as Gymnasium's `reset` and `step` do."""

    # These are states × actions × outcomes.
    probability: Floats
    cumulative: Floats
    next_state: States
    reward: Floats
    terminated: Flags
    success: Flags
    move: Ints
    noise: Floats  # the standard deviation of a random reward, whose mean is `reward`
    first_bonus: Floats  # paid besides at an episode's first step, as for a natural in Blackjack
    # These have an entry for each state in which an episode can begin.
    start_states: States
    start_probability: Floats
    start_cumulative: Floats
    max_steps: int

    def reset(self, rng: Generator) -> int:
        return int(self.start_states[_draw(self.start_cumulative, rng)])

    def take(self, state: int, action: int, rng: Generator) -> Outcome:
        """Play an action, and return one of its outcomes."""
        at = (state, action, _draw(self.cumulative[state, action], rng))
        return Outcome(
            self.next_state[at], self.reward[at], self.terminated[at], False, self.success[at], self.move[at]
        )

    def assume_sizes(self, n_actions: int, n_outcomes: int) -> None:
        """Assert sizes that are constants to the compiler, so that it can unroll the loop in `_draw`."""
        assert self.cumulative.shape[1] == self.next_state.shape[1] == n_actions
        assert self.cumulative.shape[2] == self.next_state.shape[2] == n_outcomes

    def to_play(self, now: np.void) -> "Model | VariedRewards":
        """Return what a run plays in: the model itself if its rewards are fixed, which is quicker."""
        return VariedRewards(self, now, self.max_steps) if self.noise.any() or self.first_bonus.any() else self


@compilable
class VariedRewards(NamedTuple):
    """A model whose rewards are not always those of its table."""

    model: Model
    now: np.void  # the run's record of progress
    max_steps: int

    def reset(self, rng: Generator) -> int:
        return self.model.reset(rng)

    def take(self, state: int, action: int, rng: Generator) -> Outcome:
        model = self.model
        at = (state, action, _draw(model.cumulative[state, action], rng))
        bonus = model.first_bonus[at] if self.now["episode_steps"] == 0 else 0.0
        luck = model.noise[at] * rng.standard_normal() if model.noise[at] else 0.0
        reward = model.reward[at] + bonus + luck
        success = model.success[at] or bonus > 0
        return Outcome(model.next_state[at], reward, model.terminated[at], False, success, model.move[at])

    def assume_sizes(self, n_actions: int, n_outcomes: int) -> None:
        self.model.assume_sizes(n_actions, n_outcomes)


@compilable
def _draw(cumulative: Floats, rng: Generator) -> int:
    """Return the first index whose cumulative probability exceeds one draw, or 0 if rounding left none.

    That index is the number of entries that the draw has reached. Counting them all, instead of stopping there,
    gives the loop a fixed length, so that the compiler can unroll it.
    """
    draw = rng.random()
    index = 0
    for candidate in range(len(cumulative)):
        index += 1 if cumulative[candidate] <= draw else 0
    return index if index < len(cumulative) else 0
