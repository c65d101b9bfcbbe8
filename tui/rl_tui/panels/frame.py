"""A frame: all that the main screen shows at one moment. It is a copy, so the run can move on while it is drawn."""

from typing import Any

from rl_tui.panels import footer, q_table
from rl_tui.panels.caption import CaptionView
from rl_tui.panels.inspector import InspectorView
from rl_tui.panels.output import OutputView
from rl_tui.panels.registry import PANELS
from rl_tui.panels.snapshot import Snapshot
from rl_tui.panels.status import StatusView
from rl_tui.panels.title import TitleView
from rl_tui.panels.update import UpdateView
from rl_tui.session.scoring import LiveScorer
from rl_tui.session.session import Session
from rl_tui_agents.comparison.variants import MOST_AGENTS


class Frame:
    """The view of every panel."""

    def __init__(self, now: Snapshot) -> None:
        self.views: dict[str, Any] = {name: kind.view_of(now) for name, kind in PANELS.items()}
        # The screen draws these three itself, since they depend on how it is scrolled and zoomed.
        self.agents = now.agents
        self.table = q_table.TableView(now)
        self.keys = footer.KeysView(now)

        self.world = now.run.world
        self.settings = now.run.settings
        self.gamma = now.run.gamma
        self.curve = now.curve
        self.hidden = now.hidden
        self.is_complete = now.is_complete  # else a later frame will know more

        # Dialogs and other screens read these views too.
        self.title: TitleView = self.views["title"]
        self.status: StatusView = self.views["status"]
        self.update: UpdateView = self.views["update"]
        self.output: OutputView = self.views["output"]
        self.inspector: InspectorView | None = self.views["state"]
        self.caption: CaptionView | None = self.views["caption"]


class FrameMaker:
    """Makes the frames of a session, and keeps the scores from one to the next, since those are slow to work out."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._scorers = [LiveScorer() for _ in range(MOST_AGENTS)]

    def make(self) -> Frame:
        pairs = zip(self._scorers, self._session.workspace.on_show, strict=False)
        scores = [scorer.scores(timeline.run, timeline.changes[-1:]) for scorer, timeline in pairs]
        return Frame(Snapshot(self._session, scores))
