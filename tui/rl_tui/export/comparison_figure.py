"""The figure of a comparison: curves over time, or final results over a swept setting."""

from matplotlib.figure import Figure

from rl_tui.export.curves_figure import draw_curves
from rl_tui.export.figures import literal
from rl_tui.export.sweep_figure import draw_sweep, swept_setting
from rl_tui.export.titles import with_conditions
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.comparison.summary import SPREAD, Result


def draw(figure: Figure, results: list[Result], curve: CurveChoice | None) -> None:
    """Draw the chosen curve. Without a choice, draw a sweep over its setting, and anything else over time."""
    setting = swept_setting(results)
    if setting and not curve:
        lines = draw_sweep(figure, results, setting)
        spread = ", with 95% confidence intervals"
    else:
        lines = draw_curves(figure, results, curve)
        spread = "" if curve and curve.kind == "share" else f", with percentiles {SPREAD[0]} to {SPREAD[1]}"
    seeds = max(len(result.trials) for result in results)
    title = with_conditions(_title(results), *(result.settings for result in results))
    figure.suptitle(literal(title) + (f"\nmean of {seeds} seeds{spread}" if seeds > 1 else ""))
    columns = 3 if max(map(len, lines)) < 36 else 2
    figure.legend(lines.values(), map(literal, lines), loc="outside lower center", ncols=columns)


def _title(results: list[Result]) -> str:
    """Return the words that the titles of all the worlds share, such as "FrozenLake slippery" for several sizes."""
    first, *others = (result.world.title.split() for result in results)
    return " ".join(word for word in first if all(word in other for other in others)) or "Several worlds"
