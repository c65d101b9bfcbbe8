"""Opening the planning view, the lake editor and a comparison over the main screen."""

from functools import partial

from rl_tui.dialogs.comparing import study_form
from rl_tui.panels.caption import CaptionView
from rl_tui.panels.comparison import StudyView
from rl_tui.screens.comparison import ComparisonScreen
from rl_tui.screens.editor import EditorScreen
from rl_tui.screens.main import MainScreen
from rl_tui.screens.planning import Moment, PlanningScreen
from rl_tui.session.commands import lessons, questions, starting
from rl_tui.session.session import Session
from rl_tui.wording import sentence
from rl_tui_agents import InputError
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.comparison.study import Study


def planning_screen(screen: MainScreen, start: Moment | None = None) -> PlanningScreen:
    return PlanningScreen(screen.look, screen.frame, screen.worker.sender(lessons.turn_page), start)


async def planning(screen: MainScreen) -> None:
    is_captions_own = screen.frame.caption and screen.frame.caption.shown.planning  # then it hides the same parts
    if not is_captions_own and screen.refuses_to_reveal():
        return
    if not screen.frame.world.has_model:
        screen.say("Planning needs an exact model, and this world has none.")
        return
    screen.worker.send(Session.halt)
    await screen.app.push_screen(planning_screen(screen))


async def edit_lake(screen: MainScreen) -> None:
    settings = await screen.ask(questions.changeable_settings)
    try:
        editor = EditorScreen(screen.look, settings, screen.worker.sender(starting.take_up_lake))
    except InputError as error:
        screen.say(sentence(error))
        return
    screen.worker.send(Session.halt)
    await screen.app.push_screen(editor)


async def compare(screen: MainScreen) -> None:
    """Go back to the last comparison, or ask for a first one."""
    if screen.study and screen.frame.settings:  # beside a script's recording, asking leads to a refusal
        await show_study(screen)
    else:
        await _ask_for_study(screen)


async def _ask_for_study(screen: MainScreen) -> None:
    on_show = [agent.settings.algo for agent in screen.frame.agents if agent.settings]
    form = study_form(screen.look, await screen.ask(questions.choices_in_force), on_show)
    await screen.open(form, lambda study: show_study(screen, study.start()))


async def show_study(
    screen: MainScreen, new: Study | None = None, q_quits: bool = False, curve: CurveChoice | None = None
) -> None:
    """Show a new comparison in place of the last, or else the last one again.

    With `q_quits`, the key q ends the app. Otherwise it goes back to the main screen.
    """
    if new and (last_view := screen.study):
        last_view.study.cancel()
    if new:
        screen.study = StudyView(new, new.results())
    assert screen.study
    screen.study.curve = curve or screen.study.curve
    screen.worker.send(Session.halt)
    await screen.app.push_screen(comparison_screen(screen, screen.study, None, q_quits))


def comparison_screen(
    screen: MainScreen, view: StudyView, caption: CaptionView | None, q_quits: bool = False
) -> ComparisonScreen:
    start_another = partial(screen.call_later, _ask_for_study, screen)
    return ComparisonScreen(screen.look, view, screen.worker, start_another, caption, q_quits)
