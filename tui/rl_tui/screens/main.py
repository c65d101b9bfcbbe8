"""The main screen: its keys, and the actions that only change the view."""

from functools import partial
from typing import Any, ClassVar

from textual.binding import BindingType

from rl_tui.control import starting
from rl_tui.control.editing import take_up_lake
from rl_tui.control.session import Session
from rl_tui.screens.comparing import ComparingScreen
from rl_tui.screens.editor import EditorScreen
from rl_tui.screens.help import Help
from rl_tui.screens.keys import COMMANDS, KEYS, bindings
from rl_tui.screens.picker import Picker
from rl_tui.screens.planning import PlanningScreen
from rl_tui.screens.settings import settings_form
from rl_tui.screens.sheet import SheetDialog, pause_for_sheet
from rl_tui.wording import sentence
from rl_tui_agents import InputError


class MainScreen(ComparingScreen):
    BINDINGS: ClassVar[list[BindingType]] = [*bindings(KEYS)]

    def commands(self) -> list[tuple[str, str, str]]:
        return [(key.title, key.shown, key.action) for key in KEYS]

    def action_command(self, title: str) -> None:
        self.worker.send(COMMANDS[title])

    def action_overlay(self, direction: int) -> None:
        if not self.frame.world.rows:
            self.say("Overlays are for worlds that are grids.")
        self.lake.cycle_overlay(direction)
        self.show(self.frame)

    def action_scroll_table(self, pages: int) -> None:
        self.table.scroll_pages(pages)

    def action_follow(self) -> None:
        self.table.follow()

    async def action_help(self) -> None:
        await self.open(Help(self.look))

    async def action_settings(self) -> None:
        await self.open(settings_form(self.look, self.frame.settings), starting.reconfigure)

    async def action_sheet(self) -> None:
        await self.open(SheetDialog(self.look, self.worker, await self.ask(pause_for_sheet)))

    async def action_planning(self) -> None:
        if not self.frame.world.known:
            self.say("Planning needs a table of transitions, and this world has no faithful one.")
            return
        self.worker.send(Session.halt)
        await self.app.push_screen(PlanningScreen(self.look, self.frame))

    async def action_edit_lake(self) -> None:
        def accept(choices: dict[str, Any], keep_table: bool) -> None:
            self.worker.send(partial(take_up_lake, choices=choices, keep_table=keep_table))

        try:
            editor = EditorScreen(self.look, self.frame, accept)
        except InputError as error:
            self.say(sentence(error))
            return
        self.worker.send(Session.halt)
        await self.app.push_screen(editor)

    def action_zoom(self) -> None:
        if not self.lake.toggle_zoom():
            self.say("This is for a lake that is too large to show whole.")

    async def action_pick_algorithm(self) -> None:
        await self.open(
            Picker(self.look, self.frame), lambda session, picked: starting.switch(session, *picked)
        )
