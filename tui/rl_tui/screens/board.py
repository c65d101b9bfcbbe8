"""A screen of panels, each at a place that is worked out from the terminal's size."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.widgets import Static

from rl_tui.dialogs.dialog import Message
from rl_tui.dialogs.help import key_lines
from rl_tui.drawing.look import Look
from rl_tui.glossary import term_at
from rl_tui.panels.caption import CaptionView
from rl_tui.panels.frame import Frame
from rl_tui.panels.invitation import draw_line
from rl_tui.panels.panel import Panel, WordClicked
from rl_tui.screens.layout import SMALLEST, Layout
from rl_tui.search.ranking import Entry
from rl_tui.sharing.share import AudienceView


class Board(Screen[None], inherit_bindings=False):
    """What the screens share: placing their panels, and drawing them again."""

    DEFAULT_CSS = """
    Board { overflow: hidden; }
    Board > Panel { position: absolute; }
    Board > Static { width: 100%; height: 100%; content-align: center middle; text-align: center; }
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark", "help"), Binding("slash", "app.search")]
    shows_audience = True
    steers_the_run = False  # whether its keys send commands to the worker, and it is shown the worker's frames
    may_be_left = True  # whether the search may close it, to open something else

    def __init__(self, look: Look, panels: Mapping[str, Panel[Any]]) -> None:
        super().__init__()
        self.look = look
        self.panels = {**panels, "audience": Panel(draw_line, lambda: self.audience)}
        self._too_small = Static(markup=False)
        self._placed: Layout | None = None

    @property
    def is_still(self) -> bool:
        return True

    @property
    def audience(self) -> AudienceView | None:
        app: Any = self.app  # an RlTui (app.py), which this layer may not import
        return app.outlets.share.view if app.outlets.share else None

    def lay_out(self, size: Size) -> Layout:
        """Where the panels go; those left out are hidden."""
        raise NotImplementedError

    def follows(self, caption: CaptionView) -> bool:
        """Whether that caption of a lesson belongs on this screen."""
        return False

    def show(self, frame: Frame) -> None:
        """The worker has a new frame."""

    @property
    def text(self) -> str:
        """All that the screen shows now, but for its hints."""
        shown = [self.panels[name] for name in self._placed or () if name not in ("keys", "audience")]
        return "\n".join(line for panel in shown for line in panel.lines)

    def commands(self) -> list[Entry]:
        """Return what this screen can do, for the search and the help. A binding's tooltip is its summary."""
        entries = []
        for binding in self.BINDINGS:
            if isinstance(binding, Binding) and binding.description:
                run = partial(self.run_action, binding.action)
                key = binding.key_display or binding.key.partition(",")[0]
                entries.append(Entry("command", binding.description, binding.tooltip, run, key=key))
        return entries

    async def action_help(self) -> None:
        rows = [(entry.key, entry.summary or entry.name) for entry in self.commands() if entry.key]
        rows.append(("/", "Search for anything else"))
        await self.app.push_screen(Message(self.look, "Help", Text("\n").join(key_lines(rows, self.look))))

    async def on_word_clicked(self, clicked: WordClicked) -> None:
        if self.is_current and (term := term_at(clicked.line, clicked.column)):
            await self.app.run_action(f"search({term.name!r})")

    def compose(self) -> ComposeResult:
        self._place_panels()
        yield from self.panels.values()
        yield self._too_small

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        for name in self._place_panels():
            self.panels[name].redraw()

    def _place_panels(self) -> Layout:
        width, height = self.app.size
        fits = width >= SMALLEST.width and height >= SMALLEST.height
        has_line = self.shows_audience and self.audience is not None
        layout = self.lay_out(Size(width, height - has_line)) if fits else {}
        layout |= {"audience": Region(0, height - 1, width, 1)} if fits and has_line else {}
        if not fits:
            needed = f"rl-tui needs {SMALLEST.width}×{SMALLEST.height} or more."
            self._too_small.update(f"The terminal is too small: {width}×{height}.\n{needed}\nq quits.")
        if layout != self._placed:
            self._placed = layout
            self._too_small.display = not fits
            for name, panel in self.panels.items():
                panel.display = name in layout
                if name in layout:
                    panel.styles.offset = (layout[name].x, layout[name].y)
                    panel.styles.width, panel.styles.height = layout[name].size
        return layout
