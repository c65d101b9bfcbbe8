"""`rl-tui compare`, which runs learners over many seeds, and planners beside them."""

from pathlib import Path
from typing import Any

import click

from rl_tui import export
from rl_tui.cli.help import Command
from rl_tui.cli.launch import has_screen, run_app
from rl_tui.cli.options import comparing_options, given, json_option, setting_options
from rl_tui.cli.progress import progress_bar
from rl_tui.cli.report import export_option, paragraphs, print_json, stray_output_to_stderr, warn_about, why_sampled
from rl_tui.cli.screen_options import ScreenOptions, screen_options
from rl_tui.results_table import ResultsTable
from rl_tui.session.session import Session
from rl_tui.text_width import fill, harmless
from rl_tui.wording import shared_title, spell_score
from rl_tui_agents import ALGORITHMS, PLANNERS, InputError, Settings
from rl_tui_agents.comparison.curves import PLANNERS_KINDS, CurveChoice, parse_curve
from rl_tui_agents.comparison.study import MOST_RUNS, Study
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import goes_by_discounted_return
from rl_tui_agents.comparison.variants import Variant, plan_variants, split_list
from rl_tui_agents.files import refuse_overwriting
from rl_tui_agents.planning.exact_scores import has_success_rate
from rl_tui_agents.planning.planners import TOLERANCE
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.settings import DEFINITIONS

_LEGEND = {  # by the title of a column
    "optimum": "the score of the policy that is optimal for that row's own γ and world.",
    "near it": "the share of seeds ending within 1% of its {measure}, or above.",
    "optimal": "the share of seeds ending within 1% of the optimum's {measure}.",
    "episodes": "the median episode from which those seeds stay there.",
    "time": "the median time of a run, without compiling and scoring.",
    "played": "the mean return of the last 100 episodes.",
    "start": "the value of the start, max Q(start).",
    "error": "the mean of |Q − Q*|.",
    "bias": "max Q(start) − V*(start).",
}
_INTERRUPTED = 130
_HUNG_UP = 129


@click.command(cls=Command)
@click.option(
    "--algo",
    "algos",
    multiple=True,
    metavar="A,B,...",
    help=f"Learners, agent files, {' or '.join(PLANNERS)}.  [q-learning,sarsa,double-q]",
)
@click.option("--seeds", type=click.IntRange(1, MOST_RUNS), default=20, metavar="N", help="Run seeds 0 to N−1.  [20]")
@click.option(
    "--sweep",
    "sweeps",
    multiple=True,
    metavar="NAME=A,B,...",
    help="Try each value of a setting, or of an argument of the world. May be repeated.",
)
@click.option("--tolerance", metavar="T", help=f"A planner's tolerance  [{TOLERANCE:g}], and delayed-q's ε₁.")
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes; else one for each core.")
@export_option("--export", "paths", "Write curves (.csv, .json) or a figure (.png, .svg).")
@setting_options(DEFINITIONS.keys() - {"algo", "seed", "tolerance"} | {"preset"})
@comparing_options
@screen_options
@json_option
def compare(
    algos: tuple[str, ...],
    seeds: int,
    sweeps: tuple[str, ...],
    jobs: int | None,
    paths: tuple[Path, ...],
    same_experience: bool,
    curve: str | None,
    as_json: bool,
    screen: ScreenOptions,
    **options: Any,
) -> int:
    """Compare algorithms or settings over many seeds."""
    on_screen = has_screen() and not as_json
    if screen.has_an_audience and not on_screen:
        raise InputError("--share and --record need the screen, so they need a terminal and no --json")
    usual = "q-learning" if sweeps else "q-learning,sarsa,double-q"
    refuse_overwriting(paths, [options["map"], options["env"]])
    with stray_output_to_stderr():
        variants = plan_variants(given(options), split_list(",".join(algos) or usual), sweeps, same_experience)
    choice = _read_curve(curve, variants) if curve else None
    for path in paths:
        export.check_path(path, export.CURVES)
    warn_about(variants[0].settings.world)
    study = Study(variants, seeds, jobs).start()
    try:
        code = _watch(study, choice, screen) if on_screen else _wait_for(study)
    except KeyboardInterrupt:
        code = _INTERRUPTED
    finally:
        study.cancel()
        study.wait()
    return _finish(study, paths, choice, as_json, code)


def _read_curve(text: str, variants: list[Variant]) -> CurveChoice:
    smallest = min((variant.settings.world for variant in variants), key=lambda world: world.n_actions)
    choice = parse_curve(text, smallest, PLANNERS_KINDS)
    export.check_curve(choice, variants)
    return choice


