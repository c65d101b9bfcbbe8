"""TD(0) prediction: learning the value of a fixed policy from play (Sutton, Machine Learning 3, 1988)."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.evaluation.sampled import fixed_play
from rl_tui_agents.experience.play import only_play
from rl_tui_agents.experience.steps import NO_CELL, Step, Transition, Update
from rl_tui_agents.worlds.world import World


def learn(v: Floats, step: Transition, alpha: float, gamma: float) -> Update:
    old = v[step.state]
    future = 0.0 if step.terminated else v[step.next_state]
    td_error = step.reward + gamma * future - old
    v[step.state] += alpha * td_error
    return Update(td_error, future, NO_CELL, NO_CELL, old, v[step.state])


def predict(world: World, gamma: float, policy: Flags, v: Floats, seed: int) -> Iterator[Step]:
    """Endless steps, each of which has updated `v`. The policy takes its marked actions equally often."""
    rng = np.random.default_rng(seed)
    visits = Counter[int]()
    for step in only_play(fixed_play(world, policy, rng, rng)):
        # It falls slowly enough to forget the first guesses, and fast enough to settle.
        alpha = 0.5 / (1 + visits[step.transition.state] / 100)
        visits[step.transition.state] += 1
        yield step._replace(alpha=alpha, gamma=gamma, update=learn(v, step.transition, alpha, gamma))
