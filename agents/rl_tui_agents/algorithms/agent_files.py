"""Loading a user's agent from a Python file, and saying where in it something went wrong."""

import inspect
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import ModuleType

from rl_tui_agents.basics import InputError

SIGNATURES = {
    "__init__": ("n_states", "n_actions", "gamma", "rng"),
    "act": ("state", "epsilon"),
    "learn": ("state", "action", "reward", "next_state", "next_action", "terminated", "truncated", "alpha"),
}

_classes: dict[str, type] = {}  # by path
_module_numbers = count()


class AgentError(InputError):
    """A fault in a user's agent. `details` are further lines, for where there is room."""

    def __init__(self, message: str, details: list[str] | None = None) -> None:
        super().__init__(message)
        self.details = details or []


class InterruptedByYou(Exception):
    """Raised inside an agent that hangs."""


def is_agent_file(name: object) -> bool:
    return str(name).strip().lower().endswith(".py")


def blame(error: BaseException, path: str, call: str) -> AgentError:
    """The error as one of the user's own file and line."""
    folder = str(Path(path).parent)
    frames = traceback.extract_tb(error.__traceback__)
    first = next((index for index, frame in enumerate(frames) if frame.filename == path), len(frames))
    own = [frame for frame in frames[first:] if str(Path(frame.filename).parent) == folder][-4:]
    if isinstance(error, SyntaxError):
        own, cause = (
            [traceback.FrameSummary(error.filename or path, error.lineno, "the file")],
            f"SyntaxError: {error.msg}",
        )
    else:
        cause = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    where = (
        f"{Path(own[-1].filename).name}, line {own[-1].lineno}" if own and own[-1].lineno else Path(path).name
    )
    lines = [
        text
        for frame in own
        for text in (
            f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}",
            f"    {frame.line}",
        )
    ]
    return AgentError(f"{where}: {cause}; in {call}", lines)


def agent_class(path: str, print_instead: Callable[..., None]) -> type:
    """The file runs only once."""
    if path not in _classes:
        _classes[path] = _checked(_the_class(_execute(path, print_instead), Path(path).name), Path(path).name)
    return _classes[path]


def forget_files() -> None:
    _classes.clear()


@contextmanager
def reloading(path: str) -> Iterator[None]:
    """Inside, the file runs again. If anything fails there, the class from before stays."""
    before = _classes.pop(path)
    try:
        yield
    except BaseException:
        _classes[path] = before
        raise


def _execute(path: str, print_instead: Callable[..., None]) -> ModuleType:
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None
    module = ModuleType(f"rl_tui_agent_{next(_module_numbers)}")
    module.__dict__.update(__file__=path, print=print_instead)
    sys.modules[module.__name__] = module  # dataclasses look for it there
    if (folder := str(Path(path).parent)) not in sys.path:
        sys.path.append(folder)
    linecache.checkcache(path)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        raise blame(error, path, "loading it") from error
    return module


def _the_class(module: ModuleType, name: str) -> type:
    classes = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
    }
    agents = [each for each in classes if hasattr(each, "act") or hasattr(each, "learn")]
    agents = [each for each in agents if hasattr(each, "act") and hasattr(each, "learn")] or agents
    leaves = [
        each for each in agents if not any(other is not each and issubclass(other, each) for other in agents)
    ]
    if len(leaves) != 1:
        found = " and ".join(sorted(each.__name__ for each in leaves)) or "none"
        raise AgentError(f"{name} must hold one class with the methods act and learn, and it has {found}")
    return leaves[0]


def _checked(agent: type, name: str) -> type:
    for method, expected in SIGNATURES.items():
        wanted = f"{method}({', '.join(['self', *expected])})"
        if not inspect.isfunction(function := getattr(agent, method, None)):
            raise AgentError(f"{name}: {agent.__name__} needs a method {wanted}")
        signature = inspect.signature(function)
        misplaced = any(
            given in expected and given != meant
            for given, meant in zip(list(signature.parameters)[1:], expected, strict=False)
        )
        try:
            signature.bind(agent, *expected)
        except TypeError:
            misplaced = True
        if misplaced:
            line, given = function.__code__.co_firstlineno, ", ".join(signature.parameters)
            raise AgentError(f"{name}, line {line}: the signature must be {wanted}, not {method}({given})")
    return agent
