"""What a saved run holds of its maker's files, and what viewers get of them."""

import json
import zipfile

import pytest

import rl_tui_agents
from rl_tui.lessons import read_lesson
from rl_tui.session.commands.lessons import open_lesson, resume_lesson
from rl_tui.session.commands.scripts import pause_for_source
from rl_tui.session.open_script import source_for
from rl_tui.session.session import Session
from rl_tui.sharing.shown_output import ShownOutput
from rl_tui_agents import Run, configure
from rl_tui_agents.playback.script_workspace import lines_of
from rl_tui_agents.storage.handouts import save_handout
from rl_tui_agents.storage.saved_runs import code_in, load, save
from rl_tui_agents.timeline.timeline import Timeline
from tests.audience import demo, fetch
from tests.helpers import make_session, write_agent
from tests.scripts.corpus import FOLDER
from tests.scripts.test_replay import recorded

CONFIG = """
import random
PRIVATE = "secret-key"
GAMMA = 0.93
random.seed(len("secret-seed"))
def never_called(q, reward):
    q["secret-cell"] += 0.1 * (reward + len("secret-part") - q["secret-cell"])
"""
WORLD = '''# secret-comment
title = "Hall # 1"  # secret-remark
grid = """
S.G
.#.
"""
[tiles]
G = { reward = 1, exit = true }
'''


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret folder").mkdir()
    return tmp_path / "secret folder"


def text_of(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("manifest.json").decode()


def taken_home(session, path):
    save_handout(session.workspace.as_shown(), path, {})
    assert "secret" not in text_of(path)
    assert str(path.parent) not in text_of(path)
    return path


def opened(path):
    workspace = load(path)
    session = Session(workspace, source_for(workspace))
    session.source.follower._thread.join()
    assert not session.source.follower.failure
    return session


def played(session):
    """Some updates as they are spelt out, and the table at the end."""
    updates = []
    for _ in range(40):
        session.timeline.advance(7)
        updates.append(session.run.explain())
    session.timeline.advance(10**9)
    return updates, session.run.q.tolist()


def verdict(session):
    report = session.source.follower.progress.report
    return [run.fit for run in report.runs], list(map(str, report.faults or report.notes)), report.doubt


def test_a_module_that_only_holds_settings_stays_behind(folder, tmp_path):
    (folder / "config.py").write_text(CONFIG)
    source = (FOLDER / "monte_carlo.py").read_text()
    lines = ["import config", f"LOG = {str(folder / 'log.txt')!r}; DATA = '/mnt/secret/data.csv'", source]
    (folder / "train.py").write_text("\n".join(lines).replace("0.9 * G", "config.GAMMA * G"))
    session = recorded(folder / "train.py")
    save(session.workspace, tmp_path / "own")
    assert "secret-" not in text_of(tmp_path / "own")
    copies = [opened(tmp_path / "own"), opened(taken_home(session, tmp_path / "home"))]
    assert verdict(session)[0][0].gamma == 0.93
    assert [verdict(each) for each in copies] == [verdict(session)] * 2


def test_a_module_that_learns_is_in_ones_own_save_but_is_not_handed_out(folder, tmp_path):
    (folder / "learner.py").write_text((FOLDER / "own_grid.py").read_text() + CONFIG)
    (folder / "main.py").write_text("import learner")
    session = recorded(folder / "main.py")
    save(session.workspace, tmp_path / "own")
    assert verdict(opened(tmp_path / "own")) == verdict(session)

    at_home = opened(taken_home(session, tmp_path / "home"))
    assert played(at_home) == played(session)
    assert verdict(at_home)[2] == "it was handed out without the text of learner.py"
    assert pause_for_source(at_home).title.endswith("Its text is not in this saved run.")


def test_only_output_that_was_on_the_screen_is_kept():
    shown = ShownOutput()
    lines = [(0, "key: abc"), (5, "episode 1: return 0"), (1200, "episode 2: return 1, key abc")]
    shown.note(lines, ["lake  5 episode 1: return 0 ", "lake  1,200 episode 2: return 1"])
    assert shown.seen == {lines[1][1]: "episode 1: return 0", lines[2][1]: "episode 2: return 1"}
    assert lines_of([(0, "key: abc\n"), (4, "\x1b[1mepisode 1:"), (5, " return 0\n")]) == lines[:2]


def test_viewers_of_a_script_get_no_module_no_path_and_no_unseen_output(folder, tmp_path):
    (folder / "config.py").write_text(CONFIG)
    ending = "print(config.PRIVATE)\nfor line in range(60): print('row', line)\nopen(config.__file__ + '.gone')"
    (folder / "train.py").write_text(f"import config\n{(FOLDER / 'own_grid.py').read_text()}\n{ending}")
    with demo("debug", str(folder / "train.py")) as room:
        room.presenter.wait_for("esc close")
        room.presenter.send("\x1b")
        room.presenter.wait_for(r"\A(?![\s\S]*esc close)")
        room.presenter.send("/inside\r")
        room.presenter.wait_for("row 50")
        (tmp_path / "home").write_bytes(fetch(room.url("/run.rltui")).read())
    text = text_of(tmp_path / "home")
    assert "secret" not in text
    assert tmp_path.name not in text
    printed = [line for _, line in json.loads(text)["script"]["printed"]]
    assert ("row 50\n" in printed, "row 15\n" in printed) == (True, False)
    assert "FileNotFoundError" in verdict(opened(tmp_path / "home"))[1][-1]


def test_an_agent_and_a_world_go_by_their_names_and_open_anywhere(folder, tmp_path):
    (folder / "hall.toml").write_text(WORLD)
    (folder / "other").mkdir()
    agents = [write_agent(folder), write_agent(folder / "other")]
    session = make_session(env=str(folder / "hall.toml"), algo=write_agent(folder, name="secret.py"))
    session.workspace.select(agents[0])
    session.workspace.other_agents = [Timeline(Run(configure(env=str(folder / "hall.toml"), algo=agents[1])))]
    session.timeline.advance(50)
    path = taken_home(session, tmp_path / "home")
    assert code_in(path) == ["2-mine.py", "mine.py"]

    run = rl_tui_agents.load(path, write_agent(tmp_path), write_agent(tmp_path, name="2-mine.py"))
    assert (run.world.title, run.steps, run.q.tolist()) == ("Hall # 1", 50, session.run.q.tolist())


def test_a_lesson_ends_before_a_world_that_was_not_shown(folder, tmp_path):
    (folder / "hall.toml").write_text(WORLD)
    (folder / "exam.toml").write_text(WORLD.replace("Hall", "secret"))
    captions = '[[captions]]\ntext = "One"\n[[captions]]\ntext = "Two"\n[[captions]]\ntext = "Three"\n'
    (folder / "lesson.toml").write_text(f'settings.env = "hall.toml"\n{captions}settings.env = "exam.toml"')
    session = make_session()
    open_lesson(session, read_lesson(folder / "lesson.toml"))
    at_home = Session(load(taken_home(session, tmp_path / "home")))
    resume_lesson(at_home)
    assert [caption.text for caption in at_home.lesson.lesson.captions] == ["One", "Two"]
    assert at_home.lesson.caption.agents == [at_home.run.settings]
