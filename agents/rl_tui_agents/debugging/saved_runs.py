"""Saving runs with their history, and opening them again. docs/saved-runs.md describes the format."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.algorithms.acting import CHOICES
from rl_tui_agents.debugging.archive import Archive, open_archive, write_archive
from rl_tui_agents.debugging.breakpoints import Breakpoint, parse_breakpoint
from rl_tui_agents.debugging.history import History
from rl_tui_agents.debugging.timeline import ACTION, Change, Timeline
from rl_tui_agents.parsing import real, switch, whole
from rl_tui_agents.training.curve import MARKED_EPISODES
from rl_tui_agents.training.run import Checkpoint, Run
from rl_tui_agents.training.settings import Settings, configure
from rl_tui_agents.training.state import indices_fit

SUFFIX = ".rltui"

_SAVED_CHECKPOINTS, _SAVED_BYTES = 128, 4e6
_counter = whole(0, 2**53)


@dataclass
class Workspace:
    """Every algorithm's runs, and how the user had things set."""

    choices: dict[str, Any]  # the user's own settings, from which further algorithms start
    algo: str
    histories: dict[str, History]
    breakpoints: list[Breakpoint] = field(default_factory=list)
    paused: bool = False
    speed: float | None = None  # None is automatic

    @classmethod
    def fresh(cls, **choices: Any) -> "Workspace":
        settings = configure(**choices)
        return cls(choices, settings.algo, {settings.algo: History(Timeline(Run(settings)))})

    @property
    def timeline(self) -> Timeline:
        return self.histories[self.algo].timeline

    @property
    def has_begun(self) -> bool:
        return any(history.timeline.end or history.shelved for history in self.histories.values())

    def settings_for(self, algo: str) -> Settings:
        if algo in self.histories:
            return self.histories[algo].timeline.run.settings
        return configure(**{**self.choices, "algo": algo})

    def select(self, algo: str) -> None:
        if algo not in self.histories:
            self.histories[algo] = History(Timeline(Run(self.settings_for(algo))))
        self.algo = algo

    def reconfigured(self, changes: dict[str, Any]) -> Run:
        """A new run of the present algorithm. Algorithms that have not started yet get the changes too."""
        run = Run(Settings.of(self.timeline.run.settings.as_dict() | changes))
        self.choices |= changes
        return run

    def copy(self) -> "Workspace":
        """Quick, and safe to save on another thread while this one goes on."""
        histories = {
            algo: History(history.timeline.copy(), [timeline.copy() for timeline in history.shelved])
            for algo, history in self.histories.items()
        }
        return Workspace(
            dict(self.choices), self.algo, histories, list(self.breakpoints), self.paused, self.speed
        )


def save(workspace: Workspace, path: Path) -> None:
    """Raises OSError, and then leaves any older file as it was."""
    arrays: dict[str, NDArray[Any]] = {}
    runs = {
        algo: [
            _encode(timeline, f"{algo}/{index}", arrays)
            for index, timeline in enumerate([history.timeline, *history.shelved])
        ]
        for algo, history in workspace.histories.items()
    }
    manifest = {
        "choices": workspace.choices,
        "algo": workspace.algo,
        "breakpoints": [point.spell(workspace.timeline.run.world) for point in workspace.breakpoints],
        "paused": workspace.paused,
        "speed": "max" if workspace.speed == np.inf else workspace.speed,
        "runs": runs,
    }
    write_archive(path, manifest, arrays)


