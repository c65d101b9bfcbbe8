"""A Textual app whose output goes through the painter."""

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
        self._painter = Painter(self.console._color_system or ColorSystem.STANDARD)

    def on_resize(self, event: events.Resize) -> None:
        self.action_redraw()

    def action_redraw(self) -> None:
        self._painter.forget()
        if self.screen_stack:
            self.screen.refresh()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        update: object = renderable
        if isinstance(update, LayoutUpdate):
            self._painter.resize(*update.region.size)
            for y, strips in enumerate(update.strips):
                self._painter.draw(0, y, (segment for strip in strips for segment in strip))
        elif isinstance(update, ChopsUpdate):
            for y in {y for y, _, _ in update.spans}:
                for x, strip in update.chops[y].items():
                    self._painter.draw(x, y, strip or ())
        sequences = "" if self._batch_count else self._painter.flush()
        super()._display(screen, _Painted(sequences) if sequences else None)  # type: ignore[arg-type]
