"""Keeping up with a script that runs: summing up its runs and examining them, on a thread of its own."""

import threading
import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rl_tui.session.script_adviser import ScriptAdviser
from rl_tui_agents.checking.examination import RunReport, ScriptReport, examine
from rl_tui_agents.playback.run_summary import RunSummary, summary_of
from rl_tui_agents.recording.excerpts import Span, training_runs
from rl_tui_agents.recording.recording import STEPS_KEPT_WHOLE, Recording
from rl_tui_agents.recording.script_process import Launch, ScriptProcess
from rl_tui_agents.recording.sources import read_script
from rl_tui_agents.storage.script_files import withheld_files

_MOST_STEPS_AHEAD = 2_000_000  # of the screen; then the script waits
_STEPS_FOR_A_VERDICT = STEPS_KEPT_WHOLE // 4
_STEPS_FOR_A_TABLE = 5000  # to wait for, before showing a script that has written none
_LOOK_SECONDS = 0.1
_FIRST_LOOK_SECONDS = 0.01


def _report_on(recording: Recording) -> ScriptReport:
    """Check a recording. The checks read the source, so one that was taken home without some of it gets no verdict."""
    if withheld := withheld_files(recording):
        doubt = f"it was handed out without the text of {' and '.join(withheld)}"
        return ScriptReport(
            [RunReport(span, doubt=doubt) for span in training_runs(recording)], [], [], recording.steps
        )
    return examine(recording)


class Progress(NamedTuple):
    """How far the check of a script has got."""

    report: ScriptReport | None = None
    is_final: bool = False  # until then, the report is of the script's first steps only


class ScriptFollower:
    """The follower of one script. Its results are replaced whole, so another thread may read them at any time."""

    def __init__(self, source: Recording | tuple[Path, Launch], summaries: list[RunSummary] | None = None) -> None:
        """Start a script, or take a recording that has been saved."""
        self.summaries = summaries or []
        self.progress = Progress()
        self.failure: Exception | None = None
        self.steps_seen = 0
        self.launch = None if isinstance(source, Recording) else source[1]
        self._process: ScriptProcess | None = None
        if isinstance(source, Recording):
            self.recording = source
        else:
            self._process = ScriptProcess(read_script(source[0], source[1].python), source[1], self._may_go_on)
            self.recording = self._process.recording
        self._summed_up: dict[int, tuple[int, int]] = {}  # by a run's start: its steps and the known keys at that time
        self._is_stopped = False
        self._thread = threading.Thread(target=self._follow, name="rl-tui follower", daemon=True)
        self._thread.start()

    @property
    def is_done(self) -> bool:
        return not self._thread.is_alive()

    @property
    def is_idle(self) -> bool:
        """Whether nothing will change until the screen moves on."""
        return self.is_done or (
            not self._may_go_on() and bool(self.summaries) and self.summaries[-1].span.stop == self.recording.steps
        )

    @cached_property
    def adviser(self) -> ScriptAdviser:
        """The adviser, which starts when it is first asked for, because it takes seconds. The check must be over."""
        assert self.progress.report
        return ScriptAdviser(self.recording, self.progress.report)

    def _may_go_on(self) -> bool:
        return not hasattr(self, "recording") or self.recording.steps < self.steps_seen + _MOST_STEPS_AHEAD

    def stop(self) -> None:
        self._is_stopped = True
        if self._process:
            self._process.stop(patience=0.2)

    def _follow(self) -> None:
        examined = 0
        try:
            while not self._is_stopped:
                has_ended = bool(self.recording.ending)
                steps = self.recording.steps
                began = time.perf_counter()
                if self._process and steps and (has_ended or self.recording.tables or steps > _STEPS_FOR_A_TABLE):
                    self.summaries = [self._summary(span, has_ended) for span in training_runs(self.recording)]
                # The check is done again each time that the recording is four times as long, and at its end.
                has_grown = steps > max(_STEPS_FOR_A_VERDICT, 4 * examined) and examined < STEPS_KEPT_WHOLE
                if has_ended or has_grown:
                    examined = steps
                    self.progress = Progress(_report_on(self.recording), is_final=has_ended)
                if has_ended:
                    return
                # The first steps are looked for eagerly. After hard work it rests, so that the screen gets its turn.
                rest = min(2.0, 2 * (time.perf_counter() - began))
                time.sleep(rest + (_LOOK_SECONDS if self.summaries else _FIRST_LOOK_SECONDS))
        except Exception as error:
            self.failure = error

    def _summary(self, span: Span, has_ended: bool) -> RunSummary:
        """Return the summary of a run. A new one is made while the run is young, and later only for new states."""
        steps = span.stop - span.start
        known = len(self.recording.described["keys"])
        old = next(
            (each for each in self.summaries if each.span.start == span.start and each.span.tables == span.tables), None
        )
        steps_then, known_then = self._summed_up.get(span.start, (0, 0))
        is_due = steps >= 2 * steps_then or (has_ended and steps > steps_then)
        has_news = (
            old is None or steps_then < _STEPS_FOR_A_VERDICT or (known > known_then and not old.seen.world.has_model)
        )
        if old and not (is_due and has_news):
            return old if old.span == span else replace(old, span=span)
        self._summed_up[span.start] = (steps, known)
        return summary_of(self.recording, span)
