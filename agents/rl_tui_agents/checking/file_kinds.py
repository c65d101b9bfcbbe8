"""Telling from its text what a Python file holds: a script, an agent class, or only a world."""

import ast
from pathlib import Path

from rl_tui_agents.basics import InputError
from rl_tui_agents.checking.code import containers_written, nodes_in, statements_in, value_of
from rl_tui_agents.files import read_bytes
from rl_tui_agents.tracer.rewriting import last_name
from rl_tui_agents.user_code.agent_files import SIGNATURES, is_python_file, split_file_name

_MOST_BYTES = 2**21


def _read(path: Path) -> tuple[bytes, ast.Module]:
    """Return a file's text and its syntax tree. Either is empty if it cannot be had."""
    text = b""
    try:
        text = read_bytes(path, _MOST_BYTES)
        return text, ast.parse(text)
    except (InputError, SyntaxError, ValueError):
        return text, ast.Module([], [])


def _methods(tree: ast.Module) -> dict[str, dict[str, ast.FunctionDef]]:
    classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
    return {node.name: {each.name: each for each in nodes_in(node, ast.FunctionDef)} for node in classes}


def _steps_a_world(tree: ast.Module) -> bool:
    return "step" in map(last_name, nodes_in(tree, ast.Call))


def _runs_something(statement: ast.stmt) -> bool:
    is_a_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return is_a_call or isinstance(statement, ast.For | ast.While | ast.If)


def holds_an_agent(name: str) -> bool:
    """Tell an agent class from a script. A file that runs by itself is an agent only if `learn` has rl-tui's form."""
    if not is_python_file(name):
        return False
    path, class_name = split_file_name(name)
    text, tree = _read(path)
    if class_name:  # as in `agents.py:Sarsa`
        return True
    if not tree.body:  # a syntax error leaves only the text to go by
        return b"def learn(" in text and b".step(" not in text
    classes = _methods(tree).values()
    signatures = [
        tuple(each.arg for each in methods["learn"].args.args[1:]) for methods in classes if "learn" in methods
    ]
    is_a_script = _steps_a_world(tree) or any(map(_runs_something, tree.body))
    has_an_agent = any({"learn", "act"} & methods.keys() for methods in classes)
    return SIGNATURES["learn"] in signatures or (has_an_agent and not is_a_script)


def holds_only_a_world(name: str) -> bool:
    """Tell whether a class with `reset` and `step` is named, or stands in a file that does no learning of its own."""
    path, class_name = split_file_name(name)
    _, tree = _read(path)
    classes = _methods(tree)
    worlds = [each for each, methods in classes.items() if {"reset", "step"} <= methods.keys()]
    if class_name or not worlds:
        return class_name in worlds
    stored = [value_of(each) for each in statements_in(tree) if containers_written(each)]
    # `Q[s, a] = old + step` or `Q[s, a] = new` may be an update, where `grid[0][0] = "S"` only builds the world.
    has_an_update = _steps_a_world(tree) and any(isinstance(each, ast.BinOp | ast.Name) for each in stored)
    return not has_an_update and not any("learn" in methods for methods in classes.values())
