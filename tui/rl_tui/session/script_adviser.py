"""Working out the advice for a script that is being debugged, on a thread of its own."""

from rl_tui_agents.processes.child import in_background
from rl_tui_agents.scripts.advice.advising import Advised, advise
from rl_tui_agents.scripts.examination import Report
from rl_tui_agents.scripts.trace import Trace


class ScriptAdviser:
    """It starts at once. Its fields are replaced whole, so another thread may read them at any time."""

    def __init__(self, trace: Trace, report: Report) -> None:
        self.advised: Advised | None = None
        self.share_done: float | None = None  # None until it tries settings
        in_background(self._advise, trace, report)

    def _advise(self, trace: Trace, report: Report) -> None:
        self.advised = advise(trace, report, self._note_progress, has_screen=True)

    def _note_progress(self, share: float) -> None:
        self.share_done = share
