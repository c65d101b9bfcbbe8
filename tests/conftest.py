import gc
import json
import os
import signal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from rl_tui.cli import main
from rl_tui_agents import Run
from rl_tui_agents.user_code.users_agent import UsersAgent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A background job ignores these signals, and so would every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

# The tests start hundreds of Pythons. These two spare each of them compiling the package and starting idle threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# As the app does, look for garbage less often: numba and Textual load many objects that stay.
gc.set_threshold(200_000, 50, 50)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes the tests that compile new loops, since a process's first loop costs as much as four more."""
    for item in items:
        if item.path.parent.name == "agents" or item.path.name == "test_lessons.py":
            item.add_marker(pytest.mark.xdist_group("compiling"))
        elif item.path.name == "test_advice.py":
            item.add_marker(pytest.mark.xdist_group("advising"))


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """No test touches the user's own saved runs."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(UsersAgent, "echoes", False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    return tmp_path / "state" / "rl-tui"


@pytest.fixture(autouse=True)
def one_build_of_each_loop(monkeypatch):
    """The loop with breakpoints gives the same results, so the lean one is left to the tests that start a process."""
    compile_run = Run.compile
    monkeypatch.setattr(Run, "compile", lambda run, watching=True: compile_run(run))


@pytest.fixture(autouse=True)
def fewer_frames(monkeypatch):
    """The driver has the screen drawn when it has settled, so Textual need not draw what lies between."""
    monkeypatch.setattr("textual.screen.UPDATE_PERIOD", 0.5)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    def assert_refused(self, cause):
        assert (self.code, self.out) == (2, "")
        assert cause in self.err
        assert len(self.err.splitlines()) == 1


@pytest.fixture
def cli(capsys):
    def run(line, *more):
        with pytest.raises(SystemExit) as stopped:
            main([*line.split(), *map(str, more)])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run
