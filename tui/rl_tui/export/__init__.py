"""Writing curves, Q-tables and figures to files. A file's ending picks its format."""

from collections.abc import Callable, Collection
from pathlib import Path

from rl_tui.export import tables
from rl_tui.export.figure import figure
from rl_tui_agents import InputError, Run
from rl_tui_agents.comparison.curves import NO_VALUES, CurveChoice
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import measure
from rl_tui_agents.files import check_writable, replacing
from rl_tui_agents.training.results import Scorer

FIGURES = (".png", ".svg")
CURVES = (".csv", ".json", *FIGURES)
Q_TABLES = (".csv", ".json", ".npy")


def check_path(path: Path, endings: Collection[str]) -> None:
    """So that a long run is not followed by a refusal."""
    if path.suffix.lower() not in endings:
        raise InputError(f"the name of {path} must end in {', '.join(endings)}")
    _guarded(path, lambda: check_writable(path))


def results_of(runs: list[Run], labels: list[str]) -> list[Result]:
    return [Result(label, run.settings, [measure(run, Scorer())]) for run, label in zip(runs, labels, strict=True)]


def write_curves(path: Path, results: list[Result], curve: CurveChoice | None = None) -> None:
    """A figure shows `curve` alone, if that is given."""
    ending = path.suffix.lower()
    finished = [result for result in results if result.trials]
    if not finished:
        raise InputError("no run has finished, so there is nothing to export")
    if curve and ending in FIGURES and not any(curve.suits(result.settings) for result in finished):
        raise InputError(NO_VALUES)
    if ending in FIGURES:
        write(path, figure(finished, ending[1:], curve))
    else:
        write(path, tables.curves_csv(finished) if ending == ".csv" else tables.curves_json(finished))


def write_q(path: Path, run: Run) -> None:
    write(path, {".csv": tables.q_csv, ".json": tables.q_json, ".npy": tables.q_npy}[path.suffix.lower()](run))


def write(path: Path, content: bytes) -> None:
    def replace() -> None:
        with replacing(path) as file:
            file.write(content)

    _guarded(path, replace)


def _guarded(path: Path, work: Callable[[], None]) -> None:
    try:
        work()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
