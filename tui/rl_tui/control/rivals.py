"""Agents side by side. The others follow the first one's steps, so every key that moves it moves them too."""

from rl_tui.control.playback import Playback
from rl_tui_agents import Run
from rl_tui_agents.debugging.timeline import WORLD, Timeline
from rl_tui_agents.debugging.workspace import Workspace
from rl_tui_agents.training.watch import NEVER


def _in_the_same_worlds(rival: Timeline, lead: Timeline) -> Timeline:
    """With the lead's editions of the lake. If its past was in another world, it starts again."""
    mine, theirs = ([edition.world_choices for edition in each.run.editions] for each in (rival, lead))
    if mine != theirs:
        editions = [rival.run.settings.changed(world) for world in theirs]
        rival = rival if mine == theirs[: len(mine)] else Timeline(Run(editions[0]))
        rival.run.editions = editions
    return rival


class Rivals:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.playbacks: dict[Timeline, Playback] = {}

    def _goal(self) -> int:
        """Once the first has finished, the others finish too."""
        lead = self._workspace.timeline
        return NEVER if lead.run.episodes >= lead.budget else lead.run.steps

    @property
    def are_behind(self) -> bool:
        return any(
            rival.run.steps < self._goal() and rival.run.episodes < rival.budget
            for rival in self._workspace.rivals
        )

    def follow(self, limit: int, playback: Playback | None) -> int:
        """Each takes up to `limit` new steps. Returns the most that one took."""
        workspace, lead, most = self._workspace, self._workspace.timeline, 0
        workspace.rivals = [_in_the_same_worlds(rival, lead) for rival in workspace.rivals]
        for rival in workspace.rivals:
            run = rival.run
            highest = {"alpha": 1.0, "epsilon": run.settings.max_epsilon, WORLD: NEVER}
            rival.adopt(
                [change for change in lead.changes if (change.value or 0) <= highest.get(change.kind, -1)]
            )
            rival.budget = run.settings.episodes * max(1, lead.budget // lead.run.settings.episodes)
            rival.approach(self._goal())
            before = run.steps
            rival.advance(min(limit, self._goal() - before), rival.budget)
            most = max(most, run.steps - before)
        self._play_along(playback)
        return most

    def _play_along(self, lead: Playback | None) -> None:
        if lead is None or self.are_behind:
            self.playbacks = {}
            return
        for rival in self._workspace.rivals:
            if rival not in self.playbacks:
                self.playbacks[rival] = Playback(rival.run)
            self.playbacks[rival].advance(min(lead.steps - self.playbacks[rival].steps, 1000))
