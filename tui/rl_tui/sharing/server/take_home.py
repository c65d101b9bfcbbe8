"""The run as a file. The app is asked for it only when the screen has changed, and once for all who are waiting."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path

_REST_SECONDS = 0.3  # between two saves, so that eager viewers cannot keep the app busy
_REST_FACTOR = 4  # times as long as the last one took
_PATIENCE_SECONDS = 60


class TakeHome:
    """The file that viewers download, and how old it is."""

    def __init__(self, path: Path, ask: Callable[[], object]) -> None:
        """`ask` tells the app to save the run at `path`. Its reply is to be passed to `take_answer`."""
        self.path = path
        self._ask = ask
        self._changes = 0
        self._changes_saved = -1  # how many changes of the screen the file includes
        self._refusal = ""
        self._may_ask_at = 0.0
        self._turn = asyncio.Lock()
        self._answered = asyncio.Event()

    def outdate(self) -> None:
        self._changes += 1

    def take_answer(self, refusal: str) -> None:
        """Hear from the app why it has not saved the run, or "" if it has."""
        self._refusal = refusal
        self._answered.set()

    async def fetch(self) -> str:
        """Wait until the file is as new as this request. Return why there is none, or else nothing."""
        wanted = self._changes
        async with self._turn:
            if self._changes_saved < wanted:
                await asyncio.sleep(self._may_ask_at - time.monotonic())
                began = time.monotonic()
                changes = self._changes
                self._answered.clear()
                self._ask()
                try:
                    await asyncio.wait_for(self._answered.wait(), _PATIENCE_SECONDS)
                except TimeoutError:
                    return "The presenter's app does not answer. Try again later."
                self._changes_saved = changes
                self._may_ask_at = time.monotonic() + max(_REST_SECONDS, _REST_FACTOR * (time.monotonic() - began))
            return self._refusal
