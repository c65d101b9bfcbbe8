"""Every process that rl-tui starts is a Child.

A child is talked to through its stdin and stdout, which are the only pipes that every system can hand on. It is
asked to end by the closing of its stdin, so it hears the same when rl-tui is killed. Its keeper sees that it does.
"""

import os
import secrets
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

# With -P, a file in the user's folder cannot stand in for a library.
OWN_PYTHON = (sys.executable, "-P")

_OPEN_FILES = 1024  # as on Linux
_KEEPER = Path(__file__).with_name("keeper.py")


class Child:
    """A process at low priority, away from the terminal. Whatever it starts ends with it."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: Path | None = None,
        variables: Mapping[str, str] | None = None,
        on_print: Callable[[bytes], object] = lambda printed: None,
        megabytes: int = 0,
        temporary_folder: Path | None = None,
        has_keeper: bool = True,
    ) -> None:
        """Start the command, or raise OSError.

        `on_print` is given what it writes to stderr. It is stopped if it and its descendants take more than
        `megabytes` of memory, unless that is 0. `temporary_folder` is removed when they have all ended.
        Those two are the keeper's work. A child that starts nothing and always ends when asked can do without one.
        """
        self.took_too_much_memory = False
        _allow_more_open_files()
        # Descendants inherit this variable, by which the keeper knows them.
        mark = f"RL_TUI_CHILD_{secrets.token_hex(8).upper()}"
        environment = {**os.environ, **(variables or {}), mark: "1"}
        try:
            self._process = _start(command, cwd=cwd, env=environment, stderr=subprocess.PIPE)
        except OSError:
            if temporary_folder:
                shutil.rmtree(temporary_folder, ignore_errors=True)
            raise
        orders = [self._process.pid, mark, megabytes, temporary_folder or ""]
        self._keeper = None
        if has_keeper:
            self._keeper = _start([*OWN_PYTHON, str(_KEEPER), *map(str, orders)], stderr=subprocess.DEVNULL)
        else:
            _lower_priority(self._process.pid)
        assert self._process.stdout
        self.answers: IO[bytes] = self._process.stdout  # whoever reads it closes it
        self._sending = threading.Lock()
        self._has_ended = threading.Event()
        self._printer = in_background(self._pass_on_prints, on_print)
        if self._keeper:
            in_background(self._hear_keeper, self._keeper.stdout)
        in_background(self._wait_for_the_end)

    def send(self, message: bytes) -> None:
        """Write to the child's stdin. If it has ended, the end of `answers` says so."""
        assert self._process.stdin
        with self._sending, suppress(OSError, ValueError):
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def stop(self) -> None:
        """Ask the child to end, without waiting. Its keeper kills it if it has not gone after a few seconds."""
        if self._keeper:
            _close(self._keeper.stdin)
        in_background(self._close_stdin)  # a message may be stuck on its way

    def kill(self) -> None:
        """End the child at once."""
        self._process.kill()

    def wait(self, seconds: float | None = None) -> bool:
        """Return whether the child and all of its descendants have ended."""
        return self._has_ended.wait(seconds)

    @property
    def status(self) -> int | None:
        """The exit code, or minus the number of the signal that has ended it."""
        return self._process.returncode

    def _close_stdin(self) -> None:
        with self._sending:
            _close(self._process.stdin)

    def _pass_on_prints(self, on_print: Callable[[bytes], object]) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while printed := os.read(stream.fileno(), 2**16):
                on_print(printed)

    def _hear_keeper(self, stream: IO[bytes]) -> None:
        """Stop the child when its keeper reports that it takes too much memory."""
        with stream:
            while os.read(stream.fileno(), 100):
                self.took_too_much_memory = True
                self.stop()
        self.kill()  # the keeper has done so already, unless it was killed itself

    def _wait_for_the_end(self) -> None:
        self._process.wait()
        self.stop()
        if self._keeper:
            self._keeper.wait()
        self._printer.join(1)  # for its last prints, but not for ever: a descendant may still hold the pipe
        self._has_ended.set()


def _start(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process that neither Ctrl+C nor the closing of the terminal reaches."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW
    else:
        options["start_new_session"] = True
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)


def _lower_priority(process_id: int) -> None:
    import psutil  # only now, since every helper imports this module

    from rl_tui_agents.processes.keeper import lower_priority

    with suppress(psutil.Error):
        lower_priority(psutil.Process(process_id))


def _allow_more_open_files() -> None:
    """Raise macOS's limit of 256, which is too few for many jobs' pipes or a full room. Children inherit that."""
    if sys.platform == "darwin":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if allowed < _OPEN_FILES <= most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, most))


def _close(pipe: IO[bytes] | None) -> None:
    assert pipe
    with suppress(OSError):  # for a message that was never read
        pipe.close()


def in_background(work: Callable[..., object], *arguments: object) -> threading.Thread:
    """Start a thread that does not keep rl-tui from ending."""
    thread = threading.Thread(target=work, args=arguments, name="rl-tui child", daemon=True)
    thread.start()
    return thread
