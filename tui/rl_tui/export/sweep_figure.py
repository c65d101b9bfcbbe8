"""The panels of a comparison's figure that show final results over the values of a swept setting."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_tui.export.figures import colour, divide, line_style, literal, log_ticks, set_log_y, title_panel
from rl_tui_agents import InputError
from rl_tui_agents.basics import Floats
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.parsing import real

_MARKERS = "osD^v"
_EPISODES = "median episodes to the optimum"
_WORK: dict[str, Callable[[Result], float]] = {  # by the title of its panel
    "iterations": lambda result: result.iterations,
    _EPISODES: lambda result: np.nan if result.planner else result.episodes_to_optimum,
    "seconds": lambda result: result.seconds,
}
_WORTH_A_LOGARITHM = 30  # the ratio of the highest number to the lowest
_LEAST_GAP = 0.08  # between two labels, as a share of the x axis


def swept_setting(results: list[Result]) -> str | None:
    """Return the setting for the x axis: the first swept one that has several values."""
    settings = max((result.swept for result in results), key=len)
    return next((setting for setting in settings if len(_values_of(results, setting)) > 1), None)


def _values_of(results: list[Result], setting: str) -> list[str]:
    return list(dict.fromkeys(result.swept[setting] for result in results if setting in result.swept))


def draw_sweep(figure: Figure, results: list[Result], setting: str) -> dict[str, Any]:
    """Draw a line for each algorithm, with each value of any other sweep. Return those lines by their labels."""
    series = defaultdict(list)
    for result in results:
        series[result.label.replace(f" {setting}={result.swept.get(setting)}", "", 1)].append(result)
    metrics = [metric for metric in _metrics_of(results) if not np.isnan(_finals(results, metric)).all()]
    values = _values_of(results, setting)
    lines = {}
    for axes, metric in zip(divide(figure, len(metrics)), metrics, strict=True):
        places = _set_x_axis(axes, setting, values)
        for index, (label, members) in enumerate(series.items()):
            if setting in members[0].swept:
                points = [(places[each.swept[setting]], *_with_interval(each, metric)) for each in members]
                lines[label] = _draw_points(axes, sorted(points), index, is_joined=bool(_as_numbers(values)))
            else:  # this algorithm does not have the setting
                lines[label] = axes.axhline(_final(members[0], metric), **line_style(index))
        _set_y_axis(axes, results, metric)
    return lines


def _metrics_of(results: list[Result]) -> list[str]:
    if not results[0].world.has_model:
        return ["greedy", "seconds"]
    if all(result.planner for result in results):
        return ["greedy", "start_value", "iterations", "seconds"]
    if any(result.planner for result in results):
        return ["greedy", "start_value", "q_error", "iterations", _EPISODES, "seconds"]
    return ["greedy", "q_error", _EPISODES, "seconds"]


def _final(result: Result, metric: str) -> float:
    return _WORK[metric](result) if metric in _WORK else result.mean(metric)


def _finals(results: list[Result], metric: str) -> Floats:
    return np.array([_final(result, metric) for result in results])


def _with_interval(result: Result, metric: str) -> tuple[float, float, float]:
    """Return a final value and the ends of its confidence interval, which stop where the metric's range does."""
    value = _final(result, metric)
    margin = np.nan if metric in _WORK else result.margin(metric)
    world = result.world
    is_a_rate = metric == "greedy" and world.counts_successes
    only_gains = metric == "greedy" and world.has_model and world.model.reward.min() >= 0
    lowest = 0 if is_a_rate or only_gains or metric == "q_error" else -np.inf
    low, high = np.clip([value - margin, value + margin], lowest, 1 if is_a_rate else np.inf)
    return value, low, high


def _draw_points(axes: Axes, points: list[tuple[float, float, float, float]], index: int, is_joined: bool) -> Any:
    """Draw the points, which are hollow so that one shows through another, and return their line."""
    x, y, low, high = np.array(points).T
    axes.errorbar(x, y, abs(np.array([low, high]) - y), color=colour(index), linestyle="", capsize=3, elinewidth=1)
    style = line_style(index) if is_joined else line_style(index) | {"linestyle": ""}
    return axes.plot(x, y, marker=_MARKERS[index % len(_MARKERS)], fillstyle="none", **style)[0]


def _as_numbers(values: list[str]) -> list[float]:
    """Return the swept values as numbers, or nothing if they are categories."""
    try:
        return list(map(real(), values))
    except InputError:
        return []


def _set_x_axis(axes: Axes, setting: str, values: list[str]) -> dict[str, float]:
    """Label each value and return its place. Categories get even steps, and so do numbers whose labels would touch."""
    places = _as_numbers(values)
    is_logarithmic = bool(places) and max(places) >= _WORTH_A_LOGARITHM * min(places) > 0
    gaps = np.diff(np.sort(np.log(places) if is_logarithmic else places))
    if not places or gaps.min() <= _LEAST_GAP * gaps.sum():
        values = sorted(values, key=real()) if places else values
        places = list(range(len(values)))
        axes.set_xlim(-0.4, len(values) - 0.6)
    elif is_logarithmic:
        axes.set_xscale("log")
        axes.set_xticks([], minor=True)
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if sum(map(len, values)) > 24 else {}
    axes.set_xticks(places, map(literal, values), **slant)
    axes.set_xlabel(literal(setting))
    axes.update_datalim([(place, 1) for place in places], updatey=False)  # even where no line has a point
    return dict(zip(values, places, strict=True))


def _set_y_axis(axes: Axes, results: list[Result], metric: str) -> None:
    if metric in _WORK:
        _set_work_axis(axes, metric, _finals(results, metric))
        return
    title_panel(axes, results[0].world, metric)
    if metric == "q_error" and any(result.planner for result in results):
        set_log_y(axes, _finals(results, metric))


def _set_work_axis(axes: Axes, title: str, amounts: Floats) -> None:
    axes.set_title(title)
    known = [amount for amount in amounts if not np.isnan(amount)]
    if max(known) >= _WORTH_A_LOGARITHM * min(known) > 0:
        axes.set_yscale("log")
        log_ticks(axes.yaxis)
    else:
        axes.set_ylim(0, 1.08 * max(known) or 1)
        axes.yaxis.set_major_formatter("{x:,g}")
