"""The presenter's end of sharing. It sends the screen to the server, and hears only the server's own words."""

import json
import tempfile
import threading
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from rl_tui.sharing.invitation import Invitation, Wish, checked_code, host_to_show, is_private, listen
from rl_tui.sharing.scene import Scene
from rl_tui.terminal.painter import Line
from rl_tui_agents import InputError
from rl_tui_agents.processes.child import OWN_PYTHON, Child, in_background

_FRAME_SECONDS = 0.04
_SECONDS_A_VIEWER = 0.0015  # between moving pictures, so that a large room costs no more than a small one


class Shot(NamedTuple):
    """The whole screen at one moment."""

    lines: list[Line]
    scene: Scene
    is_still: bool  # it will stay so until the next key, so it is worth sending at once


class AudienceView(NamedTuple):
    """What the screen shows of the sharing."""

    invitation: Invitation
    is_private: bool
    is_on: bool = True
    viewers: int = 0
    fingerprint: str = ""  # of the host key
    trouble: str = ""


class Share:
    """The presenter's hold on the server, which is launched at once, and is sent the screen after `start`."""

    def __init__(self, wish: Wish) -> None:
        self._wish = wish
        self._server: Child | None = None
        self._newest: Shot | None = None
        self._has_news = threading.Event()
        self._is_urgent = threading.Event()
        self._launch()

    def _launch(self) -> Child:
        """Try the two ports, so that a mistake can be explained, and then leave them to a new server."""
        wish = self._wish
        code = checked_code(wish.code)
        if wish.web_port == wish.ssh_port != 0:
            raise InputError(f"the page and SSH cannot both use port {wish.web_port}")
        with listen(wish.host, wish.web_port, "web-port") as web, listen(wish.host, wish.ssh_port, "ssh-port") as ssh:
            addresses = [(listener.family, listener.getsockname()) for listener in (web, ssh)]
            invitation = Invitation(host_to_show(wish.host), web.getsockname()[1], ssh.getsockname()[1], code)
            self.view = AudienceView(invitation, is_private(web))
        self._folder = Path(tempfile.mkdtemp(prefix="rl-tui-"))
        server = Child([*OWN_PYTHON, "-m", "rl_tui.sharing.server"], temporary_folder=self._folder)
        # The code is no argument, since other users could read that.
        _tell(server, {"addresses": addresses, "code": code, "folder": str(self._folder)})
        self._server = server
        return server

    def wait_for_server(self) -> None:
        """Return once viewers can connect."""
        assert self._server
        if not self._server.answers.readline():
            self._server.answers.close()
            self.stop()
            raise InputError("the server for the viewers did not start; try again")

    def start(self, on_change: Callable[[], object], save_run: Callable[[Path], str]) -> None:
        """Start sending the screen. The callbacks run on other threads; `save_run` returns why it failed, if so."""
        if not (server := self._server):
            server = self._launch()
            self.wait_for_server()
        in_background(self._feed, server)
        in_background(self._hear, server, self._folder, on_change, save_run)
        self._has_news.set()

    def stop(self) -> None:
        """Have the server say goodbye to the viewers, and end."""
        server = self._server
        self._server = None
        if server:
            server.stop()
        self.view = self.view._replace(is_on=False, viewers=0)
        self._has_news.set()
        self._is_urgent.set()

    def close(self) -> None:
        server = self._server
        self.stop()
        if server:
            server.wait()

    def show(self, shot: Shot) -> None:
        """Leave the newest screen to be sent, without waiting."""
        self._newest = shot
        if shot.is_still:
            self._is_urgent.set()
        self._has_news.set()

    def _feed(self, server: Child) -> None:
        """Keep sending the server the lines that have changed."""
        sent: list[Line] = []
        while self._has_news.wait() and self._server is server:
            self._has_news.clear()
            self._is_urgent.clear()
            if shot := self._newest:
                changed = {y: _with_style_runs(line) for y, line in enumerate(shot.lines) if [line] != sent[y : y + 1]}
                _tell(server, {"lines": changed, "height": len(shot.lines), "scene": shot.scene})
                sent = shot.lines
                time.sleep(_FRAME_SECONDS)
                self._is_urgent.wait(self.view.viewers * _SECONDS_A_VIEWER - _FRAME_SECONDS)

    def _hear(
        self, server: Child, folder: Path, on_change: Callable[[], object], save_run: Callable[[Path], str]
    ) -> None:
        """Act on the server's messages until it ends."""

        def save() -> None:
            _tell(server, {"saved": save_run(folder / "run")})

        with server.answers as lines:
            for message in map(json.loads, lines):
                if "wants_run" in message:
                    in_background(save)
                elif self._server is server:
                    self.view = self.view._replace(**message)
                    on_change()
        if self._server is server:
            self.stop()
            self.view = self.view._replace(trouble=self.view.trouble or "its server has ended")
            on_change()


def _tell(server: Child, message: dict[str, Any]) -> None:
    server.send(json.dumps(message).encode() + b"\n")


def _with_style_runs(line: Line) -> tuple[list[str], list[tuple[int, str]]]:
    """Return the characters of a line, and the length and style of each run of cells that look alike."""
    runs = [list(run) for _, run in groupby(line.styles, id)]
    return line.characters, [(len(run), str(run[0])) for run in runs]
