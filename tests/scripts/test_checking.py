"""`rl-tui check` on scripts. The benchmark's section `script-faults` goes through the whole corpus."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from rl_tui_agents.recording import recording
from tests.helpers import write_agent
from tests.scripts.corpus import FAULTS, FOLDER, RIGHT, check
from tests.scripts.respelling import respelled

# One or two for each check.
SOME_FAULTS = (
    *("state never advanced", "ε reversed", "one seed", "past the end", "shared rows", "table made anew"),
    *("break before update", "max in SARSA", "old value added", "function, wrong row", "any zero"),
    *("traces do not decay", "n-step, old action", "Dyna stores the state", "best of the old state", "reset dropped"),
    *("next state logged", "last outcome only", "running total as reward", "last state decides", "policy not copied"),
    *("never put back", "test of the end reversed", "arrays, sum for max", "score as unseen reward"),
    *("weight inverted", "weight not cut", "a discounted rare reward", "last action stored", "stable for each state"),
    *("unseen, summed forwards", "unseen, return carried over", "unseen, last visit", "unseen, break before update"),
    *("unseen, choice for the old state", "unseen, table made anew", "unseen, never put back", "ε for γ"),
    *("one draw an episode", "whole row written", "coin with one side", "chances short of 1", "ε stays at 1"),
    *("random last state", "replay with the real old value", "γ missing beside replays", "most rows shared"),
)
WITHOUT_STEPS = (
    *("no_world", "rooms", "random_walk", "tallies", "stones", "frame"),
    *("matrices", "sweeps", "value_iteration", "policy_iteration", "adds_in_place", "until_stable", "next_square"),
    *("all_at_once", "asks_its_model", "only_a_reward", "table_of_backups", "stakes", "keeps_the_best"),
    *("mixed_policy", "unseen_returns", "unseen_sarsa", "unseen_n_steps", "two_states", "bumps"),
)
RESPELLED = ("cliff_sarsa", "own_grid", "no_world", "double", "monte_carlo", "traces", "value_iteration")
SHORT = """
import gymnasium, numpy as np
env = gymnasium.make("CliffWalking-v1")
q = np.zeros((48, 4))
s, _ = env.reset()
for _ in range(300):
    a = q[s].argmax()
    s2, r, ended, _, _ = env.step(a)
    q[s, a] += 0.5 * (r + 0.9 * q[s2].max() - q[s, a])
    s = env.reset()[0] if ended else s2
"""


def written(folder, text, name="train.py"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_script_passes_and_prints_what_it_would_alone(tmp_path, name):
    path = FOLDER / f"{name}.py"
    if name in RESPELLED:  # other names, comments and spellings leave its verdict as it is
        path = written(tmp_path, respelled(path.read_text(encoding="utf-8"), seed=RESPELLED.index(name)))
    found = check(path).as_dict()
    assert (found["faults"], found["passed"]) == ([], True)
    assert (found["rule"], found["alpha"], found["gamma"]) == RIGHT[name]
    assert (found["steps"] is None) == (name in WITHOUT_STEPS)
    if name == "two_runs":
        assert [run["rule"] for run in found["runs"]] == ["sarsa", "q-learning"]
        assert "old gym" in " ".join(note["message"] for note in found["notes"])
    elif name == "by_turns":
        assert [run["rule"] for run in found["runs"]] == ["q-learning", "sarsa"]
    elif name == "all_at_once":
        assert [run["rule"] for run in found["runs"]] == ["value-iteration", "policy-evaluation"]
    if name in ("stones", "own_grid", "row_traces", "all_at_once"):
        assert found["output"] == subprocess.check_output([sys.executable, path], text=True)


@pytest.mark.parametrize("name", SOME_FAULTS)
def test_a_fault_is_named_at_its_line(tmp_path, name):
    path, line = FAULTS[name].write(tmp_path)
    root = check(path, timeout=8).as_dict()["faults"][0]  # some faults keep an episode from ending
    assert root["line"] == line
    assert FAULTS[name].says in root["message"]


def test_the_evidence_is_that_steps_own(tmp_path):
    # Step 1 goes up from 36, and writes 0.5 · −1. Step 2 goes up from 24, whose row is still 0.
    found = check(written(tmp_path, SHORT.replace(" - q[s, a])", ")"))).as_dict()["faults"][0]
    assert found["line"] == 9
    assert (
        found["kind"],
        found["message"].count("1 × the old value -0.5 + 0.45 × the future -0.5 + -0.5 from the reward = -1.225"),
    ) == ("old-not-subtracted", 1)


def test_a_row_is_shown_in_the_order_of_its_actions():
    # The goal is to the right of state 14, which is action 2. One visit there gives 0.5 · 1.
    found = check(Path(__file__).parents[2] / "docs" / "examples" / "train.py").as_dict()["faults"][0]
    assert "reached 14, whose values were [0, 0, 0.5, 0]" in found["message"]


NEARLY_GREEDY = """
def move(s, a):
    return (s + 1 + a) % 20, -1.0 - s % 3, False
