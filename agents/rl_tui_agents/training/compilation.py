"""Turning the step loop into machine code. Only this module imports numba, and only when asked."""

import hashlib
import os
import shutil
import sys
import tempfile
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

_CHECKSUM = "checksum"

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
        if numba.config.DISABLE_JIT:
            return
        # Every run has the same types, so calling the result directly saves checking them each time.
        types = tuple(map(numba.typeof, sample_arguments))
        folder = _cache_folder(name)
        if _is_whole(folder):
            _compiled[name] = _jit(source, folder).compile(types)
        elif os.access(folder.parent, os.W_OK):
            # Filled beside its place and then renamed, so that no other process finds half of it.
            with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as draft:
                _compiled[name] = _jit(source, Path(draft)).compile(types)
                _publish(Path(draft), folder)
        else:
            _compiled[name] = _jit(source, None).compile(types)


def awaits_caching(name: str) -> bool:
    """Whether this loop could be in the disk cache, but is not yet."""
    folder = _cache_folder(name)
    return os.access(folder.parent, os.W_OK) and not _is_whole(folder)


def _jit(source: Loop, folder: Path | None) -> Any:
    numba = _numba()
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return numba.njit(source, nogil=True, cache=folder is not None, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = users_folder


def _checksum(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(folder.rglob("*.nb?")))).digest()


def _is_whole(folder: Path) -> bool:
    """numba would run damaged machine code as it is."""
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _publish(draft: Path, folder: Path) -> None:
    with suppress(OSError):  # without a cache it only starts more slowly
        if not _is_whole(folder):  # else another process was quicker
            (draft / _CHECKSUM).write_bytes(_checksum(draft))
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)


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
        folder.parent.mkdir(parents=True, exist_ok=True)
    return folder
