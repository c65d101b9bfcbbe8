"""Noticing that a user's agent hangs, and getting out of it."""

import ctypes
import sys
import time
import traceback
from threading import Thread

from rl_tui_agents.algorithms.agent_files import InterruptedByYou
from rl_tui_agents.algorithms.host import CALLS

PATIENCE_SECONDS = 2.0


def describe_hang(thread: Thread, patience: float = PATIENCE_SECONDS) -> str:
    """Empty unless one call to an agent has gone on that long."""
    call, frame = CALLS.get(thread.ident or 0), sys._current_frames().get(thread.ident or 0)
    if not call or not frame or (seconds := time.monotonic() - call.began) < patience:
        return ""
    own = [place for place in traceback.extract_stack(frame) if place.filename == call.host.path]
    where = f" in {own[-1].name}, line {own[-1].lineno}," if own else " busy"
    return f"{call.host.name} has been{where} for {seconds:.0f} s."


def interrupt(thread: Thread) -> None:
    """Raises in that thread at its next line of Python, as Ctrl+C does in the main one."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(InterruptedByYou)
    )