q, s = [[0.0, 0.0] for _ in range(20)], 0
for time in range(900):
    a = q[s].index(max(q[s]))
    a = 1 - a if time == 500 else a
    s2, r, _ = move(s, a)
    best = q[s2].index(max(q[s2]))
    q[s][a] += 0.5 * (r + 0.9 * q[s2][best] - q[s][a])
    s = s2
"""


def test_a_q_learner_that_hardly_explores_is_not_taken_for_sarsa(tmp_path):
    assert check(written(tmp_path, NEARLY_GREEDY)).as_dict()["rule"] == "q-learning"


def test_a_table_that_starts_near_0_does_no_harm_before_any_reward(tmp_path):
    text = SHORT.replace('"CliffWalking-v1"', '"FrozenLake-v1", desc=["SFH"], is_slippery=False')
    text = text.replace("np.zeros((48, 4))", "np.random.default_rng(0).uniform(0, 0.01, (3, 4))")
    found = check(written(tmp_path, text.replace("q[s].argmax()", "np.random.randint(4)"))).as_dict()
    assert (found["faults"], found["notes"][0]["kind"]) == ([], "past-the-end")


def test_a_planner_may_stop_by_the_span_of_its_changes(tmp_path):
    text = (FOLDER / "all_at_once.py").read_text().replace("R = ", "P[7, :, 7] = 1\nR = ")
    assert check(written(tmp_path, text.replace("np.abs(newer - V).max()", "np.ptp(newer - V)"))).passed


def test_a_named_rule_is_held_to(tmp_path):
    path = written(
        tmp_path,
        SHORT.replace("q[s].argmax()", "np.random.default_rng(_ or 0).integers(4)").replace(
            "ended, _, _", "ended, *rest"
        ),
    )
    assert check(path, "q-learning").passed
    assert check(path, "sarsa").as_dict()["faults"][0]["line"] == 9


def test_could_not_tell_is_no_pass(cli, tmp_path):
    path = written(tmp_path, (FOLDER / "plain.py").read_text().replace("range(900)", "range(3)"))
    outcome = cli("check --json", path)
    found = json.loads(outcome.out)
    assert (outcome.code, found["verdict"], found["passed"], found["faults"]) == (1, "could not tell", False, [])
    assert "a table of equal values fits every rule" in found["doubt"]


def test_learning_in_worker_processes_is_said_to_be_unseen(tmp_path):
    text = "from multiprocessing import Pool\nif __name__ == '__main__':\n    Pool(1).map(abs, [1])\n"
    assert "worker processes is not seen" in check(written(tmp_path, text)).as_dict()["doubt"]


def test_values_that_each_state_keeps_for_itself_are_said_not_to_be_covered(tmp_path):
    text = (
        "import random, types\n"
        "random.seed(0)\n"
        "rooms = [types.SimpleNamespace(q=[0.0, 0.0]) for _ in range(6)]\n"
        "for _ in range(300):\n"
        "    here, there, a = *random.sample(rooms, 2), random.randrange(2)\n"
        "    here.q[a] += 0.5 * (-1 + 0.9 * max(there.q) - here.q[a])\n"
    )
    assert "keeps its own values" in check(written(tmp_path, text)).as_dict()["doubt"]


def test_a_notebook(tmp_path):
    head, _, loop = SHORT.partition("s, _ =")
    sources = [
        "# Notes",
        f"%matplotlib inline\n!pip install x{head}",
        "%%bash\nls",
        f"%%time\ns, _ ={loop}print(7 \n% 4)",
    ]
    cells = [
        {"cell_type": "code", "source": text.replace("q[s2].max()", "q[s].max()").splitlines(True)} for text in sources
    ]
    cells[0]["cell_type"] = "markdown"
    cells[3]["source"][-2:] = ["print(7 % 4)"]
    found = check(written(tmp_path, json.dumps({"cells": cells}), "own.ipynb")).as_dict()
    assert (found["faults"][0]["cell"], found["faults"][0]["line"], found["output"]) == (4, 6, "3\n")
    assert "cell 4, line 6" in found["faults"][0]["message"]


def test_its_own_folder_modules_and_name(tmp_path):
    written(tmp_path, "def learn(q, s, a, r, s2):\n    q[s, a] += 0.5 * (r + 0.9 * q[s2].min() - q[s, a])\n", "rule.py")
    written(tmp_path, "seven", "data.txt")
    text = SHORT.replace("q[s, a] += 0.5 * (r + 0.9 * q[s2].max() - q[s, a])", "rule.learn(q, s, a, r, s2)")
    text = f"import sys, rule{text}print(__name__, sys.argv, open('data.txt').read())"
    found = check(written(tmp_path, text)).as_dict()
    assert (found["faults"][0]["file"], found["faults"][0]["line"]) == ("rule.py", 2)
    assert found["output"] == "__main__ ['train.py'] seven\n"
    assert not (tmp_path / "__pycache__").exists()


def test_a_python_without_rl_tui_or_any_library(cli, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    assert cli("check --json --python", tmp_path / "bare", FOLDER / "own_grid.py").json["passed"]
    fault = json.loads(cli("check --json --python", tmp_path / "bare", FOLDER / "two_runs.py").out)["faults"][0]
    assert fault["line"] == 5
    assert "bare/bin/python -m pip install gymnasium" in fault["message"]
    cli("check --python nowhere", FOLDER / "own_grid.py").assert_refused("--python must be")


def test_each_file_costs_only_its_own_row(cli, tmp_path):
    loop = "for _ in range(1):\n    env = None and env.step(0)\n"
    texts = {
        "=good.py": (FOLDER / "own_grid.py").read_text(),
        "raises.py": f"{loop}1 / 0",
        "loops.py": f"{loop}while True: pass",
        "exits.py": f"{loop}import os; os._exit(3)",
        "eats.py": f"{loop}held = [bytearray(10**7) for _ in range(100)]",
        "broken.py": f"{loop}def",
    }
    paths = [written(tmp_path, text, name) for name, text in texts.items()]
    outcome = cli("check --timeout 2 --memory 200 --csv", tmp_path / "marks.csv", *paths, tmp_path / "missing.py")
    rows = list(csv.DictReader((tmp_path / "marks.csv").open(encoding="utf-8")))
    assert outcome.code == 1
    assert [row["verdict"] for row in rows] == [
        "passed",
        "crashed",
        "timed out",
        "crashed",
        "crashed",
        *["does not load"] * 2,
    ]
    assert [row["line"] for row in rows] == ["", "3", "3", "3", "3", "3", ""]
    assert "MemoryError" in rows[4]["fault"]
    assert len(outcome.out.splitlines()) == 1 + 7 + 2


def test_several_files_as_json(cli, tmp_path):
    agent = write_agent(tmp_path, ("self.q[next_state].max()", "self.q[state].max()"))
    results = json.loads(cli("check --json", agent, tmp_path / "missing.ipynb").out)["results"]
    assert [(Path(each["file"]).name, each["passed"]) for each in results] == [
        ("mine.py", False),
        ("missing.ipynb", False),
    ]
    assert results[0]["faults"][0]["line"] == 16
    assert "came from" in results[0]["faults"][0]["message"]


def test_a_thinned_script_is_still_checked(monkeypatch):
    for name, value in (("MOST_BYTES", 1000), ("STEPS_KEPT_WHOLE", 7000), ("GAP_STEPS", 2000)):
        monkeypatch.setattr(recording, name, value)
    assert check(FOLDER / "taxi_class.py").report.shared("rule") == "q-learning"
