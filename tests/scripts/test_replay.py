"""A script's recording, played back. What it should hold comes from the script's own variables."""

import re
import runpy
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from textual.actions import SkipAction

from rl_tui.dialogs.failure import Failure
from rl_tui.screens.keys import COMMANDS
from rl_tui.session.open_script import OpenScript
from rl_tui.session.script_follower import ScriptFollower
from rl_tui.session.session import Session
from rl_tui_agents.experience import events
from rl_tui_agents.playback.script_workspace import ScriptWorkspace
from rl_tui_agents.recording import recording
from rl_tui_agents.recording.script_process import Launch
from rl_tui_agents.storage.saved_runs import load, save
from rl_tui_agents.timeline.breakpoints import Breakpoint, advance_to_breakpoint
from rl_tui_agents.training.watch import make_watch
from tests.scripts.corpus import FOLDER
from tests.terminal import Terminal
from tests.tui.pilots import running

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "train.py"


def recorded(path):
    follower = ScriptFollower((path, Launch(sys.executable)))
    follower._thread.join()
    assert not follower.failure
    workspace = ScriptWorkspace.of(follower.summaries)
    workspace.paused = True
    return Session(workspace, OpenScript(follower, workspace))


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("plain", lambda own: own["Q"]),
        ("double", lambda own: (own["Q1"] + own["Q2"]) / 2),
        ("traces", lambda own: own["Q"]),
        ("corridor_function", lambda own: own["table"]),
    ],
)
def test_it_ends_with_the_scripts_own_table_however_it_is_stepped(name, table):
    timeline = recorded(FOLDER / f"{name}.py").timeline
    run = timeline.run
    timeline.advance(10**9)
    assert run.q == pytest.approx(np.array(table(runpy.run_path(str(FOLDER / f"{name}.py")))), abs=1e-12)
    counters = ["steps", "episodes", "successes", "total_return", "first_reward_step", "episode_steps", "curve_points"]
    at_once = (run.q.copy(), run.now[counters].item(), run.records.visits.copy(), run.records.recent_episodes.copy())
    timeline.seek(0)
    timeline.advance(10**9, watch=make_watch(run.world, run.touched, events.NOT_FINITE))
    step_by_step = (run.q, run.now[counters].item(), run.records.visits, run.records.recent_episodes)
    assert all(np.array_equal(*pair) for pair in zip(at_once, step_by_step, strict=True))


def test_evaluation_is_told_from_training(tmp_path):
    (tmp_path / "train.py").write_text(
        re.sub(r"episode in range\(\d+\)", "episode in range(150)", (FOLDER / "plain.py").read_text())
    )
    timeline = recorded(tmp_path / "train.py").timeline
    advance_to_breakpoint(timeline, [Breakpoint("episode", 150)], 10**9)
    assert "as Q-learning does" in timeline.run.explain().remark
    timeline.advance(1)
    assert "an evaluation" in timeline.run.explain().remark


def test_a_world_of_its_own_is_drawn_as_its_grid():
    assert recorded(FOLDER / "own_grid.py").run.world.grid.rows == ("SFFFF", "FFHFF", "FFFFF", "FFFFG")


def test_thinned_history_is_crossed_whole_and_saved(monkeypatch, tmp_path):
    for name, value in (("MOST_BYTES", 1000), ("STEPS_KEPT_WHOLE", 3000), ("GAP_STEPS", 4000)):
        monkeypatch.setattr(recording, name, value)
    workspace = recorded(FOLDER / "taxi_class.py").workspace
    assert any(batch.gap for batch in workspace.recording.batches)
    save(workspace, tmp_path / "run")
    timeline = load(tmp_path / "run").timeline
    timeline.advance(10**9)
    assert np.array_equal(timeline.run.q, runpy.run_path(str(FOLDER / "taxi_class.py"))["agent"].q_table)
    assert timeline.run.episodes == 250
    assert timeline.run.records.visits.sum() == timeline.run.steps


def test_the_samples_of_format_3_open_whole():
    """The manual's example, left at step 3,077 with a bookmark; and lesson 6 at its second caption."""
    folder = Path(__file__).parents[1] / "samples"
    workspace = load(folder / "format-3-script.rltui")
    assert (workspace.timeline.to_replay, workspace.timeline.bookmarks, workspace.run.horizon) == (3077, [40], 35_805)
    workspace.timeline.advance(3077)
    assert workspace.run.explain().remark == "line 20 gives 0, where Q-learning gives 0.225"
    caption = load(folder / "format-3.rltui").lesson["captions"][1]
    assert (caption["planning"], caption["sweeps"], caption["inspected"]) == ("value iteration", 6, [0, 0])


