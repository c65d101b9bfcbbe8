"""A user's script as the source of a session's steps: taking up what is new, and saying what has come of it."""

from rl_tui.session.script_follower import Progress, ScriptFollower
from rl_tui.session.session import Session
from rl_tui.session.step_source import StepSource
from rl_tui_agents.checking.endings import NOTHING_SEEN, ending_finding
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.playback.script_workspace import ScriptWorkspace
from rl_tui_agents.timeline.breakpoints import Breakpoint
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.user_code.blame import AgentError

_LONGEST_FAULT = 67  # so that the notice fits a line


class ScriptStopped(AgentError):
    """A script has raised an exception. Its file can be fixed, and run again."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(str(finding), [f"    {finding.place.source}"] if finding.place else [])


def verdict_of(progress: Progress) -> str:
    """Return the verdict in one line. A fault is named at once, but a script is cleared only when the check is over."""
    report = progress.report
    if report and report.faults:
        first_sentence = str(report.faults[0]).partition(". ")[0].removesuffix(".")
        if len(first_sentence) > _LONGEST_FAULT:
            place = report.faults[0].place
            return f"A fault was found at {place}. Press d." if place else "A fault was found. Press d."
        return f"{first_sentence}. Press d."
    if not (report and progress.is_final):
        return "Its updates are being checked."
    if report.doubt:
        return "It could not be told whether it is right. Press d."
    return "No fault was found. Press d for any advice."


class StartingScript(StepSource):
    """A script that has yet to take its first steps. Until it has, the runs from before stay on show."""

    def __init__(self, follower: ScriptFollower) -> None:
        self.follower = follower

    def take_news(self, session: Session) -> bool:
        follower = self.follower
        if not (follower.summaries or follower.is_done):
            return False
        session.next_source = None
        if follower.failure and not follower.summaries:
            raise follower.failure
        if not follower.summaries:
            raise ScriptStopped(ending_finding(follower.recording, 0, 0) or Finding("nothing-seen", None, NOTHING_SEEN))
        workspace = ScriptWorkspace.of(follower.summaries)
        workspace.speed = session.workspace.speed
        workspace.breakpoints = list(session.workspace.breakpoints)
        session.turn_to(workspace, OpenScript(follower, workspace))
        session.say(f"{follower.recording.script.path.name} runs anew. Press space to watch it.")
        return True

    def stop(self) -> None:
        self.follower.stop()


class OpenScript(StepSource):
    """A script whose recording is on show, and may still be growing."""

    finished_notice = "That was its last step."
    plays_when_finished = False
    hints = (("d", "diagnose"), ("ctrl+r", "run again"))

    def __init__(self, follower: ScriptFollower, workspace: ScriptWorkspace) -> None:
        self.follower = follower
        self.workspace = workspace
        self._told: Progress | None = None
        self._has_shown_ending = follower.launch is None  # a saved script has shown it already

    @property
    def has_news(self) -> bool:
        follower = self.follower
        is_behind = follower.summaries is not self.workspace.summaries or follower.progress is not self._told
        has_just_ended = follower.is_done and not self._has_shown_ending
        return is_behind or has_just_ended or not follower.is_idle

    @property
    def faults(self) -> int:
        report = self.follower.progress.report
        return len(report.faults) if report else 0

    def take_news(self, session: Session) -> bool:
        follower = self.follower
        is_done = follower.is_done  # asked first, so that all which is read below is final
        follower.steps_seen = self.workspace.run.summary.span.start + self.workspace.timeline.last_step
        has_new_steps = follower.summaries is not self.workspace.summaries
        if has_new_steps:
            self._take_steps(session)
        progress = follower.progress
        has_new_verdict = progress is not self._told
        self._told = progress
        if has_new_verdict and (self.faults or (progress.is_final and session.finished)):
            session.say(verdict_of(progress), lasting=True)
        if is_done and not self._has_shown_ending and not session.journey:
            self._show_ending(session)
        return has_new_steps or has_new_verdict

    def _take_steps(self, session: Session) -> None:
        """Lengthen the run. If more steps have changed how it is understood, it replays to where it was."""
        if session.journey:
            if session.run.steps >= session.run.horizon:
                self.workspace.take(self.follower.summaries)
            return
        self.workspace.take(self.follower.summaries)
        if session.timeline.to_replay > session.run.steps:
            was_paused = session.paused
            stop = Breakpoint("step", session.timeline.to_replay)
            session.run_until(stop, then=lambda: session.set_paused(was_paused))

    def _show_ending(self, session: Session) -> None:
        """If the script has crashed, go to its last step and show the error there."""
        self._has_shown_ending = True
        if self.follower.failure:
            raise self.follower.failure
        workspace = self.workspace
        workspace.take(self.follower.summaries)
        if finding := ending_finding(workspace.recording, 0, 0):
            workspace.select(str(len(workspace.summaries)))

            def show_error() -> None:
                raise ScriptStopped(finding)

            session.playback = None
            session.run_until(Breakpoint("step", workspace.run.horizon), then=show_error)

    def last_words(self, workspace: Workspace) -> str:
        if int(workspace.algo) < len(self.workspace.summaries):
            return "This training run is over. Press a for the script's next one."
        if not workspace.is_finished:
            return ""
        verdict = verdict_of(self.follower.progress)
        was_cut_short = self.workspace.recording.ending["kind"] == "stopped"
        ending = "The recording ends here." if was_cut_short else "The script has ended."
        return verdict if self.faults else f"{ending} {verdict}"

    def stop(self) -> None:
        self.follower.stop()


def source_for(workspace: Workspace) -> StepSource:
    """Return the source of steps for runs that have been saved, or were open before."""
    if isinstance(workspace, ScriptWorkspace):
        return OpenScript(ScriptFollower(workspace.recording, workspace.summaries), workspace)
    return StepSource()
