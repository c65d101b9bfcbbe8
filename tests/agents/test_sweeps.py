from itertools import groupby, islice

import gymnasium
import numpy as np
import pytest

from rl_tui_agents import InputError, configure, solve
from rl_tui_agents.algorithms.base import Transition
from rl_tui_agents.planning import planners
from rl_tui_agents.planning.optimum import policy_values
from rl_tui_agents.planning.prediction import learn_td, predict

WORLD = configure().world
RANDOM = np.ones((16, 4), bool)


def test_value_iteration_spreads_one_move_a_sweep():
    _, first, second, *_, last = planners.value_iteration(WORLD, 0.99)
    assert {state: first.v[state] for state in first.v.nonzero()[0]} == {14: pytest.approx(1 / 3)}
    assert second.v[[10, 13, 14]] == pytest.approx([0.11, 0.11, 1 / 3 + 0.11])
    assert last.is_last
    assert last.v[0] == pytest.approx(0.542026, abs=1e-4)


@pytest.mark.parametrize(("lake", "start_value"), [("4x4", 0.542026), ("8x8", 0.414640)])
def test_policy_iteration_alternates_until_the_optimum(lake, start_value):
    steps = list(planners.policy_iteration(configure(map=lake).world, 0.99))
    phases = [phase for phase, _ in groupby(sweep.phase for sweep in steps)]
    assert phases == ["evaluation", "improvement"] * steps[-1].round
    assert steps[-1].v[0] == pytest.approx(start_value, abs=1e-4)


def backups(table, gamma, v):
    """Q from V, straight from Gymnasium's table."""
    return np.array(
        [
            [sum(p * (r + (0 if ends else gamma * v[to])) for p, to, r, ends in outcomes) for outcomes in row.values()]
            for row in table.values()
        ]
    )


@pytest.mark.parametrize(("env", "gamma", "tolerance"), [("FrozenLake-v1", 0.9, 1e-8), ("Taxi-v4", 0.99, 1e-3)])
def test_value_iteration_equals_a_plain_loop(env, gamma, tolerance):
    table = gymnasium.make(env).unwrapped.P
    values, changes = [np.zeros(len(table))], []
    while not changes or changes[-1] >= tolerance:
        values.append(backups(table, gamma, values[-1]).max(axis=1))
        changes.append(abs(values[-1] - values[-2]).max())
    found = solve(configure(env=env).world, gamma, "value-iteration", tolerance)
    assert found.residuals == pytest.approx(changes, abs=1e-12)
    assert found.v == pytest.approx(values[-1], abs=1e-12)
    assert found.iterations == found.sweeps == len(changes)


@pytest.mark.parametrize("env", ["FrozenLake-v1", "FrozenLake8x8-v1"])
def test_policy_iteration_equals_one_that_evaluates_by_linear_algebra(env):
    table = gymnasium.make(env).unwrapped.P
    n = len(table)
    rewards = backups(table, 0, np.zeros(n))
    chances = np.stack([backups(table, 1, one) - rewards for one in np.eye(n)], axis=2)
    policy, residuals = np.full((n, 4), 0.25), []
    while not residuals or residuals[-1] > 1e-12:
        v = np.linalg.solve(np.eye(n) - 0.99 * np.einsum("sa,sat->st", policy, chances), (policy * rewards).sum(axis=1))
        q = backups(table, 0.99, v)
        residuals.append(abs(q.max(axis=1) - v).max())
        best = np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
        policy = best / best.sum(axis=1, keepdims=True)
    found = solve(configure(env=env).world, 0.99, "policy-iteration", 1e-10)
    assert found.residuals == pytest.approx(residuals, rel=0.01, abs=1e-9)
    assert found.v == pytest.approx(v, abs=1e-8)


@pytest.mark.parametrize("algo", planners.PLANNERS)
@pytest.mark.parametrize(
    ("choices", "gamma", "start_value", "expected_return"),
    [
        ({"env": "CliffWalking-v1"}, 1, -13, -13),
        ({"env": "grid-4x3"}, 1, 0.745308, 0.745308),
        ({"env": "Blackjack-v1"}, 1, -0.043113, -0.043113),
        ({"env": "bias"}, 1, 0, 0),  # its states lack some actions
        ({"slippery": False}, 1, 1, 1),  # every safe action ties, and the first never arrives
    ],
)
def test_both_planners_find_the_known_optima(algo, choices, gamma, start_value, expected_return):
    found = solve(configure(**choices).world, gamma, algo)
    assert (found.start_value, found.score.expected_return) == pytest.approx((start_value, expected_return), abs=2e-6)
    assert found.residuals[-1] < 1e-6


@pytest.mark.parametrize("algo", [None, *planners.PLANNERS])
def test_values_that_rise_for_ever_are_refused_at_once(tmp_path, algo):
    (path := tmp_path / "loop.toml").write_text('start = "A"\n[states]\nA = { stay = { to = "A", reward = 1 } }')
    world = configure(env=str(path)).world
    assert solve(world, 0.5, algo).start_value == pytest.approx(2, abs=1e-5)
    with pytest.raises(InputError, match="never ends"):
        solve(world, 1, algo)


def test_the_value_of_random_play_is_its_chance_of_winning():
    assert policy_values(WORLD.model, 1, RANDOM)[0] == pytest.approx(0.0139, abs=5e-5)


def test_td_zero_by_hand():
    v = np.array([2.0, 4.0, 50.0])
    learn_td(v, Transition(0, 0, 1.0, 1, 0, False, True), 0.5, 0.9)
    learn_td(v, Transition(1, 0, 1.0, 2, 0, True, False), 0.5, 0.9)
    assert v == pytest.approx([3.3, 2.5, 50])


def test_td_zero_approaches_the_exact_value():
    v = np.zeros(16)
    assert len(list(islice(predict(WORLD, 0.99, RANDOM, v, v.copy(), seed=0), 60_000))) == 60_000
    exact = policy_values(WORLD.model, 0.99, RANDOM)
    assert v[:9] == pytest.approx(exact[:9], abs=0.025)
    assert v[14] > 0.25
