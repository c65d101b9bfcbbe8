"""The main screen's panels, and its way of talking to the worker."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from textual.actions import SkipAction
from textual.geometry import Size

from rl_tui.control.frame import Frame
from rl_tui.control.session import Session
from rl_tui.control.teacher import Page
from rl_tui.control.worker import Worker
from rl_tui.lessons import OVERLAY_NAMES
from rl_tui.screens.board import Board
from rl_tui.screens.dialog import Dialog
from rl_tui.screens.layout import Layout, lay_out
from rl_tui.widgets.bars import KeyBar, StatusBar, TitleBar
from rl_tui.widgets.caption import CaptionPanel
from rl_tui.widgets.inspector import CellHistory, StateDetails
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.look import Look
from rl_tui.widgets.output import Output
from rl_tui.widgets.overlays import OVERLAYS
from rl_tui.widgets.picture import Picture
from rl_tui.widgets.q_table import QTable
from rl_tui.widgets.side_by_side import Contender, Race
from rl_tui.widgets.success import Success
from rl_tui.widgets.update import LastUpdate
from rl_tui_agents.comparison.variants import MOST_AGENTS

Answer = TypeVar("Answer")

_PATIENCE_SECONDS = 2.0


class PanelScreen(Board):
    def __init__(self, look: Look, worker: Worker) -> None:
        lake, table, key_bar, race = Lake(look), QTable(look), KeyBar(look), Race(look)
        panels = {
            "title": TitleBar(look),
            "lake": lake,
            "picture": Picture(look),
            "table": table,
            "success": Success(look),
            "update": LastUpdate(look),
            "state": StateDetails(look),
            "cell": CellHistory(look),
            "status": StatusBar(look),
            "keys": key_bar,
            "caption": CaptionPanel(look),
            "output": Output(look),
            "race": race,
            **{f"agent {index}": Contender(look, index, lake) for index in range(MOST_AGENTS)},
        }
        super().__init__(look, worker.newest, panels)
        self.worker, self.lake, self.table, self.key_bar, self.race = worker, lake, table, key_bar, race
        self._page: Page | None = None

    def show(self, frame: Frame) -> None:
        if frame.page and frame.page != self._page:
            self.lake.overlay = list(OVERLAYS)[OVERLAY_NAMES.index(frame.page.overlay)]
            self.race.shows_played = frame.page.shows_played
        self._page, self.lake.frame = frame.page, frame
        super().show(frame)

    def lay_out(self, size: Size) -> Layout:
        return lay_out(size, self.frame)

    async def ask(self, question: Callable[[Session], Answer]) -> Answer:
        """Later keys wait for the answer, so that they reach the dialog that it leads to."""
        answer = asyncio.wrap_future(self.worker.ask(question))
        try:
            return await asyncio.wait_for(answer, _PATIENCE_SECONDS)
        except TimeoutError:
            raise SkipAction from None  # the worker is stuck, or has reported an error itself

    def say(self, notice: str) -> None:
        self.worker.send(lambda session: session.say(notice))

    async def open(
        self, dialog: Dialog[Answer], then: Callable[[Session, Answer], Any] | None = None
    ) -> None:
        """`then` becomes a command, if the dialog ends with a choice."""

        def closed(choice: Answer | None) -> None:
            if then and choice is not None:
                self.worker.send(lambda session: then(session, choice))

        await self.app.push_screen(dialog, closed)
