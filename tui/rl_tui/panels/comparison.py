"""The panels of a comparison."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.style import Style
from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.chart import Axes, Chart
from rl_tui.drawing.scales import curve_range, score_range
from rl_tui.lessons import Part
from rl_tui.panels.caption import CaptionView
from rl_tui.panels.card import put_on_card
from rl_tui.panels.footer import SEARCH_AND_HELP, lesson_hints, write_hints
from rl_tui.panels.legend import curve_names, fitted_names
from rl_tui.panels.message import MessageView
from rl_tui.results_table import ResultsTable
from rl_tui.text_width import shorten, text_width
from rl_tui.wording import in_short, metric_title, sentence, spell_score
from rl_tui_agents import InputError
from rl_tui_agents.basics import Floats
from rl_tui_agents.comparison.curves import NO_PLAY, NO_VALUES, CurveChoice
from rl_tui_agents.comparison.study import Study
from rl_tui_agents.comparison.summary import SPREAD, Result
from rl_tui_agents.comparison.trial import Trial
from rl_tui_agents.comparison.variants import shared_choices
from rl_tui_agents.notation import plural
from rl_tui_agents.training.feeding import share_their_experience
from rl_tui_agents.training.settings import DEFINITIONS, WORLD_SETTINGS, Settings

MOST_ROWS = 6
_LONGEST_LABEL = 24


@dataclass
class StudyView:
    """A study as it was last looked at, and what the user has chosen in it."""

    study: Study
    results: list[Result]
    curve: CurveChoice = CurveChoice()
    row: int = 0
    rank: int = 0  # of the chosen seed, from the worst
    notice: str = ""
    caption: CaptionView | None = None

    def is_of(self, agents: list[Settings], seeds: int) -> bool:
        """Return whether this is the study of these agents over so many seeds."""
        has_agents = [variant.settings for variant in self.study.variants] == agents
        return has_agents and self.study.total == seeds * len(agents)

    def hides(self, part: Part) -> bool:
        return bool(self.caption and part in self.caption.shown.hidden)

    def series(self, row: int) -> int:
        """Return the number of a row's colour."""
        return self.caption.shown.series[row] if self.caption else row

    @property
    def result(self) -> Result:
        """The chosen row."""
        return self.results[self.row]

    @property
    def chosen(self) -> Trial | None:
        """The chosen seed of that row."""
        trials = self.result.worst_first
        return trials[min(self.rank, len(trials) - 1)] if trials else None

    @property
    def metric(self) -> str:
        return self.result.trials[0].metric_for(self.curve) if self.result.trials else "greedy"

    @property
    def rows_in_view(self) -> range:
        first = max(0, self.row + 1 - MOST_ROWS)
        return range(len(self.results))[first : first + MOST_ROWS]

    @cached_property
    def labels(self) -> list[str]:
        return [variant.label for variant in self.study.variants]

    @cached_property
    def shared_settings(self) -> str:
        """The chosen settings that neither the world's title nor a label gives."""
        everyone = [variant.settings for variant in self.study.variants]
        choices = shared_choices(everyone)
        names = [name for name in choices if name not in ("episodes", "seed", *WORLD_SETTINGS)]
        words = [in_short([f"{DEFINITIONS[name].option}={choices[name]}"])[0] for name in names]
        return ", ".join(["same experience", *words] if share_their_experience(everyone) else words)


def draw_title(canvas: Canvas, view: StudyView) -> None:
    look, study = canvas.look, view.study
    done = sum(len(result.trials) for result in view.results)
    state = "stopped" if study.is_cancelled else "done"
    if study.is_running or done != study.done:
        state = "running"
    right = [(f"{done:,} of {plural(study.total, 'run')} ", look.text), (f" {state} ", look.badge)]
    x = canvas.put(1, 0, "Comparison", look.strong)
    room = canvas.width - x - canvas.width_of(right) - 3
    about = f" · {view.result.world.title}"
    whole = f"{about} · {view.shared_settings}"
    fits = view.shared_settings and text_width(look.spell(whole)) <= room
    canvas.put(x, 0, whole if fits else shorten(about, room), look.dim)
    canvas.write_right(0, right, margin=1)
    put_on_card(canvas)


def draw_curves(canvas: Canvas, view: StudyView) -> None:
    look, chosen = canvas.look, view.result
    # A planner counts iterations and a learner episodes, so only rows of the chosen one's kind share the chart.
    rows = [row for row in view.rows_in_view if bool(view.results[row].planner) == bool(chosen.planner)]
    rows = [row for row in rows if view.results[row].trials]
    notes = []
    if chosen.failure:
        canvas.paragraph(1, 2, chosen.failure, look.bad)
    elif reason := _why_no_chart(view, rows):
        canvas.paragraph(1, 2, reason, look.dim)
    elif not chosen.planner:
        notes.append("smoothed means" if _draw_chart(canvas, view, rows).is_smoothed else "means")
        if look.has_pixels and not view.metric.isdigit():
            notes.append(f"{SPREAD[1] - SPREAD[0]}% of {view.row + 1}'s seeds lie in the shade")
    else:
        _draw_chart(canvas, view, rows)
    title = metric_title(chosen.world, view.metric)
    canvas.heading([(title, look.strong)], [("; ".join(notes), look.dim)] if notes else None, x=1)


