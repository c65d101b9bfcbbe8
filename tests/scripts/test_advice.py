"""Advice for scripts that have no fault. The benchmark's section `script-advice` makes every advised edit."""

import ast
import json
import re
from pathlib import Path

import numpy as np
import pytest

from rl_tui_agents.advice import advising
from rl_tui_agents.advice.learner_copy import copy_of
from rl_tui_agents.advice.trials import EditTrials
from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.definitions import Definitions
from rl_tui_agents.checking.readings import constant, readings
from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.recording.sources import Script
from rl_tui_agents.training.copy_loop import compile_rule
from tests.helpers import write_agent
from tests.scripts.advised import HOPELESS, LAKE, MAZE, advised, changed, edited, learns
from tests.scripts.corpus import FOLDER
from tests.scripts.runs import write

POLE = re.sub(r"range\(\d+\)", "range(60)", (FOLDER / "cart_pole.py").read_text(encoding="utf-8"))
EVALUATION = """
maze = Maze()
for _ in range(10):
    state = maze.reset()
    for _ in range(30):
        choice = agent.q[state].index(max(agent.q[state]))
        after, reward, done = maze.step(choice)
        state = after
        if done:
            break
"""
EVALUATED = changed(MAZE, [('train(Agent(0.5, CONFIG["discount"]),', "train(agent := Agent(0.5, 0.9),")]) + EVALUATION
GREEDY = "agent.q[state].index(max(agent.q[state]))"
LAKE_EVALUATION = """
other = gym.make("FrozenLake-v1")
here, _ = other.reset(seed=0)
other.step(np.argmax(Q[here]))
"""
LAKE_EXPLORING = """
for _ in range(30):
    here, _ = env.reset()
    done = False
    while not done:
        here, _, done, _, _ = env.step(random.choices([np.argmax(Q[here]), random.randrange(4)], [3, 1])[0])
"""
POLE_EVALUATION = """
seen, _ = env.reset()
for _ in range(5):
    bins = tuple(np.clip((seen[2:] / (0.2, 0.6) + 3).astype(int), 0, 5))
    seen, *_ = env.step(np.argmax(q_table[bins]))
"""
PRIZE = [
    ("self.at = (0, 0)", "self.at, self.prize = (0, 0), random.choice([(4, 0), (0, 4), (4, 4)])"),
    ("self.at == (4, 4)", "self.at == self.prize"),
    ("rounds=200", "rounds=1000"),
]


def line_of(text, part):
    return text[: text.rindex(part)].count("\n") + 1


def found_in(checked):
    return [(each.finding.kind, each.finding.place.line) for each in checked.advice]


@pytest.mark.parametrize(
    "name",
    ["ε begins at its floor", "ε in a list of chances", "noise", "the world's own limit", "a goal never seen"],
)
def test_the_advised_edit_makes_a_script_learn(tmp_path, name):
    script, changes, number = HOPELESS[name]
    text = changed(script, changes)
    checked = advised(tmp_path, text)
    assert checked.passed
    assert found_in(checked)[0] == ("settings", line_of(text, number))
    assert ("a guess at the world" in checked.advice[0].finding.message) == (script is MAZE)
    assert all((edit.value <= 1) == (edit.number.value <= 1) for edit in checked.advice[0].edits)
    assert script is LAKE or "never paid. Its episodes are cut after 6" in checked.advice[-1].finding.message
    assert not learns(text)
    assert learns(edited(text, checked.advice[0].edits))


def test_a_very_short_step_limit_is_not_taken_for_the_goal(tmp_path):
    """The goal is six moves away. Episodes are cut after five, unless they end in the pit before that."""
    text = """
import numpy as np
rng = np.random.default_rng(0)
q = np.zeros((4, 4, 4))
for _ in range(100):
    here = (0, 0)
    for _ in range(5):
        move = rng.integers(4) if rng.random() < 0.2 else q[here].argmax()
        down, across = [(-1, 0), (1, 0), (0, -1), (0, 1)][move]
        there = (min(3, max(0, here[0] + down)), min(3, max(0, here[1] + across)))
        pay = {(3, 3): 10, (1, 1): -10}.get(there, -1)
        q[here][move] += 0.1 * (pay + 0.9 * q[there].max() - q[here][move])
        here = there
        if pay != -1:
            break
"""
    [advice, *_] = advised(tmp_path, text).advice
    assert any(edit.number.value == 5 < edit.value for edit in advice.edits)


@pytest.fixture
def copied(tmp_path, monkeypatch):
    """Return a function that gives the copy of a changed `LAKE`'s learner, without compiling or training it."""
    copies = []
    monkeypatch.setattr(advising, "copy_of", lambda moves: copies.append(copy_of(moves)))
    return lambda *changes: advised(tmp_path, changed(LAKE, changes)) and copies[-1]


