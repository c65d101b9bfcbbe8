"""A real sshd on 127.0.0.1 with throw-away keys, and a proxy that makes the link to it slow."""

import getpass
import os
import queue
import shlex
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.terminal import COMMAND, Terminal

SSHD = shutil.which("sshd", path="/usr/sbin:/usr/bin:/usr/local/sbin")
AVAILABLE = bool(SSHD and shutil.which("ssh"))
_HANDED_ON = ("XDG_STATE_HOME", "XDG_CACHE_HOME", "PYTHONPATH")


class SlowLink:
    """Forwards one connection. Each way takes half of the round trip, and at most `rate` bytes a second."""

    def __init__(self, port, rate=None, round_trip=0.0):
        self.rate, self._delay = rate, round_trip / 2
        self.flowing = threading.Event()
        self.flowing.set()
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.port = self._sockets[0].getsockname()[1]
        self._spawn(self._connect, port)

    def drop(self):
        for end in self._sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()
        self.flowing.set()

    def _spawn(self, work, *arguments):
        def quietly():
            with suppress(OSError):
                work(*arguments)

        threading.Thread(target=quietly, daemon=True).start()

    def _connect(self, port):
        ends = [self._sockets[0].accept()[0], socket.create_connection(("127.0.0.1", port))]
        self._sockets += ends
        for source, target in (ends, ends[::-1]):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            on_the_way = queue.SimpleQueue()
            self._spawn(self._take, source, on_the_way)
            self._spawn(self._give, target, on_the_way)

    def _take(self, source, on_the_way):
        while data := source.recv(1024 if self.rate else 1 << 16):
            self.flowing.wait()
            time.sleep(len(data) / self.rate if self.rate else 0)
            on_the_way.put((time.perf_counter() + self._delay, data))
        on_the_way.put(None)

    def _give(self, target, on_the_way):
        for due, data in iter(on_the_way.get, None):
            time.sleep(max(0, due - time.perf_counter()))
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class Server:
    def __init__(self, folder, port):
        self.folder, self.port = folder, port

    @contextmanager
    def app(self, *arguments, rate=None, round_trip=0.0, ssh_options=("-t",), size=(120, 40)):
        """Gives the terminal, the link, and a function that finds the app's process id."""
        link, pid_file = SlowLink(self.port, rate, round_trip), self.folder / "app.pid"
        settings = [f"{name}={os.environ[name]}" for name in _HANDED_ON if name in os.environ]
        remote = f"echo $$ > {pid_file}; exec env {shlex.join([*settings, COMMAND, *arguments])}"
        client = [*ssh_options, "-F", "none", "-p", str(link.port), "-i", str(self.folder / "user")]
        client += ["-o", f"UserKnownHostsFile={self.folder}/known", "-o", "StrictHostKeyChecking=accept-new"]
        client += ["-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none"]
        with Terminal(*client, f"{getpass.getuser()}@127.0.0.1", remote, command="ssh", size=size) as terminal:
            try:
                yield terminal, link, lambda: int(pid_file.read_text())
            finally:
                link.drop()


@contextmanager
def ssh_server(folder):
    folder = Path(folder)
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
        "PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
    )
    log = folder / "log"
    log.touch()
    with subprocess.Popen([SSHD, "-D", "-f", folder / "config", "-E", log]) as sshd:
        try:
            while "Server listening" not in log.read_text():
                assert sshd.poll() is None, log.read_text()
                time.sleep(0.02)
            yield Server(folder, port)
        finally:
            sshd.terminate()
