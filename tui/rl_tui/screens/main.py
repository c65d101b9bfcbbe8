"""The main screen: its panels, and what the user has chosen to see in them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from inspect import isawaitable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from textual.actions import SkipAction
from textual.binding import Binding
from textual.geometry import Size
from textual.widget import AwaitMount

from rl_tui.dialogs.dialog import Dialog
from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import Look
from rl_tui.lessons.captions import OVERLAY_NAMES, Part
from rl_tui.panels import footer, status
from rl_tui.panels.comparison import StudyView
from rl_tui.panels.frame import Frame
from rl_tui.panels.legend import fitted_names
from rl_tui.panels.message import MessageView
from rl_tui.panels.panel import Panel
from rl_tui.panels.q_table import QTable
from rl_tui.panels.registry import PANELS
from rl_tui.pictures.overlays import OVERLAYS, chosen_overlay
from rl_tui.pictures.registry import WorldDrawing
from rl_tui.screens.board import Board
from rl_tui.screens.cursor import Cursor
from rl_tui.screens.layout import Layout, lay_out
from rl_tui.search.ranking import Entry
from rl_tui.session.commands import running, travelling
from rl_tui.session.session import Session
from rl_tui.session.worker import Worker
from rl_tui.terminal.display import add_bindings
from rl_tui.text_width import text_width
from rl_tui_agents.comparison.variants import MOST_AGENTS

_PATIENCE_SECONDS = 2.0
_BESIDE_A_NAME = 9  # the columns that an agent's heading needs for its number and its overlay
_WOULD_REVEAL = "That would show what this caption hides. Press Enter to go on, or type /leave lesson."
_KEY_NAMES = {",": "comma"}  # a comma separates keys in a binding

Answer = TypeVar("Answer")


class Command(NamedTuple):
    """Something that the main screen can do. The search finds it by its name, and it may also have a key."""

    name: str
    summary: str
    run: Callable[["MainScreen"], object]
    key: str = ""
    reveals: bool = False  # whether it could show what a caption hides


class MainScreen(Board):
    """The screen that shows the worker's frames, and passes keys on to the worker."""

    steers_the_run = True

    def __init__(self, look: Look, worker: Worker[Frame], commands: list[Command]) -> None:
        self.worker = worker
        self.frame = worker.newest
        self.overlay = "Q"
        self.cursor: Cursor | None = None
        self.study: StudyView | None = None
        self.saved_as: Path | None = None
        self.has_large_chart = False
        self.drawing = self._new_drawing()
        self._drawings = defaultdict[object, WorldDrawing](self._new_drawing)  # of agents side by side
        self.table = QTable()
        self._commands = commands
        super().__init__(look, self._make_panels())
        # With priority, a key is acted on as it arrives, and no frame can get in before it.
        keys = {_KEY_NAMES.get(each.key, each.key): f"run({index})" for index, each in enumerate(commands) if each.key}
        keys |= {"slash": "app.search", "q": "app.leave"}
        add_bindings(self, [Binding(key, action, priority=True) for key, action in keys.items()])
        self._follow_caption()

    def _make_panels(self) -> dict[str, Panel[Any]]:
        panels: dict[str, Panel[Any]] = {name: self._registered_panel(name) for name in PANELS}
        hides_world, hides_table = partial(self.hides, Part.WORLD), partial(self.hides, Part.TABLE)
        panels["world"] = Panel(self._draw_world, lambda: self.frame, self._click_world, is_hidden=hides_world)
        panels["table"] = Panel(
            self.table.draw, lambda: self.frame.table, self._click_table, self.scroll_table, hides_table
        )
        panels["keys"] = Panel(footer.draw, self._keys_view)
        for index in range(MOST_AGENTS):
            panels[f"agent {index}"] = Panel(
                partial(self._draw_agent, index), lambda: self.frame, is_hidden=hides_world
            )
        return panels

    def _registered_panel(self, name: str) -> Panel[Any]:
        kind = PANELS[name]
        click = self._click_timeline if name == "status" else None
        return Panel(kind.draw, lambda: self.frame.views[name], click, is_hidden=partial(self.hides, kind.hidden_with))

    def hides(self, part: Part | None) -> bool:
        """Return whether the caption on show hides this part."""
        return part in self.frame.hidden

    def _new_drawing(self) -> WorldDrawing:
        return WorldDrawing(lambda view, look: chosen_overlay(self.overlay, view, look))

    def _draw_world(self, canvas: Canvas, frame: Frame) -> None:
        self.drawing.series = frame.agents[0].series
        self.drawing.draw(canvas, frame.agents[0].world)

    def _draw_agent(self, index: int, canvas: Canvas, frame: Frame) -> None:
        """Draw one of the agents side by side, under its number and its name."""
        if index < len(frame.agents):
            agent = frame.agents[index]
            labels, room = [canvas.look.spell(each.label) for each in frame.agents], canvas.width - _BESIDE_A_NAME
            name = agent.label if max(map(text_width, labels)) <= room else fitted_names(labels, room)[index]
            drawing = self._drawings[index, canvas.width]  # a viewer's page may ask for another width
            drawing.series = agent.series
            drawing.draw(canvas, agent.world, (f"{index + 1} {name}", canvas.look.series(agent.series)))

    @property
    def _is_on_table(self) -> bool:
        return bool(self.cursor and self.cursor.on_table)

    def _keys_view(self) -> footer.KeysView:
        keys = self.frame.keys
        keys.is_on_table = self._is_on_table
        keys.has_scrolled = not self.table.follows_agent
        return keys

    @property
    def is_still(self) -> bool:
        return self.frame.title.is_paused

    def lay_out(self, size: Size) -> Layout:
        return lay_out(size, self.frame, self.look, self._is_on_table, self.has_large_chart)

    def show(self, frame: Frame) -> None:
        if self.frame.inspector and not frame.inspector:
            self.cursor = None
        has_turned = frame.caption and (not self.frame.caption or frame.caption.turns != self.frame.caption.turns)
        self.frame = frame
        if has_turned:
            self._follow_caption()
        self.redraw()

    def show_notice(self, notice: str) -> None:
        """Show a notice until the next frame, without the worker's help."""
        self.frame.views["message"] = MessageView(notice)
        self.redraw()

    def _follow_caption(self) -> None:
        """Choose the overlay and the inspected cell that the caption asks for."""
        if self.frame.caption:
            shown = self.frame.caption.shown
            self.overlay = list(OVERLAYS)[OVERLAY_NAMES.index(shown.overlay)]
            self.cursor = Cursor(*shown.inspected) if shown.inspected and not shown.planning else None

    # Keys and clicks

    def commands(self) -> list[Entry]:
        named = [command for command in self._commands if command.name]
        return [Entry("command", each.name, each.summary, partial(self._run, each), key=each.key) for each in named]

    def _run(self, command: Command) -> object:
        return None if command.reveals and self.refuses_to_reveal() else command.run(self)

    def refuses_to_reveal(self) -> bool:
        """Return whether a caption hides what a dialog or another screen could show, and say so if it does."""
        hidden = self.frame.hidden - {Part.FORMULA}  # only this screen shows the formula
        if hidden:
            self.say(_WOULD_REVEAL)
        return bool(hidden)

    async def action_run(self, index: int) -> None:
        if isawaitable(result := self._run(self._commands[index])):
            await result

    def _click_world(self, x: int, y: int) -> bool:
        if (state := self.drawing.state_at(self.frame.agents[0].world, x, y)) is not None:
            self.inspect(Cursor(state, int(self.frame.agents[0].world.q[state].argmax())))
        return state is not None

    def _click_table(self, x: int, y: int) -> bool:
        if cell := self.table.cell_at(x, y):
            self.inspect(Cursor(*cell, on_table=True))
        return cell is not None

    def _click_timeline(self, x: int, y: int) -> bool:
        if (step := status.step_at(self.frame.status, self.look, self.size.width, x)) is not None:
            self.worker.send(travelling.jump_to_step, step)
        return step is not None

    def scroll_table(self, rows: int) -> None:
        self.table.scroll(rows)
        self.redraw()

    def inspect(self, cursor: Cursor | None) -> None:
        self.cursor = cursor
        self.table.follows_agent = True
        self.worker.send(running.inspect, (cursor.state, cursor.action) if cursor else None)

    # Talking to the worker

    def say(self, notice: str) -> None:
        self.worker.send(Session.say, notice)

    async def ask(self, question: Callable[[Session], Answer]) -> Answer:
        """Return the worker's answer. Later keys wait for it, so that they reach the dialog that it leads to."""
        try:
            answer = await asyncio.wait_for(asyncio.wrap_future(self.worker.send(question)), _PATIENCE_SECONDS)
        except TimeoutError:
            answer = None
        if answer is None:
            raise SkipAction  # the worker is stuck, or has said why it refuses
        return answer

    def open(self, dialog: Dialog[Answer], then: Callable[[Answer], object] | None = None) -> AwaitMount:
        """Show a dialog. If it ends with a choice, `then` is given that."""

        def closed(choice: Answer | None) -> Any:
            return then(choice) if then and choice is not None else None

        return self.app.push_screen(dialog, closed)
