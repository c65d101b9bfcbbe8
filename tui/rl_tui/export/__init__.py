"""Writing curves, Q-tables, policies and figures to files. A file's ending picks its format."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rl_tui.export import tables
from rl_tui.export.shown_policy import ShownPolicy
from rl_tui_agents import PLANNERS, InputError, Settings
from rl_tui_agents.comparison.curves import NO_PLAY, NO_VALUES, CurveChoice
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import measure, measure_planner
from rl_tui_agents.comparison.variants import Variant
from rl_tui_agents.files import check_writable, replacing
from rl_tui_agents.planning.optimum import Planner
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.results import Scorer
from rl_tui_agents.worlds.world import World

FIGURES = (".png", ".svg")
CURVES = (".csv", ".json", *FIGURES)
POLICIES = (*FIGURES, ".csv")
Q_TABLES = (".csv", ".json", ".npy")


def check_path(path: Path, endings: Collection[str]) -> None:
    """Refuse a file that could not be written, so that a long run is not followed by a refusal."""
    if path.suffix.lower() not in endings:
        raise InputError(f"the name of {path} must end in {', '.join(endings)}")
    with _explaining_failure(path):
        check_writable(path)


def check_curve(curve: CurveChoice, rows: Sequence[Variant | Result]) -> None:
    """Refuse a curve that none of these rows has."""
    if not any(curve.suits(row.settings) for row in rows):
        raise InputError(NO_VALUES)
    if curve.is_of_play and all(row.planner for row in rows):
        raise InputError(NO_PLAY)
    if curve.kind == "residual" and not any(row.planner for row in rows):
        raise InputError(f"only a planner has a residual; add --algo {' or '.join(PLANNERS)}")


def results_of(runs: list[Playable], labels: list[str]) -> list[Result]:
    """Make each run a row of a comparison, with a single seed."""
    return [
        Result(label, run.world, run.gamma, [measure(run, Scorer())], settings=run.settings)
        for run, label in zip(runs, labels, strict=True)
    ]


def planners_results(world: World, gamma: float, settings: Settings | None) -> list[Result]:
    """Run both planners to their end, as the rows of a comparison."""
    planners = map(Planner.of, PLANNERS)
    return [Result(each.name, world, gamma, [measure_planner(world, gamma, each)], each, settings) for each in planners]


def write_curves(path: Path, results: list[Result], curve: CurveChoice | None = None) -> None:
    """Write every seed's curves, or a figure of their means. The figure shows `curve` alone, if that is given."""
    ending = path.suffix.lower()
    finished = [result for result in results if result.trials]
    if not finished:
        raise InputError("no run has finished, so there is nothing to export")
    if ending not in FIGURES:
        write(path, tables.curves_csv(finished) if ending == ".csv" else tables.curves_json(finished))
        return
    if curve:
        check_curve(curve, finished)
    from rl_tui.export import comparison_figure, figures

    write(path, figures.render(partial(comparison_figure.draw, results=finished, curve=curve), ending))


def write_policy(path: Path, policy: ShownPolicy) -> None:
    """Write a policy and its values, as a figure or as a row for each state."""
    ending = path.suffix.lower()
    if ending not in FIGURES:
        write(path, tables.policy_csv(policy))
        return
    from rl_tui.export import figures, policy_figure

    write(path, figures.render(partial(policy_figure.draw, policy=policy), ending))


def write_q(path: Path, run: Playable) -> None:
    write(path, {".csv": tables.q_csv, ".json": tables.q_json, ".npy": tables.q_npy}[path.suffix.lower()](run))


def write(path: Path, content: bytes) -> None:
    with _explaining_failure(path), replacing(path) as file:
        file.write(content)


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
