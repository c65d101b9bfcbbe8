"""Putting off Ctrl+C and its like, so that a run stops between steps and its save is not cut short."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread
from typing import Any, Self

from rl_tui_agents import InputError
from rl_tui_agents.user_code.calls import InterruptedByYou, describe_hang

_STOP_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # Windows lacks the third, and only it has the last
_STOP_SIGNALS = [getattr(signal, name) for name in _STOP_NAMES if hasattr(signal, name)]
_PATIENCE_SECONDS = 1.0


class DeferredSignals:
    """Inside its `with` block, signals are only noted."""

    def __init__(self) -> None:
        self.received: list[int] = []
        self._first_at = 0.0
        self._breaks_hangs = False
        self._before: dict[int, Any] = {}

    def __enter__(self) -> Self:
        # One that is set to be ignored, as SIGHUP is under `nohup`, stays so.
        watched = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
        self._before = {number: signal.signal(number, self._note) for number in watched}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    @contextmanager
    def breaking_hangs(self) -> Iterator[None]:
        """Inside, a signal does break into a step that seems never to end."""
        self._breaks_hangs = True
        try:
            yield
        except InterruptedByYou:
            raise InputError("the run hung, and was interrupted") from None
        finally:
            self._breaks_hangs = False

    def _note(self, number: int, _: object) -> None:
        """Note a signal. Break in if the run has not stopped since an earlier one, or if a user's code is stuck."""
        self.received.append(number)
        self._first_at = self._first_at or time.monotonic()
        first_went_unheeded = time.monotonic() - self._first_at > _PATIENCE_SECONDS
        if self._breaks_hangs and (first_went_unheeded or describe_hang(current_thread(), _PATIENCE_SECONDS)):
            self._first_at = time.monotonic()
            raise InterruptedByYou
