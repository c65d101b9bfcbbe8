"""Learning curves as a figure. matplotlib is slow to load, so it is imported only here and now."""

import io

from rl_tui.wording import metric_title, shared_title
from rl_tui_agents import solve
from rl_tui_agents.comparison.summary import SPREAD, Result
from rl_tui_agents.comparison.trial import METRICS
from rl_tui_agents.evaluation.exact import merit

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's
_DASHES = ("-", "--", "-.")


def figure(results: list[Result], kind: str) -> bytes:
    from matplotlib.figure import Figure

    settings = results[0].settings
    seeds = max(len(result.trials) for result in results)
    world = settings.world
    sheet = Figure((10, 7 if settings.world.has_model else 4), layout="constrained")
    metrics = list(METRICS) if world.has_model else ["played_return"]
    for place, metric in enumerate(metrics, start=1):
        axes = sheet.add_subplot(*((2, 2) if world.has_model else (1, 1)), place)
        axes.set(xlabel="episode", title=metric_title(world, metric))
        axes.spines[["top", "right"]].set_visible(False)
        lines = []
        for index, result in enumerate(results):
            episodes = result.trials[0].episodes
            colour = _COLOURS[index % len(_COLOURS)]
            lines += axes.plot(episodes, result.mean_curve(metric), _DASHES[index % len(_DASHES)], color=colour)
            axes.fill_between(episodes, *result.spread(metric), color=colour, alpha=0.15, linewidth=0)
        is_shared = len({(each.settings.world, each.settings.gamma) for each in results}) == 1
        if world.has_model and metric != "played_return" and (is_shared or metric != "greedy"):
            aim = merit(world, solve(world, settings.gamma).score) if metric == "greedy" else 0
            axes.axhline(aim, color="grey", linestyle=":")
    legend = sheet.legend(
        lines, [result.label for result in results], loc="outside lower center", ncols=3, frameon=False
    )
    over_seeds = f": mean of {seeds} seeds, with percentiles {SPREAD[0]} to {SPREAD[1]}" * (seeds > 1)
    for text in (*legend.get_texts(), sheet.suptitle(shared_title(results) + over_seeds)):
        text.set_parse_math(False)  # a $ in a file's name is no formula
    sheet.savefig(content := io.BytesIO(), format=kind, dpi=150)
    return content.getvalue()
