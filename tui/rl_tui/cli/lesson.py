"""`rl-tui lesson`."""

import click

from rl_tui.cli.help import Command
from rl_tui.cli.launch import run_app
from rl_tui.cli.screen_options import ScreenOptions, screen_options
from rl_tui.lessons import built_in, find_lesson, read_lesson, title_of
from rl_tui.session.commands.lessons import open_lesson
from rl_tui.session.session import Session
from rl_tui_agents import InputError
from rl_tui_agents.timeline.workspace import Workspace


@click.command(cls=Command)
@click.argument("name", required=False)
@click.option("--caption", type=int, default=1, metavar="N", help="Start at this caption.")
@screen_options
def lesson(name: str | None, caption: int, screen: ScreenOptions) -> int:
    """Open a prepared demonstration, or list them."""
    if name is None and screen.has_an_audience:
        raise InputError("name the lesson first, as in rl-tui lesson cliff --share")
    if name is None:
        for number, (listed, path) in enumerate(built_in().items(), start=1):
            click.echo(f"{number:>2}  {listed:<19}{title_of(path)}")
        click.echo("\nTo open one: rl-tui lesson 1")
        return 0
    chosen = read_lesson(find_lesson(name))
    session = Session(Workspace.fresh(**chosen.captions[0].agents[0].as_choices()))
    open_lesson(session, chosen, caption - 1)
    return run_app(session, screen)
