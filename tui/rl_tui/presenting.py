"""Passing what the app paints on to its audience and its recording, and the run to those who take it home."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rl_tui.session.session import Session
from rl_tui.session.worker import Worker
from rl_tui.sharing.recording import Recording
from rl_tui.sharing.share import Share, Shot
from rl_tui.terminal.painter import Painter
from rl_tui.views.panels import CaptionView
from rl_tui.wording import sentence
from rl_tui_agents import InputError
from rl_tui_agents.scripts.workspace import ScriptWorkspace
from rl_tui_agents.storage.saved_runs import save
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.workspace import Workspace


@dataclass
class Outlets:
    """Where the screen goes besides the presenter's terminal."""

    share: Share | None = None
    recording: Recording | None = None

    def show(
        self, painter: Painter, output: str, is_still: bool, lesson: CaptionView | None, dialog: tuple[int, int] | None
    ) -> str:
        """Returns what has gone wrong, if anything has."""
        caption = f"{lesson.number}/{lesson.total} {lesson.shown.text}" if lesson else ""
        if self.share and self.share.view.is_on:
            self.share.show(Shot(painter.copy_of_lines(), is_still, caption, dialog))
        try:
            if self.recording:
                self.recording.add(output, painter.size, caption)
        except OSError as error:
            return f"The recording has stopped: {error.strerror}."
        return ""

    def close(self) -> None:
        for outlet in (self.recording, self.share):
            if outlet:
                outlet.close()


def _what_is_on_show(session: Session) -> Workspace:
    """Without the presenter's other runs and breakpoints, and paused, so that it opens at this very step."""
    workspace = session.workspace
    if isinstance(workspace, ScriptWorkspace):
        shown: Workspace = workspace.copy()
    else:
        workspace.timeline.require_replay("saving")
        shown = replace(workspace, histories={workspace.algo: History(workspace.timeline)}).copy()
    shown.paused = True
    shown.breakpoints = []
    return shown


def save_for_viewers(worker: Worker[Any], shows_no_run: Callable[[], bool], path: Path) -> str:
    """Returns why it could not, or nothing."""
    if shows_no_run():
        return "A comparison is not one run. Try again when the presenter has opened one of its seeds."
    try:
        save(worker.ask_quietly(_what_is_on_show).result(), path)
    except InputError as error:
        return sentence(error)
    except OSError:
        return "The presenter's machine could not write the file."
    return ""
