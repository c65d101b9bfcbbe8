"""A bare loop for copies of a user's learner, whose α and ε may follow any course."""

import math
from contextlib import closing, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.algorithms.base import Agent, Setup
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.engine import compilable
from rl_tui_agents.engine.cache import awaits_caching
from rl_tui_agents.engine.compilation import Build, Loop, compile_loop, compiled_loop
from rl_tui_agents.experience.steps import BY_VISITS, NO_ACTION, Transition
from rl_tui_agents.policies.epsilon_greedy import EpsilonGreedy
from rl_tui_agents.training.settings import configure
from rl_tui_agents.user_code.isolation import Helper, HelperEnded
from rl_tui_agents.worlds.model import Model

# A learner may explore by adding noise to its values. Gumbel noise gives just the choices of softmax.
NO_NOISE, NORMAL, UNIFORM, GUMBEL = range(4)


@compilable
class Course(NamedTuple):
    """A value for each episode, or for each step. The last one holds from there on."""

    values: Floats
    is_by_step: bool = False

    def at(self, episode: int, step: int) -> float:
        return float(self.values[min(step if self.is_by_step else episode, len(self.values) - 1)])


class Habits(NamedTuple):
    """All that a learner does besides its rule."""

    alpha: Course
    epsilon: Course  # with noise, this is its size
    noise: int = NO_NOISE
    random_ties: bool = False
    looks_past_the_end: bool = False
    ends_at_the_limit: bool = False  # it does not look ahead from a step that time has cut off
    gamma: float = 1.0
    episodes: int = 1
    max_steps: int = 1


class Tally(NamedTuple):
    """The length and the return of each of a copy's episodes, and its visits to each state-action pair."""

    lengths: Ints
    returns: Floats
    visits: Ints


@compilable
def _choose(policy: EpsilonGreedy, noise: int, q: Floats, state: int, epsilon: float, rng: Generator) -> int:
    """Return an ε-greedy action, or the best one after noise of size ε has been added to each value."""
    if noise == NO_NOISE:
        return int(policy.choose(q, state, epsilon, rng).action)
    best = 0
    highest = -math.inf
    for action in range(q.shape[1]):
        draw = rng.standard_normal() if noise == NORMAL else rng.random()
        if noise == GUMBEL:
            draw = -math.log(-math.log(draw))
        if q[state, action] + epsilon * draw > highest:
            best = action
            highest = q[state, action] + epsilon * draw
    return best


def train_copy(
    agent: Agent,
    policy: EpsilonGreedy,
    model: Model,
    habits: Habits,
    tally: Tally,
    rng: Generator,
    chooses_ahead: bool,
    counts_visits: bool,
    most_steps: int,
) -> int:
    """Train an agent and return the steps taken. Training ends early once those are over `most_steps`."""
    steps = 0
    for episode in range(habits.episodes):
        state: Any = np.uint32(model.reset(rng))  # as `next_state` is, since numba gives a variable one type
        ahead = NO_ACTION
        for time in range(habits.max_steps):
            epsilon = habits.epsilon.at(episode, steps)
            action = ahead if ahead != NO_ACTION else _choose(policy, habits.noise, agent.q, state, epsilon, rng)
            outcome = model.take(state, action, rng)
            reached = outcome.next_state
            if chooses_ahead:
                ahead = _choose(policy, habits.noise, agent.q, reached, epsilon, rng)
            is_late = time + 1 == habits.max_steps and not outcome.terminated
            is_end = (outcome.terminated and not habits.looks_past_the_end) or (is_late and habits.ends_at_the_limit)
            # numba fills in no defaults, so the fields that are only for the screen are given too.
            step = Transition(
                state,
                action,
                outcome.reward,
                reached,
                ahead,
                is_end,
                is_late,
                time == 0,
                epsilon,
                0,
                0.0,
                0,
                False,
                0.0,
            )
            tally.visits[state, action] += 1
            alpha = habits.alpha.at(episode, steps)
            if alpha == BY_VISITS and not counts_visits:
                alpha = 1 / tally.visits[state, action]
            agent.learn(step, alpha, habits.gamma)
            tally.lengths[episode] += 1
            tally.returns[episode] += outcome.reward
            steps += 1
            state = reached
            if outcome.terminated:
                break
        if steps > most_steps:
            break
    return steps


def copy_arguments(
    rule: str, own: dict[str, Any], q: Floats, model: Model, habits: Habits, rng: Generator
) -> tuple[Any, EpsilonGreedy, Model, Habits, Tally, Generator, bool, bool]:
    """Return what `train_copy` takes, apart from its limit. `own` holds the values of the rule's own settings."""
    algorithm = ALGORITHMS[rule]
    policy = EpsilonGreedy(habits.random_ties)
    own = {setting.name: setting.default for setting in algorithm.settings} | own
    agent = algorithm.make(q, Setup(own, habits.max_steps, model.reward.shape[2], 0, 0, habits.gamma, rng, policy))
    tally = Tally(np.zeros(habits.episodes, np.int64), np.zeros(habits.episodes), np.zeros(q.shape, np.int64))
    return agent, policy, model, habits, tally, rng, algorithm.needs_next_action, algorithm.counts_visits


def compile_rule(rule: str, elsewhere: bool = False) -> Loop | None:
    """Return `train_copy` as machine code, for worlds of any size.

    Compiling is seconds of Python that would starve a screen, so it can be done `elsewhere`, in another process.
    """
    course = Course(np.zeros(1))
    sample = copy_arguments(
        rule, {}, np.zeros((1, 1)), configure().world.model, Habits(course, course), np.random.default_rng(0)
    )
    variant = Build.of(type(sample[0]), EpsilonGreedy, Model, Course, sizes="copy")
    if elsewhere and awaits_caching(variant.name):
        with closing(Helper()) as helper, suppress(HelperEnded):
            helper.call(_fill_cache, rule)
    compile_loop(variant, train_copy, (*sample, 0))
    return compiled_loop(variant)


def _fill_cache(rule: str) -> None:
    compile_rule(rule)  # machine code cannot be sent back through a pipe
