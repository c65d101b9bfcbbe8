"""The lines of a script around its update, with the values that they worked out at one step."""

import math
from typing import Any

from rl_tui_agents.explain.terms import Sheet
from rl_tui_agents.playback.explaining import shortened
from rl_tui_agents.playback.script_workspace import ScriptWorkspace
from rl_tui_agents.playback.step_batches import StepBatch
from rl_tui_agents.recording.recording import Recording

Where = dict[str, Any]  # a statement, or the script's ending, with its file and line

_LINES_BEFORE = 7
_LINES_AFTER = 3


def source_sheet(workspace: ScriptWorkspace) -> Sheet:
    """Return the lines around the present step's update, or around the line at which the script crashed."""
    recording = workspace.recording
    run = workspace.run
    if workspace.is_finished and "line" in recording.ending:
        return _listing(recording, recording.ending, {}, run.steps)
    if found := run.place_of(run.steps):
        batch, place = found
        if (write := batch.main_write(place)) is not None:
            return _listing(recording, batch.site_of(write), _values_by_line(batch, write), run.steps)
    sites = recording.described["sites"]
    first_update = next((site for site in sites if "formula" in site), sites[0])
    return _listing(recording, first_update, {}, run.steps)


def _values_by_line(batch: StepBatch, write: int) -> dict[int, list[str]]:
    """Return the values that went into a write, under the number of the line that worked them out."""
    described = batch.summary.recording.described
    site = batch.site_of(write)
    if "formula" not in site:
        return {}
    site_number = int(batch.excerpt.writes["site"][write])
    earlier = [number for each in described["sources"] if each["site"] == site_number for number in each["formulas"]]
    values: dict[int, list[str]] = {}
    for number in dict.fromkeys([*earlier, site["formula"]]):
        formula = described["formulas"][number]
        for part, value in batch.parts_at(write, number):
            if formula["file"] == site["file"] and not math.isnan(value):
                values.setdefault(formula["line"], []).append(f"{shortened(part['text'])} is {value:.5g}")
    return values


def _listing(recording: Recording, where: Where, values: dict[int, list[str]], steps: int) -> Sheet:
    place = recording.place(where)
    title = f"Step {steps:,}. {place.file or recording.script.path.name}, around {place._replace(file='')}."
    lines = recording.described["files"][where["file"]]["text"].expandtabs(4).split("\n")
    if not any(lines[where["line"] - 1 : where["line"]]):
        return Sheet(f"{title} Its text is not in this saved run.", ("", ""), [], is_text=True)
    shown: set[int] = set()
    for line in (*values, where["line"]):
        shown.update(range(max(1, line - _LINES_BEFORE), min(len(lines), line + _LINES_AFTER) + 1))
    rows = []
    for number in sorted(shown):
        mark = "›" if number == where["line"] else ""
        rows.append((f"{mark}{recording.place(where, number).line}", lines[number - 1]))
        rows += [("", f"        = {text}") for text in dict.fromkeys(values.get(number, ()))]
    return Sheet(title, ("", ""), rows, is_text=True)
