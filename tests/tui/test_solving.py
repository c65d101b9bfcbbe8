"""`solve`, planners in `compare`, and the figures of policies and sweeps."""

import csv
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow

from rl_tui.cli.compare import _notes_on_discounting
from rl_tui.export import comparison_figure, planners_results, policy_figure
from rl_tui.export.shown_policy import ShownPolicy
from rl_tui.results_table import ResultsTable
from rl_tui_agents import PLANNERS, configure, solve
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import run_trial
from rl_tui_agents.comparison.variants import plan_variants
from tests.helpers import make_run

DOCS = Path(__file__).parents[2] / "docs"
TWO_EXITS = """
title = "$1 or $10"
gamma = 0.5
grid = "aS..b"
[tiles]
a = { reward = 1, exit = true }
b = { reward = 10, exit = true }
"""


@pytest.fixture
def two_exits(tmp_path):
    (tmp_path / "exits.toml").write_text(TWO_EXITS)
    return str(tmp_path / "exits.toml")


def drawn(draw, *arguments):
    draw(figure := Figure(), *arguments)
    return figure


def optimum_figure(**choices):
    settings = configure(**choices)
    policy = ShownPolicy.of_optimum(settings.world, solve(settings.world, settings.gamma), "")
    return drawn(policy_figure.draw, policy)


def results_of(choices, algos, sweeps=()):
    variants = plan_variants(choices, algos, sweeps)
    return [Result.of(each, [run_trial(each.settings.as_dict(), each.planner, False)]) for each in variants]


def test_a_planner_gives_its_work(cli, two_exits):
    result = cli("solve --json --tolerance 0.1 --env", two_exits).json
    assert (result["algo"], result["iterations"], result["residuals"]) == ("value-iteration", 4, [10, 5, 1.5, 0])
    assert result["v"] == [0, 2.5, 5, 10, 0]
    assert result["seconds"] > 0
    text = cli("solve --algo value-iteration --tolerance 6 --env", two_exits).out
    assert re.search(r"\+1 +← +→ +→ +\+10 ", text)
    assert re.search(r"Iterations +2, .*\n.*ms\n.*\n.* 1\.500 at most\n.*not optimal in 1 of 3 states", text)
    assert re.search(r"\+1 +→ +→ +→ +\+10 .*✓ optimal", cli("solve --algo policy-iteration --env", two_exits).out, re.S)


@pytest.mark.parametrize(
    ("world", "pattern"),
    [
        ("--env Taxi-v4", r"Aboard, for R\n.* D ← "),
        ("--env Blackjack-v1", r"\n  16  H S S S S S H H H H "),
        ("--map random:41 --no-slippery", r"\n  [←↓→↑H]{40}G\n"),
        ("--env CliffWalking-v1", r"↑( C){10} G\n\n  Values\n"),
    ],
)
def test_every_kind_of_world_has_its_policy_printed(cli, world, pattern):
    text = cli(f"solve {world}").out
    assert re.search(pattern, text)
    assert max(map(len, text.splitlines())) <= 80


def test_a_long_chain_is_shown_in_stretches(cli, tmp_path):
    """From 0 to 48, waiting leads on to a prize of 1000 in state 49. At γ 0.5, that beats 1 now from state 40 on."""
    states = [f's{n} = {{ wait = "s{n + 1}", sell = {{ to = "end", reward = 1 }} }}' for n in range(49)]
    states += ['s49 = { wait = { to = "end", reward = 1000 } }', "end = {}"]
    (path := tmp_path / "chain.toml").write_text("\n".join(['start = "s0"', "gamma = 0.5", "[states]", *states]))
    assert re.search(r"s0 to s39 +sell +1.0000\n +s40 to s49 +wait +1.9531 to", cli("solve --env", path).out)
    values, actions = optimum_figure(env=str(path)).axes
    assert values.lines[0].get_ydata()[[0, 48, 49]].tolist() == [1, 500, 1000]
    assert [(text.get_text(), round(text.get_position()[1])) for text in actions.texts] == [
        ("s0–s39", 1),
        ("s40–s49", 0),
    ]


def test_a_learner_has_no_choice_where_it_has_never_been():
    policy = ShownPolicy.of_run(make_run(q=[[0, 1, 0, 0], *[[0] * 4] * 15]))
    assert [policy.action_name(state) for state in (0, 1)] == ["down", "any"]
    assert list(map(len, policy.stretches())) == [1, 10]


def test_the_figure_of_a_grid(two_exits):
    [axes, _] = optimum_figure(env=two_exits, gamma=0.2).axes
    assert [text.get_text() for text in axes.texts] == ["+1", "1", "2", "10", "+10"]
    tips = [arrow.get_xy()[0] for arrow in axes.patches if isinstance(arrow, FancyArrow)]
    assert np.sign([x - column for column, (x, _) in enumerate(tips, start=1)]).tolist() == [-1, 1, 1]


