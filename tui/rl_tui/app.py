"""The app: it wires the worker, the main screen, the search and the sharing together."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from rl_tui.dialogs.failure import Failure
from rl_tui.drawing.look import Look, make_look
from rl_tui.panels.frame import FrameMaker
from rl_tui.presenter import Presenter, sharing_notice
from rl_tui.presenting import Outlets
from rl_tui.screens.board import Board
from rl_tui.screens.catalogue import Catalogue
from rl_tui.screens.frame_relay import FrameReady, FrameRelay
from rl_tui.screens.keys import COMMANDS
from rl_tui.screens.main import MainScreen
from rl_tui.screens.other_screens import show_study
from rl_tui.search.ranking import Entry
from rl_tui.session.commands import scripts, travelling
from rl_tui.session.session import Session
from rl_tui.session.worker import Worker
from rl_tui.terminal.display import TerminalApp
from rl_tui_agents.comparison.study import Study


class AudienceChanged(Message):
    """A viewer has come or gone, or the sharing has ended."""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, AudienceChanged)


class WorkerFailed(Message):
    """The worker has met an error, and has paused."""

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error


class RlTui(TerminalApp, inherit_bindings=False):
    """One worker, one main screen, and the messages between them."""

    TITLE = "rl-tui"
    ENABLE_COMMAND_PALETTE = False  # the search takes its place
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(
        self,
        session: Session,
        is_light: bool = False,
        ascii_only: bool = False,
        study: Study | None = None,
        outlets: Outlets | None = None,
    ) -> None:
        """With a `study`, the app opens on that comparison."""
        super().__init__(ascii_only)
        self.outlets = outlets or Outlets()
        self._session = session
        self._study = study
        self._curve = session.curve
        self._has_painted = False
        self.animation_level = "none"
        self._set_look(make_look(self.colours, is_light, ascii_only, self.few_glyphs))
        self.worker = Worker(
            session,
            FrameMaker(session).make,
            on_frame=lambda: self.post_message(FrameReady()),
            on_error=lambda error: self.post_message(WorkerFailed(error)),
        )
        if session.timeline.to_replay or session.run.users_agent:
            self.worker.send(travelling.catch_up)
        if notice := sharing_notice(self.outlets) or session.notice:  # any command would clear it
            self.worker.send(Session.say, notice, lasting=True)

    def get_default_screen(self) -> Screen[None]:
        self.main = MainScreen(self.look, self.worker, COMMANDS)
        self._relay = FrameRelay(self, self.main, self._session)
        self._presenter = Presenter(self.main, self.outlets, lambda: self.post_message(AudienceChanged()))
        self._catalogue = Catalogue(self.main, self._session, self._commands)
        return self.main

    def on_mount(self) -> None:
        self.screen_change_signal.subscribe(self, lambda _: self.post_message(FrameReady()))
        self.worker.want_frame()
        self.post_message(FrameReady())  # a lesson may begin on another screen
        self.set_interval(1, self._relay.report_hang)
        if self._study:
            self.main.call_later(show_study, self.main, self._study, q_quits=True, curve=self._curve)

    def on_unmount(self) -> None:
        if self.main.study:
            self.main.study.study.cancel()
        self.worker.stop()

    # Commands that every screen has

    def _commands(self) -> list[Entry]:
        return [
            Entry("command", "theme", "Switch between light and dark", self._switch_theme),
            Entry("command", "redraw", "Paint the whole screen again", self.action_redraw),
            *self._presenter.commands(),
            Entry("command", "quit", "End the app, and autosave", self.action_leave),
        ]

    async def action_search(self, typed: str = "") -> None:
        if isinstance(self.screen, Board):
            await self._catalogue.open(self.screen, typed)

    def action_leave(self) -> None:
        self._presenter.unless_watched(self.exit)

    def _set_look(self, look: Look) -> None:
        self.look = look
        self.register_theme(look.theme)
        self.theme = look.theme.name

    def _switch_theme(self) -> None:
        self._set_look(make_look(self.colours, not self.look.is_light, self.look.ascii_only, self.few_glyphs))
        for screen in self.screen_stack:
            if isinstance(screen, Board):
                screen.look = self.look
                screen.redraw()

    # Messages from other threads

    def on_frame_ready(self) -> None:
        self._relay.show_soon()

    def on_audience_changed(self) -> None:
        if self.screen_stack:
            self._presenter.show_change()

    def on_worker_failed(self, failed: WorkerFailed) -> None:
        if self.screen_stack and not isinstance(self.screen, Failure):
            self._relay.show_newest()
            self.main.open(Failure(self.look, failed.error), lambda _: self.worker.send(scripts.reload))

    # What the terminal asks

    @property
    def is_still(self) -> bool:
        return bool(self.screen_stack) and (not isinstance(self.screen, Board) or self.screen.is_still)

    @property
    def is_busy(self) -> bool:
        return self._relay.is_behind_keys

    def cuts_in(self, key: events.Key) -> bool:
        return self._relay.cuts_in(key)

    def show_effects(self) -> None:
        self._relay.show_effects()

    def painted(self, output: str) -> None:
        if not self._has_painted:  # slow work waits for the first frame
            self._has_painted = True
            self.call_later(self.worker.start)
            self.call_later(self._presenter.start)
        self._relay.note_painted()
        if self.screen_stack and (trouble := self.outlets.pass_on(self, output, self.main.frame)):
            self.main.say(trouble)
