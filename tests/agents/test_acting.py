import math

import numpy as np
import pytest

from rl_tui_agents.experience.steps import EXPLORED, GREEDY, TIE
from rl_tui_agents.policies import EXPLORATIONS
from rl_tui_agents.policies.base import random_below
from rl_tui_agents.training.schedules import parse_schedule, value_at


def choices(row, epsilon, exploration="epsilon-greedy", random_ties=True, draws=8000):
    policy = EXPLORATIONS[exploration].make(random_ties, np.ones((1, 4), int))
    rng, q = np.random.default_rng(0), np.array([row], float)
    return np.array([policy.choose(q, 0, epsilon, rng)[:2] for _ in range(draws)]).T


def shares(*arguments, **options):
    actions, _ = choices(*arguments, **options)
    return pytest.approx(np.bincount(actions, minlength=4) / len(actions), abs=0.02)


def test_epsilon_greedy():
    assert shares([0, 1, 0, 0], 0.4) == [0.1, 0.7, 0.1, 0.1]
    assert (choices([0, 1, 0, 0], 0.4)[1] == EXPLORED).mean() == pytest.approx(0.4, abs=0.02)


def test_ties():
    assert shares([1, 0, 1, 1], 0) == [1 / 3, 0, 1 / 3, 1 / 3]
    assert shares([0, 1, 1, 1], 0, random_ties=False) == [0, 1, 0, 0]
    assert set(choices([1, 0, 1, 1], 0, draws=9)[1]) == {TIE}
    assert set(choices([2, 0, 1, 1], 0, draws=9)[1]) == {GREEDY}


def test_softmax():
    assert shares(0.5 * np.log([1, 2, 3, 4]), 0.5, "softmax") == [0.1, 0.2, 0.3, 0.4]
    assert shares([1e6, 0, 0, 0], 1e-9, "softmax", draws=50) == [1, 0, 0, 0]
    assert shares([0, 0, 1, 0], 0, "softmax", draws=50) == [0, 0, 1, 0]


def test_noise():
    # Two noises of deviation 1/√2 differ by one of deviation 1, which exceeds 1 with probability 0.159.
    assert shares([1, 0, -99, -99], 1 / math.sqrt(2), "noise") == [0.841, 0.159, 0, 0]


def test_random_actions_are_numpys_own():
    ours, theirs = np.random.default_rng(3), np.random.default_rng(3)
    assert [random_below(4, ours) for _ in range(999)] == [theirs.integers(4) for _ in range(999)]


@pytest.mark.parametrize(
    ("spelling", "values"),
    [
        ("0.3", {0: 0.3, 5000: 0.3}),
        ("linear:1:0.2:0.5", {0: 1, 25: 0.6, 50: 0.2, 5000: 0.2}),
        ("linear:0:1", {25: 0.25}),
        ("exponential:0.8:0.05", {0: 0.8, 25: 0.4, 50: 0.2, 100: 0.05, 5000: 0.05}),
        ("glie", {0: 1, 1: 1 / 2, 9: 1 / 10, 999_999: 1e-6}),
        ("GLIE:0.5:10", {0: 0.5, 10: 0.25, 30: 0.125}),
    ],
)
def test_schedules(spelling, values):
    schedule = parse_schedule(spelling)
    assert {episode: value_at(schedule, episode, 100) for episode in values} == pytest.approx(values)
    assert parse_schedule(str(schedule)) == schedule


def test_ucb_adds_its_bonus():
    """With 100 visits in all, √ln 100 is 2.146, so the bonuses at c = 2 are 0.477, 1.073, 4.292 and 3.035."""
    policy, rng = EXPLORATIONS["ucb"].make(True, np.array([[81, 16, 1, 2]])), np.random.default_rng(0)
    assert policy.choose(np.array([[3.0, 0, 0, 1]]), 0, 2, rng) == (2, EXPLORED, pytest.approx(4.292, abs=1e-3))
    assert policy.choose(np.array([[4.0, 0, 0, 1]]), 0, 2, rng) == (0, GREEDY, pytest.approx(0.477, abs=1e-3))
    assert EXPLORATIONS["ucb"].overlays(policy, 2)["bonus"][0] == pytest.approx([0.477, 1.073, 4.292, 3.035], abs=1e-3)


def test_ucb_tries_everything_first():
    policy, rng = EXPLORATIONS["ucb"].make(True, np.array([[5, 0, 5, 0]])), np.random.default_rng(0)
    assert {policy.choose(np.array([[9.0, 0, 0, -9]]), 0, 0.1, rng).action for _ in range(40)} == {1, 3}
