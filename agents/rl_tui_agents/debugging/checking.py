"""Checking a user's agent: its updates against a built-in rule, its exploring, and its randomness."""

import random
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.agent_files import AgentError, InterruptedByYou
from rl_tui_agents.algorithms.base import Transition
from rl_tui_agents.algorithms.host import Host
from rl_tui_agents.algorithms.own_agent import arguments_of
from rl_tui_agents.debugging.mistakes import Case
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings

SHAPE = (16, 4)
OWN_RANDOMNESS = "uses randomness other than its rng, or shared state: replays differ"
_DRAWS = 4000

# The plainest first, so that the first difference is the easiest to read.
_ENDINGS = ((False, False), (True, False), (False, True), (True, True))
_RATES = ((0.5, 0.9), (0.1, 0.99), (1.0, 0.5), (0.25, 1.0), (0.75, 0.0))
_REWARDS = (1.0, 0.0, -2.0)


class Behaviour(NamedTuple):
    exploration: dict[float, float]  # the measured rate, by ε
    tie_shares: list[float]  # by action
    warnings: list[str]


def make_host(path: str, gamma: float = 0.9) -> Host:
    host = Host(path, SHAPE, gamma, np.random.default_rng(0))
    host.values()
    return host


def run_cases(path: str) -> Iterator[Case]:
    rng, hosts = np.random.default_rng(0), {gamma: make_host(path, gamma) for _, gamma in _RATES}
    for (alpha, gamma), reward, is_loop, ending in product(_RATES, _REWARDS, (False, True), _ENDINGS):
        host, (state, other), action = (
            hosts[gamma],
            rng.choice(SHAPE[0], 2, replace=False),
            rng.integers(SHAPE[1]),
        )
        next_state, lowest = state if is_loop else other, 1 if reward > 0 else -40 if reward else -70
        wanted = (lowest + rng.permutation(SHAPE[0] * SHAPE[1])).reshape(SHAPE) / 10  # all different
        host.set_values(wanted)
        before, dtype = host.values(), np.asarray(host.agent.q).dtype
        if dtype.kind == "f" and not np.allclose(before, wanted, atol=0.01):
            raise AgentError(
                f"{host.name}: q must be the agent's own table, which can be written to, and not a copy"
            )
        # Neither the best action nor the one just played, so that each mix-up shows.
        next_action = next(
            each for each in range(SHAPE[1]) if each not in (action, before[next_state].argmax())
        )
        step = Transition(int(state), int(action), reward, int(next_state), next_action, *ending)
        yield Case(before, step, alpha, gamma, host.learn(*arguments_of(step, alpha)), dtype)


def last_case(run: Run) -> Case:
    """The update that a user's agent has just made."""
    [step], tables = run.recent_steps(1), run.tables
    dtype = np.asarray(tables.host.agent.q).dtype
    return Case(tables.before, step.transition, step.parameters.alpha, step.parameters.gamma, tables.q, dtype)


def measure_acting(path: str) -> Behaviour:
    host, n_actions, warnings = make_host(path), SHAPE[1], list[str]()
    host.is_heard = False
    lowest = np.repeat([-10.0, -2.0, 0.0, 5.0], SHAPE[0] // 4)  # rows below, around and above 0
    host.set_values(
        np.array([np.roll(np.arange(n_actions), state) + low for state, low in enumerate(lowest)])
    )
    best, rates = host.values().argmax(axis=1), {}
    for epsilon in (0.0, 0.1, 0.5, 1.0):
        others = sum(host.act(draw % SHAPE[0], epsilon) != best[draw % SHAPE[0]] for draw in range(_DRAWS))
        # One random action in four is the best one anyway.
        rates[epsilon] = min(1.0, others / _DRAWS * n_actions / (n_actions - 1))
        expected = epsilon * (1 - 1 / n_actions)
        if (
            abs(others / _DRAWS - expected) > 4.5 * (expected * (1 - expected) / _DRAWS) ** 0.5
            and not warnings
        ):
            found = f"{others / _DRAWS:.0%} of its actions are not the best, where {expected:.0%} should be"
            warnings.append(f"At ε {epsilon:g}, {found}.")

    played = np.bincount([host.act(0, 1.0) for _ in range(_DRAWS)], minlength=n_actions)
    if rates[1.0] > 0.1 and not played.all():
        warnings.append(f"Even at ε 1 it never plays action {played.argmin()}.")
    host.set_values(np.zeros(SHAPE))
    shares = np.bincount([host.act(0, 0.0) for _ in range(_DRAWS)], minlength=n_actions) / _DRAWS
    if shares.max() == 1:
        warnings.append(
            f"Ties always break one way, to action {shares.argmax()}, so a fresh table hardly explores."
        )
    return Behaviour(rates, shares.tolist(), warnings)


def replays_exactly(settings: Settings) -> bool:
    """A short trial of a user's agent: from the start twice, and again from a checkpoint."""
    world, global_before = settings.world, _global_randomness()
    q = np.random.default_rng(0).random((world.n_states, world.n_actions))  # so that every update shows
    try:
        first, second = (Run(settings.changed({"epsilon": 0.5}), q) for _ in range(2))
        outcomes, start = [], first.checkpoint()
        for run in (first, second, first):
            run.tables.host.is_heard = False
            run.advance(150)
            outcomes.append((run.q.tobytes(), run.memory.visits.tobytes()))
            first.restore(start)
    except AgentError as error:
        if isinstance(error.__cause__, InterruptedByYou):
            raise
        return True  # the real run will meet that error too, and show it
    return not world.is_replayable or (len(set(outcomes)) == 1 and _global_randomness() == global_before)


def _global_randomness() -> object:
    _, words, place, *_ = np.random.get_state()  # noqa: NPY002
    return np.asarray(words).tobytes(), place, random.getstate()
