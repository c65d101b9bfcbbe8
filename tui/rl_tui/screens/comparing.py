"""The main screen's actions for several agents, and for exporting."""

from functools import partial
from pathlib import Path
from typing import Any

from rl_tui import export
from rl_tui.control.session import Session
from rl_tui.control.starting import agents_from, line_up, open_trial
from rl_tui.screens.comparison import ComparisonScreen, study_form
from rl_tui.screens.debugging import DebuggingScreen
from rl_tui.screens.exporting import KINDS, ExportChooser, export_prompt, in_background
from rl_tui.screens.form import Field, Form
from rl_tui.widgets.comparison import Standing
from rl_tui_agents import Settings
from rl_tui_agents.comparison.study import Study
from rl_tui_agents.comparison.variants import MOST_AGENTS, labels_for, spell_agent

_AGENT_HELP = "An algorithm, and any settings of its own: sarsa, or q-learning epsilon=0.1. All start anew. "
_AGENT_HELP += "Leave just one to end the side-by-side view."


def _shared_choices(session: Session) -> dict[str, Any]:
    settings = session.run.settings
    return session.workspace.choices | settings.world_choices | {"seed": settings.seed}


class ComparingScreen(DebuggingScreen):
    standing: Standing | None = None

    async def action_side_by_side(self) -> None:
        choices = await self.ask(_shared_choices)
        lines = [spell_agent(agent.settings, choices) for agent in self.frame.agents]
        if len(lines) == 1:
            lines.append("q-learning" if self.frame.settings.algo == "sarsa" else "sarsa")
        lines += [""] * (MOST_AGENTS - len(lines))
        fields = {
            str(index): Field(f"agent {index}", line, _AGENT_HELP)
            for index, line in enumerate(lines, start=1)
        }

        def read(typed: dict[str, str]) -> list[Settings]:
            return agents_from([line for line in typed.values() if line], choices)

        await self.open(Form(self.look, "Side by side", "start", fields, read), line_up)

    def action_switch_curves(self) -> None:
        if not self.frame.rivals:
            self.say("This is for agents side by side. V starts them.")
        self.race.shows_played = not self.race.shows_played
        self.race.redraw()

    async def action_compare(self) -> None:
        await (self.show_study() if self.standing else self._ask_for_study())

    async def _ask_for_study(self) -> None:
        async def begin(study: Study | None) -> None:
            if study:
                await self.show_study(study.start())

        form = study_form(
            self.look, await self.ask(_shared_choices), [agent.settings.algo for agent in self.frame.agents]
        )
        await self.app.push_screen(form, begin)

    async def show_study(self, study: Study | None = None, q_quits: bool = False) -> None:
        if study:
            self.stop_study()
            self.standing = Standing(study)
        assert self.standing
        self.worker.send(Session.halt)

        def debug(settings: Settings) -> None:
            self.worker.send(partial(open_trial, settings=settings))

        new = partial(self.call_later, self._ask_for_study)
        await self.app.push_screen(
            ComparisonScreen(self.look, self.frame, self.standing, debug, new, q_quits)
        )

    def stop_study(self) -> None:
        if self.standing:
            self.standing.study.cancel()

    async def action_export(self) -> None:
        picture = self.app.export_screenshot(title="rl-tui")
        runs = await self.ask(lambda session: [timeline.copy().run for timeline in session.workspace.on_show])

        def write(kind: str, path: Path) -> None:
            if kind == "screen":
                export.write(path, picture.encode())
            elif kind == "q-table":
                export.write_q(path, runs[0])
            else:
                export.write_curves(path, export.results_of(runs, labels_for([run.settings for run in runs])))

        def named(kind: str, path: Path | None) -> None:
            if path:
                in_background(self, path, partial(write, kind, path), self.say)

        def chosen(kind: str | None) -> None:
            if kind:
                self.app.push_screen(
                    export_prompt(self.look, KINDS[kind][0], kind, KINDS[kind][1]), partial(named, kind)
                )

        await self.app.push_screen(ExportChooser(self.look), chosen)
