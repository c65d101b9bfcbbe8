"""TD(0) prediction: learning the value of a fixed policy from play (Sutton, Machine Learning 3, 1988)."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from rl_tui_agents.algorithms.acting import AT_RANDOM, EPSILON_GREEDY, GREEDY
from rl_tui_agents.algorithms.base import NO_ACTION, Parameters, Transition, Update
from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.training.loop import events_of
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.world import World, draw_outcome, draw_start


def update(v: Floats, step: Transition, alpha: float, gamma: float) -> Update:
    bootstrap = 0.0 if step.terminated else v[step.next_state]
    old = v[step.state]
    td_error = step.reward + gamma * bootstrap - old
    new = v[step.state] = old + alpha * td_error
    return Update(old, NO_ACTION, bootstrap, td_error, new)


def step_size(visits: int) -> float:
    """It falls slowly enough to forget the first guesses, and fast enough to settle."""
    return 0.5 / (1 + visits / 100)


def predict(world: World, gamma: float, policy: Flags, v: Floats, seed: int) -> Iterator[Step]:
    """Endless steps, each of which has updated `v`. The policy takes its marked actions equally often."""
    model, rng, numbers, visits = world.model, np.random.default_rng(seed), count(1), [0] * world.n_states
    choices = [np.flatnonzero(marked).tolist() for marked in policy]
    for episode in count(1):
        state = draw_start(model, rng)
        for length in range(1, model.max_steps + 1):
            action = choices[state][int(rng.random() * len(choices[state]))]
            outcome = draw_outcome(model, state, action, rng)
            next_state, terminated = int(outcome.next_state), bool(outcome.terminated)
            truncated = not terminated and length == model.max_steps
            moved = Transition(
                state, action, float(outcome.reward), next_state, NO_ACTION, terminated, truncated
            )
            parameters = Parameters(step_size(visits[state]), gamma, 0.0, EPSILON_GREEDY, True)
            visits[state] += 1
            done, choice = (
                update(v, moved, parameters.alpha, gamma),
                AT_RANDOM if len(choices[state]) > 1 else GREEDY,
            )
            happened = events_of(outcome, action, truncated)
            yield Step(next(numbers), episode, moved, choice, int(outcome.move), happened, parameters, done)
            if terminated:
                break
            state = next_state
