"""Bringing up to date a script's recording of format 3 or 4.

Those hold the value of each part of an update, but not which cells were read. So the early updates are worked through
again. One that reads neither the highest value nor that of the next action is left out, and so gets no verdict.
"""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.recording.recording import Batch, Recording, named
from rl_tui_agents.tracer.log import UNKNOWN

Parts = tuple[Any, ...]
Terms = list[tuple[dict[str, Any], float, float]]  # each part that reads the table, with its value and its weight

_STEPS_WORKED_THROUGH = 10_000  # of each table
_TABLES_WORKED_THROUGH = 8
_DEEPEST_SOURCE = 6  # `G = r + gamma * G` feeds itself


def bring_up_to_date(recording: Recording) -> None:
    described = recording.described
    for number, site in enumerate(described["sites"]):
        site["seeds_a_world"] = bool(re.search(r"reset\(|env\w*\.seed", site.get("text", "")))
        if "explores_below" in site:
            site.update(is_true_below=site["explores_below"], draws_first=True)
        if "formula" in site:
            formulas = _with_sources(site["formula"], described["formulas"])
            described["sources"].append({"site": number, "formulas": formulas, "first": number})
    for number, entry in enumerate(described["tables"][1:], start=1):  # tables that took turns were one run
        if entry["first_step"] <= recording.tables[number - 1].last_step:
            recording.tables[number].partners = {number - 1}
    starts = [entry["first_step"] for entry in described["tables"][:_TABLES_WORKED_THROUGH]]
    rebuilder = _Rebuilder(recording)
    for place, batch in enumerate(recording.batches):
        is_early = any(-batch.steps < batch.first_step - start < _STEPS_WORKED_THROUGH for start in starts)
        if is_early and not batch.gap:
            recording.batches[place] = Batch.of(batch.first_step, batch.steps, rebuilder.with_terms(batch.unpack()))


def _with_sources(number: int, formulas: list[Any], depth: int = 0) -> list[int]:
    """Return a formula's number, after those of the formulas that feed it, as `target = ...` feeds an update."""
    sources = [source for part in formulas[number]["parts"] for source in part["sources"] if depth < _DEEPEST_SOURCE]
    feeding = [each for source in sources for each in _with_sources(source, formulas, depth + 1)]
    return list(dict.fromkeys([*feeding, number]))


