"""Which of a script's files go into a saved run. The tracer has read every module of its own that it imported."""

import ast
from typing import Any
from weakref import WeakKeyDictionary

from rl_tui_agents.scripts.trace import Batch, Trace, named
from rl_tui_agents.storage.trust import file_name_in

Described = dict[str, list[Any]]

_NOT_SOURCE_TEXT = ("tree", "adds_to", "sign", "hint", "accessor")  # the tracer's own words
_LOWEST_DISCOUNT = 0.3
_sites_by_batch: WeakKeyDictionary[Batch, set[int]] = WeakKeyDictionary()


def described_for_saving(trace: Trace, batches: list[Batch], is_for_viewers: bool) -> Described:
    """Return what the tracer has described, without the text of files that must stay on this machine.

    A user's own save keeps the script, and the modules that step, choose or update. Viewers get only the script.
    """
    described = {kind: list(entries) for kind, entries in list(trace.described.items())}
    files = described["files"]
    if len(files) == 1:
        return described
    sites = described.get("sites", [])
    used = set[int]().union(*map(_sites_used_in, batches))
    taking_part = {sites[number]["file"] for number in used}
    kept = {number for number, file in enumerate(files) if file["path"] == str(trace.script.path)}
    if not is_for_viewers:
        kept |= taking_part

    for number, file in enumerate(files):
        if number in taking_part - kept:
            files[number] = {"path": f"modules/{file_name_in(file['path'])}", "text": "", "is_withheld": True}
        elif number not in kept:
            files[number] = {"path": "a module", "text": _discounts_in(file["text"])}

    # An update cannot be played back without its formula, which is on the screen at every step.
    updates = {number for number in used if "formula" in sites[number]}
    formulas = described.get("formulas", [])
    needed = _with_their_sources({sites[number]["formula"] for number in updates}, formulas)
    for entries, whole in ((sites, updates), (formulas, needed)):
        for number, entry in enumerate(entries):
            if entry["file"] not in kept and number not in whole:
                entries[number] = _without_source_text(entry)
    return described


def withheld_files(trace: Trace) -> list[str]:
    """Return the names of the modules that take part in the learning, but whose text was not handed out."""
    return [file_name_in(file["path"]) for file in trace.described["files"] if file.get("is_withheld")]


def _sites_used_in(batch: Batch) -> set[int]:
    if batch not in _sites_by_batch:
        logs = batch.unpack()
        steps = named(logs, "steps")
        seeds = named(logs, "seeds")
        if batch.first_step == 0:  # to set a seed beforehand is not to take part
            seeds = seeds[seeds["tick"] > steps["tick"].min(initial=float("inf"))]
        columns = [steps["site"], steps["choice"], seeds["site"]]
        columns += [named(logs, kind)["site"] for kind in ("writes", "resets", "renewals")]
        _sites_by_batch[batch] = {int(site) for column in columns for site in set(column.tolist()) if site >= 0}
    return _sites_by_batch[batch]


def _with_their_sources(numbers: set[int], formulas: list[Any]) -> set[int]:
    sources = {source for number in numbers for part in formulas[number]["parts"] for source in part["sources"]}
    return numbers if sources <= numbers else _with_their_sources(numbers | sources, formulas)


def _without_source_text(entry: Any) -> Any:
    if isinstance(entry, dict):
        return {key: value if key in _NOT_SOURCE_TEXT else _without_source_text(value) for key, value in entry.items()}
    if isinstance(entry, list):
        return [_without_source_text(item) for item in entry]
    return "" if isinstance(entry, str) else entry


def _discounts_in(text: str) -> str:
    """Return empty lines, and then the bare numbers that could be γ, which the checks of returns try in turn."""
    numbers = {
        node.value
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Constant) and isinstance(node.value, float) and _LOWEST_DISCOUNT <= node.value < 1
    }
    return "\n" * (text.count("\n") + 1) + ", ".join(map(str, sorted(numbers))) if numbers else ""
