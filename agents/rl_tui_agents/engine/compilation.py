"""Turning the loop into machine code. Only this module imports numba, and only when asked."""

import gc
import inspect
import re
import threading
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

from rl_tui_agents.engine import COMPILABLE, STAND_INS
from rl_tui_agents.engine.cache import CORE, cache_folder

Loop = Callable[..., Any]

# The loop creates no arrays, so it can do without numba's reference counting, which is slow.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ADVICE = "make no arrays, use max_value(q, state) for a row's maximum, and mark helpers @compilable"


class CannotCompile(Exception):
    """A rule uses something that numba cannot compile. The message is one line."""


class Build(NamedTuple):
    """One build of the loop. The methods are part of it, so that a replaced rule never gets stale code."""

    name: str
    classes: tuple[type, ...]
    methods: tuple[Callable[..., Any], ...]

    @classmethod
    def of(cls, *classes: type, sizes: str) -> "Build":
        methods = tuple(method for each in classes for method in _methods(each).values())
        name = "-".join([*(each.__name__ for each in classes), sizes])
        return cls(name, classes, methods)

    @property
    def is_compilable(self) -> bool:
        return all(each in COMPILABLE for each in self.classes)

    @property
    def lean(self) -> "Build":
        """The same build without breakpoints, which compiles sooner."""
        return self._replace(name=f"{self.name}-lean")

    @property
    def is_built_in(self) -> bool:
        """Whether all of its methods are the core's own. The cache would not notice changes to other code."""
        return all(CORE in Path(method.__code__.co_filename).parents for method in self.methods)


_lock = threading.Lock()
_compiled: dict[Build, Loop | None] = {}  # None where it has been tried in vain
_taught: dict[Any, dict[str, Any]] = {}  # what numba knows of, and each class's methods at that time


def compiled_loop(build: Build) -> Loop | None:
    """Return the machine code of a build if it is ready, without waiting."""
    return _compiled.get(build)


def compile_loop(build: Build, source: Loop, sample_arguments: tuple[Any, ...]) -> None:
    """Compile for arguments of the sample's types: seconds at first, then a load from the cache."""
    if not build.is_compilable:
        return
    import numba

    with _lock:
        if build in _compiled or numba.config.DISABLE_JIT:
            return
        _teach_numba()
        users_folder = numba.config.CACHE_DIR
        thresholds = gc.get_threshold()
        gc.set_threshold(0)  # looking for garbage would take a tenth of the time
        try:
            if build.methods != tuple(method for each in build.classes for method in _taught[each].values()):
                raise CannotCompile("a method was replaced after numba had seen it; make a new class instead")
            with cache_folder(build.name) if build.is_built_in else nullcontext() as folder:
                numba.config.CACHE_DIR = str(folder)
                loop = numba.njit(source, nogil=True, cache=folder is not None, **_OPTIONS)
                # Every run has the same types, so calling the result directly saves checking them each time.
                _compiled[build] = loop.compile(tuple(map(numba.typeof, sample_arguments)))
        except Exception as error:
            _compiled[build] = None
            raise CannotCompile(_in_one_line(error, build)) from error
        finally:
            numba.config.CACHE_DIR = users_folder
            gc.set_threshold(*thresholds)


def _methods(kind: type) -> dict[str, Any]:
    """Return the methods of a class, without those that NamedTuple supplies."""
    members = inspect.getmembers(kind, inspect.isfunction)
    return {name: method for name, method in members if "__" not in name and name not in ("_asdict", "_replace")}


def _teach_numba() -> None:
    """Register all that is marked as compilable with numba.

    numba knows named tuples but not their methods. So each method is registered for all named tuples under a unique
    name, and `find_method` turns `agent.learn` into the unique name of that class's `learn`.
    """
    from numba import extending, types
    from numba.core.typing.templates import AttributeTemplate, infer_getattr

    def find_method(template: Any, kind: Any, name: str) -> Any:
        method = _taught.get(kind.instance_class, {}).get(name)
        return method and template.context.resolve_getattr(kind, f"method_{id(method)}")

    if not _taught:  # the first time: have numba ask `find_method` for any attribute of a named tuple
        members = {"key": types.BaseNamedTuple, "generic_resolve": find_method}
        infer_getattr(type("Methods", (AttributeTemplate,), members))
    options = {"forceinline": True, **_OPTIONS}
    # An overload is a function that numba calls with the arguments' types, and that returns the code to compile.
    for code in [each for each in COMPILABLE if each not in _taught]:
        _taught[code] = _methods(code) if isinstance(code, type) else {}
        if stand_in := STAND_INS.get(code):
            extending.overload(code, jit_options=options, strict=False)(lambda *_, stand_in=stand_in: stand_in)
        elif not isinstance(code, type):
            extending.register_jitable(**options)(code)
        for method in _taught[code].values():
            register = extending.overload_method(
                types.BaseNamedTuple, f"method_{id(method)}", jit_options=options, strict=False
            )
            register(wraps(method)(lambda *_, method=method, **__: method))


def _in_one_line(error: Exception, build: Build) -> str:
    """Return where a rule cannot be compiled, and what to do. numba's own account runs to a hundred lines."""
    if isinstance(error, CannotCompile):
        return str(error)
    files = {Path(method.__code__.co_filename).name for method in build.methods}
    places = re.findall(r'([\w.-]+\.py)", line (\d+)', str(error))
    where = next((f"{file}, line {line}" for file, line in places if file in files), build.name)
    advice = "give a variable, or a method's results, one type throughout" if "unify" in str(error) else _ADVICE
    return f"{where} cannot be compiled, so it runs slowly; {advice}"
