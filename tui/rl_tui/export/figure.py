"""Learning curves as a figure. matplotlib is slow to load, so it is imported only here and now."""

import io

from rl_tui.wording import metric_title, shared_title
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.comparison.summary import SPREAD, Result
from rl_tui_agents.comparison.trial import METRICS

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's
_DASHES = ("-", "--", "-.")
# matplotlib's own font has no Chinese, Japanese or Korean. It takes such letters from the first of these that has them.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),  # Linux
    *("Droid Sans Fallback", "IPAGothic", "NanumGothic"),
    *("Arial Unicode MS", "Hiragino Sans", "Hiragino Sans GB", "Apple SD Gothic Neo"),  # macOS
    *("Yu Gothic", "Microsoft YaHei", "Malgun Gothic", "Segoe UI Emoji"),  # Windows
)


def figure(results: list[Result], kind: str, curve: CurveChoice | None = None) -> bytes:
    import matplotlib
    from matplotlib.font_manager import get_font_names

    installed = get_font_names()
    fonts = [*matplotlib.rcParams["font.family"], *(font for font in _FALLBACK_FONTS if font in installed)]
    with matplotlib.rc_context({"font.family": fonts}):
        return _drawn(results, kind, curve)


def _drawn(results: list[Result], kind: str, curve: CurveChoice | None) -> bytes:
    from matplotlib.figure import Figure

    settings = results[0].settings
    seeds = max(len(result.trials) for result in results)
    world = settings.world
    metrics = list(METRICS)[:4] if world.has_model else ["played_return"]
    metrics = [results[0].trials[0].metric_for(curve)] if curve else metrics
    sheet = Figure((10, 7) if len(metrics) > 1 else (8, 4.5), layout="constrained")
    for place, metric in enumerate(metrics, start=1):
        axes = sheet.add_subplot(*((2, 2) if len(metrics) > 1 else (1, 1)), place)
        axes.set_xlabel("episode")
        axes.set_title(metric_title(world, metric), parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        lines = []
        for index, result in enumerate(results):
            episodes = result.trials[0].episodes
            colour = _COLOURS[index % len(_COLOURS)]
            lines += axes.plot(episodes, result.mean_curve(metric), _DASHES[index % len(_DASHES)], color=colour)
            if not metric.isdigit():  # in one episode, a seed's share is often only 0 or 1
                axes.fill_between(episodes, *result.spread(metric), color=colour, alpha=0.15, linewidth=0)
        is_shared = len({(each.settings.world, each.settings.gamma) for each in results}) == 1
        first = results[0].trials[0]
        aims = {"q_error": 0, "start_bias": 0} | (
            {"greedy": first.optimum, "start_value": first.true_start} if is_shared else {}
        )
        if world.has_model and metric in aims:
            axes.axhline(aims[metric], color="grey", linestyle=":")

    legend = sheet.legend(
        lines, [result.label for result in results], loc="outside lower center", ncols=3, frameon=False
    )
    over_seeds = (
        f": mean of {seeds} seeds" + f", with percentiles {SPREAD[0]} to {SPREAD[1]}" * (not metrics[0].isdigit())
    ) * (seeds > 1)
    for text in (*legend.get_texts(), sheet.suptitle(shared_title(results) + over_seeds)):
        text.set_parse_math(False)  # a $ in a file's name is no formula
    sheet.savefig(content := io.BytesIO(), format=kind, dpi=150)
    return content.getvalue()
