"""The options of every command that opens the app: how it is drawn, who may watch, and recording it."""

from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, cast

import click

from rl_tui.sharing.invitation import SSH_PORT, THIS_MACHINE, WEB_PORT, Wish
from rl_tui_agents import InputError
from rl_tui_agents.basics import F

SHARING_OPTIONS = ("share", "web_port", "ssh_port", "code", "record")
_PORT = click.IntRange(0, 65535)


def _checked_host(context: click.Context, option: click.Parameter, host: str | None) -> str | None:
    """Refuse a lesson or a file that follows --share, which would be taken for its optional host."""
    if host and (host.lower().endswith((".py", ".ipynb", ".toml", ".rltui")) or (host.isdigit() and int(host))):
        raise InputError(f"{host!r} is no address to share on; put --share after it")
    return host


_OPTIONS = (
    click.option("--theme", type=click.Choice(["dark", "light"]), default="dark", help="Light suits projectors."),
    click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII characters alone."),
    click.option(
        "--share",
        is_flag=False,
        flag_value=THIS_MACHINE,
        callback=_checked_host,
        metavar="[HOST]",
        help=f"Let others watch. 0.0.0.0 opens it to the network.  [{THIS_MACHINE}]",
    ),
    click.option("--web-port", type=_PORT, metavar="N", help=f"The port of the page; 0 takes any.  [{WEB_PORT}]"),
    click.option("--ssh-port", type=_PORT, metavar="N", help=f"The port for ssh; 0 takes any.  [{SSH_PORT}]"),
    click.option("--code", metavar="WORD", help="What viewers have to know; else a random one."),
    click.option("--record", type=Path, metavar="FILE.cast", help="Record the screen for asciinema."),
)


class ScreenOptions(NamedTuple):
    """How the app is to be drawn, and who is to see it besides the presenter."""

    is_light: bool
    ascii_only: bool
    share: Wish | None
    recording: Path | None

    @property
    def has_an_audience(self) -> bool:
        return bool(self.share or self.recording)


def screen_options(command: F) -> F:
    """Give a command all of these options, as its one argument `screen`."""

    @wraps(command)
    def gathered(theme: str, ascii_only: bool, share: str | None, record: Path | None, **options: Any) -> Any:
        details = {name: value for name in ("web_port", "ssh_port", "code") if (value := options.pop(name)) is not None}
        if details and share is None:
            raise InputError(f"--{next(iter(details)).replace('_', '-')} needs --share")
        wish = None if share is None else Wish(share.strip("[] ") or THIS_MACHINE, **details)
        return command(screen=ScreenOptions(theme == "light", ascii_only, wish, record), **options)

    decorated: Any = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return cast(F, decorated)