def test_the_figure_of_blackjack():
    hard, _, soft, *_ = optimum_figure(env="Blackjack-v1").axes
    rows = [re.findall(".{10}", "".join(text.get_text() for text in axes.texts)) for axes in (hard, soft)]
    assert (rows[0][21 - 12], rows[1][21 - 18]) == ("HHHSSSHHHH", "HSSSSSSSHH")


@pytest.mark.parametrize("choices", [{}, {"env": "bias"}, {"env": "MountainCar-v0", "bins": 3}])
def test_an_agent_without_values_has_only_its_policy_drawn(choices):
    figure = drawn(policy_figure.draw, ShownPolicy.of_run(make_run(algo="reinforce", **choices)))
    assert len(figure.axes) == 1


def test_exporting_a_policy(cli, two_exits, tmp_path):
    picture, table = tmp_path / "policy.svg", tmp_path / "policy.csv"
    assert cli("solve --env", two_exits, "--export", picture, "--export", table).code == 0
    assert "$1 or $10" in picture.read_text(encoding="utf-8").replace("\\", "")
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [(row["action"], float(row["value"])) for row in rows[:2]] == [("", 0), ("right", 2.5)]
    assert float(rows[1]["q_left"]) == 1
    assert cli("train --episodes 100 --env", two_exits, "--export-policy", tmp_path / "learned.png").code == 0
    assert (tmp_path / "learned.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve --algo sarsa", "one of value-iteration, policy-iteration"),
        ("solve --tolerance -1", "tolerance must be above 0"),
        ("solve --tolerance nan", "tolerance must be a finite number"),
        ("solve --export policy.txt", "must end in .png, .svg, .csv"),
        ("train --export-policy a.png --export a.png", "named twice"),
        ("compare --algo value-iteration --live", "no exact model"),
        ("compare --algo value-iteration --curve steps", "does not play"),
        ("compare --algo sarsa,policy-iteration --same-experience", "does not play"),
        ("compare --algo value-iteration --sweep alpha=0.1,0.2", "none of these algorithms has the setting alpha"),
        ("compare --env grid-4x3 --sweep slip=0,2", "slip must be between 0 and 1"),
        ("compare --env grid-4x3 --sweep slop=0,1", "cannot sweep 'slop'"),
        ("compare --env grid-4x3 --sweep gama=0,1", "did you mean gamma?"),
        ("compare --env Taxi-v4 --sweep gama=0,1", "did you mean gamma?"),
        ("compare --sweep gama=0,1", "did you mean gamma?"),
        ("solve --env grid-4x3 --env-args slp=0", " reward,"),
        ("compare --curve residual", "only a planner has a residual"),
    ],
)
def test_refusals(cli, line, cause):
    cli(line).assert_refused(cause)


def test_planners_beside_a_learner(cli, two_exits, tmp_path):
    line = "compare --json --seeds 2 --episodes 50 --jobs 1 --tolerance 0.1 --algo value-iteration,sarsa --env"
    planner, learner = cli(line, two_exits, f"--export={tmp_path}/c.csv", f"--export={tmp_path}/c.json").json["results"]
    assert (planner["iterations"], planner["residuals"], planner["start_values"]) == (4, [10, 5, 1.5, 0], [2.5])
    assert (planner["algo"], planner["settings"]["tolerance"], planner["mean_score"]) == ("value-iteration", 0.1, 10)
    assert (learner["iterations"], learner["seeds"]) == (None, [0, 1])
    assert min(planner["seconds"], learner["seconds"]) > 0
    rows = list(csv.DictReader((tmp_path / "c.csv").read_text().splitlines()))
    assert [rows[2][name] for name in ("iteration", "episode", "residual")] == ["2", "", "5.0"]
    assert json.loads((tmp_path / "c.json").read_text())["agents"][0]["residual"] == [[None, 10, 5, 1.5, 0]]


def test_a_table_leaves_out_what_every_row_shares():
    results = planners_results(configure().world, 0.99, configure())
    table = ResultsTable(results, keeps_score=False)
    assert set(table.heading.split()) - {"time", "error"} == {"iterations"}
    assert table.in_every_row.startswith("In every row: success 74.0%, optimal 100%")
    assert "74.0%" in ResultsTable(results).row(results[0])
    assert {"time", "success"} < set(ResultsTable(results[:1], keeps_score=False).heading.split())


def test_the_figure_of_planners_has_their_residuals(two_exits):
    residuals = drawn(comparison_figure.draw, planners_results(configure(env=two_exits).world, 0.5, None), None).axes[0]
    assert residuals.lines[0].get_xydata().tolist() == [[1, 10], [2, 5], [3, 1.5], [4, 0]]
    assert (residuals.get_xlabel(), residuals.get_ylim()[0]) == ("iteration", 0)


