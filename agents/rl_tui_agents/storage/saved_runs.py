"""Saving runs with their history, and opening them again. docs/saved-runs.md describes the format."""

import math
from collections.abc import Collection
from contextlib import suppress
from functools import singledispatch
from pathlib import Path

from rl_tui_agents.basics import InputError
from rl_tui_agents.parsing import real, switch
from rl_tui_agents.storage.archive import Archive, Arrays, Manifest, open_archive, write_archive
from rl_tui_agents.storage.older_runs import update_settings
from rl_tui_agents.storage.saved_scripts import contents_of_script, load_script
from rl_tui_agents.storage.saved_timelines import read_timeline, write_timeline
from rl_tui_agents.storage.trust import admit, code_named
from rl_tui_agents.timeline.breakpoints import parse_breakpoint
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.settings import Settings

SUFFIX = ".rltui"


def save(workspace: Workspace, path: Path) -> None:
    """Write the open runs to a file. On an OSError, any older file is left as it was."""
    write_archive(path, *contents_of(workspace))


def contents_of(workspace: Workspace) -> tuple[Manifest, Arrays]:
    """Return the manifest and the arrays that a saved run holds."""
    workspace = workspace.savable()
    manifest, arrays = _contents_of_runs(workspace)
    manifest["breakpoints"] = [point.spell(workspace.timeline.run.world) for point in workspace.fitting_breakpoints]
    manifest["paused"] = workspace.paused
    manifest["speed"] = "max" if workspace.speed == math.inf else workspace.speed
    manifest["view"] = workspace.view
    return manifest, arrays


@singledispatch
def _contents_of_runs(workspace: Workspace) -> tuple[Manifest, Arrays]:
    arrays: Arrays = {}
    runs = {}
    for place, (algo, history) in enumerate(workspace.histories.items()):
        timelines = [history.timeline, *history.shelved]
        runs[algo] = [write_timeline(each, f"{place}/{index}", arrays) for index, each in enumerate(timelines)]
    rivals = [write_timeline(each, f"rivals/{index}", arrays) for index, each in enumerate(workspace.other_agents)]
    manifest = {"choices": workspace.choices, "algo": workspace.algo, "lesson": workspace.lesson}
    return manifest | {"runs": runs, "rivals": rivals}, arrays


_contents_of_runs.register(contents_of_script)


def load(path: Path, trusted: Collection[str] = ()) -> Workspace:
    """Open a saved run. Raise InputError if it is not whole, or would run code that is not `trusted`."""
    with open_archive(path) as archive:
        manifest = admit(_without_script(archive.manifest), trusted)
        workspace = load_script(archive) if "script" in archive.manifest else _load_runs(manifest, archive)
        world = workspace.timeline.run.world
        speed = manifest["speed"]
        workspace.breakpoints = [parse_breakpoint(text, world) for text in manifest["breakpoints"]]
        workspace.paused = switch(manifest["paused"])
        workspace.speed = math.inf if speed == "max" else speed and real(1)(speed)
        workspace.view = manifest.get("view")  # since format 5
        return workspace


def _load_runs(manifest: Manifest, archive: Archive) -> Workspace:
    update_settings(manifest)
    histories = {}
    for place, (algo, entries) in enumerate(manifest["runs"].items()):
        timeline, *shelved = (read_timeline(entry, f"{place}/{index}", archive) for index, entry in enumerate(entries))
        histories[algo] = History(timeline, shelved)
    rivals = [read_timeline(entry, f"rivals/{index}", archive) for index, entry in enumerate(manifest["rivals"])]
    Settings.of(manifest["choices"])  # so that wrong ones are refused now
    lesson = manifest.get("lesson")  # since format 2
    return Workspace(manifest["choices"], manifest["algo"], histories, other_agents=rivals, lesson=lesson)


def _without_script(manifest: Manifest) -> Manifest:
    """Leave out a script's recording. It names Python files, but becomes no settings and can start no process."""
    return {key: value for key, value in manifest.items() if key != "script"}


def summary_of(path: Path) -> str:
    """Return a few words on what a saved run shows, or nothing if it is damaged."""
    with suppress(InputError), open_archive(path) as archive:
        manifest = archive.manifest
        if script := manifest.get("script"):
            return Path(script["path"]).name
        if title := (manifest.get("lesson") or {}).get("title"):
            return str(title)
        entry = manifest["runs"][manifest["algo"]][0]
        settings = entry["settings"][-1]
        world = f"{settings['env']} {settings.get('map') or ''}".strip()[:24]
        return f"{Path(manifest['algo']).name}, {world}, step {entry['step']:,}"
    return ""


def code_in(path: Path) -> list[str]:
    """Return the code that opening a saved run would run. A damaged one names none, and `load` refuses it."""
    with suppress(InputError), open_archive(path) as archive:
        return code_named(_without_script(archive.manifest))
    return []
