"""`rl-tui train`, which learns without a screen."""

import shlex
import time
from contextlib import suppress
from itertools import chain
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

import click

from rl_tui import export
from rl_tui.cli.help import Command
from rl_tui.cli.options import json_option, setting_options
from rl_tui.cli.progress import progress_bar
from rl_tui.cli.report import export_option, stray_output_to_stderr, warn_about
from rl_tui.cli.resuming import open_workspace, q_table_option, resume_option, trust_options
from rl_tui.cli.signals import DeferredSignals
from rl_tui.cli.train_report import Sample, result, summary
from rl_tui.export.shown_policy import ShownPolicy
from rl_tui.export.tables import strict_json
from rl_tui.session.autosave_files import autosave, explain_failure, new_autosave_path
from rl_tui.wording import REPLAY_DIFFERS
from rl_tui_agents import InputError, Run
from rl_tui_agents.files import check_writable, refuse_overwriting
from rl_tui_agents.planning.sampled_scores import running_scores
from rl_tui_agents.storage.archive import refuse_other_file
from rl_tui_agents.storage.saved_runs import save
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.user_code.agent_files import split_file_name
from rl_tui_agents.user_code.users_agent import UsersAgent

_CHUNK_SECONDS = 0.1  # how long Ctrl+C and the progress bar can be kept waiting


class _Exports(NamedTuple):
    """The files to write at the end, by what goes into them."""

    curves: tuple[Path, ...]
    tables: tuple[Path, ...]
    policies: tuple[Path, ...]

    def check(self) -> None:
        for paths, endings in zip(self, (export.CURVES, export.Q_TABLES, export.POLICIES), strict=True):
            for path in paths:
                export.check_path(path, endings)

    def write(self, run: Run) -> None:
        for path in self.tables:
            export.write_q(path, run)
        for path in self.curves:
            export.write_curves(path, export.results_of([run], [run.algorithm.name]))
        for path in self.policies:
            export.write_policy(path, ShownPolicy.of_run(run))


@click.command(cls=Command)
@setting_options()
@click.option(
    "--eval-episodes", type=click.IntRange(1, 10**7), metavar="N", help="Also play the greedy policy N times."
)
@click.option("--save", "path", type=Path, metavar="FILE", help="Save the run at its end, or on Ctrl+C.")
@resume_option
@q_table_option
@export_option("--export", "curves", "Write curves (.csv, .json) or a figure (.png, .svg).")
@export_option("--export-q", "tables", "Write the Q-table (.csv, .json, .npy).")
@export_option("--export-policy", "policies", "Write the policy and the values (.png, .svg, .csv).")
@json_option
def train(
    eval_episodes: int | None,
    path: Path | None,
    resume: str | None,
    curves: tuple[Path, ...],
    tables: tuple[Path, ...],
    policies: tuple[Path, ...],
    as_json: bool,
    **options: Any,
) -> int:
    """Train without a screen, and score the result exactly."""
    UsersAgent.echoes = True
    exports = _Exports(curves, tables, policies)
    with stray_output_to_stderr():
        workspace = open_workspace(resume, options)
        if not workspace.is_changeable:
            raise InputError("that is the recording of a script, and cannot be trained on. rl-tui --resume shows it")
        run = workspace.timeline.learner
        _check_before_training(workspace, path, exports, options)
        with DeferredSignals() as signals:
            seconds = _learn_until_stopped(workspace.timeline, signals)
            saved = not path or _save(workspace, path)
        if signals.received or seconds is None:
            if path and saved:
                again = f"rl-tui train --resume {shlex.quote(str(path))}{trust_options(workspace)}"
                click.echo(f"Saved at step {run.steps:,}. To carry on: {again}", err=True)
            return 128 + signals.received[0] if signals.received else 2
        exports.write(run)
        sample = _sample(run, eval_episodes) if eval_episodes else None
        if as_json:
            report = strict_json(result(run, seconds, sample))
        else:
            report = summary(run, seconds, sample, resumed=resume is not None)
    click.echo(report)
    return 0 if saved else 1


def _check_before_training(workspace: Workspace, path: Path | None, exports: _Exports, options: dict[str, Any]) -> None:
    """Refuse what would fail only at the end, or would destroy a file, and warn of what may surprise."""
    run = workspace.timeline.run
    exports.check()
    refuse_overwriting([*exports.curves, *exports.policies], [options["q_table"]])
    inputs = [options["map"], options["env"], run.users_agent and split_file_name(run.users_agent.path)[0]]
    refuse_overwriting(filter(None, [*chain(*exports), path]), inputs)
    if path:
        workspace.require_saving()
        try:
            check_writable(path)
            refuse_other_file(path)
        except OSError as error:
            raise InputError(explain_failure(path, error)) from None
    warn_about(run.world)
    if run.users_agent and run.users_agent.choice_of_class:
        click.echo(f"rl-tui: warning: {run.users_agent.choice_of_class}, which runs now", err=True)


def _learn_until_stopped(timeline: Timeline, signals: DeferredSignals) -> float | None:
    """Return the seconds spent learning, or None if the agent or the world failed. The steps before are still good."""
    try:
        with signals.breaking_hangs():
            return _learn(timeline, signals.received)
    except InputError as error:
        click.echo(f"rl-tui: {error}", err=True)
        return None


def _learn(timeline: Timeline, signals: list[int]) -> float:
    """Learn in short chunks until the last episode or a signal, and return the seconds that it took."""
    run = timeline.learner
    last = timeline.budget
    seconds = 0.0
    chunk = 1000 if run.variant.is_compilable else 1
    # On a thread, so that a signal need not wait for the compiler.
    compiler = Thread(target=run.compile_for, args=(last - run.episodes,), daemon=True)
    compiler.start()
    while compiler.is_alive() and not signals:
        compiler.join(_CHUNK_SECONDS)
    with progress_bar("Training", last) as report:
        while run.episodes < last and not signals:
            began = time.perf_counter()
            to_replay = timeline.to_replay
            timeline.advance(min(chunk, to_replay - run.steps) if to_replay else chunk, last)
            if to_replay and (run.steps == to_replay or run.episodes == last) and timeline.left_the_saved_run:
                click.echo(f"rl-tui: warning: {REPLAY_DIFFERS}", err=True)
            took = time.perf_counter() - began
            seconds += took
            chunk = max(1, int(chunk * min(100, _CHUNK_SECONDS / took)))
            report(run.episodes)
    return seconds


def _save(workspace: Workspace, path: Path) -> bool:
    """Return whether the run was saved there. If not, try to rescue it among the automatic saves."""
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
        scores = running_scores(run.world, run.policy)
        for done in range(1, episodes + 1):
            _, score = next(scores)
            report(done)
    return Sample(episodes, score)
