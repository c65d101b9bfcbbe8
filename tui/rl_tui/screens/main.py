"""The main screen: it places the panels, shows them frames, and turns keys into commands."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.widgets import Static

from rl_tui.control.frame import Frame
from rl_tui.control.session import Command
from rl_tui.screens.help import Help
from rl_tui.screens.keys import COMMANDS, KEYS, bindings
from rl_tui.screens.layout import SMALLEST, Layout, lay_out
from rl_tui.screens.picker import Picked, Picker
from rl_tui.widgets.bars import KeyBar, StatusBar, TitleBar
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.look import Look
from rl_tui.widgets.q_table import QTable
from rl_tui.widgets.success import Success
from rl_tui.widgets.update import LastUpdate


class MainScreen(Screen[None]):
    DEFAULT_CSS = """
    MainScreen { overflow: hidden; }
    MainScreen > Panel { position: absolute; }
    MainScreen.too-small > Panel { display: none; }
    MainScreen.too-small > Static { display: block; }
    MainScreen > Static {
        display: none; width: 100%; height: 100%; content-align: center middle; text-align: center;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [*bindings(KEYS)]

    def __init__(self, look: Look, frame: Frame, send: Callable[[Command], None]) -> None:
        super().__init__()
        self.look, self.frame, self._send = look, frame, send
        self.lake, self.table = Lake(look), QTable(look)
        # In the order of Layout's fields.
        self.panels = (
            TitleBar(look),
            self.lake,
            self.table,
            Success(look),
            LastUpdate(look),
            StatusBar(look),
            KeyBar(look),
        )
        self._too_small = Static(markup=False)
        self._placed: Layout | None = None

    def compose(self) -> ComposeResult:
        self.show(self.frame)
        yield from self.panels
        yield self._too_small

    def on_resize(self) -> None:
        self.show(self.frame)

    def show(self, frame: Frame) -> None:
        self.frame = frame
        self._place_panels()
        for panel in self.panels:
            panel.show(frame)

    def _place_panels(self) -> None:
        (width, height), world = self.app.size, self.frame.world
        fits = width >= SMALLEST.width and height >= SMALLEST.height
        self.set_class(not fits, "too-small")
        if not fits:
            needed = f"rl-tui needs {SMALLEST.width}×{SMALLEST.height} or more."
            self._too_small.update(f"The terminal is too small: {width}×{height}.\n{needed}\nq quits.")
            return
        layout = lay_out(self.app.size, world, len(world.playable) * len(self.frame.tables))
        if layout != self._placed:
            self._placed = layout
            for panel, region in zip(self.panels, layout, strict=True):
                panel.styles.offset = (region.x, region.y)
                panel.styles.width, panel.styles.height = region.size

    def action_command(self, title: str) -> None:
        self._send(COMMANDS[title])

    def action_overlay(self, direction: int) -> None:
        self.lake.cycle_overlay(direction)

    def action_scroll_table(self, pages: int) -> None:
        self.table.scroll_pages(pages)

    def action_follow(self) -> None:
        self.table.follow()

    def action_help(self) -> None:
        self.app.push_screen(Help(self.look))

    def action_pick_algorithm(self) -> None:
        def switch(picked: Picked | None) -> None:
            if picked:
                self._send(lambda session: session.switch(*picked))

        self.app.push_screen(Picker(self.look, self.frame), switch)
