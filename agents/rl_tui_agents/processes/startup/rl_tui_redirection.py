"""Replacing Python's functions for files with ones that go through an overlay.

Everything else is built on these few: pathlib, shutil, imports, and the readers and writers of numpy, pandas and
matplotlib. Code that is not Python goes round them, but it still works in the private copy of its folder.
"""

from __future__ import annotations

import errno
import functools
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .rl_tui_overlay import FileOverlay

_READERS = ("stat", "lstat", "access", "readlink", "statvfs", "pathconf", "getxattr", "listxattr")
_WINDOWS_READERS = ("_path_exists", "_path_lexists", "_path_isdir", "_path_isfile", "_path_islink")
_CHANGERS = ("mkdir", "mkfifo", "chmod", "chown", "lchown", "chflags", "utime", "truncate", "setxattr", "removexattr")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

_thread = threading.local()  # `is_inside` while a replacement runs, so that the overlay itself meets the real files


class _Replacement:
    """A stand-in for a built-in function. Like one, it does not turn into a method when it is put in a class."""

    __name__: str

    def __init__(self, original: Any, redirected: Callable[..., Any]) -> None:
        functools.update_wrapper(self, original)
        self._original = original
        self._redirected = redirected

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        if getattr(_thread, "is_inside", False):
            return self._original(*arguments, **options)
        try:
            _thread.is_inside = True
            return self._redirected(self._original, *arguments, **options)
        except OSError as error:
            if error.filename and arguments and isinstance(arguments[0], (str, os.PathLike)):
                error.filename = os.fspath(arguments[0])  # as the script wrote it
            raise
        finally:
            _thread.is_inside = False

    def __reduce__(self) -> str:
        """Be pickled and copied by name, as the original is."""
        return self.__name__


class _Entry:
    """An entry of a folder, whose path begins as the script wrote it."""

    def __init__(self, entry: os.DirEntry[str], folder: Any) -> None:
        self._entry = entry
        self.name = os.fsencode(entry.name) if isinstance(folder, bytes) else entry.name
        self.path = self.name if isinstance(folder, int) else os.path.join(os.fspath(folder), self.name)

    def __fspath__(self) -> Any:
        return self.path

    def __getattr__(self, name: str) -> Any:
        return getattr(self._entry, name)


