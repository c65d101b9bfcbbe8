"""`rl-tui train`."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any

import click

from rl_tui.cli.options import SCHEDULE_HELP, json_option, setting_options
from rl_tui.cli.progress import progress_bar
from rl_tui.cli.report import print_json, warn_of_goal
from rl_tui.cli.resuming import open_workspace, resume_option
from rl_tui.cli.train_report import Sample, result, summary
from rl_tui.control.autosave import autosave, explain_failure, new_autosave_path
from rl_tui_agents import InputError, Run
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
@json_option
def train(
    eval_episodes: int | None, path: Path | None, resume: str | None, as_json: bool, **options: Any
) -> int:
    """Train without a screen, and score the result exactly."""
    workspace = open_workspace(resume, options)
    run = workspace.timeline.run
    if path:
        path = path.expanduser()
        workspace.timeline.require_replay("saving")
        try:
            check_writable(path)
        except OSError as error:
            raise InputError(explain_failure(path, error)) from None

    warn_of_goal(run.world)
    with _deferred_signals() as signals:
        seconds = _learn(workspace.timeline, signals)
        saved = not path or _save(workspace, path)
    if signals:
        if path and saved:
            click.echo(f"Saved at step {run.steps:,}. To carry on: rl-tui train --resume {path}", err=True)
        return 128 + signals[0]

    sample = _sample(run, eval_episodes) if eval_episodes else None
    if as_json:
        print_json(result(run, seconds, sample))
    else:
        click.echo(summary(run, seconds, sample, resumed=resume is not None))
    return int(not saved)


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collects them, so that the run stops between steps and never in the middle of one."""
    received: list[int] = []
    watched = [number for number in _STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda number, _: received.append(number)) for number in watched}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _learn(timeline: Timeline, signals: list[int]) -> float:
    """Returns the seconds spent learning."""
    run, last, seconds, chunk = timeline.run, timeline.budget, 0.0, 1000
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
