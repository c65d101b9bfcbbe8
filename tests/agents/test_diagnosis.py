import numpy as np
import pytest

from rl_tui_agents import ALGORITHMS
from rl_tui_agents.debugging.diagnosis import diagnose, warnings
from tests.helpers import make_run


def alarms(run):
    return {finding.kind: finding.detail for finding in diagnose(run) if finding.is_alarm}


@pytest.mark.parametrize("seed", range(5))
def test_it_explains_the_noisy_preset(seed):
    assert {"no-reward", "few-rewards"} & alarms(make_run("noisy-8x8", seed=seed).train()).keys()


def test_it_gives_the_odds_of_random_play():
    # Random play wins 1.39% of episodes on the 4×4, and 0.19% on the 8×8.
    assert "1 episode in 72," in diagnose(make_run())[0].detail
    assert "1 episode in 52" in diagnose(make_run(map="8x8"))[0].detail


@pytest.mark.parametrize("algo", ["q-learning", "sarsa", "double-q"])
@pytest.mark.parametrize(
    "world", [{}, {"map": "8x8"}, {"slippery": False}, {"map": "8x8", "slippery": False}]
)
def test_a_healthy_run_raises_no_alarm_at_any_time(algo, world):
    for seed in range(3):
        run = make_run(algo=algo, seed=seed, **world)
        for episodes in (0, 1, 9, 90, 400, 1500, 3000, 5000, 5000, 5000):
            assert warnings(run.train(episodes)) == []


@pytest.mark.parametrize(
    ("kind", "evidence", "settings"),
    [
        ("early-decay", "began at 1.00", {"map": "8x8", "epsilon": "glie", "ties": "first", "episodes": 500}),
        ("one-way-ties", "takes ←", {"epsilon": 0.05, "ties": "first", "episodes": 200}),
        ("untried", "of 212 state-action pairs", {"map": "8x8", "episodes": 10}),
        ("high-alpha", "At α 0.90", {"alpha": 0.9}),
        ("loop", "At γ 1", {"gamma": 1, "alpha": 1, "slippery": False, "episodes": 2000}),
        ("unreachable", "longer than 5 steps", {"max_steps": 5, "episodes": 100}),
        ("unreachable", "within 6 steps", {"max_steps": 6, "episodes": 100}),
        ("short-sighted", "At γ 0 ", {"gamma": 0, "episodes": 100}),
    ],
)
def test_each_cause_is_found(kind, evidence, settings):
    assert evidence in alarms(make_run(**settings).train())[kind]


@pytest.mark.parametrize("value", [1e4, np.inf, np.nan])
def test_divergence(value):
    run = make_run()
    run.q[2, 1] = value
    assert "Q(2,↓)" in alarms(run)["diverging"]


def test_an_optimal_policy_is_called_so():
    [finding] = diagnose(make_run("classic-4x4").train())
    assert (finding.title, finding.is_alarm) == ("This is already optimal", False)
    assert "74.0%" in finding.detail


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_it_leaves_the_run_alone(algo):
    run = make_run(algo=algo).train(20)
    q = run.q.copy()
    assert diagnose(run)
    assert (run.q == q).all()
