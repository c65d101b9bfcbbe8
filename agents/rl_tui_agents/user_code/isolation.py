"""A helper process, so that a user's code that crashes, exits or hangs takes nothing else with it."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from rl_tui_agents.user_code.calls import describe_hang

Answer = TypeVar("Answer")

_WATCH_SECONDS = 0.1
_SPAWN = multiprocessing.get_context("spawn")  # a fork would copy the locks of other threads
_starting = threading.Lock()


class HelperEnded(Exception):
    """The process ended before it answered. The message says why."""


class Helper:
    """A process that makes one call at a time.

    Python's process pools will not do: they wait for ever on a process that ends halfway through its answer.
    """

    def __init__(self, patience: float, is_heard: bool = False) -> None:
        """It ends after `patience` seconds in one call to a user's code, which prints only if `is_heard`."""
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for helpers, of which there is one for each core already
        self._is_stopped = False
        self._calls, far_calls = _SPAWN.Pipe()
        self._line, far_line = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_serve, args=(far_calls, far_line, patience, is_heard), daemon=True)
        # It needs the real stderr, which a screen replaces.
        with _starting, redirect_stderr(sys.__stderr__):
            self._process.start()
        far_calls.close()  # so that the pipes end when the process does
        far_line.close()

    def call(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        try:
            self._calls.send((function, arguments))
            answer, error = self._calls.recv()
        except (EOFError, OSError):
            raise HelperEnded(self._why_it_ended()) from None
        if error:
            raise error
        return cast(Answer, answer)

    def stop(self) -> None:
        """At once, even in the middle of a call. Any thread may ask."""
        self._is_stopped = True
        self._process.kill()

    def close(self) -> None:
        self.stop()
        self._process.join()
        self._calls.close()
        self._line.close()

    def _why_it_ended(self) -> str:
        with suppress(EOFError, OSError):
            if self._line.poll():
                return str(self._line.recv())
        return "it was stopped" if self._is_stopped else "it ended its own process"


def _serve(calls: Connection, line: Connection, patience: float, is_heard: bool) -> None:
    _settle_in(line, patience, is_heard)
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            function, arguments = calls.recv()
            try:
                reply: tuple[object, Exception | None] = (function(*arguments), None)
            except Exception as error:
                reply = (None, error)
            calls.send(reply)


def _settle_in(line: Connection, patience: float, is_heard: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    multiprocessing.current_process().daemon = False  # or a user's code could not start processes of its own
    nowhere = os.open(os.devnull, os.O_WRONLY)
    if not is_heard:
        os.dup2(nowhere, 2)
    os.dup2(2, 1)  # stdout is for the parent's result
    if hasattr(os, "nice"):
        os.nice(5)  # the screen comes first
    threading.Thread(target=_watch, args=(line, patience, nowhere), daemon=True).start()


def _watch(line: Connection, patience: float, nowhere: int) -> None:
    """Ends this process when it hangs, and when its parent has gone."""
    with suppress(OSError):
        while not line.poll(_WATCH_SECONDS):
            # Code that hangs outside Python holds this thread up too. Then this timer is not put off in time.
            faulthandler.dump_traceback_later(3 * patience + 5, file=nowhere, exit=True)
            if hang := describe_hang(threading.main_thread(), patience):
                line.send(f"it seems to hang: {hang}")
                break
    os._exit(1)
