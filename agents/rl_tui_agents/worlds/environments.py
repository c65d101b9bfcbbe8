"""Any Gymnasium environment with discrete observations and actions, as a world."""

import ast
import json
import re
import string
import sys
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id

from rl_tui_agents.basics import InputError
from rl_tui_agents.worlds.live import is_replayable
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.tables import is_faithful, read_model
from rl_tui_agents.worlds.world import CLIFF, LAKE, OTHER, World

MOST_PAIRS = 100_000
MOST_STEPS = 10_000
_STEP_CAP = 200  # for an environment that has no limit of its own
_ACTION_NAMES = string.digits + string.ascii_uppercase

# By the name of the environment's class.
_ARROWS = {"FrozenLakeEnv": "←↓→↑", "CliffWalkingEnv": "↑→↓←", "TaxiEnv": "↓↑→←PD", "BlackjackEnv": "SH"}
_CLIFF_ROWS = ("F" * 12,) * 3 + ("S" + "C" * 10 + "G",)


def read_arguments(given: object) -> str:
    """From a dictionary, JSON or `name=value,name=value`, to JSON."""
    arguments, text = given, str(given).strip()
    if isinstance(given, str) and text.startswith("{"):
        arguments = _literal(text)
    elif isinstance(given, str):
        pairs = [pair.partition("=") for pair in re.split(r"[,\s]\s*(?=\w+=)", text)]
        arguments = (
            {name: _literal(value) for name, _, value in pairs} if all(pair[1] for pair in pairs) else None
        )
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


def _open(env_id: str, arguments: dict[str, Any], max_steps: int | None = None) -> Any:
    if ":" in env_id and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # as `python -m` would find it
    with warnings.catch_warnings(action="ignore"):
        env = gymnasium.make(env_id, max_steps, disable_env_checker=True, **arguments)
    if "ansi" in env.metadata.get("render_modes", ()):
        env.unwrapped.render_mode = "ansi"
    return env


@lru_cache(maxsize=8)
def make_world(env_id: str, arguments: str | None, max_steps: int | None) -> World:
    try:
        return _make_world(env_id, json.loads(arguments or "{}"), max_steps)
    except (gymnasium.error.DeprecatedEnv, gymnasium.error.VersionNotFound):
        namespace, name, _ = parse_env_id(env_id.rpartition(":")[2])
        successor = get_env_id(namespace, name, find_highest_version(namespace, name))
        raise InputError(f"{env_id} is not a current version; use {successor}") from None
    except (Exception, SystemExit) as error:  # it is the environment's own code, which may raise anything
        kind = "" if isinstance(error, InputError | gymnasium.error.Error) else f"{type(error).__name__}: "
        cause = " ".join(str(error).partition(" was raised from the environment creator")[0].split())
        raise InputError(f"cannot use {env_id}: {kind}{cause}") from error


def _is_plain(env: Any) -> bool:
    """Any other wrapper could change what the table says, however rarely."""
    while isinstance(env, gymnasium.Wrapper):
        if type(env).__name__ not in (
            "TimeLimit",
            "OrderEnforcing",
            "PassiveEnvChecker",
            "RecordEpisodeStatistics",
        ):
            return False
        env = env.env
    return isinstance(env.observation_space, gymnasium.spaces.Discrete)


def _make_world(env_id: str, arguments: dict[str, Any], max_steps: int | None) -> World:
    env = _open(env_id, arguments)
    n_states, actions = Numbering(env.observation_space).size, env.action_space
    if not isinstance(actions, gymnasium.spaces.Discrete):
        raise InputError(
            f"its actions are not discrete ({type(actions).__name__}), and a table needs a column for each"
        )
    n_actions = int(actions.n)
    if n_actions > len(_ACTION_NAMES) or n_states * n_actions > MOST_PAIRS:
        size = f"{n_states:,} states and {n_actions:,} actions"
        raise InputError(
            f"it has {size}; the limits are {MOST_PAIRS:,} pairs and {len(_ACTION_NAMES)} actions"
        )

    max_steps = max_steps or min(env.spec.max_episode_steps or _STEP_CAP, MOST_STEPS)
    opener, inner = partial(_open, env_id, arguments, max_steps), env.unwrapped
    arrows = _ARROWS.get(type(inner).__name__, "")
    arrows = arrows if len(arrows) == n_actions else _ACTION_NAMES[:n_actions]
    world = World(
        env.spec.id, OTHER, n_states, arrows, max_steps, open_env=opener, arguments=json.dumps(arguments)
    )

    kind, rows = OTHER, tuple[str, ...]()
    if type(inner).__name__ == "FrozenLakeEnv":
        kind, rows = LAKE, tuple(re.sub("[^SHG]", "F", row.tobytes().decode()) for row in inner.desc)
    elif type(inner).__name__ == "CliffWalkingEnv":
        kind, rows = CLIFF, _CLIFF_ROWS
    with suppress(AttributeError, LookupError, TypeError, OverflowError):  # it has no table that can be read
        model = read_model(inner, n_states, n_actions, max_steps, rows)
        if _is_plain(env) and is_faithful(model, opener()):
            return replace(world, kind=kind, rows=rows, known=model)
    return replace(world, is_replayable=is_replayable(world))
