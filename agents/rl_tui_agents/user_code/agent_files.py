"""Loading a user's agent or world from FILE.py or FILE.py:Class."""

import builtins
import inspect
import io
import linecache
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from rl_tui_agents.basics import InputError
from rl_tui_agents.files import expand
from rl_tui_agents.user_code.blame import AgentError, UserCodeError, blame
from rl_tui_agents.user_code.calls import Call, current_call
from rl_tui_agents.user_code.file_guard import guard_files
from rl_tui_agents.user_code.objects import class_name_in, is_object_name, object_named

SIGNATURES = {
    "__init__": ("n_states", "n_actions", "gamma", "rng"),
    "act": ("state", "epsilon"),
    "learn": ("state", "action", "reward", "next_state", "next_action", "terminated", "truncated", "alpha"),
}

_AGENT_NAME = re.compile(r"(.*\.py)(?::(\w+))?", re.IGNORECASE)

_classes: dict[str, type] = {}  # by the agent's name
_module_numbers = count()


def is_python_file(name: object) -> bool:
    return _AGENT_NAME.fullmatch(str(name).strip()) is not None


def split_file_name(name: str) -> tuple[Path, str]:
    match = _AGENT_NAME.fullmatch(name.strip())
    if not match:
        raise InputError(f"an agent is a Python file whose name ends in .py, not {name!r}")
    return expand(match[1]).resolve(), match[2] or ""


def full_file_name(name: str) -> str:
    """Return an agent's name with its whole path, so that it means the same in any folder."""
    path, class_name = split_file_name(name)
    return f"{path}:{class_name}" if class_name else str(path)


def short_name(name: str) -> str:
    """Return an agent's name for the screen: that of its file, or of a class that was handed over."""
    return class_name_in(name) if is_object_name(name) else Path(name).name


def read_source(name: str) -> bytes:
    path, _ = split_file_name(name)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None


def agent_class(name: str, call: Call) -> type:
    """Return the class of the agent with this name. Its file runs only once, inside `call`."""
    if name in _classes:
        return _classes[name]
    if is_object_name(name):
        chosen = object_named(name)
        assert isinstance(chosen, type)
        _check_signatures(chosen, chosen.__name__)
    else:
        chosen = class_in_file(name, ("act", "learn"), call, AgentError)
        _check_signatures(chosen, split_file_name(name)[0].name)
    _classes[name] = chosen
    return chosen


def agents_inherited_from(agent: type) -> list[str]:
    """Return the base classes in the same file that could be agents themselves."""
    return [
        base.__name__
        for base in agent.__mro__[1:]
        if base.__module__ == agent.__module__
        and hasattr(base, "act")
        and hasattr(base, "learn")
        and not _is_abstract(base)
    ]


def forget_files() -> None:
    _classes.clear()


@contextmanager
def reloading(name: str) -> Iterator[None]:
    """Let an agent's file run again inside this block. If anything fails there, the class from before stays."""
    before = _classes.pop(name, None)
    try:
        yield
    except BaseException:
        if before:
            _classes[name] = before
        raise


def _print(*values: object, **options: Any) -> None:
    """Stand in for `print` in a user's file, and hand what is meant for the terminal to the current call."""
    if options.get("file") not in (None, sys.stdout, sys.stderr):
        builtins.print(*values, **options)
        return
    text = io.StringIO()
    builtins.print(*values, **{**options, "file": text})
    call = current_call()
    if call and call.on_print:
        call.on_print(text.getvalue())


def class_in_file(name: str, methods: tuple[str, str], call: Call, fault: type[UserCodeError]) -> type:
    """Run FILE.py or FILE.py:Class. Return the class that is named, or else its one class with these methods."""
    path, wanted = split_file_name(name)
    module = _execute(name, call, fault)
    if wanted:
        if not isinstance(named := vars(module).get(wanted), type):
            raise fault(f"{path.name} has no class {wanted}")
        return named

    own = {each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__}
    complete = {each for each in own if all(hasattr(each, method) for method in methods)}
    # A class that lacks one of the two is taken too, so that the caller can say which is missing.
    candidates = complete or {each for each in own if any(hasattr(each, method) for method in methods)}
    candidates -= {base for each in candidates for base in each.__mro__[1:]}
    if len(candidates) != 1:
        names = sorted(each.__name__ for each in candidates)
        found = f"{' and '.join(names)}; name one, as in {path.name}:{names[0]}" if names else "none"
        raise fault(f"{path.name} must hold one class with the methods {' and '.join(methods)}, and it has {found}")
    return candidates.pop()


def _execute(name: str, call: Call, fault: type[UserCodeError]) -> ModuleType:
    """Run a user's file as a new module. An error in it is raised as `fault`, with its line."""
    path, _ = split_file_name(name)
    source = read_source(name)
    module = ModuleType(f"rl_tui_agent_{next(_module_numbers)}")
    module.__dict__.update(__file__=str(path), print=_print)
    sys.modules[module.__name__] = module  # dataclasses look for it there
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    linecache.checkcache(str(path))
    guard_files()
    try:
        with call:
            exec(compile(source, str(path), "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        raise blame(error, path.name, "loading it", fault) from error
    return module


def _is_abstract(candidate: Any) -> bool:
    """Return whether a class leaves `act` or `learn` to its subclasses, with an empty method or an abstract one."""
    methods = [method for method in (candidate.act, candidate.learn) if inspect.isfunction(method)]
    # A body of `pass` or `raise NotImplementedError` uses no other name.
    is_empty = any(set(method.__code__.co_names) <= {"NotImplementedError"} for method in methods)
    return is_empty or inspect.isabstract(candidate)


def _check_signatures(agent: type, file: str) -> None:
    for method, expected in SIGNATURES.items():
        wanted = f"{method}({', '.join(['self', *expected])})"
        function = getattr(agent, method, None)
        if not inspect.isfunction(function):
            raise AgentError(f"{file}: {agent.__name__} needs a method {wanted}")
        signature = inspect.signature(function)
        # Other names are fine, but not the expected ones in another order, as in `act(self, epsilon, state)`.
        misplaced = any(
            given in expected and given != meant
            for given, meant in zip(list(signature.parameters)[1:], expected, strict=False)
        )
        try:
            signature.bind(agent, *expected)
        except TypeError:
            misplaced = True
        if misplaced:
            line = function.__code__.co_firstlineno
            given = ", ".join(signature.parameters)
            raise AgentError(f"{file}, line {line}: the signature must be {wanted}, not {method}({given})")
