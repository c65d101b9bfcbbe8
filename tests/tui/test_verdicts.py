"""A verdict agrees with the figures beside it."""

import json
import re
import shlex

import pytest

from rl_tui.session.commands import questions
from rl_tui.session.commands import running as commands
from rl_tui.session.commands.starting import line_up
from rl_tui_agents import configure, solve
from rl_tui_agents.comparison.variants import agents_from
from rl_tui_agents.timeline.breakpoints import Breakpoint, advance_to_breakpoint
from rl_tui_agents.timeline.timeline import Timeline
from tests.helpers import make_run, make_session


@pytest.mark.parametrize(
    "options", ["--gamma 1", "--gamma 1 --no-slippery", "--gamma 0", "--env Taxi-v4 --gamma 0.1 --episodes 3000", ""]
)
def test_a_tick_stands_only_beside_equal_figures(cli, options):
    text = cli(f"train {options}").out
    own, best = re.search(r"(\S+), exact.*\n +Optimal +(\S+)", text).groups()
    assert own == best or "✓" not in text
    assert options or "74.0%, exact, within 100 steps  ✓ optimal" in text


def test_a_far_goal_is_not_lost_in_rounding():
    assert solve(configure(env="Taxi-v4").world, 0.1).score.expected_return == pytest.approx(7.93)


def test_the_optimal_breakpoint_does_not_stop_on_a_policy_that_never_arrives():
    timeline = Timeline(make_run(gamma=1, alpha=1, slippery=False, epsilon=1))
    while timeline.run.episodes < 2000:
        if advance_to_breakpoint(timeline, [Breakpoint("optimal")], 10**5, 2000):
            assert timeline.run.score().success_rate == 1
    assert timeline.run.q[0].max() == 1


def test_a_table_from_other_ice_is_recognised(cli, tmp_path):
    (tmp_path / "q.json").write_text(json.dumps(solve(configure(slippery=False).world).q.tolist()))
    result = cli("score --json", tmp_path / "q.json").json
    assert result["success_rate"] == pytest.approx(0.045, abs=0.001)
    assert re.search("dry ice it wins 100%.*--no-slippery", result["notes"][0])
    assert cli("score --json --no-slippery", tmp_path / "q.json").json["notes"] == []


def test_columns_with_unknown_names_are_ambiguous(cli, tmp_path):
    rows = "".join(f"{state},1,2,3,4\n" for state in range(16))
    (tmp_path / "q.csv").write_text(f"etat,haut,bas,gauche,droite\n{rows}")
    cli("score", tmp_path / "q.csv").assert_refused("ambiguous")
    (tmp_path / "q.json").write_text(json.dumps({"actions": list("UDLR"), "q": [[1, 2, 3, 4]] * 16}))
    assert cli("score --json", tmp_path / "q.json").json["q"][0] == [3, 2, 4, 1]


def test_the_command_line_gives_the_agents_side_by_side(cli, monkeypatch):
    session = make_session(paused=True)
    agents = agents_from(["q-learning alpha=0.3 initial-q=1", "sarsa epsilon=0.2", "monte-carlo"], {"seed": 4})
    line_up(session, agents)
    command, is_this_run = questions.command_line(session)
    opened = []
    monkeypatch.setattr("rl_tui.cli.watch.run_app", lambda session, *_: opened.extend(session.workspace.on_show))
    assert cli("", *shlex.split(command)[1:]).code == 0
    assert ([timeline.run.settings for timeline in opened], is_this_run) == (agents, True)


def test_a_finished_run_trains_further_only_when_asked():
    session = make_session(speed=1000, episodes=5)
    session.tick(1, 10**6)
    steps = session.run.steps
    commands.toggle_pause(session)
    session.tick(1, 10**6)
    assert (session.paused, session.run.steps) == (True, steps)
    assert "/train further" in session.notice
    commands.step(session)
    assert (session.run.steps, session.timeline.budget) == (steps + 1, 5)
    commands.train_further(session)
    assert session.timeline.budget == 10