def test_the_recording_of_format_5_opens_whole():
    """The manual's example, left at step 3,077."""
    workspace = load(Path(__file__).parents[1] / "samples" / "format-5-script.rltui")
    assert (workspace.timeline.to_replay, workspace.run.horizon) == (3077, 35_805)
    workspace.timeline.advance(3077)
    assert workspace.run.explain().remark == "line 20 gives 0, where Q-learning gives 0.225"


async def test_the_walkthrough(tmp_path):
    path = tmp_path / "train.py"
    path.write_text(EXAMPLE.read_text())
    async with running(session=recorded(path)) as app:
        await app.wait_for("Line 19: The wrong value is read. Press d")
        await app.press("d")
        await app.wait_for("Fault, line 19")
        await app.press("enter")
        await app.wait_for(r"step 3,077[\s\S]*alpha \* \( target - Q\[state, action\] \)")
        assert "Line 20 gives 0, where Q-learning gives 0.225" in app.text  # 0.5 · 0.9 · 0.5
        await app.press("/source")
        assert re.search(
            r"19 +target = .*\n.*= reward is 0 .*\n.*= gamma is 0.9 .*\n.*= Q\[state\].max\(\) is 0 ", app.text
        )
        await app.press("escape", "b", "+")
        assert re.search(r"step 3,076[\s\S]*This is a recording", app.text)
        path.write_text(path.read_text().replace("Q[state].max()", "Q[next_state].max()"))
        await app.press("ctrl+r")
        await app.wait_for("runs anew")
        await app.press("/flat out", "space")
        await app.wait_for(r"✓ optimal[\s\S]*No fault was found")
        await app.press("/inside")
        await app.wait_for("The start is worth 0.59")


@pytest.mark.parametrize("name", ["two_runs", "cart_pole", "until_stable"])
async def test_every_command_is_safe_with_a_script(name, tmp_path):
    async with running(session=recorded(FOLDER / f"{name}.py")) as app:
        for index, command in enumerate(COMMANDS):
            if command.name not in ("pause", "reload", "leave lesson"):
                with suppress(SkipAction):
                    await app.app.main.action_run(index)
                await app.settle()
                assert not isinstance(app.app.screen, Failure), app.text
                if app.app.screen is not app.app.main:
                    await app.press("escape")
        await app.press("/first step", "n", "s")
        await app.enter(str(tmp_path / "run"))
        await app.wait_for("Saved as")
        steps = app.frame.title.steps
    assert load(tmp_path / "run").timeline.present_step == steps > 0


async def test_a_planner_shows_its_backups_and_no_rewards():
    async with running(session=recorded(FOLDER / "value_iteration.py")) as app:
        await app.press("j")
        await app.enter("15")
        await app.wait_for("Backup of state 14")
        # In the first sweep, only state 14 gains: its best move reaches the goal one time in three.
        assert re.search(r"14 +●0\.3333", app.text)
        assert re.search(r"States · V[\s\S]* 0\.333 ", app.text)
        assert "sweep 0" in app.text
        assert not re.search("reward|Return|Q-table", app.text)


async def test_an_update_in_two_statements_shows_its_result_and_its_own_gamma():
    async with running(session=recorded(FOLDER / "random_walk.py")) as app:
        await app.press("n")
        await app.wait_for("Line 10 gives 0.5")  # 0.9 · 0.5 + 0.1 · 0.5
        assert re.search("It was in 3 [\\s\\S]*α 0.1  γ 1 ", app.text)
        assert "timed out" not in app.text


def test_a_script_that_raises_stops_there_and_its_save_runs_no_code(tmp_path):
    path = tmp_path / "train.py"
    text = EXAMPLE.read_text().replace("    done = False", "    done = 0 / (episode - int(sys.argv[1]))")
    path.write_text(text.replace("import numpy as np", "import numpy as np, sys"))
    with Terminal("debug", str(path), "--", "50") as terminal:
        terminal.wait_for(r"episode 50 [\s\S]*Line 15: It stopped with ZeroDivisionError[\s\S]*esc close")
        terminal.send("\x1b")
        terminal.wait_for(r"\A(?![\s\S]*esc close)")
        steps = terminal.number("step")
        terminal.time_until_screen(f"step {steps - 1} of", "b")
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
    path.unlink()
    with Terminal("--resume") as terminal:
        terminal.wait_for(f"train.py.*step {steps - 1} of {steps}")
