"""A script that is open: its trace, and a timeline for each of its training runs."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from operator import itemgetter

from rl_tui_agents.scripts.outline import Outline
from rl_tui_agents.scripts.replay import RecordedRun
from rl_tui_agents.scripts.trace import Trace
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace

_PIECES_SHOWN = 400
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


@dataclass
class ScriptWorkspace(Workspace):
    """Its histories are by the number of the run, from "1", and not by algorithm."""

    outlines: list[Outline] = field(default_factory=list)

    @classmethod
    def of(cls, outlines: list[Outline]) -> "ScriptWorkspace":
        workspace = cls({}, "1", {}, outlines=outlines)
        workspace.select("1")
        return workspace

    @property
    def trace(self) -> Trace:
        return self.outlines[0].trace

    @property
    def run(self) -> RecordedRun:
        assert isinstance(self.timeline.run, RecordedRun)
        return self.timeline.run

    @property
    def is_at_its_end(self) -> bool:
        """Whether the run on show has no further step, and never will."""
        is_whole = int(self.algo) < len(self.outlines) or (
            self.trace.ending and self.outlines[-1].span.stop == self.trace.steps
        )
        return bool(is_whole) and self.run.steps >= self.run.horizon

    def select(self, algo: str) -> None:
        outline = self.outlines[int(algo) - 1]
        old = self.histories.get(algo)
        run = old.timeline.run if old else None
        if (
            isinstance(run, RecordedRun)
            and outline.looks_like(run.outline)
            and run.steps <= outline.span.stop - outline.span.start
        ):
            run.outline = run.outline.extended_to(outline.span)
        else:
            self.histories[algo] = History(Timeline(RecordedRun(outline, self.trace.script.path.name)))
            if old:  # it has to come back to where it was
                self.histories[algo].timeline.bookmarks = old.timeline.bookmarks
                self.histories[algo].timeline.to_replay = min(
                    old.timeline.present_step, self.histories[algo].timeline.run.horizon
                )
        self.algo = algo

    def take(self, outlines: list[Outline]) -> None:
        """The script has got further."""
        self.outlines = outlines
        self.histories = {algo: history for algo, history in self.histories.items() if int(algo) <= len(outlines)}
        self.select(str(min(int(self.algo), len(outlines))))

    def printed(self) -> list[tuple[int, str]]:
        """The latest lines up to the present step. What follows the last step comes with it."""
        start = self.run.outline.span.start
        pieces = list(self.trace.printed.copy())
        pieces = pieces[: bisect_right(pieces, start + self.run.steps, key=itemgetter(0))][-_PIECES_SHOWN:]
        lines = [(0, "")]
        for step, text in pieces:
            first, *others = _ESCAPES.sub("", text).split("\n")
            lines[-1:] = (
                [(max(0, step - start), line) for line in (lines[-1][1] + first, *others)]
                if first
                else [*lines[-1:], *((max(0, step - start), line) for line in others)]
            )
        return [(step, line.rpartition("\r")[2]) for step, line in lines if line.strip()]

    @property
    def is_worth_saving(self) -> bool:
        return bool(self.trace.steps)

    @property
    def size(self) -> int:
        return self.trace.size

    def savable(self) -> "ScriptWorkspace":
        return self

    def copy(self) -> "ScriptWorkspace":
        """Of the timelines, a saved script keeps only where the one on show stands."""
        timeline = Timeline(self.run.blank())
        timeline.to_replay = self.timeline.present_step
        timeline.bookmarks = list(self.timeline.bookmarks)
        return replace(self, histories={self.algo: History(timeline)}, breakpoints=list(self.breakpoints))
