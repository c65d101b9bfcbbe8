"""A comparison's results as lines of text, for the screen and the command line."""

import math

from rl_tui.wording import spell_merit
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.notation import count, number

_WIDTHS = (5, 14, 7, 8, 7, 6, 7)
NUMBERS_WIDTH = sum(_WIDTHS) + len(_WIDTHS)


def _line(label: str, label_width: int, *cells: str) -> str:
    if len(label) > label_width:  # the end tells the variants of a sweep apart
        label = f"{label[: label_width // 3]}…{label[label_width // 3 + 1 - label_width :]}"
    return " ".join([f"{label:<{label_width}}", *map(str.rjust, cells, _WIDTHS)])


def _or_dash(value: float, text: str) -> str:
    return "–" if math.isnan(value) else text


def heading(results: list[Result], label_width: int) -> str:
    score = "success" if results[0].settings.world.counts_successes else "return"
    return _line("", label_width, "seeds", f"{score} ±95%", "optimal", "episodes", "played", "error", "bias")


def row(result: Result, label_width: int) -> str:
    world, share, episodes = result.settings.world, result.optimal_share, result.episodes_to_optimum
    score, margin = result.mean("greedy"), result.margin("greedy")
    plus_minus = f"{100 * margin:.1f}" if world.counts_successes else number(margin, 5, 2)
    played, error, bias = (result.mean(metric) for metric in ("played_return", "q_error", "start_bias"))
    return _line(
        result.label,
        label_width,
        count(len(result.trials), 5),
        _or_dash(score, f"{spell_merit(world, score)} ±{_or_dash(margin, plus_minus):<4}"),
        _or_dash(share, f"{share:.0%}"),
        _or_dash(episodes, count(episodes, 8)),
        _or_dash(played, number(played, 6)),
        _or_dash(error, number(error, 6)),
        _or_dash(bias, "+" * (bias > 0) + number(bias, 6)),
    )