def test_monte_carlo_with_a_blank_table_has_its_gamma_from_the_text(copied):
    copy = copied(*HOPELESS["Monte Carlo with a blank table"][1], ("= 600", "= 20"))
    assert [copy.settings[name].first for name in ("alpha", "gamma", "epsilon")] == [0.02, 0.9, 0.01]


def test_an_alpha_that_soon_drops_is_not_taken_for_a_constant(copied):
    drop = ("    state, _", "    if game >= 2:\n        alpha = 0.001\n    state, _")
    copy = copied(drop, ("epsilon = 0.9", "epsilon = 0.01"), ("= 600", "= 200"))
    assert copy.settings["alpha"].values({}, 10)[[0, -1]].tolist() == [0.5, 0.001]


def test_random_moves_say_nothing_about_ties(copied):
    copy = copied(("epsilon = 0.9", "epsilon = 1.0"), ("= 600", "= 15"))
    assert (copy.order.tolist(), copy.habits.random_ties) == ([0, 1, 2, 3], False)


def test_n_step_sarsa_can_be_copied():
    """It reads a field of a step that the other rules leave alone."""
    assert compile_rule("n-step-sarsa")


def test_advice_is_printed_and_never_decides_the_verdict(cli, tmp_path):
    path = write(tmp_path / "train.py", changed(MAZE, HOPELESS["a keyword"][1]))
    [advice] = cli("check --json --strict", path).json["advice"]
    assert advice["line"] == line_of(MAZE, "rounds=200")
    assert re.match("With `rounds = 12`, .* estimated from the recorded steps", advice["message"])
    assert f"Advice, line {advice['line']}:\n      train(Agent(" in cli("check", path).out


def test_the_odds_are_those_of_seeds_that_did_not_choose_the_edit(tmp_path, monkeypatch):
    train = EditTrials.train

    def fail_on_two_fresh_seeds(trials, edits, seed):
        return float(seed not in (20, 39)) if edits else train(trials, edits, seed)

    monkeypatch.setattr(EditTrials, "train", fail_on_two_fresh_seeds)
    checked = advised(tmp_path, changed(LAKE, HOPELESS["few games"][1]))
    assert ", 18 do." in checked.advice[0].finding.message


def test_every_file_has_a_list_of_advice(cli, tmp_path):
    faulty = write(tmp_path / "train.py", changed(MAZE, [("max(self.q[reached])", "max(self.q[state])")]))
    results = json.loads(cli("check --json", write_agent(tmp_path), tmp_path / "missing.py", faulty).out)["results"]
    assert [each["advice"] for each in results] == [[], [], []]


def test_a_world_that_is_not_seen_is_known_by_the_updates(tmp_path):
    text = changed((FOLDER / "no_world.py").read_text(), [("range(120)", "range(3)")])
    checked = advised(tmp_path, text)
    assert found_in(checked) == [("settings", line_of(text, "range(3)"))]
    made = {}
    exec(edited(text, checked.advice[0].edits), made)
    square = np.zeros(2, int)
    for _ in range(16):
        move = [(0, -1), (1, 0), (0, 1), (-1, 0)][made["q_values"][tuple(square)].argmax()]
        square = square if square.min() == 3 else (square + move).clip(0, 3)
    assert square.tolist() == [3, 3]


def test_bad_luck_is_told_from_bad_settings(tmp_path):
    # With these settings most seeds find the goal, and this is one that does not.
    checked = advised(tmp_path, changed(LAKE, [("games = 600", "games = 350"), ("random.seed(0)", "random.seed(38)")]))
    assert (checked.score, checked.advice[0].finding.kind, checked.advice[0].edits) == (0, "bad-luck", ())


def test_a_copy_that_is_unlike_the_recording_gives_no_advice(tmp_path):
    # Its random moves hardly ever go down or right, which no setting of the copy can express.
    lopsided = ("random.randrange(4)", "random.choices(range(4), [20, 1, 1, 20])[0]")
    checked = advised(tmp_path, changed(LAKE, [lopsided, ("games = 600", "games = 40")]))
    assert [kind for kind, _ in found_in(checked)] == ["goal-never-seen"]


