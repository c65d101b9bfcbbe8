"""A script in a process of its own. This is no sandbox: the script can do whatever its user can."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from rl_tui_agents.basics import InputError
from rl_tui_agents.files import expand
from rl_tui_agents.scripts.sources import Script
from rl_tui_agents.scripts.trace import Trace
from rl_tui_agents.scripts.tracer.log import LENGTHS

MOST_OUTPUT = 16 * 2**20
_LARGEST_BATCH = 2**30
_GRACE_SECONDS = 2.0
_TRACER = Path(__file__).with_name("tracer") / "__main__.py"
_NO_WINDOWS = {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYTHONIOENCODING": "utf-8"}


class Launch(NamedTuple):
    """How to run a script."""

    python: str
    arguments: Sequence[str] = ()
    megabytes: int = 0  # the most that it may take; 0 is no limit
    is_scratch: bool = False  # it runs in a temporary folder, and not in its own


def find_python(given: str | None) -> str:
    """The one given, or that of the active virtual environment, or else rl-tui's own."""
    if given is None:
        active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
        return (active and shutil.which(Path(active) / "bin" / "python")) or sys.executable
    path = expand(given)
    found = shutil.which(path / "bin" / "python" if path.is_dir() else path if os.sep in given else given)
    if not found:
        raise InputError(f"--python must be a Python interpreter or a virtual environment, and {given} is neither")
    return str(Path(found).absolute())  # not resolved: a link is what makes it a virtual environment


class ScriptProcess:
    """It fills a trace from threads of its own. It waits for as long as `may_go_on` says no."""

    def __init__(self, script: Script, launch: Launch, may_go_on: Callable[[], bool] = lambda: True) -> None:
        self.trace = Trace(script, launch.python)
        self.output = bytearray()
        self._errors = bytearray()
        self._may_go_on = may_go_on
        self._is_stopping = threading.Event()
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True) if launch.is_scratch else None
        reading, writing = os.pipe()
        try:
            self._process = subprocess.Popen(
                [launch.python, str(_TRACER)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self._scratch.name if self._scratch else script.path.parent,
                env=os.environ | _NO_WINDOWS,
                pass_fds=[writing],
                start_new_session=True,  # away from the terminal, and so that its children can be ended with it
            )
        except OSError as error:
            os.close(reading)
            raise InputError(f"cannot run {launch.python}: {error.strerror}") from None
        finally:
            os.close(writing)
        job = {"path": str(script.path), "text": script.text, "is_notebook": bool(script.cells), "channel": writing}
        job |= {"arguments": list(launch.arguments), "megabytes": launch.megabytes}
        _running.add(self)
        self._thread = _start(self._follow, job | {"takes_five_values": script.takes_five_values}, reading)

    def _follow(self, job: dict[str, object], channel: int) -> None:
        process = self._process
        assert process.stdin
        listeners = [_start(_collect, process.stdout, self.output), _start(_collect, process.stderr, self._errors)]
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(json.dumps(job).encode())
        with os.fdopen(channel, "rb") as batches:
            ending = self._read(batches)
        with suppress(subprocess.TimeoutExpired):  # what it prints as it exits belongs to its output
            process.wait(_GRACE_SECONDS if ending.get("kind") != "finished" else 5 * _GRACE_SECONDS)
        self._signal(signal.SIGKILL)
        for listener in listeners:
            listener.join(_GRACE_SECONDS)
        self.trace.end(ending or self._silent_ending(process.wait()))
        process.wait()
        _running.discard(self)
        if self._scratch:
            self._scratch.cleanup()

    def _read(self, batches: IO[bytes]) -> dict[str, object]:
        """Returns how the script has ended, if it could say."""
        while len(prefix := batches.read(LENGTHS.size)) == LENGTHS.size:
            lengths = LENGTHS.unpack(prefix)
            if max(lengths) > _LARGEST_BATCH:
                return {"kind": "raised", "error": "it made too many updates for one step to follow"}
            text, numbers = (batches.read(length) for length in lengths)
            if (len(text), len(numbers)) != lengths:
                break
            header = json.loads(text)
            self.trace.add(header, np.frombuffer(numbers))
            if header["ending"]:
                return dict(header["ending"])
            while not (self._may_go_on() or self._is_stopping.wait(0.25)):
                pass
        return {}

    def _silent_ending(self, status: int) -> dict[str, object]:
        if self._is_stopping.is_set():
            return {"kind": "stopped"}
        last_words = self._errors.decode(errors="replace").strip().rpartition("\n")[2][:200]
        cause = f"it was ended by the signal {signal.strsignal(-status)}" if status < 0 else f"it exited with {status}"
        return {"kind": "raised", "error": f"{cause}{': ' * bool(last_words)}{last_words}"}

    def wait(self, seconds: float | None = None) -> bool:
        """Returns whether it has ended."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def stop(self, patience: float = _GRACE_SECONDS) -> None:
        """It first gets the chance to say on which line it is."""
        self._is_stopping.set()
        if not self.trace.ending:
            self._signal(signal.SIGTERM)
            if not self.wait(patience):
                self._signal(signal.SIGKILL)
                self.wait(patience)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)


_running: set[ScriptProcess] = set()


def stop_all() -> None:
    for process in list(_running):
        process.stop(patience=0.2)


def _start(work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="rl-tui script", daemon=True)
    thread.start()
    return thread


def _collect(stream: IO[bytes], into: bytearray) -> None:
    with stream:
        while piece := os.read(stream.fileno(), 2**16):
            into += piece[: max(0, MOST_OUTPUT - len(into))]
