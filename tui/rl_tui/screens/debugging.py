"""The main screen's debugging actions: the inspector, driving by hand, and the dialogs."""

from functools import partial
from pathlib import Path

from rich.text import Text

from rl_tui.control import debugger
from rl_tui.control.session import Session
from rl_tui.control.teacher import turn_page
from rl_tui.screens.breakpoints import BreakpointDialog
from rl_tui.screens.cursor import Cursor
from rl_tui.screens.dialog import Message
from rl_tui.screens.panels import PanelScreen
from rl_tui.screens.prompts import jump_prompt, save_prompt
from rl_tui.screens.reports import Diagnosis, TransitionLog, command_dialog
from rl_tui.widgets.grid import DIRECTIONS
from rl_tui.widgets.messages import CellClicked, StepClicked
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.training.step_log import Step

_DRIVE = {arrow: partial(debugger.drive, arrow=arrow) for arrow in DIRECTIONS}


class DebuggingScreen(PanelScreen):
    cursor: Cursor | None = None
    _saved_as: Path | None = None

    def action_arrow(self, arrow: str) -> None:
        if self.cursor:
            self._inspect(self.cursor.moved(self.frame.world, arrow))
        else:
            self.worker.send(_DRIVE[arrow])

    def action_inspect(self) -> None:
        """Opens on the cell just written."""
        step = self.frame.last_step
        cell = step.transition[:2] if step else (self.frame.agent, 0)
        self._inspect(None if self.cursor else Cursor(*cell))

    def action_close_inspector(self) -> None:
        self._inspect(None)

    def action_switch_cursor(self) -> None:
        if self.cursor:
            self._inspect(self.cursor._replace(on_table=not self.cursor.on_table))

    def action_last_write(self) -> None:
        if cursor := self.cursor:
            self.worker.send(
                lambda session: debugger.jump_to_last_write(session, cursor.state, cursor.action)
            )
        elif self.frame.page:
            self.worker.send(partial(turn_page, pages=1))

    def on_cell_clicked(self, click: CellClicked) -> None:
        action = int(self.frame.q[click.state].argmax()) if click.action is None else click.action
        self._inspect(Cursor(click.state, action, on_table=click.action is not None))

    def on_step_clicked(self, click: StepClicked) -> None:
        self.worker.send(partial(debugger.jump_to_step, step=click.step))

    def _inspect(self, cursor: Cursor | None) -> None:
        self.cursor = cursor
        self.key_bar.on_table = bool(cursor and cursor.on_table)
        self.table.following = True
        self.worker.send(lambda session: setattr(session, "inspected", cursor and cursor[:2]))

    async def action_jump(self) -> None:
        await self.open(jump_prompt(self.look, self.frame), debugger.jump)

    async def action_breakpoints(self) -> None:
        def change(breakpoints: list[Breakpoint]) -> None:
            self.worker.send(partial(debugger.set_breakpoints, breakpoints=breakpoints))

        await self.open(BreakpointDialog(self.look, self.frame, change))

    async def action_log(self) -> None:
        def pause_and_list(session: Session) -> list[Step]:
            session.halt()
            return session.run.recent_steps()

        log = TransitionLog(self.look, await self.ask(pause_and_list), self.frame.world)
        await self.open(log, debugger.jump_to_step)

    async def action_diagnose(self) -> None:
        copy = await self.ask(lambda session: session.timeline.copy().run)
        await self.open(Diagnosis(self.look, copy, self.worker.compiler))

    async def action_command_line(self) -> None:
        await self.open(command_dialog(self.look, *await self.ask(debugger.command_line)))

    async def action_save(self) -> None:
        def save(session: Session, path: Path) -> None:
            session.workspace.require_saving()
            done = partial(self.call_later, self._saved, path, session.workspace.left_out_of_saves)
            self.worker.saver.save_as(session.workspace, path, done)

        await self.open(save_prompt(self.look, self._saved_as), save)

    def _saved(self, path: Path, left_out: str, failure: str | None) -> None:
        if failure:
            self.app.push_screen(
                Message(self.look, "Not saved", Text(f"{failure}\n\nThe run is still here."))
            )
        else:
            self._saved_as = path
            self.say(f"Saved as {path}")
            if left_out:
                self.app.push_screen(Message(self.look, "Saved in part", Text(left_out)))
