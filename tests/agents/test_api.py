"""What the Python API takes, and what it refuses."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from rl_tui_agents import InputError, Run, configure, learning_curve, score_policy, solve
from rl_tui_agents.comparison.variants import parse_agent
from rl_tui_agents.engine import cache
from tests.helpers import cache_lean_loop

WORLD = configure().world
OPTIMAL = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Run(configure()).pin("gamma", 0.5), "only epsilon and alpha"),
        (lambda: Run(configure()).pin("alpha", "much"), "alpha must be a finite number"),
        (lambda: Run(configure()).pin("epsilon", float("nan")), "epsilon must be a finite number"),
        (lambda: Run(configure()).train(-1), "episodes must be a whole number"),
        (lambda: Run(configure()).train(2.5), "episodes must be a whole number"),
        (lambda: Run(configure()).step(1.0), "the action must be"),
        (lambda: Run(configure(), np.full((16, 4), np.nan)), "action 0 in state 0 is nan"),
        (lambda: Run(configure(), np.full((16, 4), np.inf)), "is inf"),
        (lambda: Run(configure(), "table"), "an array of numbers"),
        (lambda: Run("classic-4x4"), "configure"),
        (lambda: solve(WORLD, gamma=-1), "between 0 and 1"),
        (lambda: solve(WORLD, gamma=[]), "a finite number"),
        (lambda: solve(WORLD, algo="sarsa"), "one of value-iteration, policy-iteration"),
        (lambda: solve(WORLD, tolerance=0), "tolerance must be above 0"),
        (lambda: solve(configure()), "needs a world"),
        (lambda: score_policy(WORLD, OPTIMAL), "world.model"),
        (lambda: score_policy(WORLD.model, OPTIMAL[1:]), "each of the 16 states"),
        (lambda: score_policy(WORLD.model, [-1] * 16), "from 0 to 3, not -1"),
        (lambda: score_policy(WORLD.model, [0.5] * 16), "not 0.5"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("form", [list, tuple, np.array, lambda policy: np.array(policy, float)])
def test_a_policy_is_any_sequence(form):
    assert score_policy(WORLD.model, form(OPTIMAL)).success_rate == pytest.approx(0.740165, abs=1e-6)


def test_the_learning_curve_and_the_steps_on_the_way():
    steps = []
    run = Run(configure(map="SG", slippery=False)).train(20, on_step=steps.append)
    assert len(steps) == run.steps
    assert learning_curve(run).greedy[[0, -1]].tolist() == [0, 1]


def test_an_agents_path_keeps_its_backslashes():
    assert parse_agent(r"runs\#1\mine.py alpha=0.1") == {"algo": r"runs\#1\mine.py", "alpha": "0.1"}


def test_a_damaged_cache_is_repaired(tmp_path, monkeypatch):
    cache_lean_loop(Run(configure()))
    [built] = cache._version_folder().glob("QLearning-EpsilonGreedy-Model-4x3-lean")
    own_folder = tmp_path / "rl-tui" / built.parent.name
    shutil.copytree(built, own_folder / built.name)
    [code] = tmp_path.rglob("*.nbc")
    size = code.stat().st_size
    code.write_bytes(code.read_bytes()[: size // 2])
    monkeypatch.setattr(cache, "_version_folder", lambda: own_folder)
    cache_lean_loop(Run(configure()))
    assert code.stat().st_size > 0.9 * size
    script = "from rl_tui_agents import *; print(Run(configure('classic-4x4')).train().steps)"
    steps = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)})
    assert int(steps) == 439_021


def test_it_runs_with_numba_turned_off():
    script = "from rl_tui_agents import *; print(Run(configure()).train(300).steps)"
    steps = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert int(steps) == Run(configure()).train(300).steps
