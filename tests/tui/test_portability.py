"""The main jobs run without the calls that Windows lacks, and the package declares all that it imports."""

import ast
import json
import re
import signal
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import psutil
import pytest

from tests.audience import demo, fetch
from tests.helpers import write_agent
from tests.terminal import COMMAND, wait_until_gone

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "tests" / "scripts" / "right" / "own_grid.py"

# Every Python runs this as it starts. What Linux's own terminal, subprocess and psutil need has to stay.
WITHOUT_POSIX = """\
import asyncio, os, resource, select, selectors, signal, subprocess

for module, names in {
    os: "fork register_at_fork killpg setsid getsid setpgid getpgid nice setpriority sched_getaffinity symlink mkfifo",
    signal: "SIGALRM SIGUSR1 SIGUSR2 alarm setitimer pthread_kill pthread_sigmask",
    select: "poll epoll",
    resource: "RLIMIT_DATA RLIMIT_AS setrlimit",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
selectors.DefaultSelector = selectors.SelectSelector
asyncio.SelectorEventLoop.connect_read_pipe = asyncio.SelectorEventLoop.add_signal_handler = None
start = subprocess.Popen.__init__

def start_as_on_windows(self, *arguments, **options):
    assert not (options.get("pass_fds") or options.get("preexec_fn"))
    start(self, *arguments, **options)

subprocess.Popen.__init__ = start_as_on_windows
"""


@pytest.fixture
def without_posix(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(WITHOUT_POSIX)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")


def run(*arguments):
    done = subprocess.run([COMMAND, *arguments, "--json"], capture_output=True, text=True, timeout=200)
    assert "sitecustomize" not in done.stderr
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.usefixtures("without_posix")
def test_train_and_compare(tmp_path):
    agent = write_agent(tmp_path)
    assert run("train", "--map", "SG", "--algo", agent, "--episodes", "20")["episodes"] == 20
    compared = run("compare", "--algo", agent, "--seeds", "2", "--episodes", "20", "--jobs", "1")
    [result] = compared["results"]
    assert (result["error"], len(result["episodes_to_optimum"])) == (None, 2)


@pytest.mark.usefixtures("without_posix")
def test_check(tmp_path):
    (tmp_path / "eats.py").write_text(
        "import os\nassert not hasattr(os, 'killpg')\nheld = [bytearray(10**6) for _ in range(1000)]\nwhile True: pass"
    )
    results = run("check", "--memory", "200", SCRIPT, write_agent(tmp_path), tmp_path / "eats.py")["results"]
    assert [result["verdict"] for result in results] == ["passed", "passed", "crashed"]
    assert "MemoryError" in results[2]["faults"][0]["message"]


@pytest.mark.usefixtures("without_posix")
def test_debug_and_share(tmp_path):
    (tmp_path / "logs.py").write_text(f"log = open('results.csv', 'w')\nlog.write('kept')\n{SCRIPT.read_text()}")
    with (tmp_path / "logs.py").open("a") as file:
        file.write("open('ready', 'w').close()\nwhile True: __import__('threading').Event().wait(0.05)\n")
    with demo("debug", str(tmp_path / "logs.py")) as room:
        room.presenter._wait(lambda: (tmp_path / "ready").exists(), "the script's last line", 60)
        with fetch(room.url()) as page:
            assert b"<html" in page.read()
        children = psutil.Process(room.presenter.child.pid).children()
        room.presenter.child.kill(signal.SIGHUP)
        room.presenter.wait_for_exit(30)
    assert (tmp_path / "results.csv").read_text() == "kept"
    for child in children:
        wait_until_gone(child)


def imported_packages():
    for path in [*(ROOT / "agents").rglob("*.py"), *(ROOT / "tui").rglob("*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_import_is_a_declared_dependency():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    declared = {re.match(r"[\w-]+", each)[0].lower() for each in requirements if ";" not in each}
    outside = set(imported_packages()) - sys.stdlib_module_names - {"rl_tui", "rl_tui_agents"}
    providers = packages_distributions()
    assert {providers[package][0].lower() for package in outside} == declared
