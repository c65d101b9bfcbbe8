"""The main screen's panels: placing them, showing them frames, and talking to the worker."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Static

from rl_tui.control.frame import Frame
from rl_tui.control.session import Session
from rl_tui.control.worker import Worker
from rl_tui.screens.dialog import Dialog
from rl_tui.screens.layout import SMALLEST, Layout, lay_out
from rl_tui.widgets.bars import KeyBar, StatusBar, TitleBar
from rl_tui.widgets.inspector import CellHistory, StateDetails
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.look import Look
from rl_tui.widgets.q_table import QTable
from rl_tui.widgets.success import Success
from rl_tui.widgets.update import LastUpdate

Answer = TypeVar("Answer")

_PATIENCE_SECONDS = 2.0


class PanelScreen(Screen[None]):
    DEFAULT_CSS = """
    PanelScreen { overflow: hidden; }
    PanelScreen > Panel { position: absolute; }
    PanelScreen > Static { width: 100%; height: 100%; content-align: center middle; text-align: center; }
    """

    def __init__(self, look: Look, worker: Worker) -> None:
        super().__init__()
        self.look, self.worker, self.frame = look, worker, worker.newest
        self.lake, self.table, self.key_bar = Lake(look), QTable(look), KeyBar(look)
        self.panels = {
            "title": TitleBar(look),
            "lake": self.lake,
            "table": self.table,
            "success": Success(look),
            "update": LastUpdate(look),
            "state": StateDetails(look),
            "cell": CellHistory(look),
            "status": StatusBar(look),
            "keys": self.key_bar,
        }
        self._too_small = Static(markup=False)
        self._placed: Layout | None = None

    def compose(self) -> ComposeResult:
        self.show(self.frame)
        yield from self.panels.values()
        yield self._too_small

    def on_resize(self) -> None:
        self.show(self.frame)

    def show(self, frame: Frame) -> None:
        self.frame = frame
        for name in self._place_panels():
            self.panels[name].show(frame)

    def restyle(self, look: Look) -> None:
        self.look = look
        for panel in self.panels.values():
            panel.restyle(look)

    def _place_panels(self) -> Layout:
        layout = lay_out(self.app.size, self.frame)
        if not layout:
            width, height = self.app.size
            needed = f"rl-tui needs {SMALLEST.width}×{SMALLEST.height} or more."
            self._too_small.update(f"The terminal is too small: {width}×{height}.\n{needed}\nq quits.")
        if layout != self._placed:
            self._placed = layout
            self._too_small.display = not layout
            for name, panel in self.panels.items():
                panel.display = name in layout
                if region := layout.get(name):
                    panel.styles.offset = (region.x, region.y)
                    panel.styles.width, panel.styles.height = region.size
        return layout

    async def ask(self, question: Callable[[Session], Answer]) -> Answer:
        """Later keys wait for the answer, so that they reach the dialog that it leads to."""
        answer = asyncio.wrap_future(self.worker.ask(question))
        try:
            return await asyncio.wait_for(answer, _PATIENCE_SECONDS)
        except TimeoutError:
            raise SkipAction from None  # the worker is stuck, or has reported an error itself

    async def open(
        self, dialog: Dialog[Answer], then: Callable[[Session, Answer], Any] | None = None
    ) -> None:
        """`then` becomes a command, if the dialog ends with a choice."""

        def closed(choice: Answer | None) -> None:
            if then and choice is not None:
                self.worker.send(lambda session: then(session, choice))

        await self.app.push_screen(dialog, closed)
