"""Textual's POSIX driver, made to survive bad input, a stalled link and a lost terminal.

Windows has Textual's own driver instead.
"""

import asyncio
import codecs
import math
import os
import queue
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from rl_tui.terminal.keyboard import Keyboard
from rl_tui.terminal.link import Link

assert sys.platform != "win32"  # so mypy reads no further for Windows

_PARTING_SECONDS = 0.4


class Driver(LinuxDriver):
    """A driver that writes on a thread of its own, and no more than the link has room for."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self.on_room: Callable[[], object] = lambda: None  # called when a reply from the terminal has made room
        self.last_key_time = -math.inf
        self._link = Link()
        self._lock = threading.Lock()
        self._outbox: queue.Queue[bytes] = queue.Queue()
        self._is_lost = self._is_active = False
        threading.Thread(target=self._send_outbox, name="rl-tui output", daemon=True).start()
        # These stay until the process ends, so that a second signal cannot cut the autosave short.
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda number, _: self._quit(number))

    def _quit(self, number: int) -> None:
        self._call_in_app(lambda: self._app.exit(return_code=128 + number))  # as a shell reports a signal

    def _lose_terminal(self) -> None:
        self._is_lost = True
        self._quit(signal.SIGHUP)

    def _call_in_app(self, callback: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the app has ended
            self._loop.call_soon_threadsafe(self._app.call_later, callback)

    # Output

    @property
    def is_stalled(self) -> bool:
        return self._is_lost or bool(self._outbox.unfinished_tasks)

    def room(self) -> float:
        """Return how many bytes may be sent now."""
        with self._lock:
            return self._link.room(time.monotonic()) if self._is_active and self._outbox.qsize() < 2 else -math.inf

    def send_frame(self, lines: list[str]) -> None:
        with self._lock:
            self.write(self._link.pack(lines, time.monotonic()))

    def write(self, data: str) -> None:
        self._outbox.put(data.encode(errors="replace"))

    def _send_outbox(self) -> None:
        assert sys.__stdout__
        while True:
            data = self._outbox.get()
            try:
                while data:
                    data = data[os.write(sys.__stdout__.fileno(), data) :]
            except OSError:
                self._lose_terminal()
            self._outbox.task_done()

    def _wait_while(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PARTING_SECONDS
        while condition() and not self._is_lost and time.monotonic() < deadline:
            time.sleep(0.005)

    def send_message(self, message: Message) -> None:
        """Note when a key has come. This runs on the input's thread, so even while the screen is being drawn."""
        if isinstance(message, events.Key):
            self.last_key_time = time.monotonic()
        super().send_message(message)

    # Starting and stopping

    def _sigcont_application(self, *_: object) -> None:
        if self._must_signal_resume:  # a hang-up sends SIGCONT too, without any stop before it
            super()._sigcont_application()

    def start_application_mode(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.last_key_time = -math.inf
        self._link = Link()
        thread_before = self._key_thread
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._is_active = self._key_thread is not thread_before  # Textual starts none in a background job
        if self._is_active:
            self.send_frame([""])  # with nothing before it, this reply gives the bare round trip

    def disable_input(self) -> None:
        self._is_active = False
        # A reply that came later would be typed into the user's shell.
        self._wait_while(lambda: self._link.answers and self._link.owes_reply and not self.exit_event.is_set())
        self.last_key_time = -math.inf
        self._link = Link()
        super().disable_input()

    def close(self) -> None:
        self._wait_while(lambda: self.is_stalled)

    # Input

    def run_input_thread(self) -> None:
        parser = XTermParser()
        keyboard = Keyboard()
        decode = codecs.getincrementaldecoder("utf-8")("ignore").decode
        while not self.exit_event.is_set() and not self._is_lost:
            text = keyboard.filter(decode(self._read()), time.monotonic())
            for event in [*(parser.feed(text) if text else ()), *parser.tick()]:
                if isinstance(event, events.CursorPosition):  # the reply to a query that followed a frame (link.py)
                    with self._lock:
                        self._link.answered(time.monotonic())
                    self._call_in_app(self.on_room)
                else:
                    self.process_message(event)

    def _read(self) -> bytes:
        """Return the input that comes within a moment. An error, or the end of input, means the terminal has gone."""
        with suppress(OSError):
            if not select.select([self.fileno], [], [], 0.1)[0]:
                return b""
            if data := os.read(self.fileno, 1 << 16):
                return data
        self._lose_terminal()
        return b""
