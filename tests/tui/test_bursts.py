"""Keys mean the same however fast they come."""

import asyncio
import random
import re
import time

import pytest
from textual import events
from textual.geometry import Size
from textual.screen import Screen

from rl_tui.app import WorkerFailed
from rl_tui.dialogs.failure import Failure
from rl_tui.screens.planning import PlanningScreen
from rl_tui.session.session import Session
from rl_tui_agents import InputError
from rl_tui_agents.storage.saved_runs import load, save
from rl_tui_agents.timeline.workspace import Workspace
from tests.helpers import write_agent
from tests.terminal import Terminal
from tests.tui.pilots import running
from tests.tui.test_lessons import opened

OPENERS = ["?", "x", "j", "s", "d", "i", "/", "/settings", "/log", "/inside", "/planning", "/edit lake", "/compare"]
KEYS = [*"nNbBuargo+-,h12", *OPENERS, "/bookmark", "/theme", "/zoom", "/next change", "/side by side"]
KEYS += ["tab", "up", "down", "left", "right"] + ["enter"] * 8 + ["escape"] * 6 + ["space"] * 2
SIZES = [(80, 24), (140, 45), (80, 20), (40, 10), (81, 37), (200, 21)]


@pytest.fixture
def fewer_frames():
    """Here Textual draws as often as in a terminal, since that decides what a key can come between."""


def make_screens_late(driver, monkeypatch):
    """Each screen is slow to begin, and word of a new frame comes only after the next key."""
    begin = Screen._process_messages
    announce = driver.app.worker._on_frame

    async def begin_late(screen):
        await asyncio.sleep(0.02)
        await begin(screen)

    monkeypatch.setattr(Screen, "_process_messages", begin_late)
    driver.app.worker._on_frame = lambda: (time.sleep(0.02), announce())


@pytest.mark.parametrize("opener", OPENERS)
async def test_bursts_of_keys_and_resizes_on_every_screen(opener, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(opener)
    async with running(episodes=20, speed=30.0) as app:
        make_screens_late(app, monkeypatch)
        for keys in (["enter", "enter"], ["escape", "escape"], rng.choices(KEYS, k=5)):
            app.burst(opener, *keys)
            size = Size(*rng.choice(SIZES))
            app.app.post_message(events.Resize(size, size))
            await app.settle()
            # Keys that spell nothing are refused as the name of a world, and that is no fault of the app.
            assert not isinstance(app.app.screen, Failure) or isinstance(app.app.screen._error, InputError), app.text
            await app.burst(*["escape"] * 4).settle()
        assert app.app.screen is app.app.main


@pytest.mark.parametrize(
    "keys",
    [
        "N N N b b /bookmark B /latest b",
        "a /gamma ctrl+u 1 enter n n",
        "/sarsa n + n i right enter escape n",
        "j 1 5 0 0 enter b - n",
        "n n n /inside b b n escape n",
    ],
)
async def test_a_burst_equals_slow_keys(keys):
    outcomes = []
    for is_burst in (False, True):
        async with running(initial_q=1) as app:
            await (app.burst(*keys.split()).settle() if is_burst else app.press(*keys.split()))
            frame = app.frame
            outcomes.append(
                (frame.settings, frame.title.steps, frame.status.bookmarks, frame.agents[0].world.q.tolist())
            )
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][1] > 0


def test_three_quick_steps_back_in_a_resumed_run(cli, tmp_path):
    steps = cli("train --episodes 300 --seed 3 --json --save", tmp_path / "run").json["steps"]
    with Terminal("--resume", str(tmp_path / "run"), "--paused") as terminal:
        terminal.wait_for("PAUSED")
        terminal.send("bbb/bookmark\r")
        terminal.wait_for(f"Step {steps - 3:,} is bookmarked")
        terminal.send("/settings\r\r?\x1bnn")
        terminal.wait_for(r"PAUSED.*step 2\b")


def test_space_stops_a_long_jump_and_q_quits_one():
    with Terminal("--paused") as terminal:
        terminal.wait_for("PAUSED")
        terminal.send("j1e12\r")
        terminal.wait_for("Running to step")
        terminal.read(0.6)
        terminal.pause()
        terminal.send("j1e12\rq")
        assert terminal.wait_for_exit() == 0


async def test_a_bookmark_survives_a_reload_and_a_resume(tmp_path):
    path = write_agent(tmp_path)
    workspace = Workspace.fresh(algo=path)
    workspace.timeline.advance(3000)
    workspace.timeline.toggle_bookmark()
    save(workspace, tmp_path / "run")
    async with running(session=Session(load(tmp_path / "run", [path]))) as app:
        await app.wait_for("Replayed to step 3,000")
        await app.burst("ctrl+r", "b", "/next bookmark").settle()
        assert re.search(r"step 3,000[\s\S]*Bookmark 1 of 1", app.text)


async def test_timers_and_messages_may_arrive_after_the_screens_have_gone():
    async with running() as driver:
        app = driver.app
    assert not app.screen_stack
    app._relay.report_hang()
    app.on_frame_ready()
    app.on_audience_changed()
    app.on_worker_failed(WorkerFailed(ValueError()))
    assert not app.screen_stack


@pytest.mark.parametrize(
    ("lesson", "keys"),
    [
        ("8", "escape enter left"),
        ("8", "escape enter down enter N escape , right"),
        ("1", "/planning left escape /planning right n"),
        ("1", "? escape /edit right h u escape /settings down escape / escape /log down escape n"),
    ],
)
async def test_no_screen_takes_a_key_before_it_is_ready(lesson, keys, monkeypatch):
    outcomes = []
    for is_burst in (False, True):
        async with running(session=opened(lesson)) as app:
            if is_burst:
                make_screens_late(app, monkeypatch)
            await (app.burst(*keys.split()).settle() if is_burst else app.press(*keys.split()))
            top = app.app.screen
            scene = (top.view.which, top.view.chosen_state) if isinstance(top, PlanningScreen) else None
            outcomes.append((type(top), scene, app.frame.caption, app.frame.title.steps))
    assert outcomes[0] == outcomes[1]
