"""Where the steps on show come from. This source is ordinary training; open_script.py has those of a user's script."""

from typing import Any

from rl_tui_agents.diagnosis.diagnose import observe
from rl_tui_agents.timeline.workspace import Workspace


class StepSource:
    """The source of a run that learns in this process, and so has no work in the background."""

    finished_notice = "Finished. Press g to watch the policy play, or type /train further."
    plays_when_finished = True  # at the automatic speed, the greedy policy then plays
    hints: tuple[tuple[str, str], ...] = ()  # keys of its own for the last line, each with what it does

    @property
    def has_news(self) -> bool:
        """Whether something may change without a key or a step."""
        return False

    @property
    def faults(self) -> int:
        """How many faults have been found in the user's code."""
        return 0

    def take_news(self, session: Any) -> bool:  # a Session (session.py, which imports this file)
        """Pass on to the session what has happened elsewhere. Return whether there is anything new to show."""
        return False

    def last_words(self, workspace: Workspace) -> str:
        """Return what to say now that the run is over, which is a warning if it has not learned well."""
        is_quick_to_judge = workspace.timeline.run.world.is_quick and not workspace.other_agents
        symptoms = observe(workspace.timeline.learner) if is_quick_to_judge else []
        alarms = {symptom.kind for symptom in symptoms if symptom.is_alarm}
        if alarms & {"falling-short", "diverging"}:
            return "Finished, but it has not learned well. Press d to see why."
        if alarms:
            return "Finished, with a warning. Press d to see it."
        return self.finished_notice if workspace.paused else ""

    def stop(self) -> None:
        """End any work in the background, because other runs have been opened."""
