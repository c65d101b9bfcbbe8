"""Side by side, many seeds, and exports."""

import csv
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.chart import Axes, Chart
from rl_tui.drawing.look import make_look
from rl_tui.session.commands import parameters, starting, travelling
from rl_tui.session.commands import running as commands
from rl_tui.session.commands.starting import line_up, take_up_lake
from rl_tui_agents.comparison.variants import agents_from
from rl_tui_agents.storage.saved_runs import load, save
from tests.helpers import fingerprint, make_run, make_session, write_agent
from tests.terminal import Terminal
from tests.tui.pilots import running


def test_rivals_follow_every_move_of_the_first(tmp_path):
    def follow():
        while session.tick(0, 100):
            pass

    session = make_session(paused=True)
    line_up(session, agents_from(["q-learning", "sarsa alpha=0.3"], {"initial_q": 1}))
    session.timeline.advance(900)
    follow()
    travelling.jump_to_step(session, 400)
    parameters.adjust(session, "epsilon", -1)
    session.timeline.advance(300)
    follow()
    alone = make_run(algo="sarsa", alpha=0.3, initial_q=1)
    alone.advance(400)
    alone.pin("epsilon", 0.95)
    alone.advance(300)
    save(session.workspace, tmp_path / "run")
    assert fingerprint(load(tmp_path / "run").other_agents[0].run) == fingerprint(alone)

    starting.swap_timeline(session)
    travelling.jump_to_end(session)
    follow()
    alone = make_run(algo="sarsa", alpha=0.3, initial_q=1)
    alone.advance(900)
    assert fingerprint(session.workspace.other_agents[0].run) == fingerprint(alone)


@pytest.mark.parametrize("world", [{}, {"env": "Taxi-v4", "max_steps": 10}])
async def test_side_by_side(world):
    async with running(episodes=10, **world) as app:
        await app.press(
            "/side by side", "down", "down", *"sarsa alpha=0.2", "down", *"dyna-q", "enter", "n", "n", "n", "b"
        )
        assert [agent.world.last_step.number for agent in app.frame.agents] == [2] * 4
        assert len(re.findall(r"\d greedy", app.text)) == 4
        assert re.search("3 SARSA (alpha|α)=0.2", app.text)
        await app.press("/next curve", "o", "/flat out", "space")
        while [agent.scores.episodes for agent in app.frame.agents] != [10] * 4:
            await app.pilot.pause(0.05)
        assert "Played" in app.text
        await app.press("g", "/new seed", "i")
        assert [agent.settings.seed for agent in app.frame.agents] == [1] * 4
        assert "visits" in app.text


def test_compare_equals_train_whatever_the_jobs(cli):
    line = "compare --algo sarsa,dqn --seeds 2 --episodes 40 --json --jobs"
    one, two = cli(line, 1).json, cli(line, 2).json
    assert all(result.pop("seconds") > 0 for result in one["results"] + two["results"])
    assert one == two
    for result in one["results"]:
        alone = [cli("train --episodes 40 --json --algo", result["algo"], "--seed", seed).json for seed in range(2)]
        assert result["steps"] == sum(run["steps"] for run in alone)
        assert result["success_rates"] == [run["success_rate"] for run in alone]
        assert result["expected_returns"] == [run["expected_return"] for run in alone]
        assert len(result["recent_returns"]) == 2


@pytest.mark.filterwarnings("error:Glyph")
def test_a_figure_takes_a_missing_letter_from_another_font(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("rl_tui.export.figures._FALLBACK_FONTS", ("Not Installed", "STIXGeneral"))
    agent = write_agent(tmp_path, name="の.py")  # of the fonts that come with matplotlib, only STIX has this letter
    assert not cli("train --episodes 2 --algo", agent, "--export", tmp_path / "out.png").err
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_exports(cli, tmp_path):
    agent, files = (
        write_agent(tmp_path, name="=1+$a$.py"),
        [tmp_path / f"out.{end}" for end in ("csv", "json", "png", "svg")],
    )
    outcome = cli(
        "compare --seeds 2 --episodes 5 --algo",
        f"sarsa,{agent}",
        *(word for path in files for word in ("--export", path)),
    )
    assert "In every row: seeds 2," in outcome.out
    with files[0].open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["agent"], row["seed"]) for row in rows[5::6]] == [
        (name, seed) for name in ("sarsa", "'=1+$a$.py") for seed in "01"
    ]
    assert float(rows[0]["start_bias"]) == pytest.approx(-0.542026, abs=1e-6)
    assert json.loads(files[1].read_text())["agents"][0]["episodes"] == [0, 1, 2, 3, 4, 5]
    assert files[2].read_bytes().startswith(b"\x89PNG")
    assert "=1+$a$.py" in files[3].read_text()


def test_an_exported_table_opens_again(cli, tmp_path):
    paths = [tmp_path / f"q.{ending}" for ending in ("csv", "npy", "json")]
    trained = cli("train --preset classic-4x4 --json", *(f"--export-q={path}" for path in paths)).json
    for path in paths:
        scored = cli("score --json", path).json
        assert (scored["q"], scored["policy"]) == (trained["q"], "←↑↑↑←←←←↑↓←←←→↓←")
        cli("score --map 8x8", path).assert_refused("shape (64, 4)")
    assert "74.0%, exact" in cli("score", path).out
    assert cli("train --epsilon 0 --alpha 0.001 --episodes 3 --json --q-table", path).json["policy"] == scored["policy"]


