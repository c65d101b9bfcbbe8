"""A script is stopped as Ctrl+C would stop it, and whatever it has started ends with it."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from rl_tui_agents.recording.script_process import Launch, ScriptProcess, find_python
from rl_tui_agents.recording.sources import read_script
from tests.terminal import wait_until_gone

SAVER = """\
import atexit, os, signal, threading
class Lake:
    def reset(self): return 0
    def step(self, action): return 0, 0.0, False, False, {{}}
env = Lake(); env.reset()
env.log = open("left open", "w"); env.log.write("kept")
atexit.register(lambda: open("at exit", "w").write("kept"))
signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open("in with", "w") as file:
    file.write("kept")
    try:
        open("ready", "w").close(); {work}
    except KeyboardInterrupt:
        print("saving", flush=True)
        for _ in range(5000): env.step(0)
        open("caught", "w").write("kept")
"""
STEPPING = "[(env.step(0), print('x' * 100)) and None for _ in iter(int, 1)]"
FOR_EVER = "while True: __import__('threading').Event().wait(0.05)"
SAVED = dict.fromkeys(("left open", "at exit", "in with", "caught"), "kept")

# One child has no variables, and another is an orphan in a session of its own.
PARENT = """\
import os, subprocess, sys
sleeper = [sys.executable, "-c", "import time; time.sleep(60)"]
orphan = f"import subprocess as s; print(s.Popen({sleeper}, start_new_session=True, stdout=s.DEVNULL).pid)"
ids = [os.getpid(), subprocess.Popen(sleeper, env={}).pid, int(subprocess.check_output([sys.executable, "-c", orphan]))]
with open("ids", "w") as file: print(*ids, file=file)
open("ready", "w").close()
"""


def start(folder, text, megabytes=0, **options):
    (folder / "script.py").write_text(text)
    return ScriptProcess(read_script(folder / "script.py"), Launch(sys.executable, (), megabytes), **options)


def wait_until_ready(folder):
    deadline = time.monotonic() + 60
    while not (folder / "ready").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    time.sleep(0.3)


def saved_in(folder):
    return {name: (folder / name).read_text() for name in SAVED}


def family_in(folder):
    return [psutil.Process(int(number)) for number in (folder / "ids").read_text().split()]


@pytest.mark.parametrize(
    ("work", "is_read"),
    [(STEPPING, True), (STEPPING, False), ("threading.Event().wait()", True)],
    ids=["running", "held up", "waiting"],
)
def test_a_stopped_script_saves_its_work(tmp_path, work, is_read):
    process = start(tmp_path, SAVER.format(work=work), may_go_on=lambda: is_read)
    wait_until_ready(tmp_path)
    process.stop()
    assert process.recording.ending["kind"] == "stopped"
    assert process.recording.ending["line"] in (4, 12)  # in `step`, or in the loop
    assert saved_in(tmp_path) == SAVED


def test_a_script_that_will_not_go_is_killed_with_its_descendants(tmp_path):
    process = start(tmp_path, f"{PARENT}import signal; signal.signal(2, signal.SIG_IGN)\n{FOR_EVER}")
    wait_until_ready(tmp_path)
    family = family_in(tmp_path)
    process.stop()
    assert process.recording.ending == {"kind": "stopped", "file": 0, "line": 8, "stack": [[0, 8]]}
    for member in family:
        wait_until_gone(member)


def test_when_rl_tui_is_killed_a_script_saves_and_its_descendants_end(tmp_path):
    (tmp_path / "script.py").write_text(PARENT.replace('"ready"', "os.devnull") + SAVER.format(work=STEPPING))
    app = (
        "import pathlib; from rl_tui_agents.recording import script_process as p, sources as s;"
        "p.ScriptProcess(s.read_script(pathlib.Path('script.py')), p.Launch(p.sys.executable)).wait()"
    )
    with subprocess.Popen([sys.executable, "-c", app], cwd=tmp_path) as rl_tui:
        try:
            wait_until_ready(tmp_path)
            family = family_in(tmp_path) + psutil.Process(rl_tui.pid).children()
        finally:
            rl_tui.kill()
    for member in family:
        wait_until_gone(member)
    assert saved_in(tmp_path) == SAVED


def test_the_memory_of_a_scripts_children_counts(tmp_path):
    eater = [sys.executable, "-c", "import time; held = b'x' * 120_000_000; time.sleep(60)"]
    process = start(tmp_path, f"import subprocess as s\n[p.wait() for p in [s.Popen({eater}) for _ in 'ab']]", 200)
    assert process.wait(50)
    assert [process.recording.ending[key] for key in ("kind", "error", "line")] == [
        "raised",
        "MemoryError: it took over 200 MB",
        2,
    ]


@pytest.mark.parametrize("place", ["bin/python", "Scripts/python.exe", "python.exe"])
def test_an_environments_python_is_found_wherever_it_lies(tmp_path, monkeypatch, place):
    python = tmp_path / place
    python.parent.mkdir(exist_ok=True)
    python.touch(0o755)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    assert Path(find_python(str(tmp_path))) == Path(find_python(None)) == python