def test_solve_takes_the_gamma_of_a_file(two_exits):
    assert solve(configure(env=two_exits).world).start_value == 10 * 0.5**2
    assert solve(configure(env=two_exits).world, 0).start_value == 1


def test_a_failed_row_is_not_spoken_for(cli):
    line = "compare --jobs 1 --algo value-iteration,policy-iteration --sweep gamma=0.9,1 --env-args ages=3 --env"
    outcome = cli(line, DOCS / "examples" / "forest.py")
    assert "In every row that has results:" in outcome.out
    assert "value-iteration gamma=1: " in outcome.err


def test_the_residual_for_each_gamma():
    results = results_of({"env": "grid-4x3", "env_args": "slip=0.5"}, ["value-iteration"], ["gamma=0.9,0.99"])
    for kind in ("residual", "error"):
        figure = drawn(comparison_figure.draw, results, CurveChoice(kind))
        [axes] = figure.axes
        assert (len(axes.lines), axes.get_xscale(), axes.get_yscale()) == (2, "linear", "log")
    assert figure.get_suptitle().endswith(", slip=0.5")


def test_a_sweep_of_categories():
    first, second = results_of({"episodes": 2}, ["q-learning"], ["exploration=softmax,ucb"])
    trials = [first.trials[0]._replace(curves=first.trials[0].curves | {"greedy": np.array([x])}) for x in (0.1, 0.7)]
    figure = drawn(comparison_figure.draw, [replace(first, trials=trials), second], None)
    assert len(figure.axes) == 3  # no seed has reached the optimum
    assert figure.axes[0].lines[-1].get_linestyle() == "None"
    assert figure.axes[0].collections[0].get_segments()[0][:, 1] == pytest.approx([0, 1])  # and not 0.4 ± 3.8


def test_labels_that_are_cut_still_differ():
    results = results_of({"episodes": 3}, ["sarsa"], ["alpha=0.1,0.2", "epsilon=linear:1:0.01:0.5", "gamma=0.5,0.6"])
    table = ResultsTable(results, 50)
    rows = list(map(table.row, results))
    assert max(map(len, rows)) <= 50
    assert len({row[: table.heading.index("success")] for row in rows}) == 4


def test_a_sweeps_figure_has_the_setting_on_its_x_axis(two_exits):
    results = results_of({"env": two_exits}, ["value-iteration"], ["b=40,8,2"])
    score, start, iterations, _ = drawn(comparison_figure.draw, results, None).axes
    assert score.get_xlabel() == "b"
    assert score.lines[-1].get_xydata().tolist() == [[2, 1], [8, 8], [40, 40]]
    assert start.lines[-1].get_ydata().tolist() == [1, 2, 10]
    assert iterations.lines[-1].get_ydata().tolist() == [3, 4, 4]
    by_map = results_of({"episodes": 5}, ["sarsa", "value-iteration"], ["map=4x4,random:5"])
    labels = drawn(comparison_figure.draw, by_map, None).axes[0].get_xticklabels()
    assert [label.get_text() for label in labels] == ["4x4", "random:5"]


def test_the_forest_of_pymdptoolbox():
    world = configure(env=str(DOCS / "examples" / "forest.py"), env_args="ages=3").world
    for algo in PLANNERS:
        found = solve(world, 0.9, algo)
        assert (found.v, found.policy.tolist()) == (pytest.approx([26.244, 29.484, 33.484], abs=1e-4), [0, 0, 0])


def test_the_assignment_from_start_to_finish(cli, tmp_path, monkeypatch):
    """Each command runs and writes its figure, and each line that the page quotes is printed."""
    page = (DOCS / "assignment.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(DOCS / "examples", tmp_path / "work"))
    monkeypatch.setattr(Figure, "savefig", lambda figure, file, **_: file.write(b"figure"))  # other tests lay them out
    monkeypatch.setattr("rl_tui_agents.comparison.study.usable_cores", lambda: 1)
    for kind, text in re.findall(r"```(sh|text)\n(.*?)```", page, re.S):
        for line in text.splitlines():
            if kind == "sh":
                quickly = line.replace("--episodes 2000", "--episodes 20").replace("compare", "compare --seeds 2")
                outcome = cli(quickly.removeprefix("rl-tui "))
                assert (outcome.code, outcome.err) == (0, "")
                assert Path(line.split()[-1]).exists()
            else:
                assert line in outcome.out.splitlines()
    assert len(list(Path().glob("*.png"))) == 10


def test_a_score_above_the_optimum_is_explained(two_exits):
    """At γ 0.2 the near +1 is best. A policy that walks to the +10 still has the higher undiscounted return."""
    [best] = results_of({"env": two_exits, "gamma": 0.2}, ["value-iteration"])
    far = best.trials[0]._replace(curves={"greedy": np.array([10.0])})
    assert _notes_on_discounting([best]) == []
    assert (
        "above the optimum's 1.00. A score is undiscounted" in _notes_on_discounting([replace(best, trials=[far])])[1]
    )
