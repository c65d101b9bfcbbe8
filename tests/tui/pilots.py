"""Driving the whole app through Textual's Pilot."""

import asyncio
import re
import time
from contextlib import asynccontextmanager
from itertools import count

from textual import events
from textual.keys import _character_to_key
from textual.widgets import Input

from rl_tui.app import RlTui
from rl_tui.terminal.input_queue import _is_idle
from tests.helpers import make_session


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def frame(self):
        return self.app.main.frame

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        """A word after a slash, such as "/settings", is put into the search and accepted."""
        for key, after in zip(keys, (*keys[1:], ""), strict=True):
            if key.startswith("/") and key != "/":
                assert "slash" in self.app.screen.active_bindings
                self.app.call_later(self.app.action_search, key[1:])  # which spares it listing everything first
                await self.settle()
                key = "enter"
            self.burst(key)
            is_typing_on = isinstance(self.app.focused, Input) and len(key) == len(after) == 1
            if not is_typing_on:
                await self.settle()

    async def search(self, text):
        await self.burst("/").settle()
        self.app.screen.query_one("Input").value = str(text)
        await self.settle()

    def burst(self, *keys):
        """As if they came in one write. A word after a slash is typed, with Enter after it."""
        for key in keys:
            if key.startswith("/") and key != "/":
                self.burst(*key, "enter")
                continue
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, key if len(key) == 1 else {"space": " "}.get(key)))
        return self

    async def type(self, text):
        await self.burst(*text).settle()

    async def enter(self, text):
        """Replace the line in a dialog, and accept it."""
        self.app.screen.query_one("Input").value = text
        await self.press("enter")

    async def settle(self):
        """Wait until the worker has done all that it was sent, and the screen shows it."""
        self.burst("f20")  # it does nothing, but gets its turn only when the keys before have had their whole effect
        await self._until_idle()
        while not self.app.input_queue.is_empty or self.app.is_busy:
            await asyncio.sleep(0.002)
        for _ in range(2):
            await self._until_idle()
            await asyncio.wait_for(asyncio.wrap_future(self.app.worker.ask_quietly(bool)), 60)
        for _ in range(2):  # laying out can leave more to do
            await self._until_idle()
            self.app.screen._on_timer_update()

    async def _until_idle(self):
        """Pilot's `pause` would send a message to every widget, and draw each half-finished state."""
        deadline = time.monotonic() + 60
        for polls in count():
            await asyncio.sleep(0 if polls < 10 else 0.002)
            if all(map(_is_idle, [self.app, *self.app.screen.walk_children(with_self=True)])):
                return
            assert time.monotonic() < deadline

    async def wait_for(self, pattern, seconds=40):
        deadline = time.monotonic() + seconds
        while not (found := re.search(pattern, self.text)):
            assert time.monotonic() < deadline, f"no {pattern!r} in\n{self.text}"
            await self.pilot.pause(0.02)
        return found


@asynccontextmanager
async def running(size=(80, 24), speed=8.0, paused=True, session=None, outlets=None, compiles=False, **settings):
    """Compiling in the background takes seconds, and most tests play only a few steps."""
    app = RlTui(session or make_session(speed, paused, **settings), outlets=outlets)
    app.worker.compiler.request = app.worker.compiler.request if compiles else lambda run, watching=True: None
    async with app.run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
