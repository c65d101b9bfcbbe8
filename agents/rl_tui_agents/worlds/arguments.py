"""The keyword arguments of an environment, as people type them."""

import ast
import json
import re
from contextlib import suppress

from rl_tui_agents.basics import InputError


def read_arguments(given: object) -> str:
    """From a dictionary, JSON or `name=value,name=value`, to JSON."""
    arguments = given
    text = str(given).strip()
    if isinstance(given, str) and text.startswith("{"):
        arguments = _literal(text)
    elif isinstance(given, str):
        pairs = [pair.partition("=") for pair in re.split(r"[,\s]\s*(?=\w+=)", text)]
        arguments = {name: _literal(value) for name, _, value in pairs} if all(pair[1] for pair in pairs) else None
    if not isinstance(arguments, dict):
        raise InputError(f"must be like is_rainy=True, or a JSON object, not {text!r}")
    for name in arguments.keys() & {"render_mode", "max_episode_steps", "id", "disable_env_checker"}:
        raise InputError(f"cannot set {name}{'; use --max-steps' if 'steps' in name else ''}")
    try:
        return json.dumps(arguments, sort_keys=True)
    except TypeError:
        raise InputError("may hold only numbers, text, booleans, lists and dictionaries") from None


def _literal(text: str) -> object:
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError):
            return read(text.strip())
    return {"yes": True, "on": True, "no": False, "off": False}.get(text.strip().lower(), text.strip())
