import errno
import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_tui_agents import InputError, Run
from rl_tui_agents.storage import archive
from rl_tui_agents.storage.saved_runs import load, save
from rl_tui_agents.timeline.breakpoints import Breakpoint
from rl_tui_agents.timeline.workspace import Workspace
from tests.helpers import fingerprint

SAMPLE = Path(__file__).parents[1] / "samples" / "format-1.rltui"


@pytest.fixture
def path(tmp_path):
    workspace = Workspace.fresh(episodes=500)
    workspace.timeline.advance(700)
    save(workspace, tmp_path / "run.rltui")
    return tmp_path / "run.rltui"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as old:
        members = {member: old.read(member) for member in old.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for member, content in members.items():
            new.writestr(member, content)


def as_npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def test_every_run_and_its_history_come_back(tmp_path):
    workspace = Workspace.fresh(map="8x8", initial_q=1)
    workspace.timeline.advance(900)
    workspace.timeline.seek(400)
    workspace.histories["q-learning"].change("alpha", 0.2)
    workspace.select("sarsa")
    workspace.timeline.advance(50)
    workspace.timeline.toggle_bookmark()
    workspace.breakpoints, workspace.speed = [Breakpoint("pair", 3, 1)], float("inf")
    save(workspace, tmp_path / "run")

    opened = load(tmp_path / "run")
    assert (opened.algo, opened.breakpoints, opened.speed) == ("sarsa", workspace.breakpoints, float("inf"))
    assert opened.timeline.bookmarks == [50]
    assert opened.histories["q-learning"].shelved[0].end == 900
    for algo, history in workspace.histories.items():
        assert fingerprint(opened.histories[algo].timeline.run) == fingerprint(history.timeline.run)
    opened.select("double-q")
    assert opened.timeline.run.settings.initial_q == 1


def test_the_sample_of_format_1_opens_whole():
    """It holds `classic-4x4` after 10,000 episodes, a SARSA run that was steered, and a replaced future."""
    workspace = load(SAMPLE)
    steered = workspace.histories["sarsa"]
    assert steered.timeline.changes == [(100, "epsilon", 0.5), (200, "action", 2)]
    assert (steered.timeline.bookmarks, steered.timeline.end, steered.shelved[0].end) == ([150], 300, 400)
    assert workspace.breakpoints == [Breakpoint("goal")]
    as_saved = fingerprint(steered.timeline.run)
    steered.timeline.seek(0)
    steered.timeline.seek(300)
    assert fingerprint(steered.timeline.run) == as_saved

    run = workspace.timeline.run
    assert run.episodes == 10_000
    assert run.train().steps == 439_021
    assert run.q[0].tolist() == [0.5935330951119637, 0.5163078429166748, 0.5197068439266166, 0.5172576624504412]


def test_the_sample_holds_every_other_algorithm_of_its_time():
    histories = list(load(SAMPLE).histories.values())[2:]
    assert len(histories) == 11
    for history in histories:
        run, straight = history.timeline.run, Run(history.timeline.run.settings)
        run.advance(100)
        straight.advance(300)
        assert run.q == pytest.approx(straight.q)


def test_format_1_explains_its_last_updates():
    for history in load(SAMPLE).histories.values():
        timeline = history.timeline
        saved = timeline.run.explain()
        steps = timeline.run.steps
        timeline.seek(0)
        timeline.advance(steps)
        assert (saved.written, saved.read) == (timeline.run.explain().written, timeline.run.explain().read)


def test_the_sample_of_format_2_opens_whole():
    """It holds lesson 1 at its second caption, and 200 steps of every other algorithm with UCB."""
    workspace = load(SAMPLE.with_name("format-2.rltui"))
    assert (workspace.lesson["caption"], workspace.timeline.run.episodes, len(workspace.histories)) == (1, 38, 14)
    for history in workspace.histories.values():
        run, straight = history.timeline.run, Run(history.timeline.run.settings)
        run.advance(100)
        straight.advance(run.steps)
        assert run.q == pytest.approx(straight.q)


def test_blackjack_from_before_its_model_keeps_its_own_cards():
    timeline = load(SAMPLE.with_name("format-1-blackjack.rltui")).timeline
    as_saved = timeline.run.q.copy()
    timeline.seek(0)
    timeline.seek(timeline.end)
    assert (timeline.run.episodes, (timeline.run.q == as_saved).all(), as_saved.any()) == (200, True, True)


def test_the_sample_of_format_4_opens_whole():
    """It holds Double Q fed by Q-learning, and Monte Carlo and the policy methods, all in a graph from a file."""
    workspace = load(SAMPLE.with_name("format-4.rltui"))
    assert (len(workspace.histories), len(workspace.other_agents)) == (4, 1)
    for timeline in [*workspace.timelines, *workspace.other_agents]:
        run, straight = timeline.run, Run(timeline.run.settings)
        run.advance(100)
        straight.advance(300)
        assert (run.world.title, run.q) == ("Recycling robot", pytest.approx(straight.q))


@given(st.data())
def test_a_damaged_file_is_refused_or_unharmed(path, data):
    whole, damaged = path.read_bytes(), path.with_name("damaged")
    at = data.draw(st.integers(0, len(whole) - 1))
    damaged.write_bytes(whole[:at])
    with pytest.raises(InputError, match="cannot open"):
        load(damaged)
    damaged.write_bytes(whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :])
    try:
        opened = load(damaged)
    except InputError:
        return
    assert fingerprint(opened.timeline.run) == fingerprint(load(path).timeline.run)


def test_other_files_are_refused(tmp_path):
    np.savez(tmp_path / "arrays.npz", q=np.zeros(3))
    (tmp_path / "notes").write_text("hello")
    (tmp_path / "empty").touch()
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(archive.MAX_BYTES + 1)
    for name, cause in {
        "arrays.npz": "not a run saved by rl-tui",
        "notes": "not a run saved by rl-tui",
        "empty": "it is empty",
        "huge": "too large",
        "missing": "No such file",
        ".": "not an ordinary file",
    }.items():
        with pytest.raises(InputError, match=cause):
            load(tmp_path / name)


def test_a_newer_format_is_refused(path):
    rewrite(path, "manifest.json", lambda text: json.dumps(json.loads(text) | {"version": 99}))
    with pytest.raises(InputError, match="newer rl-tui saved it, in format 99"):
        load(path)


def test_a_small_file_that_unpacks_too_far_is_refused(path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 2**20)
    rewrite(path, "0/0/visits.npy", lambda _: bytes(2**21))
    with pytest.raises(InputError, match="unpacks to 2 MB"):
        load(path)


def test_a_pickle_is_not_read(path):
    rewrite(path, "0/0/visits.npy", lambda _: as_npy(np.array([{}], object)))
    with pytest.raises(InputError, match="wrong shape or type"):
        load(path)


def test_a_state_outside_the_world_is_refused(path):
    def move_off_the_lake(content):
        progress = np.load(io.BytesIO(content))
        progress["state"] = 16
        return as_npy(progress)

    rewrite(path, "0/0/progress.npy", move_off_the_lake)
    with pytest.raises(InputError, match="damaged"):
        load(path)


def test_a_full_disk_leaves_the_older_file(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before, workspace = path.read_bytes(), load(path)
    workspace.timeline.advance(10)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save(workspace, path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
