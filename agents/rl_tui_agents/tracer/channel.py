"""The script's end of its pipes to rl-tui.

The job comes as a line on stdin, and the batches go out on stdout. Both pipes are moved out of the script's way, so
that it finds its stdin empty, and what it prints goes to the pipe that was stderr. When the real stdin closes, the
script is to stop.
"""

from __future__ import annotations

import _thread
import atexit
import gc
import io
import json
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from time import sleep
from types import FrameType
from typing import Any

from .log import Log

GREETING = b"rl-tui's batches follow\n"  # a Python may print something of its own as it starts

# This makes the main thread call `stop`. Every system has it, and scripts leave it alone, unlike SIGTERM.
_STOP_SIGNAL = signal.SIGABRT


class _Pipe(io.FileIO):
    """A pipe to rl-tui. Writing to it does not fail once rl-tui has gone, so the script can still save its work."""

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError:
            return len(content)


class _BatchPipe(_Pipe):
    """The pipe for batches. Those of a forked process are dropped, or they would get mixed with the script's own."""

    owner = os.getpid()

    def write(self, content: Any) -> int:
        return super().write(content) if os.getpid() == self.owner else len(content)


class Channel:
    """The job, the log that reports on it, and the order to stop."""

    def __init__(self) -> None:
        self.job: dict[str, Any] = json.loads(sys.stdin.buffer.readline())
        self._stdin = os.dup(0)
        sys.stdout.flush()
        batches = io.BufferedWriter(_BatchPipe(os.dup(1), "w"))
        batches.write(GREETING)
        batches.flush()
        self.log = Log(batches)
        self._retries: queue.SimpleQueue[None] = queue.SimpleQueue()
        _replace_standard_streams()
        atexit.register(_flush_open_files)  # the first to be registered is the last to run

    def listen(self, report_stop: Callable[[FrameType | None], object]) -> None:
        """When the script is to stop, call `report_stop` with its frame, and then interrupt it as Ctrl+C does."""

        def stop(number: int, frame: FrameType | None) -> None:
            if self.log.is_sending:  # a batch must go out whole
                self._retries.put(None)
                return
            report_stop(frame)
            signal.raise_signal(signal.SIGINT)

        signal.signal(_STOP_SIGNAL, stop)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` turns it off
        _thread.start_new_thread(_signal_when_closed, (self._stdin, self._retries))  # `threading` does not list it


def _replace_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(_Pipe(1, "w", closefd=False)), "utf-8", newline="\n")
    # Warnings and progress bars are no part of its output. The last words of a library that crashes do get through.
    sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")


def _signal_when_closed(stdin: int, retries: queue.SimpleQueue[None]) -> None:
    """Wait for stdin to close, and then send the stop signal, again each time that `stop` has had to put it off."""
    os.read(stdin, 1)
    while True:
        if hasattr(signal, "pthread_kill"):  # this also wakes a script that waits
            signal.pthread_kill(threading.main_thread().ident or 0, _STOP_SIGNAL)
        else:
            signal.raise_signal(_STOP_SIGNAL)
        retries.get()  # if `stop` has done its work, this thread waits here until the process ends
        sleep(0.005)


def _flush_open_files() -> None:
    """Flush the files that the script has left open. Python would, if the tracer did not hold on to its objects."""
    for each in gc.get_objects():
        if issubclass(type(each), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with suppress(OSError, ValueError, RuntimeError):
                each.flush()
