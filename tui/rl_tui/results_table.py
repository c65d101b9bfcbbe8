"""A comparison's results as lines of text, for the screen and the command line."""

import math
from collections.abc import Callable, Sequence

from rl_tui.text_width import ljust, shorten, text_width
from rl_tui.wording import spell_score
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.notation import count, number

_UNKNOWN = "–"
_LEAST_LABEL_WIDTH = 8
_GOOD_LABEL_WIDTH = 15
_FIRST_TO_GO = ("seeds", "played", "bias", "error", "start")  # where there is no room for all


def spell_seconds(seconds: float) -> str:
    """Write a time to two or three digits, which is as well as one can be measured."""
    return f"{number(1000 * seconds, 5, 0)} ms" if seconds < 1 else f"{number(seconds, 7, 0)} s"


def _cell(value: float, spell: Callable[[float], str] = number) -> str:
    return _UNKNOWN if math.isnan(value) else spell(value)


def _margin_width(result: Result) -> int:
    return 5 if result.world.counts_successes else 6


def _score_cell(result: Result) -> str:
    """Write the mean score with its margin, padded so that the means stand below one another."""
    world = result.world
    score = _cell(result.mean("greedy"), lambda mean: spell_score(world, mean))
    margin = round(result.margin("greedy"), 12)
    spelled = f"±{100 * margin:.1f}" if world.counts_successes else f"±{number(margin, 5, 2)}"
    return f"{score} " + ("" if math.isnan(margin) else spelled).ljust(_margin_width(result))


def _cells(result: Result, shows_steps: bool) -> dict[str, str]:
    """Return the text of one row in every column."""
    steps = _cell(result.mean("steps"), lambda steps: number(steps, 6, 1))
    return {
        "seeds": _UNKNOWN if result.planner else count(len(result.trials), 5),
        "score": _score_cell(result),
        "optimum": _cell(result.optimum, lambda best: spell_score(result.world, best)),
        "optimal": _cell(result.optimal_share, "{:.0%}".format),
        "iterations": _cell(result.iterations, count),
        "episodes": _UNKNOWN if result.planner else _cell(result.episodes_to_optimum, count),
        "time": _cell(result.seconds, spell_seconds),
        "played": steps if shows_steps else _cell(result.mean("played_return")),
        "start": _cell(result.mean("start_value")),
        "error": _cell(result.mean("q_error")),
        "bias": _cell(result.mean("start_bias"), lambda bias: f"+{number(bias)}" if bias > 0 else number(bias)),
    }


def _cut(labels: list[str], room: int) -> list[str]:
    """Give the labels one width. Leave out the part of a long one that least tells it from the others."""
    width = max(_LEAST_LABEL_WIDTH, min(room, max(map(text_width, labels))))
    tails = (width - 1 - width // 3, *range(width))  # the end is what usually differs, so it is tried first
    cuts = ([ljust(shorten(label, width, tail), width) for label in labels] for tail in tails)
    return max(cuts, key=lambda cut: len(set(cut)))


class ResultsTable:
    """A table with the columns in which these results differ, as far as they fit."""

    def __init__(
        self,
        results: list[Result],
        width: int = 1000,
        short_labels: Sequence[str] = (),
        shows_steps: bool = False,
        keeps_score: bool = True,
    ) -> None:
        """`short_labels` stand in where the whole ones do not fit. With `keeps_score`, that column always stays."""
        self._cells = {result: _cells(result, shows_steps) for result in results}
        self.titles = {name: name for name in self._cells[results[0]]}
        self.titles["played"] = "steps" if shows_steps else "played"
        self.titles["score"] = "success" if results[0].world.counts_successes else "return"
        self.common: dict[str, str] = {}  # the text of each column that is left out because every row has it
        self._choose_columns(results, keeps_score)
        self._widths = {name: max(len(title), *map(len, self._column(name))) for name, title in self.titles.items()}

        labels = [result.label for result in results]
        self._gap = " "
        if max(map(text_width, labels)) > self._room(width):
            labels = list(short_labels) or labels
        if max(map(text_width, labels)) + sum(self._widths.values()) + 2 * len(self._widths) <= width:
            self._gap = "  "
        good_width = min(max(map(text_width, labels)), _GOOD_LABEL_WIDTH)
        for name in _FIRST_TO_GO:
            if self._room(width) < good_width or len(set(_cut(labels, self._room(width)))) < len(set(labels)):
                self._widths.pop(name, None)
        self._labels = dict(zip(results, _cut(labels, self._room(width)), strict=True))

    def _choose_columns(self, results: list[Result], keeps_score: bool) -> None:
        """Remove from `titles` the columns that tell nothing."""
        del self.titles["bias" if any(result.planner for result in results) else "start"]
        optima = self._column("optimum")
        if len(set(optima)) > 1 and optima != list(map(str.strip, self._column("score"))):
            self.titles["optimal"] = "near it"  # since it means something else in each row
        else:
            del self.titles["optimum"]
        for name in list(self.titles):
            cells = self._column(name)
            if name == "score" and keeps_score:
                continue
            if set(cells) == {_UNKNOWN}:
                del self.titles[name]
            elif len(set(cells)) == 1 < len(cells):
                self.common[name] = f"{self.titles.pop(name)} {cells[0].strip()}"
        if "score" in self.titles:
            margin = " ±95%" if any(len(result.trials) > 1 for result in results) else ""
            self.titles["score"] += margin.ljust(1 + _margin_width(results[0]))

    def _column(self, name: str) -> list[str]:
        """Return a column's cells in the rows that have figures, or a dash while none has."""
        return [cells[name] for result, cells in self._cells.items() if result.trials] or [_UNKNOWN]

    def _room(self, width: int) -> int:
        """Return how much of the width the columns leave for the labels."""
        return width - sum(len(self._gap) + each for each in self._widths.values())

    @property
    def heading(self) -> str:
        return self._line(" " * max(map(text_width, self._labels.values())), self.titles)

    @property
    def in_every_row(self) -> str:
        """A sentence with the figures of the columns that were left out, if there are any."""
        rows = "row" if all(result.trials for result in self._cells) else "row that has results"
        return f"In every {rows}: {', '.join(self.common.values())}." if self.common else ""

    def row(self, result: Result) -> str:
        label = self._labels[result]
        return f"{label}  failed" if result.failure else self._line(label, self._cells[result])

    def _line(self, label: str, cells: dict[str, str]) -> str:
        return self._gap.join([label, *(cells[name].rjust(width) for name, width in self._widths.items())]).rstrip()
