"""Asking for a file's name, and exporting to it in the background."""

from collections.abc import Callable
from pathlib import Path
from threading import Thread

from textual.screen import Screen

from rl_tui import export
from rl_tui.dialogs.prompts import path_prompt
from rl_tui.drawing.look import Look
from rl_tui.wording import sentence
from rl_tui_agents import InputError

_EXPORTS = {  # by the name that is suggested for the file: what it will hold, and its possible endings
    "q-table": ("The Q-table", export.Q_TABLES),
    "curves": ("The learning curves, as numbers or as a figure", export.CURVES),
    "screen": ("This screen", (".svg",)),
    "comparison": ("Every seed's curves, or a figure", export.CURVES),
    "policy": ("These values and their policy", export.POLICIES),
    "planners": ("Both planners' curves, as numbers or as a figure", export.CURVES),
}


async def ask_and_export(
    screen: Screen[None], look: Look, name: str, write: Callable[[Path], object], say: Callable[[str], object]
) -> None:
    """Ask where to export, call `write` with that path on a thread, and `say` how it went."""
    what, endings = _EXPORTS[name]

    def work(path: Path) -> None:
        try:
            write(path)
            screen.call_later(say, f"Written to {path}")
        except InputError as error:
            screen.call_later(say, sentence(error))

    def start(path: Path | None) -> None:
        if path:
            say(f"Writing {path}")
            Thread(target=work, args=(path,)).start()  # not a daemon: quitting waits for the file

    question = f"{what}. End the name in {', '.join(endings)}."
    prompt = path_prompt(
        look, "Export", question, name + endings[0], check=lambda path: export.check_path(path, endings)
    )
    await screen.app.push_screen(prompt, start)
