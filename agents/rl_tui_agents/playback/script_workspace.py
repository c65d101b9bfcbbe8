"""A script that is open: its recording, and a timeline for each of its training runs."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import ClassVar

from rl_tui_agents.explain.terms import Sheet
from rl_tui_agents.playback.explaining import widest_line
from rl_tui_agents.playback.recorded_run import RecordedRun
from rl_tui_agents.playback.run_summary import RunSummary
from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace

_PIECES_SHOWN = 400
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


def lines_of(pieces: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    """Join the pieces that a script has printed into lines, each with the step of its last piece."""
    lines = [(0, "")]
    for step, text in pieces:
        rest_of_line, *new_lines = _ESCAPES.sub("", text).split("\n")
        if rest_of_line:
            lines[-1] = (step, lines[-1][1] + rest_of_line)
        lines += [(step, line) for line in new_lines]
    # A progress bar writes over its line after each carriage return.
    return [(step, line.rpartition("\r")[2]) for step, line in lines if line.strip()]


@dataclass
class ScriptWorkspace(Workspace):
    """The training runs of a script. Where a workspace has an algorithm's name, this has the run's number, from "1"."""

    is_changeable: ClassVar[bool] = False

    summaries: list[RunSummary] = field(default_factory=list)
    hides_ending: bool = False  # from viewers, until they have been shown the script's last step

    @classmethod
    def of(cls, summaries: list[RunSummary]) -> "ScriptWorkspace":
        workspace = cls({}, "1", {}, summaries=summaries)
        workspace.select("1")
        return workspace

    @property
    def recording(self) -> Recording:
        return self.summaries[0].recording

    @property
    def run(self) -> RecordedRun:
        assert isinstance(self.timeline.run, RecordedRun)
        return self.timeline.run

    @property
    def title(self) -> str:
        name = self.recording.script.path.name
        if len(self.summaries) == 1:
            return name
        return f"Run {self.algo} of {len(self.summaries)}, {name}"

    @property
    def furthest_step(self) -> int:
        return self.run.horizon

    @property
    def formula_width(self) -> int:
        return widest_line(self.recording)

    def sheet(self) -> Sheet:
        return Sheet("What it has printed so far, newest first.", ("step", ""), self.printed()[::-1], is_text=True)

    @property
    def is_finished(self) -> bool:
        """Whether the run on show has no further step, and never will."""
        is_all_recorded = int(self.algo) < len(self.summaries) or (
            self.recording.ending and self.summaries[-1].span.stop == self.recording.steps
        )
        return bool(is_all_recorded) and self.run.steps >= self.run.horizon

    def select(self, algo: str) -> None:
        """Show the run with this number. If it is now understood differently, it is made anew and has to replay."""
        summary = self.summaries[int(algo) - 1]
        self.algo = algo
        old = self.timeline if algo in self.histories else None
        if old and summary.looks_like(self.run.summary) and self.run.steps <= summary.span.stop - summary.span.start:
            self.run.summary = replace(self.run.summary, span=summary.span)
            return
        timeline = Timeline(RecordedRun(summary, self.recording.script.path.name))
        if old:
            timeline.bookmarks = old.bookmarks
            timeline.to_replay = min(old.present_step, timeline.run.horizon)
        self.histories[algo] = History(timeline)

    def take(self, summaries: list[RunSummary]) -> None:
        """Take newer summaries, now that the script has got further."""
        self.summaries = summaries
        self.histories = {algo: history for algo, history in self.histories.items() if int(algo) <= len(summaries)}
        self.select(str(min(int(self.algo), len(summaries))))

    def printed(self) -> list[tuple[int, str]]:
        """Return the latest lines up to the present step. What follows the last step comes with that step."""
        start = self.run.summary.span.start
        pieces = list(self.recording.printed.copy())
        pieces = pieces[: bisect_right(pieces, start + self.run.steps, key=itemgetter(0))][-_PIECES_SHOWN:]
        return [(max(0, step - start), line) for step, line in lines_of(pieces)]

    @property
    def is_worth_saving(self) -> bool:
        return bool(self.recording.steps)

    @property
    def size(self) -> int:
        return self.recording.size

    def savable(self) -> "ScriptWorkspace":
        return self

    def as_shown(self) -> "ScriptWorkspace":
        steps_shown = self.run.summary.span.start + self.timeline.last_step
        hides_ending = not self.recording.ending or steps_shown < self.recording.steps
        return replace(self.copy(), paused=True, breakpoints=[], hides_ending=hides_ending)

    def copy(self) -> "ScriptWorkspace":
        """Return a copy for saving. Of the timelines, it keeps only where the one on show stands."""
        timeline = Timeline(self.run.blank())
        timeline.to_replay = self.timeline.present_step
        timeline.bookmarks = list(self.timeline.bookmarks)
        return replace(self, histories={self.algo: History(timeline)}, breakpoints=list(self.breakpoints))
