"""A helper process, so that a user's code that crashes, exits or hangs takes nothing else with it."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, redirect_stderr, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from rl_tui_agents.user_code.calls import describe_hang

Answer = TypeVar("Answer")

_WATCH_SECONDS = 0.1
_SPAWN = multiprocessing.get_context("spawn")  # a fork would copy the locks of other threads
_starting = threading.Lock()


class HelperEnded(Exception):
    """The process ended before it answered. The message says why."""


class Helper:
    """A pool of one process, because a pool fails all of its tasks when any of its processes ends."""

    def __init__(self, patience: float, is_heard: bool = False) -> None:
        """It ends after `patience` seconds in one call to a user's code, which prints only if `is_heard`."""
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for helpers, of which there is one for each core already
        self._is_stopped = False
        self._line, self._far_end = _SPAWN.Pipe()
        # It needs the real stderr, which a screen replaces.
        with _starting, redirect_stderr(sys.__stderr__), _deaf_to_hang_ups():
            self._pool = ProcessPoolExecutor(1, _SPAWN, _settle_in, (self._far_end, patience, is_heard))

    def call(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        try:
            answer = self._pool.submit(function, *arguments)
            while not wait([answer], _WATCH_SECONDS).done:
                if self._is_stopped:  # Python 3.11 can forget a task that arrives just as its pool breaks
                    raise HelperEnded("it was stopped")
            return answer.result()
        except BrokenProcessPool:
            raise HelperEnded(self._line.recv() if self._line.poll() else "it ended its own process") from None

    def stop(self) -> None:
        """At once, even in the middle of a call. Any thread may ask."""
        self._is_stopped = True
        self._line.send("stop")

    def close(self) -> None:
        self.stop()
        self._pool.shutdown()


@contextmanager
def _deaf_to_hang_ups() -> Iterator[None]:
    """The first pool starts Python's resource tracker, which has to outlive a closed terminal to end quietly."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _settle_in(line: Connection, patience: float, is_heard: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    nowhere = os.open(os.devnull, os.O_WRONLY)
    if not is_heard:
        os.dup2(nowhere, 2)
    os.dup2(2, 1)  # stdout is for the parent's result
    if hasattr(os, "nice"):
        os.nice(5)  # the screen comes first
    threading.Thread(target=_watch, args=(line, patience, nowhere), daemon=True).start()


def _watch(line: Connection, patience: float, nowhere: int) -> None:
    """Ends this process when it hangs, when it is told to, and when its parent has gone."""
    with suppress(OSError):
        while not line.poll(_WATCH_SECONDS):
            # Code that hangs outside Python holds this thread up too. Then this timer is not put off in time.
            faulthandler.dump_traceback_later(3 * patience + 5, file=nowhere, exit=True)
            if hang := describe_hang(threading.main_thread(), patience):
                line.send(f"it seems to hang: {hang}")
                break
    os._exit(1)
