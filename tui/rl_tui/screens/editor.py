"""The lake editor."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Size

from rl_tui.control.autosave import explain_failure
from rl_tui.control.draft import Draft
from rl_tui.control.frame import Frame
from rl_tui.screens.board import Board
from rl_tui.screens.cursor import Cursor
from rl_tui.screens.layout import Layout, beside_lake
from rl_tui.screens.prompts import path_prompt
from rl_tui.widgets.editor import DraftLake, EditorNotes
from rl_tui.widgets.look import Look
from rl_tui.widgets.messages import CellClicked
from rl_tui.wording import sentence
from rl_tui_agents import InputError, Settings, solve
from rl_tui_agents.files import replacing
from rl_tui_agents.planning.reach import goal_trouble

_ARROW_KEYS = {"left": "←", "down": "↓", "right": "→", "up": "↑"}
_TILE_KEYS = {"f": "Ice", "h": "A hole", "s": "A start", "g": "A goal"}
_SIZE_KEYS = {
    "[": ((-1, 0), "Narrower"),
    "]": ((1, 0), "Wider"),
    "{": ((0, -1), "Shorter"),
    "}": ((0, 1), "Taller"),
}


class EditorScreen(Board):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(key, f"move({arrow!r})", f"Move {key}", priority=True)
            for key, arrow in _ARROW_KEYS.items()
        ),
        *(
            Binding(f"{key},{key.upper()}", f"paint({key.upper()!r})", name)
            for key, name in _TILE_KEYS.items()
        ),
        *(Binding(key, f"grow{more}", name) for key, (more, name) in _SIZE_KEYS.items()),
        Binding("space", "paint(None)", "The next kind of tile"),
        Binding("+,=", "grip(1)", "More grip"),
        Binding("-", "grip(-1)", "Less grip"),
        Binding("u", "undo", "Undo"),
        Binding("w", "write", "Write a map file"),
        Binding("enter", "accept(True)", "Go on with the learned table"),
        Binding("r", "accept(False)", "Start a fresh run on this lake"),
        Binding("escape,q", "leave", "Leave the run as it is"),
    ]

    def __init__(self, look: Look, frame: Frame, accept: Callable[[dict[str, Any], bool], object]) -> None:
        self._lake, self._notes = DraftLake(look), EditorNotes(look)
        bare = replace(
            frame, trail=(), explanation=None, inspection=None, shows_agent=False, paused=True, notice=""
        )
        super().__init__(look, bare, {"lake": self._lake, "notes": self._notes})
        self._accept, self._drafts, self._is_solving = accept, [Draft.of(frame.settings)], False
        self._notes.grip, self._may_drop = self._drafts[0].grip, self._drafts[0]

    @property
    def draft(self) -> Draft:
        return self._drafts[-1]

    def lay_out(self, size: Size) -> Layout:
        return dict(zip(("lake", "notes"), beside_lake(self.frame.world, size.region), strict=True))

    def on_mount(self) -> None:
        self._solve()

    def on_cell_clicked(self, click: CellClicked) -> None:
        self._lake.cursor = click.state
        self.action_paint(None)

    def action_move(self, arrow: str) -> None:
        self._lake.cursor = Cursor(self._lake.cursor, 0).moved(self.frame.world, arrow).state
        self._say("")

    def action_paint(self, tile: str | None) -> None:
        self._change(self.draft.painted(self._lake.cursor, tile))

    def action_grow(self, columns: int, rows: int) -> None:
        self._change(self.draft.resized(columns, rows))

    def action_grip(self, direction: int) -> None:
        self._change(self.draft.with_grip(direction))

    def action_undo(self) -> None:
        if len(self._drafts) > 1:
            self._drafts.pop()
            self._change(self._drafts.pop())

    def _change(self, draft: Draft) -> None:
        self._drafts.append(draft)
        (row, column), world = divmod(self._lake.cursor, self.frame.world.width), draft.outline
        self._lake.cursor = min(row, len(world.rows) - 1) * world.width + min(column, world.width - 1)
        self._notes.grip = draft.grip
        self.show(replace(self.frame, world=world, optimum=None, trouble="", notice=""))
        self._solve()

    def _solve(self) -> None:
        if not self._is_solving:
            self._is_solving = True
            Thread(target=self._work_out, args=(self.draft, self.frame.settings), daemon=True).start()

    def _work_out(self, draft: Draft, settings: Settings) -> None:
        try:
            world = settings.changed(draft.choices()).world
            found = {
                "world": world,
                "optimum": solve(world, settings.gamma),
                "trouble": ". ".join(goal_trouble(world) or ()),
            }
        except InputError as error:
            found = {"trouble": sentence(error)}
        self.call_later(self._solved, draft, found)

    def _solved(self, draft: Draft, found: dict[str, Any]) -> None:
        self._is_solving = False
        if draft == self.draft:
            self.show(replace(self.frame, **found))
        else:
            self._solve()

    def _say(self, notice: str) -> None:
        self.show(replace(self.frame, notice=notice))

    async def action_write(self) -> None:
        question = "The tiles, as a text file that rl-tui --map FILE opens."
        await self.app.push_screen(path_prompt(self.look, "Write the map", question, "lake.txt"), self._write)

    def _write(self, path: Path | None) -> None:
        if not path:
            return
        try:
            with replacing(path) as file:
                file.write(self.draft.as_file().encode())
        except OSError as error:
            self._say(explain_failure(path, error))
        else:
            self._may_drop = self.draft
            self._say(
                f"Written. To open it: {self.draft.as_file().splitlines()[0][2:].replace('FILE', str(path))}"
            )

    def action_accept(self, keep_table: bool) -> None:
        try:
            choices = self.draft.choices()
        except InputError as error:
            self._say(sentence(error))
            return
        if self.draft != self._drafts[0] or not keep_table:
            self._accept(choices, keep_table)
        self.dismiss()

    def action_leave(self) -> None:
        if self.draft in (self._may_drop, self._drafts[0]):
            self.dismiss()
        else:
            self._may_drop = self.draft
            self._say("Press it again to drop your changes, or Enter to use them.")
