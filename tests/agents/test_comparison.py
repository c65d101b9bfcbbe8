import time

import numpy as np
import psutil
import pytest

from rl_tui_agents import InputError, configure, solve
from rl_tui_agents.comparison.study import Study
from rl_tui_agents.comparison.summary import Result, t_quantile
from rl_tui_agents.comparison.trial import measure, measure_planner
from rl_tui_agents.comparison.variants import Variant, labels_for, parse_agent, plan_variants, spell_agent
from rl_tui_agents.planning.optimum import Planner
from rl_tui_agents.training.results import Scorer
from tests.helpers import DOWN, RIGHT, cache_lean_loop, make_run, write_agent


def results_of(algos, seeds, sweeps=(), **choices):
    for algo in algos:
        cache_lean_loop(make_run(algo=algo, **choices))
    return Study(plan_variants(choices, algos, sweeps), seeds, jobs=1).start().wait().results()


def test_a_trial_by_hand():
    run = make_run(map="SG", slippery=False, alpha=1, gamma=0.5, max_steps=1, rewards="8,0,0")
    for action in (DOWN, RIGHT, DOWN):  # Q* is 4, 4, 8, 4
        run.step(action)
    trial = measure(run, Scorer())
    assert trial.episodes.tolist() == [0, 1, 2, 3]
    assert trial.curves["greedy"].tolist() == [0, 0, 1, 1]
    assert trial.curves["played_return"][1:] == pytest.approx([0, 4, 8 / 3])
    assert trial.curves["q_error"].tolist() == [5, 5, 3, 2]
    assert trial.curves["start_bias"].tolist() == [-8, -8, 0, 0]
    assert trial.optimal_from == 2


def test_the_confidence_interval():
    assert [t_quantile(freedom) for freedom in (2, 5, 10, 99)] == pytest.approx([4.303, 2.571, 2.228, 1.984], abs=2e-3)
    trial = measure(make_run(), Scorer())
    trials = [trial._replace(curves={"greedy": np.array([score])}) for score in (1.0, 2.0, 6.0)]
    assert Result.of(Variant("", configure()), trials).margin("greedy") == pytest.approx(4.303 * (7 / 3) ** 0.5)


def test_the_cliff_comes_out_as_in_the_textbook():
    cliff = {"env": "CliffWalking-v1", "alpha": 0.5, "epsilon": 0.1, "gamma": 1, "episodes": 500}
    q_learning, sarsa = results_of(["q-learning", "sarsa"], 100, **cliff)
    assert q_learning.mean("played_return") == pytest.approx(-50.3, abs=2.5)
    assert sarsa.mean("played_return") == pytest.approx(-26.5, abs=1.5)
    assert (q_learning.optimal_share, sarsa.optimal_share) == (1, 0)


def test_the_bias_of_the_maximum():
    biases = [result.mean("start_bias") for result in results_of(["q-learning"], 40, ["alpha=0.1,0.5"], epsilon=1)]
    assert biases == pytest.approx([0.031, 0.240], abs=0.035)


def test_cancelling_keeps_what_has_finished():
    study = Study(plan_variants({}, ["q-learning"]), 5000).start()
    while study.done < 3 and study.is_running:
        time.sleep(0.01)
    study.cancel()
    assert 3 <= len(study.wait().results()[0].trials) < 5000
    assert not study.results()[0].failure


@pytest.mark.parametrize(("is_own", "processes"), [(False, 1), (True, 2)])
def test_only_a_job_with_a_users_code_has_a_keeper(tmp_path, is_own, processes):
    algo = str(write_agent(tmp_path)) if is_own else "sarsa"
    before = set(psutil.Process().children())
    study = Study(plan_variants({"episodes": 1}, [algo]), 20_000, jobs=1).start()
    while not study.done and study.is_running:
        time.sleep(0.01)
    priorities = [child.nice() for child in set(psutil.Process().children()) - before]
    study.cancel()
    study.wait()
    assert len(priorities) == processes
    assert max(priorities) >= min(19, psutil.Process().nice() + 5)


def test_sweeps():
    variants = plan_variants({}, ["sarsa", "sarsa-lambda"], ["lambda=0,1", "rewards=1,0,0; 1,-1,0"])
    assert [variant.label for variant in variants][1:3] == [
        "sarsa rewards=1,-1,0",
        "sarsa-lambda lambda=0 rewards=1,0,0",
    ]
    assert len(variants) == 6
    for sweep, cause in (
        ("lambda=1", "none of these"),
        ("alfa=1", "alfa"),
        ("alpha=2", "alpha must"),
        ("alpha", "is like"),
    ):
        with pytest.raises(InputError, match=cause):
            plan_variants({}, ["sarsa"], [sweep])


def test_a_sweep_gives_other_names_to_the_world():
    sweeps = ["slip=0,0.5", "env.reward=-1"]
    variants = plan_variants({"env": "grid-4x3", "env_args": "+=7"}, ["value-iteration"], sweeps)
    assert [variant.label for variant in variants] == [f"value-iteration slip={p} env.reward=-1" for p in (0, 0.5)]
    assert solve(variants[0].settings.world, 1).start_value == 3  # four steps that cost 1, and then the exit
    assert variants[1].settings.world.model.probability.max(axis=2)[0, 0] == 0.5


def test_a_planner_has_one_run_and_only_its_own_settings():
    variants = plan_variants({}, ["Policy_Iteration", "sarsa"], ["alpha=0.1,0.5", "tolerance=0.1,0.01"])
    assert [variant.label for variant in variants] == [
        *("policy-iteration tolerance=0.1", "policy-iteration tolerance=0.01"),
        *("sarsa alpha=0.1", "sarsa alpha=0.5"),
    ]
    assert Study(variants, 10).total == 22


def test_a_planners_trial_by_hand():
    trial = measure_planner(configure(map="SFG", slippery=False).world, 0.5, Planner("value-iteration", 0.1))
    assert trial.episodes.tolist() == [0, 1, 2, 3]
    assert trial.residuals == (1, 0.5, 0)
    assert trial.curve("start_value").tolist() == [0, 0, 0.5, 0.5]
    assert trial.curve("greedy").tolist() == [0, 0, 1, 1]
    # Q* is ¼ ¼ ½ ¼ at the start, and ¼ ½ 1 ½ beside the goal.
    assert (8 * trial.curve("q_error")).tolist() == [3.5, 2.5, 1, 0]


def test_agents_are_read_and_labelled():
    assert parse_agent("sarsa --alpha 0.1 initial-q = -1") == {"algo": "sarsa", "alpha": "0.1", "initial_q": "-1"}
    agents = [configure(gamma=0.9, **parse_agent(line)) for line in ("sarsa", "sarsa alpha=0.1", "dyna-q")]
    assert labels_for(agents) == ["SARSA", "SARSA alpha=0.1", "Dyna-Q"]
    planners = [configure(algo="dyna-q"), configure(algo="dyna-q", planning_steps=0)]
    assert labels_for(planners) == ["Dyna-Q planning-steps=5", "Dyna-Q planning-steps=0"]
    assert spell_agent(agents[1], {"gamma": 0.9}) == "sarsa alpha=0.1"
