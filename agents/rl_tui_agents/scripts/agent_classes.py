"""An agent class gets the findings of a script, by being run in a plain loop that is known to be right."""

import ast
from contextlib import suppress
from pathlib import Path

from rl_tui_agents.basics import InputError
from rl_tui_agents.files import read_bytes
from rl_tui_agents.scripts.sources import Script
from rl_tui_agents.scripts.tracer.flow import Flow
from rl_tui_agents.scripts.tracer.names import identifier
from rl_tui_agents.scripts.tracer.roles import Roles
from rl_tui_agents.user_code.agent_files import SIGNATURES, is_python_file, split_file_name

# Unequal first values make every update tell, and the short limit gives time-outs.
_LOOP = """
import importlib

import gymnasium
import numpy as np

env = gymnasium.make("FrozenLake-v1", max_episode_steps=12)
env.reset(seed=0)
agent = getattr(importlib.import_module({module!r}), {name!r})(16, 4, 0.9, np.random.default_rng(0))
first = np.random.default_rng(1).random((16, 4))
np.copyto(agent.q, first, casting="unsafe") if isinstance(agent.q, np.ndarray) else None
for episode in range(400):
    epsilon = 0.45 - episode / 1000
    state, _ = env.reset()
    action = agent.act(state, epsilon)
    while True:
        next_state, reward, terminated, truncated, _ = env.step(action)
        next_action = agent.act(next_state, epsilon)
        agent.learn(state, action, reward, next_state, next_action, terminated, truncated, 0.5)
        if terminated or truncated:
            break
        state, action = next_state, next_action
"""


def _tree_of(path: Path) -> ast.Module | None:
    with suppress(InputError, SyntaxError, ValueError):
        return ast.parse(read_bytes(path, 2**21))
    return None


def _methods(node: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}


def holds_an_agent(name: str) -> bool:
    """Else it is a script. One with a loop of its own is an agent only if its `learn` has just rl-tui's form."""
    if not is_python_file(name):
        return False
    path, class_name = split_file_name(name)
    if class_name or not (tree := _tree_of(path)):
        return bool(class_name) or _looks_like_an_agent(path)
    classes = [_methods(node) for node in tree.body if isinstance(node, ast.ClassDef)]
    parameters = [[each.arg for each in methods["learn"].args.args[1:]] for methods in classes if "learn" in methods]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    runs_by_itself = any(
        isinstance(node, ast.For | ast.While | ast.If)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call))
        for node in tree.body
    )
    is_a_script = any(identifier(call) == "step" for call in calls) or not classes
    is_a_script |= runs_by_itself and not any("act" in methods for methods in classes)
    return list(SIGNATURES["learn"]) in parameters or not is_a_script


def holds_only_a_world(name: str) -> bool:
    """A class with reset and step, in a file that does no learning of its own, or one that is named."""
    path, class_name = split_file_name(name)
    tree = _tree_of(path)
    classes = {node.name: _methods(node) for node in tree.body if isinstance(node, ast.ClassDef)} if tree else {}
    worlds = [each for each, methods in classes.items() if {"reset", "step"} <= methods.keys()]
    if class_name or not (tree and worlds):
        return class_name in worlds
    return not Roles(Flow(tree)).tables and not any("learn" in methods for methods in classes.values())


def _looks_like_an_agent(path: Path) -> bool:
    """For a file that does not parse."""
    with suppress(InputError):
        text = read_bytes(path, 2**21)
        return b"class " in text and b".step(" not in text
    return True


def loop_around(name: str) -> Script | None:
    path, class_name = split_file_name(name)
    tree = _tree_of(path)
    classes = (
        [node.name for node in tree.body if isinstance(node, ast.ClassDef) and "learn" in _methods(node)]
        if tree
        else []
    )
    if not (class_name or classes) or "." in path.stem or path.suffix != ".py":
        return None
    return Script(
        path.with_name("rl-tui's loop.py"), _LOOP.format(module=path.stem, name=class_name or classes[-1]), []
    )
