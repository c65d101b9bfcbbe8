"""Describing a script's world for the record: its name, its sizes, and its table of transitions if it has one."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .log import Log

# These wrappers change no state, action or reward.
_PLAIN_WRAPPERS = (
    "TimeLimit",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "Monitor",
    "RecordVideo",
    "_NewAnswers",
)
_MOST_PAIRS = 100_000


def has_drawn(world: Any, seed: int) -> bool:
    """Tell whether a Gymnasium environment has used its generator since it was seeded."""
    with suppress(Exception):
        generator = world.unwrapped._np_random
        return bool(generator.bit_generator.state != type(generator.bit_generator)(seed).state)
    return False


def number_of_world(log: Log, world: Any, is_told_state: bool) -> int:
    """Return a world's number in the record. Worlds that are made alike are one."""
    entry = {**_describe(world), "is_told_state": is_told_state}
    known = log.described["worlds"]
    return known.index(entry) if entry in known else log.describe("worlds", entry)


def _describe(world: Any) -> dict[str, Any]:
    inner = getattr(world, "unwrapped", world)
    name = getattr(getattr(inner, "spec", None), "id", None) or getattr(inner, "__name__", type(inner).__name__)
    entry = {"name": str(name), "class": type(inner).__name__, "is_gymnasium": hasattr(world, "unwrapped")}
    with suppress(Exception):  # it is the script's own object, which may hold anything
        entry["actions"] = int(world.action_space.n)
        entry["states"] = int(world.observation_space.n)
    with suppress(Exception):
        entry.update(_tables_of(world, inner))
    return entry


def _tables_of(world: Any, inner: Any) -> dict[str, Any]:
    """Return a world's transitions, starts and map, or nothing if a wrapper may have changed them."""
    limit = None
    while world is not inner:
        if type(world).__name__ not in _PLAIN_WRAPPERS:
            return {}
        limit = limit or vars(world).get("_max_episode_steps")
        world = world.env
    if len(inner.P) * len(inner.P[0]) > _MOST_PAIRS or getattr(inner, "fickle_passenger", False):  # not in Taxi's P
        return {}
    outcomes = [
        [
            [[float(p), int(s), float(r), bool(end)] for p, s, r, end in inner.P[state][action]]
            for action in range(len(inner.P[0]))
        ]
        for state in range(len(inner.P))
    ]
    starts = inner.initial_state_distrib if hasattr(inner, "initial_state_distrib") else inner.isd
    found = {"P": outcomes, "initial_state_distrib": list(map(float, starts)), "max_steps": limit and int(limit)}
    if hasattr(inner, "desc"):
        found["desc"] = inner.desc.astype("U1").tolist()
    if hasattr(inner, "_cliff"):
        found["_cliff"] = inner._cliff.tolist()
    return found