def _watch(study: Study, choice: CurveChoice | None, screen: ScreenOptions) -> int:
    """Show the comparison's screen, with the first agent on the main screen behind it. Return the exit code."""
    choices = study.variants[0].settings.as_choices()
    if choices["algo"] not in ALGORITHMS:  # a user's agent runs in this process only when its seed is opened
        choices["algo"] = Settings.algo
    workspace = Workspace.fresh(**choices)
    workspace.paused = True
    session = Session(workspace)
    if choice and choice.kind != "residual":  # only a figure has the logarithmic axis for that
        session.curve = choice
    return run_app(session, screen, study)


def _wait_for(study: Study) -> int:
    with progress_bar("Comparing", study.total) as report:
        while study.wait(0.1).is_running:
            report(study.done)
    return 0


def _finish(study: Study, paths: tuple[Path, ...], choice: CurveChoice | None, as_json: bool, code: int) -> int:
    """Export and print what has finished, and return the exit code."""
    results = study.results()
    failures = [result.failure for result in results if result.failure]
    if len(failures) == len(results):
        raise InputError("; ".join(failures))
    if study.done:
        for path in paths:
            export.write_curves(path, results, choice)
    if code == _HUNG_UP:  # there is nowhere to print
        return code
    if as_json:
        print_json({"complete": study.done == study.total, "results": list(map(_as_json, study.variants, results))})
    else:
        click.echo(_as_text(study, results))
    for failure in failures:
        click.echo(f"rl-tui: {harmless(failure)}", err=True)
    return code or (1 if failures else 0)


def _as_text(study: Study, results: list[Result]) -> str:
    title = shared_title(results)
    if not results[0].world.has_model:
        title += ", with sampled scores"
    table = ResultsTable(results, keeps_score=False)
    rows = [table.heading, *map(table.row, results)]
    stopped = f"Stopped after {study.done:,} of {study.total:,} runs." if study.is_cancelled else ""
    shown = table.heading + table.in_every_row
    measure = (
        "discounted return" if all(goes_by_discounted_return(each.world, each.gamma) for each in results) else "score"
    )
    legend = [f"{column}: {text.format(measure=measure)}" for column, text in _LEGEND.items() if f" {column}" in shown]
    legend += _notes_on_discounting(results)
    why = why_sampled(results[0].world)
    return paragraphs(title, why, "\n".join(rows), fill(table.in_every_row, 79), stopped, "\n".join(legend))


def _notes_on_discounting(results: list[Result]) -> list[str]:
    """Return a footnote if some row scores above its optimum, which would otherwise look like a mistake."""
    for result in results:
        world, score = result.world, result.mean("greedy")
        if score > result.optimum and spell_score(world, score) != spell_score(world, result.optimum):
            note = (
                f"{harmless(result.label)} scores above the optimum's {spell_score(world, result.optimum)}. "
                "A score is undiscounted and ends at the step limit, but the optimum is the policy with the best "
                f"return at γ {result.gamma:g} and with no limit. Another policy can therefore score more."
            )
            return ["", fill(note, 79)]
    return []


def _as_json(variant: Variant, result: Result) -> dict[str, Any]:
    trials = result.trials
    world = result.world
    mean = result.mean("greedy")
    margin = result.margin("greedy")
    return {
        "algo": variant.algo,
        "label": result.label,
        "error": result.failure or None,
        "settings": {name: value for name, value in variant.as_dict().items() if name != "seed"},
        "scores": "exact" if world.has_model else "sampled",
        "steps": sum(trial.steps for trial in trials),
        "seconds": result.seconds,
        "iterations": result.iterations,
        "residuals": list(trials[0].residuals) if result.planner and trials else None,
        "seeds": [trial.seed for trial in trials],
        "success_rates": [
            trial.score.success_rate if has_success_rate(world, trial.score) else None for trial in trials
        ],
        "expected_returns": [trial.score.expected_return for trial in trials],
        "recent_returns": result.finals("played_return").tolist(),
        "q_errors": result.finals("q_error").tolist(),
        "start_values": result.finals("start_value").tolist(),
        "start_biases": result.finals("start_bias").tolist(),
        "episodes_to_optimum": [None if result.planner else trial.optimal_from for trial in trials],
        "optimal_score": result.optimum,
        "optimal_share": result.optimal_share,
        "mean_score": mean,
        "confidence_interval": [mean - margin, mean + margin],
    }
