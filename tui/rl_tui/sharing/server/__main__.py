"""It reads the screen from stdin, a line of JSON at a time, and ends when that does."""

import asyncio
import json
import os
import shutil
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

_LONGEST_MESSAGE = 2**25


def tell(**message: Any) -> None:
    """Only counts and the server's own words go to the app, and never anything that a viewer has sent."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


async def serve(folder: Path, web_listener: socket.socket, ssh_listener: socket.socket) -> None:
    messages = asyncio.StreamReader(_LONGEST_MESSAGE)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(messages), sys.stdin)
    gate = Gate(json.loads(await messages.readline())["code"])
    audience = Audience(lambda viewers: tell(viewers=viewers))
    take_home = TakeHome(folder / "run", lambda: tell(wants_run=True))
    try:
        key = host_key()
    except (OSError, ValueError) as error:
        tell(trouble=f"its host key cannot be used ({error})")
        return
    tell(fingerprint=key.get_fingerprint())
    doors = (
        gate.accept(web_listener, await WebDoor(gate, audience, take_home).opened()),
        gate.accept(ssh_listener, SshDoor(gate, audience, key).enter),
    )
    tasks = list(map(asyncio.create_task, (*doors, gate.keep_order(), audience.keep_up())))

    async for line in messages:
        if not line.endswith(b"\n"):  # the app was killed in the middle of it
            break
        message = json.loads(line)
        if "saved" in message:
            take_home.saved(message["saved"])
        else:
            take_home.outdate()
            audience.take(message)
    for task in tasks:
        task.cancel()
    await audience.dismiss()


if __name__ == "__main__":
    folder, *numbers = sys.argv[1:]
    os.nice(5)  # the presenter comes first
    loop = asyncio.new_event_loop()
    try:
        loop.run_until_complete(serve(Path(folder), *(socket.socket(fileno=int(number)) for number in numbers)))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)  # whoever is still connected is not waited for