def test_refusals(cli, tmp_path):
    cli("compare --algo sarsa,nope").assert_refused("not 'nope'")
    cli("compare --export out.txt").assert_refused("must end in .csv")
    cli("compare --seeds 20000").assert_refused("at most 20,000 runs")
    cli("train --export", tmp_path / "no" / "out.csv").assert_refused("cannot write")
    cli("compare --algo", write_agent(tmp_path, ("pass", "1 / 0"))).assert_refused(
        "mine.py, line 18: ZeroDivisionError"
    )


def test_an_agent_that_fails_costs_only_its_own_row(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("rl_tui_agents.comparison.study.HANG_SECONDS", 0.5)
    faults = {
        "1 / 0": "line 18: ZeroDivisionError",
        "oops(": "line 18: SyntaxError",
        "while True: pass": "has been in learn, line 18",
        "__import__('os')._exit(0)": "ended its own process",
    }
    agents = [write_agent(tmp_path, ("pass", fault), name=f"{place}.py") for place, fault in enumerate(faults)]
    outcome = cli("compare --json --seeds 3 --episodes 5 --algo", ",".join([*agents, "sarsa"]))
    *failed, sarsa = json.loads(outcome.out)["results"]
    assert (outcome.code, sarsa["seeds"], sarsa["error"]) == (1, [0, 1, 2], None)
    for result, cause in zip(failed, faults.values(), strict=True):
        assert cause in result["error"]


async def test_comparing_in_the_app_and_opening_the_worst_seed(tmp_path):
    async with running() as app:
        await app.press("/compare", "down", "4", "down", *"120", "enter")
        await app.wait_for("12 of 12 runs +done")
        await app.press("k", "k", "k", "k", "down", "right", "left", "e")
        await app.enter(str(tmp_path / "all.json"))
        await app.wait_for("Written to")
        await app.press("left", "right")
        seed = int((await app.wait_for(r"Seed (\d) scores .*the worst of sarsa"))[1])
        await app.press("enter")
        await app.wait_for("SARSA.*episode 120")
        scores = [curve[-1] for curve in json.loads((tmp_path / "all.json").read_text())["agents"][1]["greedy"]]
        assert app.frame.agents[0].scores.greedy == scores[seed] == min(scores)
        await app.press("/compare", "?")
        assert "next worse seed" in app.text
        await app.press("?")
        assert "12 of 12" in app.text


async def test_exporting_from_the_app(tmp_path):
    async with running(initial_q=1) as app:
        await app.press("N")
        for kind, name in (("table", "q.npy"), ("curves", "curves.csv"), ("screen", "screen.svg")):
            await app.press(f"/export {kind}")
            await app.enter(str(tmp_path / name))
            await app.wait_for("Written to")
        assert (np.load(tmp_path / "q.npy") == app.frame.agents[0].world.q).all()
    assert "PAUSED" in "".join(ElementTree.parse(tmp_path / "screen.svg").getroot().itertext())


def test_on_a_terminal_it_is_a_screen_that_can_be_stopped():
    with Terminal("compare", "--algo", "q-learning", "--seeds", "9000", "--jobs", "1", "--ascii") as terminal:
        terminal.wait_for(r"\d\d of 9,000 runs[\s\S]*Seed", timeout=90)
        terminal.send(" ")
        terminal.wait_for("stopped")
        assert terminal.output.isascii()
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
        assert b"Stopped after" in terminal.output


def test_rivals_move_to_an_edited_or_another_lake_and_back():
    def rival_after(change):
        change()
        while session.tick(0, 500):
            pass
        return session.workspace.other_agents[0].run

    session = make_session(paused=True)
    line_up(session, agents_from(["q-learning", "sarsa"], {}))
    before = fingerprint(rival_after(lambda: session.timeline.advance(300)))
    rival = rival_after(lambda: take_up_lake(session, {"map": "SFFF/FFFF/FFFF/FFFG"}, keep_table=True))
    assert (rival.steps, "H" in "".join(rival.world.grid.rows)) == (300, False)
    assert "H" in "".join(rival_after(lambda: travelling.back(session)).world.grid.rows)
    session.timeline.record("epsilon", None)
    assert rival_after(lambda: starting.reconfigure(session, {"map": "8x8"})).world.n_states == 64
    rival_after(lambda: starting.swap_timeline(session))
    assert fingerprint(rival_after(lambda: commands.step(session))) == before


def test_the_numbers_of_curves_keep_their_order():
    canvas = Canvas(12, 6, make_look(None))
    chart = Chart(canvas, Region(0, 0, 12, 6), Axes(9, 0, 1), name_width=1)
    for index, value in enumerate([0.1, 0.04, 0.9, 0.0]):
        chart.curve(np.array([0, 9]), np.array([value, value]), "red", str(index + 1))
    chart.draw()
    assert "".join(line[11] for line in canvas.characters[:5]) == "3 124"


def test_a_change_of_epsilon_does_not_reach_an_agent_whose_epsilon_has_another_scale():
    session = make_session(paused=True)
    line_up(session, agents_from(["q-learning", "sarsa", "q-learning exploration=ucb"], {}))
    session.timeline.record("epsilon", 0.25)
    session.timeline.advance(3)
    session.tick(0, 500)
    assert [each.run.parameters.epsilon for each in session.workspace.on_show] == [0.25, 0.25, 10]
