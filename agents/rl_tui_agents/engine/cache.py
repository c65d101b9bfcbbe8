"""Where machine code is kept between launches."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

CORE = Path(__file__).parents[1]
_CHECKSUM = "checksum"  # a file beside numba's own, which end in .nbi and .nbc
_VERSIONS_KEPT = 3
_KEPT_SECONDS = 30 * 24 * 3600
# Compiled code is made from the files that bear this mark, and from a few that hold its constants and types.
_MARK = b"@compil"
_UNMARKED = ("algorithms/traces.py", "basics.py", "engine/compilation.py", "training/loop.py")


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()


def compiled_files() -> list[Path]:
    """Return the source files that machine code is made from. An edit to any other file keeps the cache."""
    marked = [file for file in CORE.rglob("*.py") if _MARK in file.read_bytes()]
    return marked + [CORE / name for name in _UNMARKED]


# Taken on import, so that it stands for the code that is running, even if the files are edited later.
_SOURCES = _digest(compiled_files())


@cache
def _version_folder() -> Path:
    """Return the cache folder for this code, and delete old ones.

    numba notices edits to the loop's own file only, so the folder is named after all the code that the loop can call.
    """
    name = hashlib.sha256(f"{sys.version} {version('numba')} {CORE} {_SOURCES}".encode()).hexdigest()[:16]
    folder = platformdirs.user_cache_path("rl-tui") / name
    with suppress(OSError):  # without a cache it only starts more slowly
        folder.mkdir(parents=True, exist_ok=True)
        folder.touch()  # its date says when it was last used
        newest_first = sorted(folder.parent.glob("[0-9a-f]" * 16), key=os.path.getmtime, reverse=True)
        for place, other in enumerate(newest_first):
            if place >= _VERSIONS_KEPT or time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(other)
    return folder


def _is_whole(folder: Path) -> bool:
    """Return whether a folder matches its checksum. numba would run damaged machine code as it is."""
    try:
        return (folder / _CHECKSUM).read_bytes() == _digest(folder.rglob("*.nb?")).encode()
    except OSError:
        return False


def awaits_caching(name: str) -> bool:
    """Return whether the loop of this name could be in the cache, but is not yet."""
    return os.access(_version_folder(), os.W_OK) and not _is_whole(_version_folder() / name)


@contextmanager
def cache_folder(name: str) -> Iterator[Path | None]:
    """Give a folder for numba to read this loop from or to fill, or None where nothing can be kept."""
    folder = _version_folder() / name
    if not awaits_caching(name):
        yield folder if _is_whole(folder) else None
        return
    # It is filled beside its place and then renamed, so that no other process finds half of it.
    with tempfile.TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as temporary:
        yield Path(temporary)
        with suppress(OSError):
            if not _is_whole(folder):  # else another process was quicker
                Path(temporary, _CHECKSUM).write_text(_digest(Path(temporary).rglob("*.nb?")))
                shutil.rmtree(folder, ignore_errors=True)
                Path(temporary).rename(folder)
