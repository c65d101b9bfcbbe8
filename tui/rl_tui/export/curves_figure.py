"""The panels of a comparison's figure that show curves, over episodes or over a planner's iterations."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_tui.export.figures import GREY, colour, divide, line_style, log_ticks, set_log_y, title_panel
from rl_tui.results_table import spell_seconds
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.notation import plural

_FEW_ITERATIONS = 40


def draw_curves(figure: Figure, results: list[Result], curve: CurveChoice | None) -> dict[str, Any]:
    """Draw planners and learners in panels of their own, and return each result's line by its label."""
    lines = {}
    optimum = {}
    panels = [(metric, shown) for metric, shown in _panels_of(results, curve) if curve or _has_points(shown, metric)]
    for axes, (metric, shown) in zip(divide(figure, len(panels)), panels, strict=True):
        for result in shown:
            lines[result] = _draw_curve(axes, result, metric, results.index(result))
        if metric == "residual":
            axes.set_title("residual, max |V − max Q|")
        else:
            title_panel(axes, shown[0].world, metric)
        # These shrink by a constant factor at each sweep, which makes a straight line on a logarithmic y axis.
        shrinks = bool(shown[0].planner) and metric in ("residual", "q_error")
        if shrinks:
            set_log_y(axes, np.concatenate([line.get_ydata() for line in axes.lines]))
        elif (aim := _aim(shown, metric)) is not None:
            optimum["the optimum"] = axes.axhline(aim, color=GREY, linestyle=":", zorder=1)
        _set_time_axis(axes, shown, stays_linear=shrinks)
    return {_with_its_work(result): lines[result] for result in results if result in lines} | optimum


def _has_points(results: list[Result], metric: str) -> bool:
    return any(np.isfinite(result.mean_curve(metric)).any() for result in results)


def _panels_of(results: list[Result], curve: CurveChoice | None) -> list[tuple[str, list[Result]]]:
    """Return the metric of each panel, and the results that it shows."""
    planners = [result for result in results if result.planner]
    learners = [result for result in results if not result.planner]
    if curve:
        chosen = [results[0].trials[0].metric_for(curve)]
        for_planners = [] if curve.is_of_play else chosen
        for_learners = [] if curve.kind == "residual" else chosen
    elif not results[0].world.has_model:
        for_planners, for_learners = [], ["played_return"]
    elif planners and learners:  # a row for each, with like above like
        for_planners = ["residual", "greedy", "q_error"]
        for_learners = ["played_return", "greedy", "q_error"]
    else:
        for_planners = ["residual", "greedy", "q_error", "start_value"]
        for_learners = ["greedy", "played_return", "q_error", "start_bias"]
    groups = ((for_planners, planners), (for_learners, learners))
    return [(metric, group) for metrics, group in groups if group for metric in metrics]


def _draw_curve(axes: Axes, result: Result, metric: str, index: int) -> Any:
    """Draw a result's mean curve within the spread of its seeds, and return the line."""
    times = result.trials[0].episodes
    values = result.mean_curve(metric)
    style = line_style(index)
    if result.planner:
        return axes.plot(
            times[1:],
            values[1:],
            marker="o" if times[-1] <= _FEW_ITERATIONS else "",
            markersize=4,
            clip_on=False,
            **style,
        )[0]
    if not metric.isdigit():  # in one episode, a seed's share is often only 0 or 1
        axes.fill_between(times, *result.spread(metric), color=colour(index), alpha=0.15, linewidth=0)
    return axes.plot(times, values, **style)[0]


def _set_time_axis(axes: Axes, results: list[Result], stays_linear: bool) -> None:
    axes.set_xlabel("iteration" if results[0].planner else "episode")
    if results[0].planner and not stays_linear and max(result.iterations for result in results) > _FEW_ITERATIONS:
        axes.set_xscale("log")  # one planner may take a hundred times as many as the other
        log_ticks(axes.xaxis)
    else:
        axes.locator_params(axis="x", nbins=5, integer=True)
        axes.xaxis.set_major_formatter("{x:,.0f}")


def _aim(results: list[Result], metric: str) -> float | None:
    """Return the level at which a perfect agent's curve would end, if that is the same for all these results."""
    first = results[0].trials[0]
    aims = {"q_error": 0.0, "start_bias": 0.0}
    if len({(result.world, result.gamma) for result in results}) == 1:
        aims |= {"greedy": first.optimum, "start_value": first.true_start}
    return aims.get(metric) if results[0].world.has_model else None


def _with_its_work(result: Result) -> str:
    """Return a result's label, followed by its iterations and its time as far as it has them."""
    work = [plural(int(result.iterations), "iteration")] if result.planner else []
    if not np.isnan(result.seconds):
        work.append(spell_seconds(result.seconds))
    return f"{result.label} ({', '.join(work)})" if work else result.label
