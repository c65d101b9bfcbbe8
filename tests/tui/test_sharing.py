"""A room that watches: what it sees, what it can take home, and what it cannot do."""

import asyncio
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
from types import SimpleNamespace

import psutil
import pytest
from rich.color import ColorSystem

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import make_look
from rl_tui.panels.invitation import draw_invitation
from rl_tui.sharing.invitation import Invitation, Wish, checked_code, host_to_show
from rl_tui.sharing.screencast import Screencast
from rl_tui.sharing.server import gate
from rl_tui.sharing.server.picture import Picture, text_row
from rl_tui.sharing.server.viewer import Viewer
from rl_tui.sharing.share import AudienceView, Share
from rl_tui_agents import InputError, load
from tests.audience import CODE, demo, fetch
from tests.terminal import Terminal, wait_until_gone

needs_ssh = pytest.mark.skipif(not shutil.which("ssh"), reason="needs OpenSSH's client")


def assert_alike(presenter, viewer):
    deadline = time.monotonic() + 20
    while viewer.text != presenter.text:
        assert time.monotonic() < deadline, f"{viewer.text}\nis not\n{presenter.text}"
        presenter.read(0.02)
        viewer.read(0.02)


@needs_ssh
def test_a_terminal_sees_what_the_presenter_sees_and_can_do_nothing(state_folder):
    with demo("lesson", "1") as room, room.viewer() as viewer, room.viewer(size=(50, 15), answers=False) as small:
        presenter = room.presenter
        presenter.wait_for("Only this machine can join[\\s\\S]*2 viewers")
        assert_alike(presenter, viewer)
        small.wait_for(r"1/5 \w[\s\S]*Arrows move")
        viewer.send("nnn \r?/stop sharing\r\x1b[200~x\x1b[201~")
        viewer.read(0.2)
        presenter.send("n?")
        presenter.wait_for("Help")
        small.wait_for("Help")
        assert_alike(presenter, viewer)
        presenter.send("\x1b")
        presenter.wait_for(r"step 1 [\s\S]*1/5")
        small.wait_for(r"Lake[\s\S]*1/5 \w")  # it goes back to the corner when a dialog closes
        small.send("\x1b[C" * 3)
        small.wait_for(r"PAUSED.*step 1 ")
        viewer.resize(100, 30)
        viewer.wait_for(r"^ *\n *\n *\n {11}Q-learning")

        small.send("q")
        assert small.wait_for_exit() == 0
        presenter.send("/invite\r")
        presenter.wait_for(r"enter the code[\s\S]*1 viewer\b[\s\S]*host key +\S{43}[\s\S]*not encrypted")
        presenter.send("\r/stop sharing\r")
        presenter.wait_for("disconnects 1 viewer")
        presenter.send("y")
        presenter.wait_for("Sharing has stopped")
        assert viewer.wait_for_exit() == 0
        assert b"\x1b[?25h\x1b[?1049lThe demo has ended." in viewer.output
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", room.web_port))
        key = (state_folder / "ssh_host_key").read_bytes()
        presenter.send("/start sharing\r")
        assert b"rl-tui" in fetch(presenter.wait_for(r"(http://\S+) .*0 viewers")[1]).read()
    assert ((state_folder / "ssh_host_key").stat().st_mode & 0o777, (state_folder / "ssh_host_key").read_bytes()) == (
        0o600,
        key,
    )


@needs_ssh
def test_there_is_nothing_but_the_screen_and_the_run(tmp_path):
    def ssh(*arguments):
        return subprocess.run(["ssh", *arguments], capture_output=True, stdin=subprocess.DEVNULL, timeout=20)

    with demo("--paused") as room:
        listening = psutil.Process(room.presenter.child.pid)
        assert {
            each.laddr.ip for process in (listening, *listening.children()) for each in process.net_connections()
        } == {"127.0.0.1"}
        for arguments, refusal in (
            ((*room.ssh(), f"touch {tmp_path}/x"), "exec request failed"),
            ((*room.ssh("-s"), "sftp"), "subsystem request failed"),
            (room.ssh("-W", f"127.0.0.1:{room.web_port}"), "forwarding failed"),
            (
                room.ssh("-o", "ExitOnForwardFailure=yes", "-R", f"127.0.0.1:0:127.0.0.1:{room.web_port}"),
                "forwarding failed",
            ),
            (room.ssh(code="wrong"), "Permission denied"),
        ):
            answer = ssh(*arguments)
            assert (answer.returncode, answer.stdout, refusal in answer.stderr.decode()) == (255, b"", True), answer
        for url in (
            room.url("/run.rltui", "wrong"),
            room.url("/../../etc/passwd"),
            room.url("/page.html"),
        ):
            with pytest.raises(urllib.error.HTTPError, match="404") as refused:
                fetch(url)
            assert refused.value.read() == b""

        with pytest.raises(urllib.error.HTTPError, match="404") as mistyped:
            fetch(room.url(code="wrong"))
        form = fetch(room.url(code=""))
        assert form.headers["Server"] == ""
        assert mistyped.value.read() == (text := form.read())
        assert not re.search(f"{CODE}|rl-tui|WebSocket", text.decode())

        for keys, step in (("nnnn", 4), ("b", 3)):
            room.presenter.send(keys)
            room.presenter.wait_for(f"step {step} ")
            time.sleep(0.1)
            (tmp_path / "run.rltui").write_bytes(fetch(room.url("/run.rltui", CODE.upper())).read())
            assert load(tmp_path / "run.rltui").steps == step


