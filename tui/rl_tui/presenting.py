"""Passing what the app paints on to its audience and its recording, and the run to those who take it home."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rl_tui.panels.frame import Frame
from rl_tui.screens.for_phones import dialog_region, panels_for_phones
from rl_tui.session.worker import Worker
from rl_tui.sharing.scene import Scene
from rl_tui.sharing.screencast import Screencast
from rl_tui.sharing.share import Share, Shot
from rl_tui.sharing.shown_output import ShownOutput
from rl_tui.terminal.display import TerminalApp
from rl_tui.text_width import harmless
from rl_tui.wording import sentence
from rl_tui_agents import InputError
from rl_tui_agents.storage.handouts import save_handout


@dataclass
class Outlets:
    """Where the screen goes besides the presenter's terminal."""

    share: Share | None = None
    screencast: Screencast | None = None
    shown_output: ShownOutput = field(default_factory=ShownOutput)

    def pass_on(self, app: TerminalApp, output: str, frame: Frame) -> str:
        """Pass on the app's screen, of which `output` has just been painted. Return what has gone wrong, if any."""
        caption = ""
        lesson = ""
        if frame.caption:
            caption = f"{frame.caption.number}/{frame.caption.total} {harmless(frame.caption.shown.text)}"
            lesson = harmless(frame.caption.title)
        if self.share and self.share.view.is_on:
            lines = app.painter.copy_of_lines()
            if frame.output.lines:
                self.shown_output.note(frame.output.lines, ("".join(line.characters) for line in lines))
            panels, phone_lines = panels_for_phones(app.screen, len(lines))
            scene = Scene(lesson, caption, panels, dialog_region(app.screen), len(phone_lines))
            self.share.show(Shot(lines + phone_lines, scene, app.is_still))
        try:
            if self.screencast:
                self.screencast.add(output, app.painter.size, caption)
        except OSError as error:
            return f"The recording has stopped: {error.strerror}."
        return ""

    def close(self) -> None:
        for outlet in (self.screencast, self.share):
            if outlet:
                outlet.close()


def save_for_viewers(
    worker: Worker[Any], shown_output: ShownOutput, shows_no_run: Callable[[], bool], path: Path
) -> str:
    """Write the run on show to a file for the viewers. Return why that failed, or else nothing."""
    if shows_no_run():
        return "A comparison is not one run. Try again when the presenter has opened one of its seeds."
    try:
        workspace = worker.ask_quietly(lambda session: session.workspace.as_shown()).result()
        save_handout(workspace, path, shown_output.seen)
    except InputError as error:
        return sentence(error)
    except OSError:
        return "The presenter's machine could not write the file."
    return ""
