"""A helper process, so that a user's code that crashes, exits or hangs takes nothing else with it."""

import faulthandler
import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any, TypeVar, cast

from rl_tui_agents.processes.child import OWN_PYTHON, Child
from rl_tui_agents.user_code.calls import describe_hang

Answer = TypeVar("Answer")

HANG_SECONDS = 10.0  # for one call to a user's agent or world
_WATCH_SECONDS = 0.1
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # there is a helper for each core already


class HelperEnded(Exception):
    """The process ended before it answered. The message says why."""


class Helper:
    """A process that makes one call at a time. Calls and answers are pickled through its stdin and stdout.

    Python's process pools will not do: they wait for ever on a process that ends halfway through its answer.
    """

    def __init__(self, patience: float = HANG_SECONDS, runs_user_code: bool = True) -> None:
        """Start a process that ends after `patience` seconds in one call to a user's code. Its prints are dropped."""
        self._is_stopped = False
        self._child = Child(
            [*OWN_PYTHON, "-c", f"from {__name__} import serve; serve({patience})", *sys.path],
            variables=_ONE_THREAD,
            has_keeper=runs_user_code,  # a keeper takes 14 MB, and our own code needs none
        )

    def call(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Return what the function returns in the helper process, or raise what it raises there."""
        # Pickled twice, so that the helper can take a call from the pipe without importing anything for it.
        self._child.send(pickle.dumps(pickle.dumps((function, arguments))))
        try:
            answer, error = pickle.load(self._child.answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise HelperEnded("it was stopped" if self._is_stopped else "it ended its own process") from None
        if error:
            raise error
        return cast(Answer, answer)

    def stop(self) -> None:
        """End the process at once, even in the middle of a call. Any thread may ask."""
        self._is_stopped = True
        self._child.kill()

    def close(self) -> None:
        self.stop()
        self._child.wait()
        self._child.answers.close()


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve(patience: float) -> None:
    """Answer calls for ever. This runs in the helper process."""
    sys.path[:] = sys.argv[1:]  # the parent's, so that whatever it pickles can be imported here
    del sys.argv[1:]
    # The pipes move out of the way of code that prints, or asks for input.
    calls = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls, waiting), daemon=True).start()
    threading.Thread(target=_exit_on_hang, args=(answers, patience, nowhere), daemon=True).start()
    while True:
        try:
            function, arguments = pickle.loads(waiting.get())
            reply: tuple[object, Exception | None] = (function(*arguments), None)
        except Exception as error:
            reply = (None, error)
        _send(answers, reply)


def _listen(calls: IO[bytes], waiting: queue.SimpleQueue[bytes]) -> None:
    """Queue the calls as they come, and end this process as soon as its parent has gone."""
    try:
        while True:
            waiting.put(pickle.load(calls))
    finally:
        os._exit(1)


def _exit_on_hang(answers: IO[bytes], patience: float, nowhere: int) -> None:
    while not (hang := describe_hang(threading.main_thread(), patience)):
        # Code that hangs outside Python can hold this thread up too. faulthandler's timer needs no Python to end the
        # process, and each pass sets it anew, so it runs out only then.
        faulthandler.dump_traceback_later(3 * patience + 5, file=nowhere, exit=True)
        time.sleep(_WATCH_SECONDS)
    _send(answers, (None, HelperEnded(f"it seems to hang: {hang}")))
    os._exit(1)
