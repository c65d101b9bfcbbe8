"""What keys, dialogs and lessons can ask of a session. The worker knows each by its function's name."""

from rl_tui.commands import lessons, opening, parameters, questions, running, starting, travelling
from rl_tui.session.session import Command

COMMANDS: dict[str, Command] = {
    name: function
    for module in (lessons, opening, parameters, questions, running, starting, travelling)
    for name, function in vars(module).items()
    if getattr(function, "__module__", "") == module.__name__ and not name.startswith("_")
}
