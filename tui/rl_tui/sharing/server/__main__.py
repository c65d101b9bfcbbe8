"""The server's process. It takes over the two ports, and then serves them until its stdin closes."""

import json
import os
import socket
import sys
import traceback
from pathlib import Path


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    web, ssh = (
        socket.create_server(tuple(address), family=family, backlog=512) for family, address in order["addresses"]
    )
    print("{}", flush=True)  # the app waits for this first message, and then draws its first frame
    sys.stdin.buffer.peek()  # type: ignore[union-attr]  # the slow imports wait for that frame, so as not to delay it
    from rl_tui.sharing.server.serving import run

    run(order["code"], Path(order["folder"]), web, ssh)


if __name__ == "__main__":
    # os._exit waits neither for those who are still connected nor for the thread that reads stdin.
    try:
        main()
    except BaseException:
        try:
            traceback.print_exc()
        finally:  # stderr is closed if the app has been killed
            os._exit(1)
    os._exit(0)