class _Listing:
    """What `os.scandir` returns."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> _Listing:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    close = __exit__


class _Redirection:
    """The replacements. Each public method is given an original function, and then the arguments of a call to it."""

    def __init__(self, overlay: FileOverlay) -> None:
        self._overlay = overlay
        self._opened: dict[int, str] = {}  # by descriptor, since `shutil.rmtree` names folders so

    def _absolute(self, path: Any, dir_fd: int | None = None) -> str:
        if isinstance(path, int):
            return self._opened[path]
        folder = "" if dir_fd is None else self._opened[dir_fd]
        return str(os.path.abspath(os.path.join(folder, os.fsdecode(path))))

    def read(self, original: Any, path: Any, *more: Any, dir_fd: int | None = None, **options: Any) -> Any:
        if _is_a_name(path):
            path = self._overlay.to_read(self._absolute(path, dir_fd))
        return original(path, *more, **options)

    def change(self, original: Any, path: Any, *more: Any, dir_fd: int | None = None, **options: Any) -> Any:
        if _is_a_name(path):
            path = self._overlay.to_change(self._absolute(path, dir_fd))
        return original(path, *more, **options)

    def open_descriptor(self, original: Any, path: Any, flags: int, mode: int = 0o777, dir_fd: Any = None) -> Any:
        if not _is_a_name(path):
            return original(path, flags, mode)
        path = self._absolute(path, dir_fd)
        if flags & _WRITING:
            on_disk = self._overlay.to_change(path, keeps_content=not flags & os.O_TRUNC)
        else:
            on_disk = self._overlay.to_read(path)
        descriptor = original(on_disk, flags, mode)
        self._opened[descriptor] = path
        return descriptor

    def open(self, original: Any, file: Any, *more: Any, **options: Any) -> Any:
        """Open a file by way of the replaced `os.open`, so that its `name` stays what the script gave."""
        _thread.is_inside = False
        if len(more) < 7 and not options.get("opener"):  # that is its eighth parameter
            options["opener"] = lambda path, flags: os.open(path, flags, 0o666)
        return original(file, *more, **options)

    def remove(self, original: Any, path: Any, dir_fd: int | None = None) -> None:
        if _is_a_name(path):
            path = self._overlay.to_change(self._absolute(path, dir_fd), keeps_content=False)
        original(path)

    def remove_folder(self, original: Any, path: Any, dir_fd: int | None = None) -> None:
        if self._overlay.entries(self._absolute(path, dir_fd)):
            raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY), path)
        self.remove(original, path, dir_fd)

    def move(self, original: Any, src: Any, dst: Any, src_dir_fd: Any = None, dst_dir_fd: Any = None) -> None:
        source = self._overlay.to_move(self._absolute(src, src_dir_fd))
        original(source, self._overlay.to_move(self._absolute(dst, dst_dir_fd)))

    def link(self, original: Any, src: Any, dst: Any, *more: Any, **options: Any) -> None:
        """Make a link to a private copy, since the real file could be changed through a link to itself."""
        link = self._absolute(dst)
        folder = os.path.dirname(link) if original.__name__ == "symlink" else ""
        target = self._overlay.to_move(self._absolute(os.path.join(folder, os.fsdecode(src))))
        original(target, self._overlay.to_change(link), *more, **options)

    def scan(self, original: Any, path: Any = None) -> _Listing:
        path = "." if path is None else path
        return _Listing([_Entry(entry, path) for entry in self._overlay.entries(self._absolute(path)).values()])

    def list_names(self, original: Any, path: Any = None) -> list[Any]:
        names = self._overlay.entries(self._absolute("." if path is None else path))
        return [os.fsencode(name) for name in names] if isinstance(path, bytes) else list(names)

    def connect(self, original: Any, database: Any, *more: Any, **options: Any) -> Any:
        """Give SQLite, which opens its files without Python, the private copy of a path or of file:PATH?OPTIONS."""
        from urllib.parse import quote, unquote

        name = os.fsdecode(database)
        if options.get("uri") and name.startswith("file:"):
            path, _, query = name.removeprefix("file:").removeprefix("//").partition("?")
            if path not in ("", ":memory:"):
                name = f"file:{quote(self._overlay.to_change(self._absolute(unquote(path))))}?{query}"
        elif name not in ("", ":memory:"):
            name = self._overlay.to_change(self._absolute(name))
        return original(name, *more, **options)


def _is_a_name(path: Any) -> bool:
    """Return False for a descriptor, and for whatever the original function will refuse."""
    return isinstance(path, (str, bytes, os.PathLike)) and bool(path)


def redirect_files(overlay: FileOverlay) -> None:
    """Make this process see all files through the overlay from now on."""
    redirection = _Redirection(overlay)
    methods: dict[tuple[str, ...], Callable[..., Any]] = {
        (*_READERS, *_WINDOWS_READERS): redirection.read,
        (*_CHANGERS, "chdir"): redirection.change,  # a process must only ever work in a private folder
        ("open",): redirection.open_descriptor,
        ("remove", "unlink"): redirection.remove,
        ("rmdir",): redirection.remove_folder,
        ("rename", "replace"): redirection.move,
        ("link", "symlink"): redirection.link,
        ("scandir",): redirection.scan,
        ("listdir",): redirection.list_names,
    }
    system = vars(sys.modules[os.name])  # the built-in module behind `os`
    redirected = {system[name]: method for names, method in methods.items() for name in names if name in system}
    redirected[io.open] = redirection.open
    redirected[io.open_code] = redirection.read
    with suppress(ImportError):  # a Python can be built without it
        redirected[__import__("_sqlite3").connect] = redirection.connect
    if sys.platform == "win32":
        vars(__import__("_winapi")).pop("CopyFile2", None)  # shutil then copies with `open`
    _put_in_place({original: _Replacement(original, method) for original, method in redirected.items()})


def _put_in_place(replacements: dict[Any, _Replacement]) -> None:
    """Replace the functions under every name that they have been given so far."""
    owners: list[Any] = list(sys.modules.values())
    for name in ("pathlib", "glob"):  # some versions keep them in classes
        if name in sys.modules:
            owners += [each for each in vars(sys.modules[name]).values() if isinstance(each, type)]
    for owner in owners:
        for name, value in list(getattr(owner, "__dict__", {}).items()):
            function = value.__func__ if type(value) is staticmethod else value
            if type(function) is type(len) and function in replacements:
                setattr(owner, name, replacements[function])
    # shutil asks `os.stat in os.supports_fd`, which must stay true.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        able.update(replacements[original] for original in able & replacements.keys())
