"""Starting the app, and saving when it ends."""

import gc
import os
import sys
from contextlib import suppress
from typing import Any

import click

from rl_tui.cli.resuming import trust_options
from rl_tui.cli.screen_options import ScreenOptions
from rl_tui.session.autosave_files import explain_failure
from rl_tui.session.session import Session
from rl_tui.session.worker import Worker
from rl_tui_agents import InputError
from rl_tui_agents.comparison.study import Study
from rl_tui_agents.recording.script_process import stop_all


def has_screen() -> bool:
    streams = (sys.stdin, sys.stdout)
    return all(stream and stream.isatty() for stream in streams) and os.environ.get("TERM") != "dumb"


def require_screen(instead: str) -> None:
    if not has_screen():
        raise InputError(f"the app needs a terminal (over SSH, use ssh -t); without one, use {instead}")


def run_app(session: Session, screen: ScreenOptions, study: Study | None = None) -> int:
    """Run the app until it ends, autosave, and return the exit status."""
    require_screen("rl-tui train")
    _wait_for_the_foreground()
    # Commands without a screen do without these imports, which take 20 MB. They make many objects and no garbage.
    gc.disable()
    from rl_tui.sharing.screencast import Screencast
    from rl_tui.sharing.share import Share

    share = Share(screen.share) if screen.share else None  # its server starts while Textual is imported
    from rl_tui.app import RlTui
    from rl_tui.presenting import Outlets

    outlets = Outlets(share, Screencast(screen.recording) if screen.recording else None)
    app = RlTui(session, screen.is_light, screen.ascii_only or sys.stdout.encoding.lower() != "utf-8", study, outlets)
    if share:
        share.wait_for_server()
    gc.freeze()  # what is loaded now stays, and searching it for garbage would stall frames
    gc.set_threshold(20_000, 50, 1000)
    gc.enable()
    # The screen and the worker share the interpreter; short turns keep keys quick.
    sys.setswitchinterval(0.001)
    try:
        app.run()
    finally:
        stop_all()
        saved, message = _save_on_exit(app.worker, session)
        outlets.close()
    if message and app.can_print:
        with suppress(OSError):
            click.echo(message, err=True)
    return app.return_code or int(not saved)


def _wait_for_the_foreground() -> None:
    """Touch the terminal, which after `rl-tui &` stops this process until `fg`."""
    if sys.platform != "win32":
        import termios

        termios.tcdrain(sys.stdin)


def _save_on_exit(worker: Worker[Any], session: Session) -> tuple[bool, str]:
    """Autosave. Return whether that went well, and what to tell the user."""
    try:
        if not worker.stop():
            return True, "The run did not stop in time. rl-tui --resume opens the last autosave."
        if worker.saver.finish(session.workspace):
            saved = session.workspace.savable()
            step = saved.timeline.present_step
            message = f"Autosaved at step {step:,}. To carry on: rl-tui --resume{trust_options(saved)}"
            return True, f"{message}\n{session.workspace.left_out_of_saves}".strip()
    except OSError as error:
        return False, f"rl-tui: {explain_failure(worker.saver.path, error)}"
    return True, ""
