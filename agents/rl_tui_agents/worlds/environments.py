"""Any Gymnasium environment with discrete observations and actions, as a world."""

import ast
import copy
import importlib
import json
import re
import sys
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.envs.registration import find_highest_version, get_env_id, parse_env_id

from rl_tui_agents.basics import InputError
from rl_tui_agents.experience.steps import Outcome
from rl_tui_agents.user_code.blame import UserCodeError, blame
from rl_tui_agents.user_code.calls import Call
from rl_tui_agents.user_code.file_guard import guard_files
from rl_tui_agents.user_code.randomness import fixed_chance
from rl_tui_agents.worlds.live import LiveEnv, play_at_random
from rl_tui_agents.worlds.models import UnusableTable, is_faithful, read_model, with_true_moves
from rl_tui_agents.worlds.recognition import ACTION_SYMBOLS, grid_fits, with_claimed_grid, with_names
from rl_tui_agents.worlds.spaces import Numbering
from rl_tui_agents.worlds.world import Action, World

MOST_PAIRS = 100_000
MOST_STEPS = 10_000
_STEP_CAP = 200  # for an environment that has no limit of its own

_PROBE_STEPS = 1000
_PROBED_ENVIRONMENTS = 5  # two can draw the same layout by luck
# Any other wrapper could change what the table says, however rarely.
_PLAIN_WRAPPERS = (
    wrappers.TimeLimit,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
)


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


def _open(env_id: str, arguments: dict[str, Any], max_steps: int | None = None) -> Any:
    """An environment that draws its layout as it is made gets the same one every time."""
    with warnings.catch_warnings(action="ignore"), fixed_chance():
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
    except UserCodeError:
        raise
    except (InputError, gymnasium.error.Error) as error:
        raise InputError(f"cannot use {env_id}: {' '.join(str(error).split())}") from error
    except (Exception, SystemExit) as error:  # it is the environment's own code, which may raise anything
        is_reworded = " was raised from the environment creator" in str(error)  # by gymnasium.make
        original = error.__context__ if is_reworded and error.__context__ else error
        raise blame(original, f"cannot use {env_id}", "making it", UserCodeError) from error


def _make_world(env_id: str, arguments: dict[str, Any], max_steps: int | None) -> World:
    if ":" in env_id:
        _import(env_id.partition(":")[0])
    with Call(env_id, may_write=True):  # later ones can read what this first one writes
        env = _open(env_id, arguments)
    n_states, n_actions = _size_of(env)
    max_steps = max_steps or min(env.spec.max_episode_steps or _STEP_CAP, MOST_STEPS)
    opener = partial(_open, env_id, arguments, max_steps)
    actions = tuple(Action(ACTION_SYMBOLS[action], str(action)) for action in range(n_actions))
    world = World(env.spec.id, n_states, actions, max_steps, open_env=opener, arguments=json.dumps(arguments))
    world = with_names(world, env.unwrapped)
    if tabled := _with_model(world, env):
        return tabled

    repeats, is_made_alike = _probe(world)
    if repeats and not is_made_alike:
        # Its layout comes from a source that cannot be seeded. Copies share it, but no later launch will.
        env = LiveEnv(world).env
        world = replace(world, open_env=partial(copy.deepcopy, env))
    world = replace(world, is_replayable=repeats and is_made_alike)
    return _with_model(world, env) or _with_grid(world, env)


def _import(module: str) -> None:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # as `python -m` would find it
    guard_files()
    with Call(module, may_write=True):
        importlib.import_module(module)


def _size_of(env: Any) -> tuple[int, int]:
    n_states = Numbering(env.observation_space).size
    if not isinstance(env.action_space, gymnasium.spaces.Discrete):
        kind = type(env.action_space).__name__
        raise InputError(f"its actions are not discrete ({kind}), and a table needs a column for each")
    n_actions = int(env.action_space.n)
    if n_actions > len(ACTION_SYMBOLS) or n_states * n_actions > MOST_PAIRS:
        size = f"{n_states:,} states and {n_actions:,} actions"
        raise InputError(f"it has {size}; the limits are {MOST_PAIRS:,} pairs and {len(ACTION_SYMBOLS)} actions")
    return n_states, n_actions


def _is_plain(env: Any) -> bool:
    while isinstance(env, gymnasium.Wrapper):
        if type(env) not in _PLAIN_WRAPPERS:
            return False
        env = env.env
    return isinstance(env.observation_space, gymnasium.spaces.Discrete)


def _with_model(world: World, env: Any) -> World | None:
    """None unless the environment has a table that its `step` follows."""
    claimed = with_claimed_grid(world, env.unwrapped)
    try:
        model = read_model(env.unwrapped, claimed)
    except UnusableTable:
        return None
    twin = LiveEnv(world).env
    with Call(world.title, may_write=False):
        if not (_is_plain(env) and is_faithful(model, twin)):
            return None
    if not claimed.grid:
        return replace(world, exact_model=model)
    steps = [
        (at[0], at[1], model.next_state[at], model.terminated[at], model.probability[at])
        for at in map(tuple, np.argwhere(model.probability > 0).tolist())
        if claimed.can_act_in(at[0])
    ]
    if not grid_fits(claimed.grid, claimed.symbols, steps):
        return replace(world, exact_model=read_model(env.unwrapped, world))
    return replace(claimed, exact_model=with_true_moves(model, claimed.grid, claimed.symbols))


def _with_grid(world: World, env: Any) -> World:
    """For a world without tables, whose grid is judged by random play."""
    claimed = with_claimed_grid(world, env.unwrapped)
    if not claimed.grid:
        return world
    steps = [  # without a grid, an outcome's move is the action
        (before.next_state, after.move, after.next_state, after.terminated, 1.0)
        for episode in _some_episodes(LiveEnv(world))
        for before, after in pairwise(episode)
    ]
    return claimed if grid_fits(claimed.grid, claimed.symbols, steps) else world


def _some_episodes(live: LiveEnv) -> list[list[Outcome]]:
    episodes: list[list[Outcome]] = []
    while sum(map(len, episodes)) < _PROBE_STEPS or len(episodes) < 3:
        episodes.append(play_at_random(live, seed=len(episodes)))
    return episodes


def _probe(world: World) -> tuple[bool, bool]:
    """Whether episodes depend on their seed and actions alone, and whether other environments agree."""
    first, *others = (LiveEnv(world) for _ in range(_PROBED_ENVIRONMENTS))
    episodes = _some_episodes(first)

    def plays_the_same(live: LiveEnv) -> bool:
        return all(play_at_random(live, seed) == episodes[seed] for seed in reversed(range(len(episodes))))

    grids = {with_claimed_grid(world, live.env.unwrapped).grid for live in (first, *others)}
    return plays_the_same(first), len(grids) == 1 and all(map(plays_the_same, others))
