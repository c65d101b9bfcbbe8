"""Starting the app, and saving when it ends."""

import gc
import os
import sys
from contextlib import suppress

import click

from rl_tui.control.autosave import explain_failure
from rl_tui.control.session import Session
from rl_tui.control.worker import Worker
from rl_tui_agents import InputError


def has_screen() -> bool:
    streams = (sys.stdin, sys.stdout)
    return all(stream and stream.isatty() for stream in streams) and os.environ.get("TERM") != "dumb"


def run_app(session: Session, is_light: bool, ascii_only: bool) -> int:
    if not has_screen():
        raise InputError("the app needs a terminal (over SSH, use ssh -t); without one, use rl-tui train")
    gc.disable()
    from rl_tui.app import RlTui

    app = RlTui(session, is_light, ascii_only or sys.stdout.encoding.lower() != "utf-8")
    gc.freeze()  # what is loaded now stays, and searching it for garbage would stall frames
    gc.set_threshold(20_000, 50, 1000)
    gc.enable()
    # The screen and the worker share the interpreter; short turns keep keys quick.
    sys.setswitchinterval(0.001)
    try:
        app.run()
    finally:
        saved, message = _save_on_exit(app.worker, session)
    if message and app.can_print:
        with suppress(OSError):
            click.echo(message, err=True)
    return app.return_code or int(not saved)


def _save_on_exit(worker: Worker, session: Session) -> tuple[bool, str]:
    try:
        if not worker.stop():
            return True, "The run did not stop in time. rl-tui --resume opens the last autosave."
        if worker.saver.finish(session.workspace):
            return True, f"Autosaved at step {session.run.steps:,}. To carry on: rl-tui --resume"
    except OSError as error:
        return False, f"rl-tui: {explain_failure(worker.saver.path, error)}"
    return True, ""
