"""The panels of a comparison."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from textual.geometry import Region

from rl_tui.results_table import ResultsTable
from rl_tui.widgets.bars import spell_hints
from rl_tui.widgets.canvas import Canvas, Piece, narrow
from rl_tui.widgets.chart import draw_axes, draw_band, draw_level, draw_line, mark_ends, mark_floor, merit_range
from rl_tui.widgets.look import Look
from rl_tui.wording import metric_title, spell_merit
from rl_tui_agents.comparison.study import Study
from rl_tui_agents.comparison.summary import SPREAD, Result
from rl_tui_agents.comparison.trial import Trial
from rl_tui_agents.comparison.variants import shared_choices
from rl_tui_agents.notation import plural
from rl_tui_agents.training.settings import WORLD_SETTINGS

MOST_ROWS = 6


@dataclass
class StudyView:
    """A study as it was last looked at, and what the user has chosen in it."""

    study: Study
    results: list[Result]
    best: float | None = None  # the optimum's score, where all variants share it
    metric: str = "greedy"
    row: int = 0
    rank: int = 0  # of the chosen seed, from the worst
    notice: str = ""

    @cached_property
    def shared(self) -> dict[str, object]:
        """The chosen settings that neither the world's title nor a label gives."""
        choices = shared_choices([variant.settings for variant in self.study.variants])
        return {name: value for name, value in choices.items() if name not in ("episodes", *WORLD_SETTINGS)}

    @property
    def chosen(self) -> Trial | None:
        trials = self.results[self.row].worst_first
        return trials[min(self.rank, len(trials) - 1)] if trials else None

    @property
    def rows_in_view(self) -> range:
        first = max(0, self.row + 1 - MOST_ROWS)
        return range(len(self.results))[first : first + MOST_ROWS]


def draw_curves(canvas: Canvas, view: StudyView) -> None:
    look = canvas.look
    study = view.study
    chosen = view.results[view.row]
    metric = view.metric
    world = chosen.settings.world
    done = sum(len(result.trials) for result in view.results)
    is_settled = not study.is_running and done == study.done
    state = "running" if not is_settled else "stopped" if study.is_cancelled else "done"
    shared = "".join(f" {option}={value}" for option, value in view.shared.items())
    canvas.write(1, 0, [("Comparison", look.strong), (narrow(f" · {world.title}{shared}"), look.dim)])
    canvas.write_right(0, [(f"  {done:,} of {plural(study.total, 'run')} ", look.text), (f" {state} ", look.badge)], 1)
    note = f"means; {SPREAD[1] - SPREAD[0]}% of {view.row + 1}'s seeds lie in the shade "
    canvas.heading([(metric_title(world, metric), look.strong)], [(note, look.dim)], x=1, y=1)

    shown = [index for index in view.rows_in_view if view.results[index].trials]
    if chosen.failure:
        canvas.paragraph(1, 3, chosen.failure, look.bad)
        return
    if not chosen.trials:
        canvas.put(1, 3, "Starting. An algorithm's very first run also compiles it." * study.is_running, look.dim)
        return
    means = {index: view.results[index].mean_curve(metric) for index in shown}
    spread = chosen.spread(metric)
    values = np.concatenate([*means.values(), *spread])
    as_percent = metric == "greedy" and world.counts_successes
    aim = {"greedy": view.best, "start_bias": 0.0}.get(metric)
    if metric == "greedy" or (metric == "played_return" and not world.counts_successes):
        span = merit_range(world, aim, values)
    else:
        span = values[np.isfinite(values)].min(initial=0), values[np.isfinite(values)].max(initial=0)
    episodes = {index: view.results[index].trials[0].episodes for index in shown}
    box = Region(0, 2, canvas.width - 2, canvas.height - 2)
    axes = draw_axes(canvas, box, max(marks[-1] for marks in episodes.values()), span, as_percent)
    draw_band(canvas, axes, episodes[view.row], spread, look.rule)
    if aim is not None:
        draw_level(canvas, axes, aim, as_percent)
    shown.sort(key=lambda index: index == view.row)
    for index in shown:
        draw_line(canvas, axes, episodes[index], means[index], look.series(index))
    mark_ends(canvas, axes, {index: (episodes[index], means[index]) for index in shown})
    mark_floor(canvas, axes, values)


def draw_table(canvas: Canvas, view: StudyView) -> None:
    look = canvas.look
    table = ResultsTable(view.results, canvas.width - 4)
    canvas.put(4, 0, table.heading.replace("±", look.plus_minus), look.dim)
    for y, index in enumerate(view.rows_in_view, start=1):
        is_chosen = index == view.row
        line = narrow(table.row(view.results[index]))
        canvas.put(0, y, f"{'›' * is_chosen + str(index + 1):>3}", look.series(index))
        canvas.put(4, y, line.replace("±", look.plus_minus), look.strong if is_chosen else look.text)
    canvas.write(1, canvas.height - 2, _seed(view, look))
    hints = [("↑↓", "agent"), ("←→", "seed"), ("enter", "debug it"), ("k", "metric"), ("X", "export")]
    hints += [("space", "stop") if view.study.is_running else ("n", "new"), ("esc", "close")]
    notice = view.notice
    canvas.write(1, canvas.height - 1, [(narrow(notice), look.notice)] if notice else spell_hints(hints, look))


def _seed(view: StudyView, look: Look) -> list[Piece]:
    result = view.results[view.row]
    if not (trial := view.chosen):
        return []
    rank = min(view.rank + 1, len(result.trials))
    total = len(result.trials)
    place = "the worst" if rank == 1 else "the best" if rank == total else f"number {rank} from the worst"
    score = spell_merit(result.settings.world, trial.final("greedy"))
    return [
        (f"Seed {trial.seed}", look.series(view.row)),
        (f" scores {score}, {place} of {narrow(result.label)}.", look.text),
    ]
