"""Running a script for its check, and stopping it once nothing is left to examine."""

import ast
import time
from collections.abc import Callable

from rl_tui_agents.scripts.code import Code, names_in, statements_in, targets_of
from rl_tui_agents.scripts.examination import Report, examine
from rl_tui_agents.scripts.flaws import Flaw
from rl_tui_agents.scripts.process import Launch, ScriptProcess
from rl_tui_agents.scripts.sources import Script
from rl_tui_agents.scripts.trace import Trace
from rl_tui_agents.scripts.tracer.rewriting import last_name, split_index

SCRIPT_SECONDS = 120.0

_ENOUGH_SECONDS = 30.0
_ENOUGH_STEPS = 5000
_LOOKS = (2, 4, 8, 16, 30, 45, 60, 90)  # seconds after the start


def run_and_examine(
    script: Script,
    launch: Launch,
    wanted: str | None,
    timeout: float | None,
    on_fault: Callable[[Flaw], object] | None = None,
) -> tuple[Report, str, Trace]:
    """Return what is found in a script, its output and its trace. With a `timeout`, it may take all of that time."""
    process = ScriptProcess(script, launch._replace(is_scratch=True))
    trace = process.trace
    began = time.monotonic()
    limit = timeout or SCRIPT_SECONDS
    suspected: Flaw | None = None
    certain: Flaw | None = None
    try:
        for look in (each for each in _LOOKS if each < limit):
            may_stop = timeout is None and look >= _ENOUGH_SECONDS
            if process.wait(max(0, began + look - time.monotonic())):
                break
            if not (may_stop or (on_fault and not certain)):
                continue
            report = examine(trace, wanted)
            # A fault is certain once two looks in a row have found it.
            found = next(iter(report.faults), None)
            if on_fault and not certain and found and suspected and found[:2] == suspected[:2]:
                on_fault(certain := found)
            suspected = found
            if may_stop and _is_all_examined(trace, report):
                limit = look
                break
        process.wait(max(0, began + limit - time.monotonic()))
    finally:
        process.stop()
    trace.end({"kind": "stopped", **trace.ending, "seconds": limit})
    report = examine(trace, wanted)
    if certain:
        report.faults = [certain, *(fault for fault in report.faults if fault[:2] != certain[:2])]
    return report, process.output.decode(errors="replace"), trace


def _is_all_examined(trace: Trace, report: Report) -> bool:
    last = report.runs[-1].span
    has_enough = last.last_update - last.start >= _ENOUGH_STEPS or last.last_update < trace.steps - _ENOUGH_STEPS
    is_settled = bool(last.tables) and (bool(report.faults) or (report.passed and has_enough))
    return is_settled and not _has_another_update(trace)


def _has_another_update(trace: Trace) -> bool:
    """Tell whether a statement that looks like an update has yet to run, away from the loops of those that have."""
    sites = trace.described["sites"]
    seen = [Code.of(trace, learner["site"]) for learner in trace.described["learners"]]
    tables = {sites[learner["site"]]["table"].rpartition(".")[2] for learner in trace.described["learners"]}
    for file in range(len(trace.described["files"])):
        code = Code(trace, file, 0)
        near = {each for update in seen if update.file == file for each in statements_in(update.loop or update.scope)}
        for statement in set(statements_in(code.tree)) - near:
            value = getattr(statement, "value", None)
            indexed = {
                last_name(split_index(each)[0]) for each in targets_of(statement) if isinstance(each, ast.Subscript)
            }
            multiplies = value and any(isinstance(each, ast.Mult) for each in ast.walk(value))
            if multiplies and indexed & (tables | names_in(value)):
                return True
    return False
