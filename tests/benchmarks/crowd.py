"""Many viewers in one process: python -m tests.benchmarks.crowd WEB_PORT SSH_PORT COUNT

Half use the page's stream, and half SSH. Of each half, a fifth are at 30 KB/s and a tenth never read.
It prints the port of a slow way to SSH, and then runs until its stdin closes.
"""

import asyncio
import socket
import sys
from contextlib import suppress

import aiohttp
import asyncssh

from tests.audience import CODE

RATE = 30_000


async def relay(port, is_deaf):
    """A way to that port at 30 KB/s. A deaf one stops reading once its viewer has joined."""

    async def copy(reader, writer, is_down):
        passed = 0
        with suppress(OSError):
            while data := await reader.read(1500):
                await asyncio.sleep(len(data) / RATE * is_down)
                writer.write(data)
                passed += len(data)
                if is_deaf and is_down and passed > 6000:
                    await asyncio.Future()
        writer.close()

    async def serve(*near):
        far = await asyncio.open_connection("127.0.0.1", port, limit=4096)
        for _, writer in (near, far):
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.gather(copy(near[0], far[1], False), copy(far[0], near[1], True))

    return (await asyncio.start_server(serve, "127.0.0.1", 0)).sockets[0].getsockname()[1]


async def in_a_browser(port):
    async with aiohttp.ClientSession() as client, client.ws_connect(f"http://127.0.0.1:{port}/{CODE}/screen") as link:
        async for message in link:
            for _ in range(message.data.count("\x1b[6n")):
                await link.send_str("")


class Terminal(asyncssh.SSHClientSession):
    def connection_made(self, channel):
        self._channel = channel

    def data_received(self, data, datatype):
        self._channel.write(b"\x1b[1;1R" * data.count(b"\x1b[6n"))


async def in_a_terminal(port):
    options = {"username": CODE, "known_hosts": None, "config": None, "client_keys": None, "agent_path": None}
    async with asyncssh.connect("127.0.0.1", port, **options) as connection:
        await connection.create_session(Terminal, term_type="xterm-256color", term_size=(80, 24), encoding=None)
        await connection.wait_closed()


async def main(web_port, ssh_port, count):
    viewers = []
    for watch, port in ((in_a_browser, web_port), (in_a_terminal, ssh_port)):
        slow, deaf = await relay(port, False), await relay(port, True)
        ports = [*[port] * 7, slow, slow, deaf]
        viewers += [asyncio.create_task(watch(ports[number % 10])) for number in range(count // 2)]
    print(slow, flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
