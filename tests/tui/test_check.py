"""`rl-tui check` and `rl-tui new-agent`."""

import json

import pytest

from rl_tui.cli.check_text import summary
from rl_tui_agents.checking import probes
from rl_tui_agents.checking.probe_results import AgentReport, judge_choices
from tests.helpers import write_agent
from tests.scripts.corpus import check

FUTURE = "0 if terminated else self.q[next_state].max()"
SARSA = (".max()\n        self", "[next_action]\n        self")
UPDATE = "self.q[state, action] += alpha * (reward + self.gamma * future - self.q[state, action])"


def checked(cli, path, rule="q-learning", *more):
    outcome = cli("check --json --as", rule, path, *more)
    report = json.loads(outcome.out)
    assert outcome.code == (not report["passed"])
    return report


OTHER_FORM = "q, a = self.q[state], alpha; q[action] = (1 - a) * q[action] + a * reward + a * self.gamma * future"
ODD_WAYS = [(UPDATE, OTHER_FORM), (FUTURE, "(1 - terminated) * max(self.q[next_state])"), ("pass", "print('hello')")]


@pytest.mark.parametrize(
    ("rule", "edits", "mistake"),
    [
        ("q-learning", [("0 if terminated else ", "")], "bootstrapping through termination"),
        ("sarsa", [SARSA, ("if terminated", "if terminated or truncated")], "not bootstrapping on truncation"),
        ("q-learning", [("if terminated", "if truncated")], "terminated and truncated swapped"),
        ("sarsa", [], "max in SARSA"),
        ("q-learning", [SARSA], "next_action in Q-learning"),
        ("q-learning", [("q[next_state]", "q[state]")], "s for s′"),
        ("q-learning", [("future - self", "future + self")], "a wrong sign"),
        ("q-learning", [("n_actions))", "n_actions), int)")], "an integer table"),
        ("q-learning", [(UPDATE, "np.add.at(self.q, (state, action), 0.123)")], None),  # no update is seen
    ],
)
def test_mistakes_are_named(cli, tmp_path, rule, edits, mistake):
    report = checked(cli, write_agent(tmp_path, *edits), rule)
    assert not report["passed"]
    assert (report["mistake"] or {}).get("name") == mistake


def test_both_calculations_are_shown(tmp_path):
    path = write_agent(tmp_path, ("self.gamma * ", ""), ("pass", "self.q[next_state, 0] += 1e-3"))
    result = check(path, "q-learning")
    report = result.as_dict()
    found = report["difference"]
    assert found["expected"] == pytest.approx(found["old"] + 0.5 * (1 + 0.9 * max(found["next_values"]) - found["old"]))
    assert found["actual"] == pytest.approx(found["old"] + 0.5 * (1 + max(found["next_values"]) - found["old"]))
    assert (report["cases"], report["differing"], report["mistake"]["name"]) == (120, 120, "γ left out")
    assert summary(result).count("+ 0.5 × (1 + 0.9 × ") == summary(result).count("It also changed") == 1


OWN_RANDOMNESS = "randomness other than its rng, or shared state"


@pytest.mark.parametrize(
    ("rule", "learning", "acting", "warning"),
    [
        (
            "q-learning",
            ODD_WAYS,
            [("< epsilon", "< max(epsilon, 0.05)"), ("self.rng.random()", "np.random.random()")],
            "of its actions are not the best, where 0% should be",
        ),
        (
            "sarsa",
            [SARSA, ("n_actions))", "n_actions), np.float32)")],
            [("self.q[state].", "self.row(state)."), ("self.q = ", "self.row = lambda s: self.q[s]; self.q = ")],
            "Ties always break one way, to action 0",
        ),
    ],
)
def test_right_agents_pass_and_their_acting_is_measured(cli, tmp_path, rule, learning, acting, warning):
    report = checked(cli, write_agent(tmp_path, *learning, *acting), rule)
    assert report["passed"]
    assert [each for each in (warning, OWN_RANDOMNESS) if each not in " ".join(report["warnings"])] == []


def test_a_warning_fails_a_strict_check(cli, tmp_path):
    path = write_agent(tmp_path, ("self.rng.integers(4)", "np.random.default_rng().integers(3)"))
    report = checked(cli, path, "q-learning", "--strict")
    assert {fault["kind"] for fault in report["faults"]} == {"odd-acting"}
    assert [each for each in ("never plays action 3", OWN_RANDOMNESS) if each not in " ".join(report["warnings"])] == []


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (("< epsilon", "> epsilon"), "It explores less as ε grows"),
        ((".argmax()", ".argmin()"), "the action of the lowest value"),
        ((".argmax()", ".clip(0).argmax()"), "where 0% should be"),
        (("< epsilon", "< 0"), "never explores"),
    ],
)
def test_wrong_acting_is_named(tmp_path, edit, fault):
    report = AgentReport()
    judge_choices(report, probes._choices(write_agent(tmp_path, edit)) | {"replays_exactly": True})
    assert fault in report.acting_faults[0]


def test_wrong_acting_fails(cli, tmp_path):
    report = checked(cli, write_agent(tmp_path, (".argmax()", ".clip(0).argmax()")))  # it shows in the probes alone
    assert not report["passed"]
    assert "where 0% should be" in report["acting_faults"][0]


def test_an_agent_that_exits_fails(cli, tmp_path):
    edit = ("pass", "__import__('os')._exit(0)")
    assert "ended its own process" in checked(cli, write_agent(tmp_path, edit))["error"]


def test_two_classes_need_a_name(cli, tmp_path):
    path = write_agent(tmp_path, ("pass", "pass\n\nclass Lazy(Mine):\n    def act(self, state, epsilon): return 0"))
    cli("check --as q-learning", path).assert_refused("holds Lazy and Mine; name one")
    assert checked(cli, f"{path}:Mine")["passed"]
    assert "holds Lazy and Mine" in cli("train --episodes 1 --algo", path).err


def test_a_file_that_does_not_load_still_gets_its_json(cli, tmp_path):
    outcome = cli("check --json --as sarsa", write_agent(tmp_path, ("pass", "oops(")))
    report = json.loads(outcome.out)
    assert (outcome.code, report["passed"]) == (2, False)
    assert "line 18: SyntaxError" in report["error"]


def test_a_crash_or_a_hang_fails(cli, tmp_path):
    assert "line 18: KeyError" in checked(cli, write_agent(tmp_path, ("pass", "{}[state]")))["error"]
    slow = write_agent(tmp_path, ("pass", "while True: __import__('threading').Event().wait(0.05)"), name="slow.py")
    assert "in learn, line 18" in checked(cli, slow, "sarsa", "--timeout", 4)["error"]


def test_the_starter_passes_strictly_and_replaces_nothing(cli, tmp_path):
    path = tmp_path / "first.py"
    assert cli("new-agent", path).code == 0
    report = checked(cli, path, "q-learning", "--strict")
    assert report["passed"]
    assert report["exploration"]["0.5"] == pytest.approx(0.5, abs=0.04)
    cli("new-agent", path).assert_refused("exists")
    cli("check --as sarsa", tmp_path / "none.py").assert_refused("No such file")