@pytest.mark.parametrize(
    ("kind", "script", "changes", "line", "evidence"),
    [
        ("pays-to-end-early", MAZE, [("-1, False", "-9, False"), ("=0.2", "=0.9")], "-9, False", "a step costs 9"),
        ("pays-to-circle", MAZE, [("-1, False", "2, False"), ("=0.2", "=0.9")], "2, False", "a reward of 2"),
        (
            "pays-to-end-early",
            LAKE,
            [("        Q[s", "        reward = reward if done else -1\n        Q[s")],
            "else -1",
            "costs 1",
        ),
        ("hidden-state", MAZE, PRIZE, "maze.step", "in the same episode"),
        ("few-bins", POLE, [("(0.07, 0.6) + 3", "(7, 60) + 3.5")], "state = discretise(env", "only 1 row"),
        (
            "states-met-once",
            POLE,
            [
                ("(6, 6, 2)", "(300, 300, 2)"),
                ("(0.07, 0.6) + 3", "(0.0015, 0.015) + 150"),
                ("0, 5)", "0, 299)"),
            ],
            "state = discretise(env",
            "only once",
        ),
    ],
    ids=["ending", "circling", "shaped", "hidden", "few bins", "many bins"],
)
def test_a_world_that_is_to_blame(tmp_path, kind, script, changes, line, evidence):
    text = changed(script, changes)
    checked = advised(tmp_path, text)
    assert found_in(checked) == [(kind, line_of(text, line))]
    assert evidence in checked.advice[0].finding.message


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (None, EVALUATED),
        (None, changed(EVALUATED, [(GREEDY, "random.randrange(4)")])),  # a baseline
        (None, changed(POLE + POLE_EVALUATION, [("0.2, 0.6", "0.07, 0.6")])),
        ("explores", changed(EVALUATED, [(GREEDY, "agent.act(state)")])),
        ("explores", LAKE + LAKE_EXPLORING),
        (
            "learns",
            changed(EVALUATED, [("state = after", "agent.learn(state, choice, reward, after, done); state = after")]),
        ),
        (
            "other-table",
            changed(
                EVALUATED,
                [
                    (GREEDY, "int(np.argmax(np.zeros((5, 5, 4))[state]))"),
                    ("import random", "import random, numpy as np"),
                ],
            ),
        ),
        ("elsewhere", LAKE + LAKE_EVALUATION),
        ("bins", POLE + POLE_EVALUATION),
    ],
    ids=lambda each: str(each)[:11].strip(),
)
def test_an_evaluation_that_measures_something_else(tmp_path, kind, text):
    checked = advised(tmp_path, text)
    kinds = [note.kind for note in checked.report.notes if note.kind.startswith(("evaluation", "no-advice"))]
    assert (checked.passed, checked.advice, kinds) == (True, [], [f"evaluation-{kind}"] if kind else [])


def test_trouble_with_advice_does_not_lose_the_verdict(tmp_path, monkeypatch):
    monkeypatch.setattr(advising, "task_of", lambda _: 1 / 0)
    checked = advised(tmp_path, MAZE)
    assert (checked.passed, checked.report.notes[-1].kind) == (True, "no-advice")


@pytest.mark.parametrize(
    ("text", "number", "new", "course"),
    [
        ("n = 4\nfor i in range(n):\n    use(1 - i / n)", "n", 2, [1, 0.5, 0]),
        ("e = 0.8\nstep = e / 4\nwhile True:\n    use(e)\n    if e > 0.3: e -= step", "e", 0.4, [0.4, 0.3, 0.3 - 0.1]),
        ("def f(a, e=0.1):\n    use(e)\nf(1)", "e", 0.5, [0.5]),
        ("parser.add_argument('--low-e', default='0.1')\nuse(args.low_e)", "low_e", 0.5, [0.5]),
        ("class Settings:\n    e: float = 0.1\nuse(Settings().e)", "e", 0.5, [0.5]),
        (
            "def fall(k, half=9):\n    return half / (half + k)\nfor i in range(1, 9):\n    use(fall(i))",
            "half",
            1,
            [1 / 2, 1 / 3, 1 / 4],
        ),
        ("e = 1.0\ndef fall():\n    global e\n    e = max(0.2, e * 0.5)\nuse(e)", "e", 0.6, [0.6, 0.3, 0.2]),
    ],
)
def test_a_change_of_a_number_is_followed_to_where_it_is_used(text, number, new, course):
    recording = Recording(Script(Path(), text, []), "")
    recording.described["files"].append({"path": "", "text": text})
    code = Code(recording, 0, 0)
    [use] = [each for each in ast.walk(code.tree) if isinstance(each, ast.Call) and ast.unparse(each.func) == "use"]
    formula = next(readings(Definitions(recording), code, use.args[0]))
    edits = {each.spot: new for each in formula.numbers if each.name == number}
    np.testing.assert_allclose(formula.course(edits, 3), course)


def test_only_arithmetic_is_worked_out():
    texts = ["int(1e3) + 1", "print(1)", "int.__class__", "9**9**9**9", "'ab' * 3", "1 / 0"]
    assert [constant(ast.parse(text, mode="eval").body) for text in texts] == [1001, *[None] * 5]