def test_a_comparison_is_not_passed_off_as_a_run():
    with demo("compare", "--seeds", "1", "--episodes", "5") as room:
        room.presenter.wait_for("3 of 3 runs")
        with pytest.raises(urllib.error.HTTPError, match="503") as refused:
            fetch(room.url("/run.rltui"))
        assert b"not one run" in refused.value.read()


@needs_ssh
def test_after_a_crash_the_room_is_told_and_the_recording_plays(tmp_path):
    path = tmp_path / "demo.cast"
    with demo("lesson", "slippery-ice", "--record", str(path)) as room, room.viewer() as viewer:
        viewer.wait_for("1/5")
        room.presenter.send("\r")
        room.presenter.wait_for("2/5")
        room.presenter.resize(90, 30)
        room.presenter.wait_for(r"\A(.*\n){29}.*viewer")
        children = psutil.Process(room.presenter.child.pid).children()
        room.presenter.child.kill(signal.SIGKILL)
        assert (viewer.wait_for_exit(), b"The demo has ended." in viewer.output) == (0, True)
        wait_until_gone(children[0])
    header, *events = map(json.loads, path.read_text().splitlines())
    assert (header["version"], header["width"], header["height"]) == (2, 80, 24)
    assert [(kind, data.split()[0]) for _, kind, data in events if kind != "o"] == [
        ("m", "1/5"),
        ("m", "2/5"),
        ("r", "90x30"),
    ]
    if shutil.which("asciinema"):
        with Terminal("play", "--speed", "50", str(path), command="asciinema", size=(90, 30), answers=False) as player:
            player.wait_for("2/5")
            assert player.wait_for_exit() == 0


def test_a_recording_replaces_nothing(tmp_path):
    (tmp_path / "old.cast").write_text("kept")
    for name, cause in (
        ("old.cast", "never replaces"),
        ("notes.txt", "must end in .cast"),
        ("no/x.cast", "cannot write"),
    ):
        with pytest.raises(InputError, match=cause):
            Screencast(tmp_path / name)
    assert (tmp_path / "old.cast").read_text() == "kept"


def test_bad_wishes(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port} is in use; choose another with --ssh-port"):
            Share(Wish(web_port=0, ssh_port=port))
    with pytest.raises(InputError, match="the code must be"):
        Share(Wish(code="a b"))
    cli("--code abc").assert_refused("--code needs --share")
    cli("debug --share train.py").assert_refused("put --share after it")
    cli("lesson --share cliff").assert_refused("name the lesson first")
    cli("compare --share").assert_refused("need a terminal")


def test_the_code_is_random():
    first, second = checked_code(None), checked_code(None)
    assert first != second
    assert re.fullmatch("[a-z0-9]{8}", first)


def test_the_room_is_shown_an_address_that_it_can_reach(monkeypatch):
    addresses = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20"}
    listed = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in addresses.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    assert (host_to_show("0.0.0.0"), host_to_show("10.0.0.3")) == ("192.168.1.20", "10.0.0.3")


async def test_guessing_is_slowed_and_locks_nobody_out(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(gate.asyncio, "sleep", sleep)
    own, classroom, elsewhere = gate.Gate("abc"), SimpleNamespace(address="a"), SimpleNamespace(address="b")
    answers = [await own.is_the_code(guess, classroom) for guess in ("abc", "x", "y", "ü", "z", "ABC")]
    assert answers == [True, False, False, False, False, True]
    assert await own.is_the_code("abc", elsewhere)
    assert waits == [0, 1, 1, 1, 1.5, 0.5, 0]


async def test_strangers_cannot_fill_the_gate(monkeypatch):
    monkeypatch.setattr(gate, "MOST_CONNECTIONS", 3)
    own, listener, entered = gate.Gate("abc"), socket.create_server(("127.0.0.1", 0)), asyncio.Queue()
    accepting = asyncio.create_task(own.accept(listener, entered.put))
    clients = []
    for place in range(5):
        clients.append(await asyncio.open_connection(*listener.getsockname()))
        served = await entered.get()
        if place == 0:
            own.connection_of(SimpleNamespace(get_extra_info=lambda name, served=served: served)).admit(is_viewer=True)
    assert [await reader.read() for reader, _ in clients[1:3]] == [b"", b""]
    assert not any(reader.at_eof() for reader, _ in (clients[0], *clients[3:]))
    accepting.cancel()


def test_a_slow_viewer_skips_frames():
    written = []
    viewer = Viewer(SimpleNamespace(takes_more=True), ColorSystem.EIGHT_BIT)
    viewer.write = written.append
    viewer.link.answered(time.monotonic())
    for frame in range(200):
        viewer.show(Picture(tuple(text_row(str(frame % 10) * 80, "red", 80) for _ in range(24))))
    assert sum(map(len, written)) < 5000
    written.clear()
    while viewer.is_behind:
        viewer.answered()
    assert set(re.findall(r"(\d)\1{79}", "".join(written))) == {"9"}


def test_a_long_address_still_gets_large_letters_and_the_code_a_label():
    canvas = Canvas(80, 24, make_look(ColorSystem.TRUECOLOR))
    draw_invitation(canvas, AudienceView(Invitation("192.168.100.200", 8765, 2222, "acdefghj"), is_private=False))
    text = "\n".join(map("".join, canvas.characters))
    assert re.search(r"Go to[\s\S]*enter the code[\s\S]*The code +acdefghj", text)


def test_a_crash_of_the_server_leaves_a_trace():
    command = [sys.executable, "-m", "rl_tui.sharing.server"]
    ended = subprocess.run(command, input="{}\n", capture_output=True, text=True, timeout=60, check=False)
    assert ended.returncode == 1
    assert "KeyError: 'addresses'" in ended.stderr
