"""A small process that watches one child of rl-tui, and all that the child starts.

It is a process of its own so that it can still end them after rl-tui has been killed. When its stdin closes, they
are to end. It prints a line if they take too much memory. It is started by its path, and imports nothing of rl-tui.
"""

import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

PATIENCE_SECONDS = 5.0  # between being asked to end and being killed
_HEAD_START_SECONDS = 0.3  # for the child to end its own children
_SPARE_BYTES = 2**30  # past the limit, so that the child can finish a statement and say on which line it is
_LOOK_SECONDS = 0.05
_IDLE_LOOK_SECONDS = 0.25  # where there is no memory limit


class Family:
    """A child and its descendants. One whose parent has ended is known by a variable that it has inherited."""

    def __init__(self, child_id: int, mark: str) -> None:
        self.child_id = child_id
        self._mark = mark  # the name of that variable
        self._members: set[psutil.Process] = set()
        self._seen_once: set[int] = set()
        self._seen_twice: set[int] = set()
        self._began = psutil.Process().create_time() - 10  # the child is only a moment older than this process
        with suppress(psutil.Error):
            child = psutil.Process(child_id)
            self._members.add(child)
            self._began = child.create_time()
            lower_priority(child)

    def living(self) -> set[psutil.Process]:
        """Return the members that are running.

        A new process is looked at in two calls, since one that is only just starting may not tell its variables.
        """
        ids = set(psutil.pids())
        for new_id in sorted(ids - self._seen_twice):
            with suppress(psutil.Error, OSError):
                process = psutil.Process(new_id)
                if self._belongs(process):
                    self._members.add(process)
                    lower_priority(process)
        self._seen_twice = ids & self._seen_once
        self._seen_once = ids
        self._members = set(filter(_is_alive, self._members))
        return self._members.copy()

    def _belongs(self, process: psutil.Process) -> bool:
        if process.create_time() < self._began:
            return False
        return process.parent() in self._members or self._mark in process.environ()

    def takes_more_than(self, limit: int) -> bool:
        members = self.living()
        if sum(map(_resident_bytes, members)) <= limit:
            return False
        # That sum counts shared pages many times over. This one is slower, and counts them once.
        largest, *others = sorted(members, key=_resident_bytes, reverse=True)
        return _resident_bytes(largest) + sum(map(_unshared_bytes, others)) > limit

    def interrupt_descendants(self) -> None:
        """Send Ctrl+C to all but the child itself. Windows cannot send it to one process, so there they wait."""
        for process in self.living():
            if process.pid != self.child_id:
                with suppress(psutil.Error, ValueError):
                    process.send_signal(signal.SIGINT)

    def kill(self) -> None:
        """Kill every member, and any that they start meanwhile."""
        self._seen_twice.clear()  # an id may have been given out again between two looks
        deadline = time.monotonic() + PATIENCE_SECONDS  # one that runs as another user cannot be killed
        while (members := self.living()) and time.monotonic() < deadline:
            for process in members:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.01)


def lower_priority(process: psutil.Process) -> None:
    """Put a process behind rl-tui itself, so that the screen stays quick."""
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(max(process.nice(), psutil.Process().nice() + 5))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _unshared_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().uss
    except (psutil.Error, OSError):  # macOS tells only root
        return _resident_bytes(process)


def _watch(family: Family, limit: int) -> None:
    """Return when stdin closes, or when the family takes too much memory."""
    listener = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    listener.start()
    while listener.is_alive():
        if not limit:
            family.living()
        elif family.takes_more_than(limit):
            with suppress(OSError):
                os.write(1, b"too much memory\n")
            return
        listener.join(_LOOK_SECONDS if limit else _IDLE_LOOK_SECONDS)


def _wait_for(family: Family, seconds: float, limit: int) -> None:
    """Wait for the family to end, but not while it fills the machine's memory."""
    deadline = time.monotonic() + seconds
    while family.living() and time.monotonic() < deadline:
        if limit and family.takes_more_than(limit + _SPARE_BYTES):
            return
        time.sleep(0.01)


def keep(family: Family, limit: int, folder: str) -> None:
    """Watch the family, end it, and remove its temporary folder. A limit of 0 bytes is none."""
    _watch(family, limit)
    _wait_for(family, _HEAD_START_SECONDS, limit)
    family.interrupt_descendants()
    _wait_for(family, PATIENCE_SECONDS, limit)
    family.kill()
    if folder:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    child_id, mark, megabytes, folder = sys.argv[1:]
    keep(Family(int(child_id), mark), int(megabytes) * 2**20, folder)
    os._exit(0)  # the listener may still be reading
