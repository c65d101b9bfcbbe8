"""Saving the recording of a script, and opening it again. None of the script's code runs for that."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from rl_tui_agents.parsing import whole
from rl_tui_agents.playback.run_summary import summary_of
from rl_tui_agents.playback.script_workspace import ScriptWorkspace
from rl_tui_agents.recording.excerpts import training_runs
from rl_tui_agents.recording.recording import Batch, Recording, TableHistory
from rl_tui_agents.recording.sources import Script
from rl_tui_agents.storage.archive import Archive, Arrays, Manifest, read_count
from rl_tui_agents.storage.older_scripts import bring_up_to_date
from rl_tui_agents.storage.script_files import described_for_saving

_MOST_NUMBERS = 2**23  # in one batch


def contents_of_script(workspace: ScriptWorkspace) -> tuple[Manifest, Arrays]:
    """Return the manifest and the arrays that a saved recording holds."""
    # The script may be running on meanwhile, so its batches are taken first: all that they name is known by then.
    recording = workspace.recording
    ending = recording.ending or {"kind": "stopped"}
    batches = list(recording.batches)
    tables = [
        {
            "first": list(dict(table.first).items()),
            "latest": list(dict(table.latest).items()),
            "last_step": table.last_step,
            "partners": sorted(table.partners),
        }
        for table in list(recording.tables)
    ]
    script = {
        "path": str(recording.script.path),
        "text": recording.script.text,
        "cells": recording.script.cells,
        "described": described_for_saving(recording, is_for_viewers=False),
        "tables": tables,
        "observed": [[world, sorted(keys)] for world, keys in list(recording.observed.items())],
        "printed": list(recording.printed.copy()),
        "ending": ending,
        "batches": [[batch.steps, batch.shapes, len(batch.packed), batch.gap] for batch in batches],
    }
    manifest = {
        "script": script,
        "run": int(workspace.algo),
        "step": workspace.timeline.present_step,
        "bookmarks": workspace.timeline.bookmarks,
    }
    arrays = {f"batches/{place}": np.frombuffer(batch.packed, np.uint8) for place, batch in enumerate(batches)}
    return manifest, arrays


def load_script(archive: Archive) -> ScriptWorkspace:
    manifest = archive.manifest
    recording = _recording_in(archive, manifest["script"])
    if manifest["version"] < 5:
        bring_up_to_date(recording)
    workspace = ScriptWorkspace.of([summary_of(recording, span) for span in training_runs(recording)])
    workspace.select(str(whole(1, len(workspace.summaries))(manifest["run"])))
    workspace.timeline.to_replay = min(read_count(manifest["step"]), workspace.run.horizon)
    workspace.timeline.bookmarks = sorted(map(read_count, manifest["bookmarks"]))
    return workspace


def _recording_in(archive: Archive, saved: dict[str, Any]) -> Recording:
    cells = [(int(line), int(cell)) for line, cell in saved["cells"]]
    recording = Recording(Script(Path(saved["path"]), str(saved["text"]), cells), "python")
    recording.described.update(saved["described"])
    recording.tables = [
        TableHistory(dict(each["first"]), dict(each["latest"]), int(each["last_step"]), set(each.get("partners", ())))
        for each in saved["tables"]
    ]
    recording.observed.update((world, set(keys)) for world, keys in saved["observed"])
    recording.printed += [(int(step), str(text)) for step, text in saved["printed"]]
    recording.end(dict(saved["ending"]))
    for place, (steps, shapes, size, gap) in enumerate(saved["batches"]):
        if sum(map(math.prod, shapes.values())) > _MOST_NUMBERS:
            raise ValueError("a batch is too large")
        packed = archive.array(f"batches/{place}", np.zeros((), np.uint8), size).tobytes()
        recording.batches.append(Batch(recording.steps, read_count(steps), shapes, packed, gap and tuple(gap)))
        recording.steps += steps
        recording.size += size
    return recording
