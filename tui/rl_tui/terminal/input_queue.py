"""Keys take turns: each waits until the one before has had its whole effect.

Textual sends a key to whatever has the focus when it arrives. In a burst, that can be a dialog that the key
before is about to close, or a screen that it has opened and that is not mounted yet.
"""

import asyncio
import time
from collections import deque
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

_POLL_SECONDS = 0.001
_QUICK_POLLS = 20  # without sleeping, because most keys are over within a few turns of the event loop
_SCREEN_PATIENCE_SECONDS = 3.0
_REPEAT_SECONDS = 0.08  # no finger is this quick
_HELD_SECONDS = 0.4  # of such repeats, for a key to count as held down
_BACKLOG_SECONDS = 0.3


class Listener:
    """What the queue needs to know of the work that keys start elsewhere than on the screen."""

    @property
    def is_busy(self) -> bool:
        """Whether the last key's work is still under way."""
        return False

    def cuts_in(self, key: events.Key) -> bool:
        """Return whether a key may go ahead of the work that is under way."""
        return False

    def show_effects(self) -> None:
        """Bring the screen up to date with the last key's work. This may open another screen."""

    async def deliver(self, event: events.Event) -> None:
        """Act on an event whose turn has come."""


def _is_idle(pump: MessagePump) -> bool:
    """Return whether a widget has no message left to handle. Textual has no public way to ask this."""
    if not pump.is_running:
        return pump._is_mounted  # it has either ended, or not begun
    queue: Any = pump._message_queue
    waits_for_a_message = bool(queue.ready_event._waiters)  # so it is not in the middle of one
    return queue.empty() and waits_for_a_message and not pump._next_callbacks


class InputQueue:
    """Keys, clicks and pastes that have arrived and have not had their turn."""

    def __init__(self, app: App[Any], listener: Listener) -> None:
        self._app = app
        self._listener = listener
        self._waiting: deque[events.Event] = deque()
        self._task: asyncio.Task[None] | None = None
        self._last_key: events.Key | None = None
        self._repeating_since = 0.0

    @property
    def is_empty(self) -> bool:
        return self._task is None or self._task.done()

    def put(self, event: events.Event) -> None:
        """Queue an event. A held key is dropped while others wait, so that letting go stops its effect."""
        if isinstance(event, events.Key) and self._is_held(event) and self._is_behind:
            return
        self._waiting.append(event)
        if self.is_empty:
            self._task = asyncio.create_task(self._take_turns())

    @property
    def _is_behind(self) -> bool:
        return bool(self._waiting) and time.monotonic() - self._waiting[0].time > _BACKLOG_SECONDS

    def _is_held(self, key: events.Key) -> bool:
        """Note a key, and return whether it is being held down."""
        last = self._last_key
        self._last_key = key
        if not (last and last.key == key.key and key.time - last.time < _REPEAT_SECONDS):
            self._repeating_since = key.time
        return key.time - self._repeating_since > _HELD_SECONDS

    async def _take_turns(self) -> None:
        while self._waiting and self._app.is_running:
            await self._wait_for_screen()
            while self._listener.is_busy and not self._let_one_cut_in():
                await asyncio.sleep(_POLL_SECONDS)
            self._listener.show_effects()
            await self._wait_for_screen()
            self._app.call_later(self._listener.deliver, self._waiting.popleft())

    def _let_one_cut_in(self) -> bool:
        """Return whether a waiting key may cut in. If so, drop those before it, since their moment will not come."""
        for place, event in enumerate(self._waiting):
            if isinstance(event, events.Key) and self._listener.cuts_in(event):
                for _ in range(place):
                    self._waiting.popleft()
                return True
        return False

    async def _wait_for_screen(self) -> None:
        deadline = time.monotonic() + _SCREEN_PATIENCE_SECONDS
        polls = 0
        while not self._is_screen_idle() and time.monotonic() < deadline:
            polls += 1
            await asyncio.sleep(0 if polls < _QUICK_POLLS else _POLL_SECONDS)

    def _is_screen_idle(self) -> bool:
        app = self._app
        event = self._waiting[0]
        is_typing = isinstance(event, events.Key) and event.is_printable
        if not is_typing and any(not worker.is_finished for worker in app.workers):
            return False  # the command palette is still searching
        pumps = [widget for screen in app.screen_stack for widget in screen.walk_children(with_self=True)]
        return all(map(_is_idle, [app, *pumps]))
