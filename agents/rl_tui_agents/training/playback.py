"""Playing a fixed policy, without learning or exploring."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from rl_tui_agents.algorithms.acting import EPSILON_GREEDY, GREEDY
from rl_tui_agents.algorithms.base import NO_ACTION, Parameters, Transition
from rl_tui_agents.basics import Ints
from rl_tui_agents.planning.evaluation import Score
from rl_tui_agents.training import events
from rl_tui_agents.training.loop import events_of
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.live import Dynamics, LiveEnv, dynamics_of
from rl_tui_agents.worlds.world import World

FIRST_SEED = 100_000
SAMPLED_EPISODES, _SAMPLED_STEPS = 2000, 40_000
_NOT_LEARNING = Parameters(alpha=0.0, gamma=1.0, epsilon=0.0, exploration=EPSILON_GREEDY, random_ties=False)


def play(dynamics: Dynamics, policy: Ints) -> Iterator[Step]:
    """Endless steps. Episode k, from 0, is Gymnasium's after `reset(seed=FIRST_SEED + k)`."""
    (source, begin, take), numbers = dynamics, count(1)
    for episode in count():
        rng = np.random.default_rng(FIRST_SEED + episode)
        if isinstance(source, LiveEnv):
            source.next_seed = FIRST_SEED + episode
        state = begin(source, rng)
        for length in count(1):
            action = int(policy[state])
            outcome = take(source, state, action, rng)
            next_state, reward, terminated = (
                int(outcome.next_state),
                float(outcome.reward),
                bool(outcome.terminated),
            )
            truncated = not terminated and (outcome.truncated or length == source.max_steps)
            moved = Transition(
                state, action, reward, next_state, NO_ACTION, terminated, truncated, length == 1
            )
            happened = events_of(outcome, action, truncated)
            yield Step(
                next(numbers), episode + 1, moved, GREEDY, int(outcome.move), happened, _NOT_LEARNING, None
            )
            if terminated or truncated:
                break
            state = next_state


def running_scores(world: World, policy: Ints) -> Iterator[tuple[int, Score]]:
    """After each episode of `play`: the steps so far, and the mean score so far."""
    totals = np.zeros(3)
    for step in play(dynamics_of(world), policy):
        totals[1] += step.transition.reward
        if step.events & events.EPISODE_END:
            totals[[0, 2]] += bool(step.events & events.GOAL), step.transition.truncated
            yield step.number, Score(*(totals / step.episode).tolist())


def sample_score(world: World, policy: Ints) -> Score:
    """For a world without tables. Where episodes are long, it plays fewer."""
    scores = enumerate(running_scores(world, policy), start=1)
    return next(
        score for done, (steps, score) in scores if done == SAMPLED_EPISODES or steps >= _SAMPLED_STEPS
    )