def _encode(original: Timeline, folder: str, arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    timeline = original.copy()
    timeline.thin(_SAVED_CHECKPOINTS, _SAVED_BYTES)
    run = timeline.run
    # With the present among the checkpoints, opening the file replays nothing.
    by_step = {point.steps: point for point in [*timeline.checkpoints, run.checkpoint()]}
    checkpoints = [by_step[step] for step in sorted(by_step)]
    for name in checkpoints[0].arrays:
        stacked = [point.arrays[name] for point in checkpoints]
        arrays[f"{folder}/{name}"] = np.stack(stacked, dtype=stacked[0].dtype)
    for name, part in run.curve._asdict().items():
        arrays[f"{folder}/curve_{name}"] = part[: timeline.end_points]
    return {
        "settings": run.settings.as_dict(),
        "step": run.steps,
        "end": timeline.end,
        "end_episodes": timeline.end_episodes,
        "budget": timeline.budget,
        "changes": timeline.changes,
        "bookmarks": timeline.bookmarks,
        "generators": [point.generators for point in checkpoints],
    }


def load(path: Path) -> Workspace:
    """Raises InputError for a file that is not a whole saved run."""
    with open_archive(path) as archive:
        manifest, histories = archive.manifest, {}
        for algo, entries in manifest["runs"].items():
            timeline, *shelved = (
                _decode(entry, f"{algo}/{index}", archive) for index, entry in enumerate(entries)
            )
            histories[algo] = History(timeline, shelved)
        configure(**manifest["choices"])
        workspace = Workspace(
            manifest["choices"], manifest["algo"], histories, paused=switch(manifest["paused"])
        )
        world, speed = workspace.timeline.run.world, manifest["speed"]
        workspace.breakpoints = [parse_breakpoint(text, world) for text in manifest["breakpoints"]]
        workspace.speed = np.inf if speed == "max" else speed and real(1)(speed)
        return workspace


def _decode(entry: dict[str, Any], folder: str, archive: Archive) -> Timeline:
    run = Run(Settings.of(entry["settings"]))
    timeline, count = Timeline(run), len(entry["generators"])
    stacks = {
        name: archive.array(f"{folder}/{name}", (count, *like.shape), like.dtype)
        for name, like in timeline.checkpoints[0].arrays.items()
    }
    timeline.checkpoints = [
        Checkpoint({name: stack[index] for name, stack in stacks.items()}, tuple(generators))
        for index, generators in enumerate(entry["generators"])
    ]
    timeline.end, timeline.end_episodes, timeline.budget = (
        _counter(entry[name]) for name in ("end", "end_episodes", "budget")
    )
    timeline.end_points = int(np.searchsorted(MARKED_EPISODES, timeline.end_episodes, side="right"))
    timeline.bookmarks = sorted(map(_counter, entry["bookmarks"]))
    timeline.changes = [Change(_counter(step), kind, value) for step, kind, value in entry["changes"]]
    for name, part in run.curve._asdict().items():
        shape = (timeline.end_points, *part.shape[1:])
        part[: timeline.end_points] = archive.array(f"{folder}/curve_{name}", shape, part.dtype)

    _check(timeline, stacks)
    run.restore({point.steps: point for point in timeline.checkpoints}[entry["step"]])
    return timeline


def _check(timeline: Timeline, stacks: dict[str, NDArray[Any]]) -> None:
    """Compiled code does not check its indices, so nothing out of range may come in from a file."""
    run, progress, log = timeline.run, stacks["progress"], stacks["log"]
    n_states, n_actions = run.q.shape
    ranges = [
        (progress["steps"], 0, timeline.end),
        (progress["episodes"], 0, timeline.end_episodes),
        (progress["episode_steps"], 0, run.world.model.max_steps - 1),
        (
            progress["curve_points"] - np.searchsorted(MARKED_EPISODES, progress["episodes"], side="right"),
            0,
            0,
        ),
        *((part, 0, n_states - 1) for part in (progress["state"], log["state"], log["next_state"])),
        *(
            (part, -1, n_actions - 1)
            for part in (progress["next_action"], log["next_action"], log["read_action"])
        ),
        *((part, 0, n_actions - 1) for part in (log["action"], log["move"])),
        *((part, 0, len(CHOICES) - 1) for part in (progress["next_choice"], log["choice"])),
    ]
    steps, changes = (
        [point.steps for point in timeline.checkpoints],
        [change.step for change in timeline.changes],
    )
    in_order = steps[0] == 0 and all(a < b for a, b in pairwise(steps)) and changes == sorted(changes)
    if not in_order or any(part.min() < low or part.max() > high for part, low, high in ranges):
        raise ValueError("its counters do not fit together")
    for point in timeline.checkpoints:
        run.restore(point)
        if not indices_fit(run.tables):
            raise ValueError("its tables point outside the world")
    for _, kind, value in timeline.changes:
        if kind == ACTION:
            run.check_action(value)
        else:
            run.pin(kind, value)
