"""The page, its stream of the screen, and the run to take home. There is nothing else to ask for."""

import asyncio
import json
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aiohttp import web
from rich.color import ColorSystem

from rl_tui.sharing.server.audience import Audience
from rl_tui.sharing.server.gate import Connection, Gate
from rl_tui.sharing.server.picture import Picture, Row, cut
from rl_tui.sharing.server.take_home import TakeHome
from rl_tui.sharing.server.viewer import GOODBYE, Viewer

_PAGE = Path(__file__).with_name("page.html").read_bytes()
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; connect-src 'self' ws: wss:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # the address holds the code
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
_HEARTBEAT_SECONDS = 3
_MOST_WAITING = 4  # messages


@lru_cache(maxsize=4096)
def _for_the_page(cell: str) -> str:
    """A browser cannot tell how text falls into cells, so a cell that is not one character goes between two marks."""
    return cell if len(cell) == 1 else f"\x02{cell}\x03"


class Browser(Viewer):
    """It gets the escape sequences of a terminal, and JSON for all else."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, ColorSystem.TRUECOLOR)
        self._outbox = asyncio.Queue[str]()
        self._described: object = None

    @property
    def takes_more(self) -> bool:
        return self._outbox.qsize() < _MOST_WAITING and super().takes_more

    def view_of(self, picture: Picture) -> tuple[Sequence[Row], int, int]:
        if (described := {"size": picture.size, "caption": picture.caption}) != self._described:
            self._described = described
            self.write(json.dumps(described))
        return [cut(row, 0, row.width, _for_the_page) for row in picture.rows], 0, 0

    def write(self, text: str) -> None:
        self._outbox.put_nowait(text)

    def leave(self, farewell: str) -> None:
        self._is_leaving = True
        self.write(json.dumps({"farewell": farewell, "is_final": farewell == GOODBYE}))

    async def send_all(self, stream: web.WebSocketResponse) -> None:
        with suppress(OSError):
            while not (self._is_leaving and self._outbox.empty()):
                try:
                    async with asyncio.timeout(_HEARTBEAT_SECONDS):
                        text = await self._outbox.get()
                except TimeoutError:
                    text = "{}"  # so that the page can tell a still screen from a lost link
                await stream.send_str(text)
            await stream.close()


class WebDoor:
    """A wrong code gets an empty answer, whatever it has asked for."""

    def __init__(self, gate: Gate, audience: Audience, take_home: TakeHome) -> None:
        self._gate = gate
        self._audience = audience
        self._take_home = take_home

    async def opened(self) -> Callable[[socket.socket], Awaitable[object]]:
        server = web.Server(self._answer, access_log=None, keepalive_timeout=5, max_headers=64, read_bufsize=4096)
        return lambda client: asyncio.get_running_loop().connect_accepted_socket(server, client)

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        code, _, wanted = request.path[1:].partition("/")
        connection = self._gate.connection_of(request.transport)
        is_a_guess = code not in ("", "favicon.ico", "robots.txt")
        if (
            connection
            and is_a_guess
            and await self._gate.is_the_code(code, connection)
            and request.method in ("GET", "HEAD")
        ):
            if not wanted:
                return web.Response(body=_PAGE, content_type="text/html", charset="utf-8", headers=_HEADERS)
            if wanted == "screen":
                return await self._stream(request, connection)
            if wanted == "run.rltui":
                return await self._download(connection)
        nothing = web.Response(status=404)
        nothing.force_close()
        return nothing

    async def _stream(self, request: web.BaseRequest, connection: Connection) -> web.StreamResponse:
        stream = web.WebSocketResponse(compress=False, max_msg_size=64, timeout=1)
        await stream.prepare(request)
        viewer = Browser(connection)
        sending = asyncio.create_task(viewer.send_all(stream))
        self._audience.join(viewer)
        try:
            async for _ in stream:  # whatever it says means only that a piece has arrived
                viewer.answered()
        finally:
            self._audience.part(viewer)
            sending.cancel()
        return stream

    async def _download(self, connection: Connection) -> web.StreamResponse:
        connection.admit(is_viewer=False)
        if refusal := await self._take_home.fetch():
            return web.Response(status=503, text=refusal, headers=_HEADERS)
        name = {"Content-Disposition": 'attachment; filename="run.rltui"', "Content-Type": "application/octet-stream"}
        response = web.FileResponse(self._take_home.path, headers=_HEADERS | name)
        response.force_close()
        return response
