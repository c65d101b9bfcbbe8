"""`rl-tui train`."""

import shlex
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from threading import Thread, current_thread
from typing import Any

import click

from rl_tui import export
from rl_tui.cli.options import SCHEDULE_HELP, json_option, setting_options
from rl_tui.cli.progress import progress_bar
from rl_tui.cli.report import warn_of_goal
from rl_tui.cli.resuming import open_workspace, q_table_option, resume_option, trust_options
from rl_tui.cli.train_report import Sample, result, summary
from rl_tui.control.autosave import autosave, explain_failure, new_autosave_path
from rl_tui.control.watchdog import describe_hang
from rl_tui.export.tables import strict_json
from rl_tui_agents import InputError, Run
from rl_tui_agents.algorithms.host import Host
from rl_tui_agents.debugging.saved_runs import save
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.debugging.workspace import Workspace
from rl_tui_agents.files import check_writable
from rl_tui_agents.training.playback import running_scores

_CHUNK_SECONDS = 0.1  # how long Ctrl+C and the progress bar can be kept waiting
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@click.command(epilog=SCHEDULE_HELP)
@setting_options()
@click.option(
    "--eval-episodes", type=click.IntRange(1, 10**7), metavar="N", help="Also play the greedy policy N times."
)
@click.option("--save", "path", type=Path, metavar="FILE", help="Save the run at its end, or on Ctrl+C.")
@resume_option
@q_table_option
@click.option(
    "--export",
    "curves",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="Write curves (.csv, .json) or a figure (.png, .svg).",
)
@click.option(
    "--export-q",
    "tables",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="Write the Q-table (.csv, .json, .npy).",
)
@json_option
def train(
    eval_episodes: int | None,
    path: Path | None,
    resume: str | None,
    curves: tuple[Path, ...],
    tables: tuple[Path, ...],
    as_json: bool,
    **options: Any,
) -> int:
    """Train without a screen, and score the result exactly."""
    Host.echoes = True
    with redirect_stdout(sys.stderr):  # users' agents and worlds may print
        workspace = open_workspace(resume, options)
        run = workspace.timeline.run
        _check_outputs(workspace, path, curves, tables)
        warn_of_goal(run.world)
        with _deferred_signals() as signals:
            seconds = _learn(workspace.timeline, signals)
            saved = not path or _save(workspace, path)
        if signals:
            if path and saved:
                again = f"rl-tui train --resume {shlex.quote(str(path))}{trust_options(workspace)}"
                click.echo(f"Saved at step {run.steps:,}. To carry on: {again}", err=True)
            return 128 + signals[0]
        sample = _sample(run, eval_episodes) if eval_episodes else None
        report = (
            strict_json(result(run, seconds, sample))
            if as_json
            else summary(run, seconds, sample, resume is not None)
        )
    click.echo(report)
    for table in tables:
        export.write_q(table, run)
    for curve in curves:
        export.write_curves(curve, export.results_of([run], [run.algorithm.name]))
    return int(not saved)


def _check_outputs(
    workspace: Workspace, path: Path | None, curves: tuple[Path, ...], tables: tuple[Path, ...]
) -> None:
    for paths, endings in ((curves, export.CURVES), (tables, export.Q_TABLES)):
        for each in paths:
            export.check_path(each, endings)
    outputs = [each.resolve() for each in (*curves, *tables, *filter(None, [path]))]
    if len(set(outputs)) < len(outputs):
        raise InputError("two of the files to write have the same name")
    if path:
        workspace.timeline.require_replay("saving")
        try:
            check_writable(path)
        except OSError as error:
            raise InputError(explain_failure(path, error)) from None


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collects them, so that the run stops between steps and never in the middle of one."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        if describe_hang(current_thread(), 0.5) or len(received) > 2:  # that step may never end
            raise KeyboardInterrupt

    watched = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, note) for number in watched}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _learn(timeline: Timeline, signals: list[int]) -> float:
    """Returns the seconds spent learning."""
    run, last, seconds, chunk = timeline.run, timeline.budget, 0.0, 1000 if timeline.run.compiles else 1
    # On a thread, so that a signal need not wait for the compiler.
    compiler = Thread(target=run.compile_for, args=(last - run.episodes,), daemon=True)
    compiler.start()
    while compiler.is_alive() and not signals:
        compiler.join(_CHUNK_SECONDS)
    with progress_bar("Training", last) as report:
        while run.episodes < last and not signals:
            began = time.perf_counter()
            timeline.advance(chunk, last)
            took = time.perf_counter() - began
            seconds, chunk = seconds + took, max(1, int(chunk * min(100, _CHUNK_SECONDS / took)))
            report(run.episodes)
    return seconds


def _save(workspace: Workspace, path: Path) -> bool:
    try:
        save(workspace, path)
    except OSError as error:
        message = explain_failure(path, error)
        with suppress(OSError):
            autosave(workspace, rescue := new_autosave_path())
            message += f"; the run is in {rescue} instead"
        click.echo(f"rl-tui: {message}", err=True)
        return False
    return True


def _sample(run: Run, episodes: int) -> Sample:
    with progress_bar("Playing", episodes) as report:
        for done, (_, score) in enumerate(running_scores(run.world, run.policy), start=1):
            report(done)
            if done == episodes:
                return Sample(episodes, score)
    raise AssertionError("play is endless")
