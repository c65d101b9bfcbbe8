"""The dialog of the search: a list that narrows as the user types, and a few lines about the highlighted entry."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList, Static

from rl_tui.dialogs.dialog import Dialog
from rl_tui.dialogs.prompts import line_input
from rl_tui.drawing.look import Look
from rl_tui.search.ranking import Entry
from rl_tui.text_width import clip, ljust, shorten

_ANYTHING = "Type a command, a setting, a term, a lesson, a world or a file"
_KIND_WIDTH = 10
_NAME_WIDTH = 22
_SUMMARY_WIDTH = 41
_TALLEST = 34
_DETAIL_WIDTH = 76
_DETAIL_ROWS = 4  # at least, so that the list seldom moves
_OTHER_ROWS = 5  # the frame, the typed line and two gaps


class Search(Dialog[Entry]):
    """A dialog that ends with the entry that the user has chosen."""

    DEFAULT_CSS = """
    Search { align-vertical: top; }
    Search Input, Search Input:focus { margin-bottom: 1; }
    Search OptionList, Search OptionList:focus { text-wrap: nowrap; text-overflow: clip; }
    Search OptionList > .option-list--option-highlighted { color: $block-cursor-foreground; }
    Search #detail { margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move('cursor_up')", priority=True),
        Binding("down", "move('cursor_down')", priority=True),
        Binding("pageup", "move('page_up')", priority=True),
        Binding("pagedown", "move('page_down')", priority=True),
    ]
    heading = "Search"
    hints = "↑↓ choose · enter go · esc close"

    def __init__(
        self, look: Look, find: Callable[[str], list[Entry]], typed: str = "", placeholder: str = _ANYTHING
    ) -> None:
        super().__init__(look)
        self._find = find
        self._field = line_input(typed, placeholder)
        self._list = OptionList()
        self._list.can_focus = False
        self._detail = Static(id="detail")
        self._entries: list[Entry] = []

    def contents(self) -> ComposeResult:
        self._fill()
        yield from (self._field, self._list, self._detail)

    def _fill(self) -> None:
        self._entries = self._find(self._field.value)
        kinds_above = ["", *(entry.kind for entry in self._entries)]
        self._list.set_options(map(self._line, self._entries, kinds_above))
        self._list.highlighted = 0 if self._entries else None
        self._list.scroll_home(animate=False)
        self._describe()

    def _line(self, entry: Entry, kind_above: str) -> Text:
        """Return an entry's line. Its kind is named only where that changes."""
        kind = "" if entry.kind == kind_above else entry.kind
        name = shorten(self.look.spell(entry.name), _NAME_WIDTH)
        key = f" {entry.key}" if entry.key else ""
        room = _SUMMARY_WIDTH - len(key)
        summary = self.look.spell(entry.summary)
        if clip(summary, room) != summary:
            summary = clip(summary, room - 1).rpartition(" ")[0] + "…"
        return Text.assemble(
            ljust(kind, _KIND_WIDTH), (ljust(name, _NAME_WIDTH + 2), "bold"), ljust(summary, room), (key, "bold")
        )

    @property
    def _chosen(self) -> Entry | None:
        return None if self._list.highlighted is None else self._entries[self._list.highlighted]

    def _describe(self) -> None:
        text = Text("Nothing matches.")
        if entry := self._chosen:
            text = Text.assemble((f"{entry.name}: ", self.look.strong), entry.detail or f"{entry.summary}.")
        text = self.look.spell_text(text)
        self._detail.update(text)
        rows = max(_DETAIL_ROWS, len(text.wrap(self.app.console, _DETAIL_WIDTH)))
        self._list.styles.max_height = max(1, min(self.app.size.height, _TALLEST) - _OTHER_ROWS - rows)

    def on_input_changed(self) -> None:
        self._fill()

    def on_option_list_option_highlighted(self) -> None:
        self._describe()

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    def on_input_submitted(self) -> None:
        if self._chosen:
            self.dismiss(self._chosen)

    def on_option_list_option_selected(self) -> None:
        self.on_input_submitted()
