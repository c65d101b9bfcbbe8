"""A Textual app whose output goes through the painter."""

import asyncio
from typing import Any

from rich.color import ColorSystem
from rich.console import Console, RenderableType
from textual import events
from textual._compositor import ChopsUpdate, CompositorUpdate, LayoutUpdate
from textual.app import App
from textual.screen import Screen

from rl_tui.terminal.painter import Painter


class _Painted(CompositorUpdate):
    def __init__(self, sequences: str) -> None:
        self._sequences = sequences

    def render_segments(self, console: Console) -> str:
        return self._sequences


class TerminalApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.painter = Painter(self.console._color_system or ColorSystem.STANDARD)

    def on_resize(self, event: events.Resize) -> None:
        self.action_redraw()

    def action_redraw(self) -> None:
        self.painter.forget()
        if self.screen_stack:
            self.screen.refresh()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        update: object = renderable
        if isinstance(update, LayoutUpdate):
            self.painter.resize(*update.region.size)
            for y, strips in enumerate(update.strips):
                self.painter.draw_segments(0, y, (segment for strip in strips for segment in strip))
        elif isinstance(update, ChopsUpdate):
            for y in {y for y, _, _ in update.spans}:
                for x, strip in update.chops[y].items():
                    self.painter.draw_segments(x, y, strip or ())
        self.paint()

    def paint_soon(self) -> None:
        """As soon as the work in hand is done, so that all panels' changes go out together."""
        asyncio.get_running_loop().call_soon(self.paint)

    def paint(self) -> None:
        """Send what has been drawn on the painter."""
        if not self.screen_stack:
            return
        sequences = "" if self._batch_count else self.painter.flush()
        super()._display(self.screen, _Painted(sequences) if sequences else None)  # type: ignore[arg-type]
