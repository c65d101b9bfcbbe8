"""Playing a fixed policy, without learning or exploring."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from rl_tui_agents.algorithms.acting import EPSILON_GREEDY, GREEDY
from rl_tui_agents.algorithms.base import NO_ACTION, Parameters, Transition
from rl_tui_agents.basics import Ints
from rl_tui_agents.training import events
from rl_tui_agents.training.loop import events_of
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.world import World, draw_outcome, draw_start

FIRST_SEED = 100_000
_NOT_LEARNING = Parameters(alpha=0.0, gamma=1.0, epsilon=0.0, exploration=EPSILON_GREEDY, random_ties=False)


def play(world: World, policy: Ints) -> Iterator[Step]:
    """Endless steps. Episode k, from 0, is Gymnasium's after `reset(seed=FIRST_SEED + k)`."""
    model, numbers = world.model, count(1)
    for episode in count():
        rng = np.random.default_rng(FIRST_SEED + episode)
        state = draw_start(model, rng)
        for length in range(1, model.max_steps + 1):
            action = int(policy[state])
            outcome = draw_outcome(model, state, action, rng)
            next_state, reward = int(model.next_state[outcome]), float(model.reward[outcome])
            terminated = bool(model.terminated[outcome])
            truncated = not terminated and length == model.max_steps
            moved = Transition(
                state, action, reward, next_state, NO_ACTION, terminated, truncated, length == 1
            )
            move, happened = int(model.move[outcome]), events_of(model, outcome, truncated)
            yield Step(next(numbers), episode + 1, moved, GREEDY, move, happened, _NOT_LEARNING, None)
            if terminated:
                break
            state = next_state


def play_episodes(world: World, policy: Ints) -> Iterator[bool]:
    """Whether each episode of `play` reached the goal."""
    return (
        bool(step.events & events.GOAL) for step in play(world, policy) if step.events & events.EPISODE_END
    )
