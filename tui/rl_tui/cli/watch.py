"""`rl-tui` alone: the app."""

from typing import Any

import click
from click.core import ParameterSource

from rl_tui.cli.help import Group
from rl_tui.cli.launch import run_app
from rl_tui.cli.options import comparing_options, pace_options, setting_options
from rl_tui.cli.resuming import open_workspace, q_table_option, resume_option
from rl_tui.cli.screen_options import ScreenOptions, screen_options
from rl_tui.session.autosave_files import autosaves
from rl_tui.session.commands.lessons import resume_lesson
from rl_tui.session.open_script import source_for
from rl_tui.session.pace import parse_speed
from rl_tui.session.session import Session
from rl_tui_agents import InputError, Run, Settings
from rl_tui_agents.comparison.curves import parse_curve
from rl_tui_agents.comparison.variants import agents_from
from rl_tui_agents.timeline.breakpoints import parse_breakpoint
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.feeding import with_the_same_experience

WELCOME = "New here? Press / and Enter for lesson 1, or ? for help."


@click.group(
    "rl-tui",
    cls=Group,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@setting_options()
@pace_options
@resume_option
@q_table_option
@click.option(
    "--versus",
    "others",
    multiple=True,
    metavar="AGENT",
    help="Another agent beside it, like 'sarsa alpha=0.1'. Up to three.",
)
@comparing_options
@screen_options
@click.version_option(package_name="rl-tui")
@click.pass_context
def watch(
    context: click.Context,
    /,
    speed: str | None,
    paused: bool,
    conditions: tuple[str, ...],
    resume: str | None,
    others: tuple[str, ...],
    same_experience: bool,
    curve: str | None,
    screen: ScreenOptions,
    **options: Any,
) -> int:
    """Watch and debug Q-learning and its family. Without a command, this opens the app."""
    if context.invoked_subcommand:
        _refuse_options_before_command(context)
        return 0
    workspace = open_workspace(resume, options)
    workspace.paused |= paused or bool(options["q_table"])
    if same_experience and (resume or options["q_table"]):
        raise InputError("agents with the same experience all start afresh, so leave out --resume and --q-table")
    if others:
        _add_agents(workspace, others, same_experience)
    if (same_experience and not others) or (curve and not workspace.other_agents):
        raise InputError("--same-experience and --curve are for agents side by side; add one with --versus")
    if others or curve:
        workspace.view = None  # the saved view gives way to the one that was asked for
    if speed is not None:
        workspace.speed = parse_speed(speed)
    _add_breakpoints(workspace, conditions)
    session = _open_session(workspace, resume, curve)
    return run_app(session, screen)


def _open_session(workspace: Workspace, resume: str | None, curve: str | None) -> Session:
    session = Session(workspace, source_for(workspace))
    resume_lesson(session)
    if curve:
        session.curve = parse_curve(curve, session.run.world)
    if resume is None and not autosaves():
        session.say(WELCOME, lasting=True)
    return session


def _add_agents(workspace: Workspace, others: tuple[str, ...], same_experience: bool) -> None:
    """Put the agents of --versus beside the run on show."""
    if not workspace.is_changeable:
        raise InputError("a saved script is a recording, so no agent can stand beside it")
    lead = workspace.timeline.learner.settings
    agents = agents_from([Settings.algo, *others], workspace.choices | lead.world_choices)[1:]
    if same_experience:
        first, *agents = with_the_same_experience([lead, *agents])
        workspace.start(Run(first))
    workspace.other_agents = [Timeline(Run(settings)) for settings in agents]


def _add_breakpoints(workspace: Workspace, conditions: tuple[str, ...]) -> None:
    run = workspace.timeline.run
    added = [parse_breakpoint(condition, run.world) for condition in conditions]
    if any(point.rule for point in added) and not run.users_agent:
        raise InputError("the breakpoint differs= is for an agent of your own, given as --algo FILE.py")
    workspace.breakpoints = list(dict.fromkeys([*workspace.breakpoints, *added]))


def _refuse_options_before_command(context: click.Context) -> None:
    for option in context.command.params:
        if option.name and context.get_parameter_source(option.name) == ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} comes before {context.invoked_subcommand}; put options after it")
