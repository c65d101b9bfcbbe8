"""`rl-tui` alone: the app."""

from typing import Any

import click
from click.core import ParameterSource

from rl_tui.cli.launch import run_app
from rl_tui.cli.options import SCHEDULE_HELP, setting_options
from rl_tui.cli.resuming import open_workspace, resume_option
from rl_tui.control.pace import parse_speed
from rl_tui.control.session import Session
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
@click.option("--theme", type=click.Choice(["dark", "light"]), default="dark", help="Light suits projectors.")
@click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII characters alone.")
@click.version_option(package_name="rl-tui")
@click.pass_context
def watch(
    context: click.Context,
    /,
    speed: str | None,
    paused: bool,
    conditions: tuple[str, ...],
    resume: str | None,
    theme: str,
    ascii_only: bool,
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
    return run_app(Session(workspace), theme == "light", ascii_only)


def _refuse_options_before_command(context: click.Context) -> None:
    for option in context.command.params:
        if option.name and context.get_parameter_source(option.name) == ParameterSource.COMMANDLINE:
            raise click.UsageError(
                f"{option.opts[0]} comes before {context.invoked_subcommand}; put options after it"
            )
