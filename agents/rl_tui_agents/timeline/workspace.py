"""Every algorithm's runs, and how the user had things set: all that a saved run holds."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from rl_tui_agents.basics import Floats
from rl_tui_agents.explain.terms import Sheet
from rl_tui_agents.notation import plural
from rl_tui_agents.timeline.breakpoints import Breakpoint
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.timeline import MAX_CHECKPOINTS, Timeline
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings, configure, preset_settings

_BYTES_WHILE_HIDDEN = 8e6  # of checkpoints, so that all algorithms' together stay within 200 MB


@dataclass
class Workspace:
    """The runs that are open."""

    is_changeable: ClassVar[bool] = True  # whether its runs can be steered, trained further or replaced

    choices: dict[str, Any]  # the user's own settings, from which further algorithms start
    algo: str
    histories: dict[str, History]
    breakpoints: list[Breakpoint] = field(default_factory=list)
    paused: bool = False
    speed: float | None = None  # None is automatic
    other_agents: list[Timeline] = field(default_factory=list)  # side by side with the run on show
    lesson: dict[str, Any] | None = None  # the one that is open, as plain data
    view: dict[str, Any] | None = None  # what the screen shows of the runs, as plain data

    @classmethod
    def fresh(cls, preset: str | None = None, q: Floats | None = None, **choices: Any) -> "Workspace":
        settings = configure(preset, **choices)
        run = Run(settings, q)
        checked = settings.as_dict()
        choices = {name: checked.get(name, value) for name, value in {**preset_settings(preset), **choices}.items()}
        choices |= {"env_text": settings.env_text} if settings.env_text else {}
        return cls(choices, settings.algo, {settings.algo: History(Timeline(run))})

    @property
    def timeline(self) -> Timeline:
        return self.histories[self.algo].timeline

    @property
    def on_show(self) -> list[Timeline]:
        return [self.timeline, *self.other_agents]

    @property
    def timelines(self) -> list[Timeline]:
        return [each for history in self.histories.values() for each in (history.timeline, *history.shelved)]

    @property
    def title(self) -> str:
        """The name of what learns in the run on show."""
        return self.timeline.run.title

    @property
    def is_finished(self) -> bool:
        """Whether the run on show has played all of its episodes."""
        return self.timeline.run.episodes >= self.timeline.budget

    @property
    def furthest_step(self) -> int:
        """The last step of the run on show that is known so far."""
        return self.timeline.last_step

    @property
    def formula_width(self) -> int:
        """The columns that the update needs, where it is shown as the user wrote it."""
        return 0

    def printed(self) -> list[tuple[int, str]]:
        """Return the lines that the user's code has printed, each with its step."""
        users_agent = self.timeline.run.users_agent
        return list(users_agent.output) if users_agent else []

    def sheet(self) -> Sheet:
        """Return what the agent on show keeps besides its Q-values."""
        run = self.timeline.learner
        if not run.algorithm.sheet:
            return Sheet(f"{run.title} has nothing to list here. Its values are in the table.", (), [])
        sheet = run.algorithm.sheet(run.agent, run.world.symbols)
        return sheet._replace(title=f"Step {run.steps:,}. {sheet.title}")

    @property
    def is_worth_saving(self) -> bool:
        return any(each.has_steps and each.run.world.is_replayable for each in self.timelines)

    @property
    def size(self) -> int:
        """How many bytes of recorded steps a save has to write. Ordinary runs have none, however long they are."""
        return 0

    @property
    def fitting_breakpoints(self) -> list[Breakpoint]:
        """The breakpoints that can fire in the world on show."""
        return [point for point in self.breakpoints if point.fits(self.timeline.run.world)]

    def require_saving(self) -> None:
        if not any(timeline.run.world.is_replayable for timeline in self.timelines):
            self.timeline.require_replay("saving")

    def savable(self) -> "Workspace":
        """Return the workspace without its runs in worlds that do not repeat themselves."""
        self.require_saving()
        histories = {}
        for algo, history in self.histories.items():
            kept = [each for each in (*history.shelved, history.timeline) if each.run.world.is_replayable]
            if kept:
                histories[algo] = History(kept[-1], kept[:-1])
        if self.timeline.run.world.is_replayable:
            return replace(self, histories=histories)
        algo = self.algo if self.algo in histories else next(reversed(histories))
        choices = self.choices | histories[algo].timeline.learner.settings.world_choices
        return replace(self, choices=choices, algo=algo, histories=histories, other_agents=[])

    @property
    def left_out_of_saves(self) -> str:
        """A sentence about the runs that cannot be saved, if there are any."""
        worlds = [each.run.world for each in self.timelines if not each.run.world.is_replayable]
        if not worlds:
            return ""
        return f"Left out: {plural(len(worlds), 'run')} in {worlds[0].title}, which does not repeat itself."

    def settings_for(self, algo: str) -> Settings:
        """Return the settings that an algorithm would have in the world on show."""
        own = self.histories[algo].timeline.learner.settings.as_dict() if algo in self.histories else self.choices
        return configure(**{**own, "algo": algo, **self.timeline.learner.settings.world_choices})

    def select(self, algo: str) -> None:
        """Show an algorithm's run. If that is in another world, it is shelved and a new one starts."""
        settings = self.settings_for(algo)
        if algo not in self.histories:
            self.histories[algo] = History(Timeline(Run(settings)))
        elif not self.histories[algo].timeline.run.world.is_same_as(settings.world):
            self.histories[algo].replace(Run(settings))
        self.histories[algo].timeline.wake()
        self._turn_to(algo)

    def _turn_to(self, algo: str) -> None:
        if algo != self.algo:
            self.timeline.thin(MAX_CHECKPOINTS, _BYTES_WHILE_HIDDEN)
        self.algo = algo

    def start(self, run: Run) -> None:
        """Put a run on show, and shelve the run that its algorithm had."""
        self._turn_to(run.settings.algo)
        if self.algo in self.histories:
            self.histories[self.algo].replace(run)
        else:
            self.histories[self.algo] = History(Timeline(run))

    def as_shown(self) -> "Workspace":
        """Return a copy for viewers, without other runs and breakpoints, and paused so that it opens at this step."""
        self.timeline.require_replay("saving")
        shown = replace(self, histories={self.algo: History(self.timeline)}, paused=True, breakpoints=[]).copy()
        # The first choices may name an agent or a world that is no longer on show.
        shown.choices |= self.timeline.learner.settings.world_choices | {"algo": self.algo}
        return shown

    def copy(self) -> "Workspace":
        """Return a copy, which another thread can save while this one goes on."""
        histories = {
            algo: History(history.timeline.copy(), [timeline.copy() for timeline in history.shelved])
            for algo, history in self.histories.items()
        }
        return replace(
            self,
            other_agents=[other.copy() for other in self.other_agents],
            choices=dict(self.choices),
            histories=histories,
            breakpoints=list(self.breakpoints),
        )
