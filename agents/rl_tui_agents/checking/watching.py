"""Running a script for its check, and stopping it once nothing is left to examine."""

import ast
import time
from collections.abc import Callable

from rl_tui_agents.checking.blame.tables import table_name
from rl_tui_agents.checking.code import Code, containers_written, names_in, nodes_in, statements_in, value_of
from rl_tui_agents.checking.examination import ScriptReport, examine
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.recording.excerpts import training_runs
from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.recording.script_process import Launch, ScriptProcess
from rl_tui_agents.recording.sources import Script

SCRIPT_SECONDS = 120.0

_ENOUGH_SECONDS = 30.0
_ENOUGH_STEPS = 5000
_LOOKS = (2, 4, 8, 16, 30, 45, 60, 90)  # seconds after the start


def run_and_examine(
    script: Script,
    launch: Launch,
    wanted: str | None,
    timeout: float | None,
    on_fault: Callable[[Finding], object] | None = None,
) -> tuple[ScriptReport, str, Recording]:
    """Return a script's findings, output and recording. With a `timeout`, the script may take all of that time."""
    process = ScriptProcess(script, launch._replace(is_scratch=True))
    recording = process.recording
    began = time.monotonic()
    limit = timeout or SCRIPT_SECONDS
    lookout = _Lookout(on_fault)
    try:
        for look in _LOOKS:
            if look >= limit or process.wait(max(0, began + look - time.monotonic())):
                break
            may_stop = timeout is None and look >= _ENOUGH_SECONDS
            if may_stop or lookout.is_worth_a_look(recording):
                report = examine(recording, wanted)
                lookout.consider(report)
                if may_stop and _is_all_examined(recording, report):
                    limit = look
        process.wait(max(0, began + limit - time.monotonic()))
    finally:
        process.stop()
    recording.end({"kind": "stopped", **recording.ending, "seconds": limit})
    report = examine(recording, wanted)
    if told := lookout.told:  # the user has seen it already, so it stays first
        report.faults = [told, *(fault for fault in report.faults if not _are_alike(fault, told))]
    return report, process.output.decode(errors="replace"), recording


def _are_alike(one: Finding, other: Finding) -> bool:
    return (one.kind, one.place) == (other.kind, other.place)


class _Lookout:
    """The watch for a running script's first fault. A fault is told once two looks in a row have found it."""

    def __init__(self, on_fault: Callable[[Finding], object] | None) -> None:
        self.told: Finding | None = None
        self._on_fault = on_fault
        self._suspected: Finding | None = None
        self._runs_passed = 0

    def is_worth_a_look(self, recording: Recording) -> bool:
        """Tell whether there is a fault to confirm, or a run that has not passed yet. A look slows the script down."""
        return bool(self._on_fault) and not self.told and len(training_runs(recording)) > self._runs_passed

    def consider(self, report: ScriptReport) -> None:
        found = next(iter(report.faults), None)
        if self._on_fault and not self.told and found and self._suspected and _are_alike(found, self._suspected):
            self.told = found
            self._on_fault(found)
        self._suspected = found
        last = report.runs[-1].span
        if report.passed and last.stop - last.start >= _ENOUGH_STEPS:
            self._runs_passed = len(report.runs)


def _is_all_examined(recording: Recording, report: ScriptReport) -> bool:
    """Tell whether a script that is still running has a verdict, and no further learner is to be expected."""
    last = report.runs[-1].span
    has_stopped_learning = last.last_update < recording.steps - _ENOUGH_STEPS
    has_enough = has_stopped_learning or last.last_update - last.start >= _ENOUGH_STEPS
    is_settled = bool(last.tables) and (bool(report.faults) or (report.passed and has_enough))
    return is_settled and not _has_another_update(recording)


def _has_another_update(recording: Recording) -> bool:
    """Tell whether a statement that looks like an update has yet to run, away from the loops of those that have."""
    sites = [learner["site"] for learner in recording.described["learners"]]
    tables = {table_name(recording, site) for site in sites}
    updates = [Code.of(recording, site) for site in sites]
    near = {each for update in updates for each in statements_in(update.loop or update.scope)}
    for file in Code.files_of(recording):
        for statement in set(statements_in(file.tree)) - near:
            value = value_of(statement)
            if nodes_in(value, ast.Mult) and containers_written(statement) & (tables | names_in(value)):
                return True
    return False
