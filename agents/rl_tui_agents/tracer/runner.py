"""Running a script as Python would, with its own modules rewritten, and saying how it ended."""

from __future__ import annotations

import ast
import builtins
import importlib.machinery
import importlib.util
import linecache
import os
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from .channel import Channel
from .hooks import Hooks
from .imports import is_own_module
from .log import Log
from .stand_ins.dialect import dialect
from .stand_ins.jupyter import Shell
from .stand_ins.libraries import Libraries
from .stand_ins.removed_names import allow_arrays_as_numbers

_exit_at_once = os._exit


class _Tee:
    """A stand-in for stdout, which notes at which step each thing was printed."""

    def __init__(self, stream: Any, log: Log) -> None:
        self._stream = stream
        self._log = log

    def write(self, text: str) -> Any:
        written = self._stream.write(text)
        self._log.printed(text)
        return written

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Tracer:
    """One script's process."""

    def __init__(self, channel: Channel) -> None:
        self._job = channel.job
        self._folder = Path(self._job["path"]).parent
        self.log = channel.log
        self._hooks = Hooks(self.log, self.compile)
        self._files: dict[str, int] = {}
        self._libraries: set[str] = set()  # looking for each of their modules twice would be slow
        self._has_ended = False
        channel.listen(self._report_stop)

    def rewrite(self, text: str, path: str) -> ast.Module:
        """Return the syntax tree of one of the script's own files, in the form that reports what it does."""
        self._files[path] = self.log.describe("files", {"path": path, "text": text})
        tree = ast.parse(text, path)
        dialect.read(text, tree)
        return allow_arrays_as_numbers(self._hooks.rewrite(tree, self._files[path]))

    def compile(self, text: str, path: str) -> CodeType:
        try:
            return compile(self.rewrite(text, path), path, "exec", dont_inherit=True)
        except (SyntaxError, RecursionError):
            code = compile(text, path, "exec", dont_inherit=True)
            self.log.note(f"{Path(path).name} ran, but could not be followed.")
            return code

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        """Find one of the script's own modules, to be rewritten too. Installed ones are left to Python."""
        if name.partition(".")[0] in self._libraries:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if not (spec and spec.origin):
            return None
        origin = Path(spec.origin).resolve()
        if not is_own_module(name, origin):
            self._libraries.add(name)
            return None
        loader: Any = spec.loader
        loader.get_code = lambda _: self.compile(importlib.util.decode_source(origin.read_bytes()), str(origin))
        return spec

    def run(self) -> None:
        job = self._job
        module = sys.modules["__main__"] = ModuleType("__main__")
        vars(module).update(__file__=job["path"], __builtins__=builtins)
        sys.argv = [Path(job["path"]).name, *job["arguments"]]
        sys.path[0] = str(self._folder)
        sys.meta_path.insert(0, self)
        Libraries(self.log.note).install()
        sys.stdout = _Tee(sys.stdout, self.log)
        os._exit = self._exit  # so that the last batch is still sent
        linecache.cache[job["path"]] = (0, None, job["text"].splitlines(keepends=True), job["path"])
        try:
            if job["cells"] or "\nget_ipython()." in job["text"]:  # a notebook, or one that was saved as a script
                shell = Shell(vars(module), self.rewrite)
                shell.run_notebook(job["path"], job["text"], job["cells"] or [(1, 1)])
            else:
                exec(self.compile(job["text"], job["path"]), vars(module))
            _join_threads()
        except BaseException as error:
            self._end(self._ending_of(error))
            if isinstance(error, SystemExit):
                raise
            sys.exit(1)
        self._end({"kind": "finished"})

    def _ending_of(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, SystemExit) and error.code in (None, 0):
            return {"kind": "finished"}
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 0))
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        message = "".join(traceback.format_exception_only(type(error), error)[-1:]).strip()[:500]
        traceback.clear_frames(error.__traceback__)  # after a MemoryError, there is then room to say so
        return {"kind": "raised", "error": message, "missing": missing, **self._own_lines(places)}

    def _own_lines(self, places: list[tuple[str, int]]) -> dict[str, Any]:
        stack = [(self._files[path], line) for path, line in places if path in self._files and line]
        return {"file": stack[-1][0], "line": stack[-1][1], "stack": stack[-50:]} if stack else {}

    def _where(self, frame: FrameType | None) -> dict[str, Any]:
        return self._own_lines([(each.f_code.co_filename, line) for each, line in traceback.walk_stack(frame)][::-1])

    def _report_stop(self, frame: FrameType | None) -> None:
        self._end({"kind": "stopped", **self._where(frame)}, flushes=False)

    def _exit(self, status: int) -> NoReturn:
        error = {"kind": "raised", "error": f"os._exit({status})", **self._where(sys._getframe())}
        self._end(error if status else {"kind": "finished"}, flushes=False)
        _exit_at_once(status)

    def _end(self, ending: dict[str, Any], flushes: bool = True) -> None:
        if self._has_ended:
            return
        self._has_ended = True
        with suppress(Exception):
            if flushes:
                sys.stdout.flush()
        self._hooks.finish(ending["kind"] == "finished")
        self.log.send(ending)
        self.log.fall_silent()


def _join_threads() -> None:
    """Wait for the threads that Python itself waits for at the end, since the learning may be on one of them."""
    for thread in threading.enumerate():
        kind = type(thread)
        is_a_librarys = kind.__module__ != "threading" and not hasattr(sys.modules["__main__"], kind.__name__)
        may_wait_for_ever = is_a_librarys or "Executor" in thread.name  # as an idle pool's threads do
        if not (thread.daemon or thread is threading.current_thread() or may_wait_for_ever):
            thread.join()


def main() -> None:
    sys.dont_write_bytecode = True  # rl-tui leaves nothing in the script's folder
    Tracer(Channel()).run()
