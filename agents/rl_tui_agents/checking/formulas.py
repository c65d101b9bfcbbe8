"""The formulas that went into an update, as the script spells them, with the values that their parts had."""

import ast
import re
from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.checking.code import Code, nodes_in
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates


class Formula(NamedTuple):
    """The arithmetic of one statement. In `target = r + gamma * Q[s2, a2]`, the parts are `r`, `gamma` and the cell."""

    code: Code
    name: str  # of what it is assigned to
    texts: list[str]  # of its parts
    tree: list[Any]  # such as ["+", ["part", 0], ["number", 1]]
    ticks: Floats  # the times at which it ran
    part_values: Floats  # times × parts


class Part(NamedTuple):
    """A variable, a cell or a call in a formula."""

    code: Code
    text: str
    values: Floats  # one for each update

    @property
    def name(self) -> str:
        """Return the last name in its text, such as `gamma` for `self.gamma`."""
        return self.text.rpartition(".")[2]


def formulas_of(run: TrainingRun, updates: Updates) -> list[Formula]:
    """Return the formulas that went into the updates of one statement, the last one last."""
    described = run.recording.described
    site = int(updates.site[0])
    earlier = [number for each in described["sources"] if each["site"] == site for number in each["formulas"]]
    formulas = []
    for number in dict.fromkeys([*earlier, run.sites[site]["formula"]]):
        entry = described["formulas"][number]
        if (rows := run.excerpt.formula(number)) is not None:
            code = Code(run.recording, entry["file"], entry["line"])
            texts = [each["text"] for each in entry["parts"]]
            ticks, part_values = rows[:, 0], rows[:, 2:]  # between them is the formula's own value
            formulas.append(Formula(code, entry["name"], texts, entry["tree"], ticks, part_values))
    return formulas


def all_parts(run: TrainingRun, updates: Updates) -> list[Part]:
    """Return each part of the updates' formulas, with the value that it last had before each update."""
    ticks = run.excerpt.writes["tick"][updates.write]
    parts = []
    for formula in formulas_of(run, updates):
        latest = formula.part_values[np.maximum(0, np.searchsorted(formula.ticks, ticks) - 1)]
        parts += [Part(formula.code, text, latest[:, place]) for place, text in enumerate(formula.texts)]
    return parts


def part_with(run: TrainingRun, updates: Updates, values: Floats | float) -> Part | None:
    """Return the first part of the updates' formulas that had these values."""
    parts = all_parts(run, updates)
    return next((each for each in parts if np.isclose(each.values, values, rtol=1e-4, atol=1e-9).mean() > 0.95), None)


def part_named(run: TrainingRun, updates: Updates, name: re.Pattern[str]) -> Part | None:
    return next((each for each in all_parts(run, updates) if name.fullmatch(each.name.strip("_"))), None)


def written_fractions(run: TrainingRun) -> list[float]:
    numbers = [each.value for file in Code.files_of(run.recording) for each in nodes_in(file.tree, ast.Constant)]
    return [each for each in numbers if isinstance(each, float) and 0 < each < 1]


def likely_gammas(run: TrainingRun) -> list[float]:
    """Return the numbers that γ may be: 1, and the fractions in the script's text and formulas, the highest first."""
    worked_out = [each for formula in formulas_of(run, run.updates) for each in formula.part_values[0].tolist()]
    return sorted({1.0, *written_fractions(run), *(each for each in worked_out if 0 < each < 1)}, reverse=True)[:40]