class _Rebuilder:
    """A reader of old batches, which follows the tables through them and adds the terms of each update."""

    def __init__(self, recording: Recording) -> None:
        self._described = recording.described
        self._keys = [tuple(key) for key in recording.described["keys"]]
        self._key_numbers = {key: number for number, key in enumerate(self._keys)}
        self._places: dict[tuple[int, int, int], int] = {}
        self._logs: dict[str, Floats] = {}
        self._values: dict[Parts, dict[int, float]] = defaultdict(dict)  # by state: the values of its cells

    def with_terms(self, logs: dict[str, Floats]) -> dict[str, Floats]:
        """Return the logs with rows of "updates" and "terms" added. `tracer.log.COLUMNS` names their fields."""
        self._logs = logs
        steps = named(logs, "steps")
        rows: dict[str, list[Parts]] = {"updates": [], "terms": []}
        for tick, number, table, cell, old, new in named(logs, "writes").tolist():
            site = self._described["sites"][int(number)]
            if cell == UNKNOWN:
                continue
            at = max(0, int(np.searchsorted(steps["tick"], tick)) - 1)
            value, terms, made_at = self._formula(site["formula"], tick)
            if site["sign"]:  # `Q[s, a] += x` is worked out as `Q[s, a] + x`
                own = [({"text": site["target"], **site}, old, 1.0)]
                value, terms = _combined(site["sign"], (old, own), (value, terms))
            keys = [self._key_read(part, read, site, int(cell), steps[at : at + 2]) for part, read, _ in terms]
            if UNKNOWN not in keys and "[" in site["target"]:  # not `Q += …`
                picks = any(_is_a_maximum(part) for part, _, _ in terms)
                rows["updates"].append((tick, value, made_at, picks, True, math.nan))
                for key, (part, read, weight) in zip(keys, terms, strict=True):
                    places = [self._site_number(part)] * 3  # picked_at, named_at and added_at
                    rows["terms"].append((tick, table, key, not _is_a_maximum(part), weight, read, tick, *places))
            self._values[self._keys[int(cell)][:-1]][int(cell)] = new
        return logs | {name: np.array(each, float) for name, each in rows.items() if each}

    def _key_read(self, part: dict[str, Any], value: float, site: dict[str, Any], cell: int, steps: Any) -> int:
        """Return the key of the cell or the row that a part has read. `steps` are its own step and the next."""
        if part["text"] == site["target"]:
            return cell
        if steps[0]["next_state"] == UNKNOWN:
            return UNKNOWN
        reached = self._keys[int(steps[0]["next_state"])]
        if not _is_a_maximum(part):  # it may be SARSA's `Q[s2, a2]`, if that cell held this value
            key = self._key_numbers.get((*reached, *self._keys[int(steps[-1]["action"])]), UNKNOWN)
            return key if self._values[reached].get(key, 0) == value and not steps[-1]["is_first"] else UNKNOWN
        # In an update of `Q[s, a]`, `max(Q[s])` reads its own row, and `max(Q[s2])` that of the state reached.
        own_state = re.findall(r"\w+", site["target"].partition("[")[2])[:1]
        is_own_row = re.findall(r"\w+", part["text"].partition("[")[2])[:1] == own_state
        return self._key_numbers.get(self._keys[cell][:-1] if is_own_row else reached, UNKNOWN)

    def _site_number(self, where: dict[str, Any]) -> int:
        place = (where["file"], where["line"], where["column"])
        if place not in self._places:
            self._places[place] = len(self._described["sites"])
            self._described["sites"].append(dict(zip(("file", "line", "column"), place, strict=True)))
        return self._places[place]

    def _latest_row(self, number: int, tick: float) -> Floats | None:
        """Return what a formula last logged before a tick: its tick in column 0, and its parts' values from 2."""
        rows = self._logs.get(f"formula {number}")
        at = -1 if rows is None else np.searchsorted(rows[:, 0], tick) - 1
        return None if rows is None or at < 0 else rows[at]

    def _formula(self, number: int, tick: float) -> tuple[float, Terms, int]:
        """Return the value that a formula last had before a tick, its terms, and its site."""
        formula = self._described["formulas"][number]
        row = self._latest_row(number, tick)
        if row is None:
            return math.nan, [], UNKNOWN
        value, terms = self._evaluate(formula["tree"], formula, row)
        if formula.get("sign", "?") != "?":  # as in `target += gamma * best`; ? is for signs such as //=
            value, terms = _combined(formula["sign"], self._evaluate(formula["adds_to"], formula, row), (value, terms))
        return value, terms, self._site_number(formula)

    def _evaluate(self, tree: list[Any], formula: dict[str, Any], row: Floats) -> tuple[float, Terms]:
        """Return the value and the terms of a tree such as ["*", ["number", 0.9], ["part", 0]]."""
        kind, *operands = tree
        if kind == "number":
            return operands[0], []
        if kind == "negative":
            return _combined("-", (0, []), self._evaluate(operands[0], formula, row))
        if kind != "part":
            return _combined(kind, *(self._evaluate(operand, formula, row) for operand in operands))
        part = formula["parts"][operands[0]]
        value = float(row[2 + operands[0]])
        tick = row[0]
        # A name such as `target` has the terms of the line that last set it, if that line gave this very value.
        ran = [(found[0], each) for each in part["sources"] if (found := self._latest_row(each, tick)) is not None]
        is_a_call = part["text"].endswith(")")
        if ran and not is_a_call:
            _, last_to_run = max(ran)
            source_value, terms, _ = self._formula(last_to_run, tick)
            if source_value == value:
                return source_value, terms
        return value, [(part | {"file": formula["file"]}, value, 1.0)] if part["hint"] == "table" else []


def _is_a_maximum(part: dict[str, Any]) -> bool:
    return bool(re.search(r"\bmax\(", part["text"]))


def _combined(sign: str, left: tuple[float, Terms], right: tuple[float, Terms]) -> tuple[float, Terms]:
    """Return the value and the terms of `left sign right`. In a product, each side's weights grow by the other side."""
    x, left_terms = left
    y, right_terms = right
    if sign == "/":
        return _combined("*", left, (1 / y if y else math.nan, []))
    value, of_left, of_right = {"+": (x + y, 1, 1), "-": (x - y, 1, -1), "*": (x * y, y, x)}[sign]
    sides = ((left_terms, of_left), (right_terms, of_right))
    return value, [(part, each, weight * factor) for terms, factor in sides for part, each, weight in terms]
