"""Helper processes, so that a user's code that crashes, exits or hangs takes nothing else with it."""

import faulthandler
import multiprocessing
import os
import sys
import threading
from contextlib import redirect_stderr
from multiprocessing.queues import SimpleQueue

from pebble import ProcessExpired, ProcessPool

from rl_tui_agents.user_code.calls import describe_hang

_WATCH_SECONDS = 0.1
_SPAWN = multiprocessing.get_context("spawn")  # a fork would copy the locks of other threads


class Helpers:
    """A pool of processes. One that spends `patience` seconds in a single call to a user's code ends."""

    def __init__(self, count: int, patience: float, is_heard: bool = False) -> None:
        """What the user's code prints goes to stderr if `is_heard`, and else nowhere."""
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the helpers; there is one for each core already
        with redirect_stderr(sys.__stderr__):  # multiprocessing needs the real one, which a screen replaces
            self._hangs: SimpleQueue[tuple[int, str]] = _SPAWN.SimpleQueue()
            self.pool = ProcessPool(
                count, initializer=_settle_in, initargs=(self._hangs, patience, is_heard), context=_SPAWN
            )
        self._last_words: dict[int | None, str] = {}  # by process

    def why_it_ended(self, ending: ProcessExpired) -> str:
        while not self._hangs.empty():
            process, words = self._hangs.get()
            self._last_words[process] = words
        return self._last_words.get(ending.pid, f"it ended its own process, with code {ending.exitcode}")

    def stop(self) -> None:
        self.pool.stop()  # type: ignore[no-untyped-call]
        self.pool.join()


def _settle_in(hangs: "SimpleQueue[tuple[int, str]]", patience: float, is_heard: bool) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    if not is_heard:
        os.dup2(nowhere, 2)
    os.dup2(2, 1)  # stdout is for the parent's result
    if hasattr(os, "nice"):
        os.nice(5)  # the screen comes first
    threading.Thread(target=_watch, args=(hangs, patience, nowhere), daemon=True).start()


def _watch(hangs: "SimpleQueue[tuple[int, str]]", patience: float, nowhere: int) -> None:
    """Ends this process when it hangs, and when its parent has gone."""
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive():
        # Code that hangs outside Python holds this thread up too. Then this timer is not put off in time.
        faulthandler.dump_traceback_later(3 * patience + 5, file=nowhere, exit=True)
        if hang := describe_hang(threading.main_thread(), patience):
            hangs.put((os.getpid(), f"it seems to hang: {hang}"))
            break
        parent.join(_WATCH_SECONDS)
    os._exit(1)
