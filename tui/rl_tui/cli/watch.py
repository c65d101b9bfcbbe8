"""`rl-tui` alone: the app."""

import gc
import sys
from typing import Any

import click
from click.core import ParameterSource

from rl_tui.cli.options import SCHEDULE_HELP, setting_options
from rl_tui.cli.resuming import open_workspace, resume_option
from rl_tui.control.autosave import explain_failure
from rl_tui.control.pace import parse_speed
from rl_tui.control.session import Session
from rl_tui.control.worker import Worker
from rl_tui_agents.debugging.breakpoints import PLAIN_CONDITIONS, WITH_NUMBERS, parse_breakpoint


@click.group(
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    epilog=SCHEDULE_HELP,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@setting_options()
@click.option("--speed", metavar="auto|N|max", help="Steps a second.  [auto]")
@click.option("--paused", is_flag=True, help="Wait for a key before the first step.")
@click.option(
    "--break",
    "conditions",
    multiple=True,
    metavar="COND",
    help=f"Pause on {', '.join(PLAIN_CONDITIONS)}, {WITH_NUMBERS}. May be repeated.",
)
@resume_option
@click.version_option(package_name="rl-tui")
@click.pass_context
def watch(
    context: click.Context,
    /,
    speed: str | None,
    paused: bool,
    conditions: tuple[str, ...],
    resume: str | None,
    **options: Any,
) -> int:
    """Watch and debug Q-learning and its family. Without a command, this opens the app."""
    if context.invoked_subcommand:
        _refuse_options_before_command(context)
        return 0
    workspace = open_workspace(resume, options)
    workspace.paused |= paused
    if speed is not None:
        workspace.speed = parse_speed(speed)
    added = [parse_breakpoint(condition, workspace.timeline.run.world) for condition in conditions]
    workspace.breakpoints = list(dict.fromkeys([*workspace.breakpoints, *added]))
    return run_app(Session(workspace))


def _refuse_options_before_command(context: click.Context) -> None:
    for option in context.command.params:
        if option.name and context.get_parameter_source(option.name) == ParameterSource.COMMANDLINE:
            raise click.UsageError(
                f"{option.opts[0]} comes before {context.invoked_subcommand}; put options after it"
            )


def run_app(session: Session) -> int:
    gc.disable()
    from rl_tui.app import RlTui

    app = RlTui(session)
    gc.freeze()  # what is loaded now stays, and searching it for garbage would stall frames
    gc.set_threshold(20_000, 50, 1000)
    gc.enable()
    # The screen and the worker share the interpreter; short turns keep keys quick.
    sys.setswitchinterval(0.001)
    try:
        app.run()
    finally:
        saved = _save_on_exit(app.worker, session)
    return app.return_code or int(not saved)


def _save_on_exit(worker: Worker, session: Session) -> bool:
    try:
        if worker.stop() and worker.saver.finish(session.workspace):
            click.echo(f"Autosaved at step {session.run.steps:,}. To carry on: rl-tui --resume", err=True)
    except OSError as error:
        click.echo(f"rl-tui: {explain_failure(worker.saver.path, error)}", err=True)
        return False
    return True
