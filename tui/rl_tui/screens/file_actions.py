"""The commands of the main screen that write a file."""

from functools import partial
from pathlib import Path

from rich.text import Text

from rl_tui import export
from rl_tui.dialogs import prompts
from rl_tui.dialogs.dialog import Message
from rl_tui.dialogs.exporting import ask_and_export
from rl_tui.screens.main import MainScreen
from rl_tui.session.commands import questions
from rl_tui_agents import InputError


async def save(screen: MainScreen) -> None:
    workspace = await screen.ask(questions.copy_workspace)

    def saved(path: Path, failure: str | None) -> None:
        if failure:
            screen.app.push_screen(Message(screen.look, "Not saved", Text(f"{failure}\n\nThe run is still here.")))
            return
        screen.saved_as = path
        screen.say(f"Saved as {path}")
        if workspace.left_out_of_saves:
            screen.app.push_screen(Message(screen.look, "Saved in part", Text(workspace.left_out_of_saves)))

    def write(path: Path) -> None:
        screen.worker.saver.save_as(workspace, path, partial(screen.call_later, saved, path))

    await screen.open(prompts.save_prompt(screen.look, screen.saved_as), write)


async def export_table(screen: MainScreen) -> None:
    run, *_ = await screen.ask(questions.copy_runs)
    await ask_and_export(screen, screen.look, "q-table", partial(export.write_q, run=run), screen.say)


async def export_curves(screen: MainScreen) -> None:
    runs = await screen.ask(questions.copy_runs)
    frame = screen.frame
    curve = frame.curve if len(runs) > 1 and frame.curve.kind != "greedy" else None
    labels = [agent.label for agent in frame.agents]

    def write(path: Path) -> None:
        if not (frame.settings or frame.world.has_model):
            raise InputError("the curves of a script can be exported only where its world has a table")
        export.write_curves(path, export.results_of(runs, labels), curve)

    await ask_and_export(screen, screen.look, "curves", write, screen.say)


async def export_screen(screen: MainScreen) -> None:
    picture = screen.app.export_screenshot(title="rl-tui").encode()
    await ask_and_export(screen, screen.look, "screen", partial(export.write, content=picture), screen.say)
