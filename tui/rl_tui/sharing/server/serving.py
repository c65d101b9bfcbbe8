"""Serving the screen, which comes on stdin as lines of JSON, until stdin closes."""

import asyncio
import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from rl_tui.sharing.server.audience import Audience
from rl_tui.sharing.server.gate import Gate
from rl_tui.sharing.server.ssh import SshDoor, host_key
from rl_tui.sharing.server.take_home import TakeHome
from rl_tui.sharing.server.web import WebDoor


def tell(**message: Any) -> None:
    """Send the app a count or the server's own words, and never anything that a viewer has sent."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


async def _next_line() -> bytes:
    """Read a line on a thread, since asyncio cannot wait for stdin on Windows."""
    return await asyncio.to_thread(sys.stdin.buffer.readline)


async def serve(code: str, folder: Path, web_listener: socket.socket, ssh_listener: socket.socket) -> None:
    gate = Gate(code)
    audience = Audience(lambda viewers: tell(viewers=viewers))
    take_home = TakeHome(folder / "run", lambda: tell(wants_run=True))
    try:
        key = host_key()
    except (OSError, ValueError) as error:
        tell(trouble=f"its host key cannot be used ({error})")
        return
    tell(fingerprint=key.get_fingerprint())
    doors = (
        gate.accept(web_listener, WebDoor(gate, audience, take_home).enter),
        gate.accept(ssh_listener, SshDoor(gate, audience, key).enter),
    )
    tasks = list(map(asyncio.create_task, (*doors, gate.keep_order(), audience.keep_up())))

    while (line := await _next_line()).endswith(b"\n"):  # the app may be killed in the middle of one
        message = json.loads(line)
        if "saved" in message:
            take_home.take_answer(message["saved"])
        else:
            take_home.outdate()
            audience.take(message)
    for task in tasks:
        task.cancel()
    await audience.dismiss()
    for task in tasks:
        if task.done() and not task.cancelled():
            task.result()  # it has crashed, and this raises its error


def run(code: str, folder: Path, web_listener: socket.socket, ssh_listener: socket.socket) -> None:
    """Serve on the kind of loop that Linux and macOS have by default, so that Windows behaves as they do."""
    asyncio.SelectorEventLoop().run_until_complete(serve(code, folder, web_listener, ssh_listener))
