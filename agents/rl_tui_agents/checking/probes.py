"""The probes of an agent class: made-up steps and choices after its training, whose right answers are known.

They run in the agent's process, through a `UsersAgent`, and go into its recording. `probe_results.py` judges them.
"""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.experience.steps import Transition
from rl_tui_agents.user_code import agent_files
from rl_tui_agents.user_code.textbook import Case
from rl_tui_agents.user_code.users_agent import UsersAgent

STATES, ACTIONS = 16, 4
DRAWS = 4000

# The plainest come first, so that the first difference is the easiest to read.
_ENDINGS = ((False, False), (True, False), (False, True), (True, True))
_RATES = ((0.5, 0.9), (0.1, 0.99), (1.0, 0.5), (0.25, 1.0), (0.75, 0.0))  # α and γ
_REWARDS = (1.0, 0.0, -2.0)
_EPSILONS = (0.0, 0.1, 0.5, 1.0)


@contextmanager
def probed(name: str, tracer: SimpleNamespace) -> Iterator[UsersAgent]:
    """Give an agent to be trained, and probe it afterwards. What comes of that, or of an error, is recorded.

    `tracer` holds the functions that `Hooks` (tracer/hooks.py) offers to a script.
    """
    found: dict[str, Any] = {"loads": False}
    # The agent's file is loaded as in the app, but compiled by the tracer.
    vars(agent_files)["compile"] = lambda text, path, *_, **__: tracer.compile(importlib.util.decode_source(text), path)
    try:
        agent = _new_agent(name, 10 * np.random.default_rng(1).random((STATES, ACTIONS)))  # so that no two are equal
        if agent.choice_of_class:
            raise InputError(agent.choice_of_class)
        found["loads"] = True
        yield agent
        tracer.switch_off()
        found |= {"cases": list(_updates(name)), **_choices(name), "replays_exactly": _replays_exactly(name)}
    except InputError as error:
        found["error"] = str(error)
    tracer.describe("probes", found)


def _new_agent(name: str, values: Floats, gamma: float = 0.9) -> UsersAgent:
    agent = UsersAgent(name, (STATES, ACTIONS), gamma, np.random.default_rng(0))
    agent.may_write = False  # these are not the steps of a real run
    agent.start()
    agent.set_values(values)
    if np.asarray(agent.instance.q).dtype.kind == "f" and not np.allclose(agent.values(), values, atol=0.01):
        raise InputError(f"{agent.name}: q must be the agent's own table, which can be written to, and not a copy")
    return agent


def _updates(name: str) -> Iterator[list[Any]]:
    """Yield the fields of a `Case` for each kind of step."""
    rng = np.random.default_rng(0)
    agents = {gamma: _new_agent(name, np.zeros((STATES, ACTIONS)), gamma) for _, gamma in _RATES}
    for (alpha, gamma), reward, stays, ending in product(_RATES, _REWARDS, (False, True), _ENDINGS):
        agent = agents[gamma]
        state, other = rng.choice(STATES, 2, replace=False).tolist()
        action = int(rng.integers(ACTIONS))
        next_state = state if stays else other
        lowest = {1.0: 1, 0.0: -70, -2.0: -40}[reward]  # tables above, below and around 0
        agent.set_values((lowest + rng.permutation(STATES * ACTIONS)).reshape(STATES, ACTIONS) / 10)
        before = agent.values()
        # Neither the best action nor the one just played, so that each mix-up shows.
        next_action = min(set(range(ACTIONS)) - {action, before[next_state].argmax()})
        step = Transition(state, action, reward, next_state, next_action, *ending)
        agent.learn(step, alpha)
        case = Case.of(agent, before, step, alpha, gamma)
        yield [case.before.tolist(), case.after.tolist(), *case[2:]]


def _choices(name: str) -> dict[str, Any]:
    """Return how often it plays its worst action up to its best, at each ε, and each action in one state."""
    ranks = np.array([np.roll(np.arange(ACTIONS), state) for state in range(STATES)])
    levels = np.repeat([-10.0, -2.0, 0.0, 5.0], STATES // 4)  # rows below, around and above 0
    agent = _new_agent(name, ranks + levels[:, np.newaxis])

    def count(played: list[int]) -> list[int]:
        return [played.count(each) for each in range(ACTIONS)]

    states = [draw % STATES for draw in range(DRAWS)]
    by_rank = {epsilon: count([ranks[state, agent.act(state, epsilon)] for state in states]) for epsilon in _EPSILONS}
    at_random = count([agent.act(0, 1.0) for _ in states])
    agent.set_values(np.zeros((STATES, ACTIONS)))
    on_ties = count([agent.act(0, 0.0) for _ in states])
    return {"by_rank": list(by_rank.items()), "at_random": at_random, "on_ties": on_ties}


def _replays_exactly(name: str) -> bool:
    """Tell whether two new agents, and one that is set back to its start, all do the same."""
    values = np.random.default_rng(0).random((STATES, ACTIONS))
    first, second = _new_agent(name, values), _new_agent(name, values)
    start, rng_state = first.snapshot(), first.rng.bit_generator.state
    assert start
    outcomes = {_short_run(first), _short_run(second)}
    first.restore(start)
    first.rng.bit_generator.state = rng_state
    return outcomes == {_short_run(first)} and not first.has_own_randomness


def _short_run(agent: UsersAgent) -> bytes:
    """Return the table that an agent has after some steps in a ring, where each action goes so many states on."""
    state = 0
    for _ in range(150):
        action = agent.act(state, 0.5)
        next_state = (state + action) % STATES
        agent.learn(Transition(state, action, -1.0, next_state, agent.act(next_state, 0.5), False, False), 0.5)
        state = next_state
    return agent.values().tobytes()
