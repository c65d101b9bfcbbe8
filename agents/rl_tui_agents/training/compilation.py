"""Turning the step loop into machine code. Only this module imports numba, and only when asked."""

import hashlib
import os
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

from rl_tui_agents.basics import COMPILABLE
from rl_tui_agents.training.loop import Loop

# The loop creates no arrays, so it can do without numba's reference counting, which is slow.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_lock = threading.Lock()
_compiled: dict[str, Loop] = {}  # by name


def compiled_loop(name: str) -> Loop | None:
    """The compiled loop of this name if it is ready. Never waits."""
    return _compiled.get(name)


def compile_loop(name: str, source: Loop, sample_arguments: tuple[Any, ...]) -> None:
    """Compile for arguments of the sample's types: seconds at first, then a load from the disk cache."""
    with _lock:
        if name in _compiled:
            return
        numba = _numba()
        folder = _cache_folder(name)
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            loop = numba.njit(source, nogil=True, cache=os.access(folder, os.W_OK), **_OPTIONS)
        finally:
            numba.config.CACHE_DIR = users_folder
        # Every run has the same types, so calling the result directly saves checking them each time.
        _compiled[name] = loop.compile(tuple(map(numba.typeof, sample_arguments)))


def awaits_caching(name: str) -> bool:
    """Whether this loop could be in the disk cache, but is not yet."""
    folder = _cache_folder(name)
    return os.access(folder, os.W_OK) and not any(folder.rglob("*.nbc"))


@cache
def _numba() -> Any:
    import numba
    from numba.extending import register_jitable

    for function in COMPILABLE:
        register_jitable(forceinline=True, **_OPTIONS)(function)
    return numba


def _cache_folder(name: str) -> Path:
    """numba notices edits to the loop's own file only, so the folder is named after all of the sources."""
    digest = hashlib.sha256(f"{sys.version} {version('numba')} {__file__}".encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    # A folder for each loop, because two processes adding to one numba index can mix up its entries.
    folder = platformdirs.user_cache_path("rl-tui") / digest.hexdigest()[:16] / name
    with suppress(OSError):  # without a cache it only starts more slowly
        folder.mkdir(parents=True, exist_ok=True)
    return folder