def _why_no_chart(view: StudyView, rows: list[int]) -> str:
    if not view.result.trials:
        return "Starting. An algorithm's very first run also compiles it." if view.study.is_running else "No run ended."
    if view.result.planner and view.curve.is_of_play:
        return sentence(InputError(NO_PLAY))
    if not any(view.curve.suits(view.results[row].settings) for row in rows):
        return sentence(InputError(NO_VALUES))
    return ""


def _aim(view: StudyView, rows: list[int]) -> tuple[float | None, str]:
    """Return the value that all these rows' curves should come to, if there is one, and its name."""
    if view.hides(Part.OPTIMAL) or not view.result.world.has_model or view.metric not in ("greedy", "start_value"):
        return None, ""
    trials = [view.results[row].trials[0] for row in rows]
    aims = {trial.optimum if view.metric == "greedy" else trial.true_start for trial in trials}
    return (aims.pop(), "optimal" if view.metric == "greedy" else "true") if len(aims) == 1 else (None, "")


def _axes(view: StudyView, last: int, means: list[Floats], aim: float | None) -> Axes:
    metric, world = view.metric, view.result.world
    values = np.concatenate(means if metric == "steps" else [*means, *view.result.spread(metric)])
    if metric == "greedy" or (metric == "played_return" and not world.counts_successes):
        span = score_range(world, aim, values)
    else:
        span = curve_range(view.curve.kind, aim, values)
    as_percent = metric.isdigit() or (metric == "greedy" and world.counts_successes)
    return Axes(last, *span, as_percent, unit="iterations" if view.result.planner else "episodes")


def _draw_chart(canvas: Canvas, view: StudyView, rows: list[int]) -> Chart:
    metric = view.metric
    means = {row: view.results[row].mean_curve(metric) for row in rows}
    episodes = {row: view.results[row].trials[0].episodes for row in rows}
    aim, aim_name = _aim(view, rows)
    axes = _axes(view, max(marks[-1] for marks in episodes.values()), list(means.values()), aim)
    names = curve_names(view.labels, canvas)
    name_width = max(len(axes.unit), *(text_width(names[row]) for row in rows))
    top = 2 if canvas.height >= 20 else 1
    chart = Chart(canvas, Region(0, top, canvas.width, canvas.height - top), axes, name_width)
    if not (metric.isdigit() or view.result.planner):  # in one episode, a seed's share is often only 0 or 1
        chart.band(episodes[view.row], view.result.spread(metric))
    if aim is not None:
        chart.level(aim, aim_name)
    for row in rows:
        chart.curve(episodes[row], means[row], canvas.look.series_paint(view.series(row)), names[row])
    chart.draw()
    return chart


def draw_table(canvas: Canvas, view: StudyView) -> None:
    look = canvas.look
    names = fitted_names(view.labels, _LONGEST_LABEL)
    short_labels = [look.spell(name or label) for name, label in zip(names, view.labels, strict=True)]
    table = ResultsTable(view.results, canvas.width - 5, short_labels, shows_steps=view.curve.kind == "steps")
    for title in re.finditer(r"\S+( ±95%| it)?", table.heading):  # underlined, since only a space may part them
        canvas.put(4 + title.start(), 0, title[0].replace("±", look.plus_minus), look.dim + Style(underline=True))
    for y, row in enumerate(view.rows_in_view, start=1):
        mark, style = ("›", look.strong) if row == view.row else ("", look.text)
        canvas.put(0, y, f"{mark}{row + 1}".rjust(3), look.series(view.series(row)))
        canvas.put(4, y, table.row(view.results[row]).replace("±", look.plus_minus), style)
    if text_width(table.in_every_row) < canvas.width:
        canvas.put(1, len(view.rows_in_view) + 1, table.in_every_row, look.dim)


def message_of(view: StudyView) -> MessageView:
    """Return the notice, or else a remark on the chosen seed."""
    result, trial = view.result, view.chosen
    if view.notice or not trial or view.hides(Part.SCORES):
        return MessageView(view.notice)
    score = spell_score(result.world, trial.final("greedy"))
    if result.planner:
        return MessageView("", f"The policy of {result.label} scores {score}.")
    total = len(result.trials)
    rank = min(view.rank + 1, total)
    place = {total: "the best", 1: "the worst"}.get(rank, f"number {rank} from the worst")
    if total > 1 and np.ptp(result.finals("greedy")) == 0:
        place = "like every seed"
    return MessageView("", f"Seed {trial.seed} scores {score}, {place} of {result.label}.")


def draw_hints(canvas: Canvas, view: StudyView) -> None:
    hints = [*lesson_hints(view.caption), ("↑↓", "agent")]
    if not view.result.planner:
        hints += [("←→", "seed"), ("o" if view.caption else "enter", "debug it")]
    hints.append(("k", "curve"))
    if view.curve.kind == "share":
        hints.append(("a", "action"))
    hints += [("space", "stop"), ("e", "export")] if view.study.is_running else [("e", "export"), ("n", "new")]
    write_hints(canvas, 0, hints, [*SEARCH_AND_HELP, ("esc", "close")])
