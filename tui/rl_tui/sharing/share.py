"""The presenter's end of sharing. It sends the screen to the server, and hears only the server's own words."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import IO, Any, NamedTuple

from rl_tui.sharing.invitation import Invitation, Wish, checked_code, host_to_show, is_private, listen
from rl_tui.terminal.painter import Line
from rl_tui_agents import InputError

_FRAME_SECONDS = 0.04
_SECONDS_A_VIEWER = 0.0015  # between moving pictures, so that a large room costs no more than a small one
_PARTING_SECONDS = 3.0


class Shot(NamedTuple):
    """The whole screen at one moment."""

    lines: list[Line]
    is_still: bool  # it will stay so until the next key, so it is worth sending at once
    caption: str
    dialog: tuple[int, int] | None  # its top left corner


class AudienceView(NamedTuple):
    """What the screen shows of the sharing."""

    invitation: Invitation
    is_private: bool
    is_on: bool = True
    viewers: int = 0
    fingerprint: str = ""  # of the host key
    trouble: str = ""


class Share:
    """It listens from the start, and viewers wait there until `start` has launched the server."""

    def __init__(self, wish: Wish) -> None:
        self._wish = wish
        self._process: subprocess.Popen[bytes] | None = None
        self._newest: Shot | None = None
        self._has_news = threading.Event()
        self._is_urgent = threading.Event()
        self._writing = threading.Lock()
        self._listen()

    def _listen(self) -> None:
        wish = self._wish
        code = checked_code(wish.code)
        if wish.web_port == wish.ssh_port != 0:
            raise InputError(f"the page and SSH cannot both use port {wish.web_port}")
        web = listen(wish.host, wish.web_port, "web-port")
        try:
            self._listeners: tuple[socket.socket, ...] = (web, listen(wish.host, wish.ssh_port, "ssh-port"))
        except InputError:
            web.close()
            raise
        web_port, ssh_port = (listener.getsockname()[1] for listener in self._listeners)
        self.view = AudienceView(Invitation(host_to_show(wish.host), web_port, ssh_port, code), is_private(web))

    def start(self, on_change: Callable[[], object], save_run: Callable[[Path], str]) -> None:
        """Both are called on other threads. `save_run` returns why it could not, or nothing."""
        if not self._listeners:
            self._listen()
        folder = tempfile.mkdtemp(prefix="rl-tui-")
        numbers = [listener.fileno() for listener in self._listeners]
        process = self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rl_tui.sharing.server", folder, *map(str, numbers)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=numbers,
            start_new_session=True,  # so that it outlives a hang-up for long enough to say goodbye
        )
        self._close_listeners()
        self._tell(process, {"code": self.view.invitation.code})  # not as an argument, which other users could read
        threading.Thread(target=self._feed, args=(process,), daemon=True).start()
        threading.Thread(target=self._hear, args=(process, Path(folder), on_change, save_run), daemon=True).start()
        self._has_news.set()

    def _close_listeners(self) -> None:
        for listener in self._listeners:
            listener.close()
        self._listeners = ()

    def stop(self) -> subprocess.Popen[bytes] | None:
        """The server says goodbye to the viewers, and ends."""
        process = self._process
        self._process = None
        self._close_listeners()
        self.view = self.view._replace(is_on=False, viewers=0)
        self._has_news.set()
        self._is_urgent.set()
        return process

    def close(self) -> None:
        if process := self.stop():
            try:
                process.wait(_PARTING_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()

    def show(self, shot: Shot) -> None:
        """It never waits."""
        self._newest = shot
        if shot.is_still:
            self._is_urgent.set()
        self._has_news.set()

    def _tell(self, process: subprocess.Popen[bytes], message: dict[str, Any]) -> None:
        assert process.stdin
        with self._writing, suppress(OSError, ValueError):  # it has ended, which `_hear` reports
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()

    def _feed(self, process: subprocess.Popen[bytes]) -> None:
        sent: list[Line] = []
        while self._has_news.wait() and self._process is process:
            self._has_news.clear()
            self._is_urgent.clear()
            if shot := self._newest:
                changed = {y: _packed(line) for y, line in enumerate(shot.lines) if [line] != sent[y : y + 1]}
                self._tell(process, {**shot._asdict(), "lines": changed, "height": len(shot.lines)})
                sent = shot.lines
                time.sleep(_FRAME_SECONDS)
                self._is_urgent.wait(self.view.viewers * _SECONDS_A_VIEWER - _FRAME_SECONDS)
        with self._writing, suppress(OSError):
            assert process.stdin
            process.stdin.close()

    def _hear(
        self,
        process: subprocess.Popen[bytes],
        folder: Path,
        on_change: Callable[[], object],
        save_run: Callable[[Path], str],
    ) -> None:
        def save() -> None:
            self._tell(process, {"saved": save_run(folder / "run")})

        messages: IO[bytes] | None = process.stdout
        for message in map(json.loads, messages or ()):
            if "wants_run" in message:
                threading.Thread(target=save, daemon=True).start()
            elif self._process is process:
                self.view = self.view._replace(**message)
                on_change()
        process.wait()
        shutil.rmtree(folder, ignore_errors=True)
        if self._process is process:
            self.stop()
            self.view = self.view._replace(trouble=self.view.trouble or "its server has ended")
            on_change()


def _packed(line: Line) -> tuple[list[str], list[tuple[int, str]]]:
    """Its characters, and the length and style of each stretch."""
    stretches = [list(stretch) for _, stretch in groupby(line.styles, id)]
    return line.characters, [(len(stretch), str(stretch[0])) for stretch in stretches]
