"""Measuring a user's agent: its updates beside those of a built-in rule, its exploring, and its randomness."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.q_learning import QLearning
from rl_tui_agents.algorithms.sarsa import Sarsa
from rl_tui_agents.basics import Floats
from rl_tui_agents.experience.steps import Transition
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.user_code.blame import AgentError
from rl_tui_agents.user_code.host import Host

RULES: dict[str, type[QLearning | Sarsa]] = {"q-learning": QLearning, "sarsa": Sarsa}
SHAPE = (16, 4)
_DRAWS = 4000
_NOT_GREEDY = 0.1  # so large a share of other actions at ε 0 is no floor under ε, but a fault

# The plainest first, so that the first difference is the easiest to read.
_ENDINGS = ((False, False), (True, False), (False, True), (True, True))
_RATES = ((0.5, 0.9), (0.1, 0.99), (1.0, 0.5), (0.25, 1.0), (0.75, 0.0))
_REWARDS = (1.0, 0.0, -2.0)
_EPSILONS = (0.0, 0.1, 0.5, 1.0)


class Case(NamedTuple):
    """A table and a step, and the table that a user's agent made of them."""

    before: Floats
    step: Transition
    alpha: float
    gamma: float
    after: Floats
    dtype: np.dtype[np.generic]  # of the agent's own table

    def expected(self, rule: str) -> Floats:
        agent = RULES[rule](self.before.copy())
        agent.learn(self.step, self.alpha, self.gamma)
        return agent.q

    def differs_from(self, table: Floats) -> list[tuple[int, int]]:
        """Rounding does not count, so any algebraically equal form agrees."""
        precision = 1e-5 if self.dtype == np.float32 else 1e-10
        scale = max(
            abs(self.step.reward), abs(self.before[self.step[:2]]), abs(self.before[self.step.next_state]).max()
        )
        cells = np.argwhere(~np.isclose(self.after, table, rtol=precision, atol=precision * scale))
        return [(state, action) for state, action in cells.tolist()]


class Behaviour(NamedTuple):
    """How an agent acts."""

    exploration: dict[float, float]  # the measured rate, by ε
    tie_shares: list[float]  # by action
    faults: list[str]
    warnings: list[str]


def make_host(path: str, gamma: float = 0.9) -> Host:
    host = Host(path, SHAPE, gamma, np.random.default_rng(0))
    host.may_write = False  # these are not the steps of a real run
    host.start()
    return host


def run_cases(path: str) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    hosts = {gamma: make_host(path, gamma) for _, gamma in _RATES}
    for (alpha, gamma), reward, is_loop, ending in product(_RATES, _REWARDS, (False, True), _ENDINGS):
        host = hosts[gamma]
        state, other = rng.choice(SHAPE[0], 2, replace=False)
        action = rng.integers(SHAPE[1])
        next_state = state if is_loop else other
        lowest = 1 if reward > 0 else -40 if reward else -70
        wanted = (lowest + rng.permutation(SHAPE[0] * SHAPE[1])).reshape(SHAPE) / 10  # all different
        host.set_values(wanted)
        before = host.values()
        dtype = np.asarray(host.agent.q).dtype
        if dtype.kind == "f" and not np.allclose(before, wanted, atol=0.01):
            raise AgentError(f"{host.name}: q must be the agent's own table, which can be written to, and not a copy")
        # Neither the best action nor the one just played, so that each mix-up shows.
        next_action = next(each for each in range(SHAPE[1]) if each not in (action, before[next_state].argmax()))
        step = Transition(int(state), int(action), reward, int(next_state), next_action, *ending)
        yield Case(before, step, alpha, gamma, host.learn(step, alpha), dtype)


def last_case(run: Run) -> Case:
    """The update that a user's agent has just made."""
    [step] = run.recent_steps(1)
    tables = run.agent
    dtype = np.asarray(tables.host.agent.q).dtype
    return Case(tables.before, step.transition, step.alpha, step.gamma, tables.q, dtype)


def measure_acting(path: str) -> Behaviour:
    host = make_host(path)
    n_states, n_actions = SHAPE
    lowest = np.repeat([-10.0, -2.0, 0.0, 5.0], n_states // 4)  # rows below, around and above 0
    host.set_values(np.array([np.roll(np.arange(n_actions), state) + low for state, low in enumerate(lowest)]))
    values = host.values()
    states = np.arange(_DRAWS) % n_states
    played = {epsilon: np.array([host.act(state, epsilon) for state in states.tolist()]) for epsilon in _EPSILONS}
    not_best = {epsilon: np.mean(played[epsilon] != values.argmax(axis=1)[states]) for epsilon in _EPSILONS}
    takes_the_worst = np.mean(played[0.0] == values.argmin(axis=1)[states]) > 0.9
    faults = list(_acting_faults(not_best, bool(takes_the_worst)))

    # One random action in four is the best one anyway.
    rates = {epsilon: min(1.0, share * n_actions / (n_actions - 1)) for epsilon, share in not_best.items()}
    warnings = [] if faults else list(_wrong_rates(not_best))[:1]
    at_random = np.bincount([host.act(0, 1.0) for _ in range(_DRAWS)], minlength=n_actions)
    if rates[1.0] > 0.1 and not at_random.all():
        warnings.append(f"Even at ε 1 it never plays action {at_random.argmin()}.")
    host.set_values(np.zeros(SHAPE))
    shares = np.bincount([host.act(0, 0.0) for _ in range(_DRAWS)], minlength=n_actions) / _DRAWS
    if shares.max() == 1:
        warnings.append(f"Ties always break one way, to action {shares.argmax()}, so a fresh table hardly explores.")
    return Behaviour(rates, shares.tolist(), faults, warnings)


def _acting_faults(not_best: dict[float, float], takes_the_worst: bool) -> Iterator[str]:
    """`not_best` is the share of actions that are not the best, by ε."""
    found = f"At ε 0, {not_best[0.0]:.0%} of its actions are not the best, where 0% should be."
    if takes_the_worst:
        yield "At ε 0 it takes the action of the lowest value. Use argmax, not argmin."
    elif not_best[0.0] > not_best[1.0] + _NOT_GREEDY:
        yield f"{found} It explores less as ε grows: explore when rng.random() < epsilon."
    elif not_best[0.0] > _NOT_GREEDY:
        yield found
    elif not any(not_best.values()):
        yield "It never explores, even at ε 1."


def _wrong_rates(not_best: dict[float, float]) -> Iterator[str]:
    for epsilon, share in not_best.items():
        expected = epsilon * (1 - 1 / SHAPE[1])
        standard_error = (expected * (1 - expected) / _DRAWS) ** 0.5
        if abs(share - expected) > 4.5 * standard_error:
            found = f"{share:.0%} of its actions are not the best"
            yield f"At ε {epsilon:g}, {found}, where {expected:.0%} should be."


def replays_exactly(settings: Settings) -> bool:
    """A short trial of a user's agent: from the start twice, and again from a checkpoint."""
    world = settings.world
    q = np.random.default_rng(0).random((world.n_states, world.n_actions))  # so that every update shows
    first, second = (Run(settings.changed({"epsilon": 0.5}), q, asleep=True) for _ in range(2))
    for run in (first, second):
        run.set_replaying(True)
        run.wake()
    start = first.checkpoint()
    outcomes = set()
    for run in (first, second, first):
        run.advance(150)
        outcomes.add((run.q.tobytes(), run.records.visits.tobytes()))
        first.restore(start)
    return len(outcomes) == 1 and not first.agent.host.has_own_randomness
