"""The lake editor."""

from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar

import numpy as np
from textual.binding import Binding, BindingType
from textual.geometry import Size

from rl_tui import export
from rl_tui.dialogs.prompts import path_prompt
from rl_tui.drawing.look import Look
from rl_tui.panels import editor, message
from rl_tui.panels.caption import ROOMY
from rl_tui.panels.editor import EditorView
from rl_tui.panels.message import MessageView
from rl_tui.panels.panel import Panel
from rl_tui.pictures.registry import WorldDrawing
from rl_tui.pictures.tiled_picture import beside
from rl_tui.pictures.world_view import WorldView
from rl_tui.screens.board import Board
from rl_tui.screens.layout import Layout, stack, with_margin
from rl_tui.session.edited_lake import EditedLake
from rl_tui.wording import sentence
from rl_tui_agents import InputError, Settings, solve
from rl_tui_agents.planning.reach import goal_trouble
from rl_tui_agents.worlds.frozen_lake import outline
from rl_tui_agents.worlds.grids import ARROWS


class EditorScreen(Board):
    """The screen that edits a copy of the lake, and works out its optimum after each change."""

    may_be_left = False  # the edits would be lost
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"move({arrow!r})", priority=True) for key, arrow in ARROWS.items()),
        Binding("f,F", "paint('F')", "ice", tooltip="Make this tile ice"),
        Binding("h,H", "paint('H')", "hole", tooltip="Make this tile a hole"),
        Binding("s,S", "paint('S')", "start", tooltip="Make this tile a start"),
        Binding("g,G", "paint('G')", "goal", tooltip="Make this tile a goal"),
        Binding("#", "paint('W')", "wall", tooltip="Make this tile a wall"),
        Binding("space", "paint(None)", "next tile", tooltip="Put the next kind of tile here, as a click does"),
        Binding("[", "grow(-1, 0)", "narrower", tooltip="Remove the last column"),
        Binding("]", "grow(1, 0)", "wider", tooltip="Add a column"),
        Binding("{", "grow(0, -1)", "shorter", tooltip="Remove the last row"),
        Binding("}", "grow(0, 1)", "taller", tooltip="Add a row"),
        Binding("+,=", "grip(1)", "more grip", tooltip="Let more moves go as meant"),
        Binding("-", "grip(-1)", "less grip", tooltip="Let more moves slip"),
        Binding("u", "undo", "undo", tooltip="Take back the last change"),
        Binding("w", "write", "write map", tooltip="Write the tiles to a map file"),
        Binding("enter", "accept(True)", "go on learning", tooltip="Use this lake, with the learned table"),
        Binding("r", "accept(False)", "start afresh", tooltip="Start a new run on this lake"),
        Binding("escape,q", "leave", "leave", key_display="esc", tooltip="Leave the run as it is"),
    ]

    def __init__(self, look: Look, settings: Settings, accept: Callable[[dict[str, Any], bool], object]) -> None:
        self._settings = settings
        self._accept = accept
        self._lakes = [EditedLake.of(settings)]  # every version, for undoing
        self._may_drop = self.lake  # the version that can be left without asking
        self._cursor = 0
        self._is_solving = False
        self._drawing = WorldDrawing(editor.lake_overlay)
        self.view = EditorView(self.lake, settings.world)
        panels: dict[str, Panel[Any]] = {
            "title": Panel(editor.draw_title, lambda: self.view),
            "lake": Panel(self._drawing.draw, self._world_view, self._click),
            "notes": Panel(editor.draw_notes, lambda: self.view),
            "message": Panel(message.draw, self._message),
            "keys": Panel(editor.draw_hints, lambda: self.view),
        }
        super().__init__(look, panels)

    def _message(self) -> MessageView:
        return MessageView(self.view.notice or self.view.trouble)

    def _world_view(self) -> WorldView:
        nothing = np.zeros((self.view.world.n_states, self.view.world.n_actions), int)
        return WorldView(self.view.world, nothing, nothing, self.view.optimum, cursor=self._cursor, shows_agent=False)

    @property
    def lake(self) -> EditedLake:
        return self._lakes[-1]

    def lay_out(self, size: Size) -> Layout:
        bottom = {"message": max(2, message.rows(self._message(), size, self.look)), "keys": 1}
        layout, body = stack(size.region, {"title": 1}, bottom)
        lake, notes = beside(self.lake.grid, body.shrink((1 if size.height >= ROOMY else 0, 0, 0, 0)))
        return layout | {"lake": lake, "notes": with_margin(notes)}

    def on_mount(self) -> None:
        self._solve()

    def _click(self, x: int, y: int) -> bool:
        if (state := self._drawing.state_at(self._world_view(), x, y)) is not None:
            self._cursor = state
            self.action_paint(None)
        return state is not None

    def action_move(self, arrow: str) -> None:
        self._cursor = self.lake.grid.neighbour(self._cursor, arrow)
        self._say("")

    def action_paint(self, tile: str | None) -> None:
        self._change(self.lake.painted(self._cursor, tile))

    def action_grow(self, columns: int, rows: int) -> None:
        self._change(self.lake.resized(columns, rows))

    def action_grip(self, direction: int) -> None:
        self._change(self.lake.with_grip(direction))

    def action_undo(self) -> None:
        if len(self._lakes) > 1:
            self._lakes.pop()
            self._change(self._lakes.pop())

    def _change(self, lake: EditedLake) -> None:
        self._lakes.append(lake)
        row, column = divmod(self._cursor, self.view.lake.grid.width)
        self._cursor = min(row, lake.grid.height - 1) * lake.grid.width + min(column, lake.grid.width - 1)
        self._show(EditorView(lake, outline(lake.grid)))
        self._solve()

    def _solve(self) -> None:
        """Start to work out the lake's optimum on a thread, unless one is at work already."""
        if not self._is_solving:
            self._is_solving = True
            Thread(target=self._work_out, args=(self.lake, self._settings), daemon=True).start()

    def _work_out(self, lake: EditedLake, settings: Settings) -> None:
        try:
            world = settings.changed(lake.choices()).world
            found = {
                "world": world,
                "optimum": solve(world, settings.gamma),
                "trouble": ". ".join(goal_trouble(world) or ()),
            }
        except InputError as error:
            found = {"trouble": sentence(error)}
        self.call_later(self._solved, lake, found)

    def _solved(self, lake: EditedLake, found: dict[str, Any]) -> None:
        self._is_solving = False
        if lake == self.lake:
            self._show(self.view._replace(**found))
        else:
            self._solve()

    def _say(self, notice: str) -> None:
        self._show(self.view._replace(notice=notice))

    def _show(self, view: EditorView) -> None:
        self.view = view
        self.redraw()

    async def action_write(self) -> None:
        question = "The tiles, as a text file that rl-tui --map FILE opens."
        await self.app.push_screen(path_prompt(self.look, "Write the map", question, "lake.txt"), self._write)

    def _write(self, path: Path | None) -> None:
        if not path:
            return
        try:
            export.write(path, self.lake.as_file().encode())
        except InputError as error:
            self._say(sentence(error))
        else:
            self._may_drop = self.lake
            self._say(f"Written. To open it: {self.lake.command(str(path))}")

    def action_accept(self, keep_table: bool) -> None:
        try:
            choices = self.lake.choices()
        except InputError as error:
            self._say(sentence(error))
            return
        if self.lake != self._lakes[0] or not keep_table:
            self._accept(choices, keep_table)
        self.dismiss()

    def action_leave(self) -> None:
        if self.lake in (self._may_drop, self._lakes[0]):
            self.dismiss()
        else:
            self._may_drop = self.lake
            self._say("Press it again to drop your changes, or Enter to use them.")
