"""`rl-tui` alone: the app."""

import gc
import sys
from typing import Any

import click
from click.core import ParameterSource

from rl_tui.cli.options import SCHEDULE_HELP, given, setting_options
from rl_tui.control.pace import parse_speed
from rl_tui.control.session import Session


@click.group(
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    epilog=SCHEDULE_HELP,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@setting_options()
@click.option("--speed", default="auto", metavar="auto|N|max", help="Steps a second.  [auto]")
@click.option("--paused", is_flag=True, help="Wait for a key before the first step.")
@click.version_option(package_name="rl-tui")
@click.pass_context
def watch(context: click.Context, /, speed: str, paused: bool, **options: Any) -> int:
    """Watch and debug Q-learning and its family. Without a command, this opens the app."""
    if context.invoked_subcommand:
        _refuse_options_before_command(context)
        return 0
    return run_app(Session(given(options), parse_speed(speed), paused))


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
    app.run()
    return app.return_code or 0
