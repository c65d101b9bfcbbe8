"""Every command of the main screen, once. The search finds each by its name, and the commonest also have a key."""

from collections.abc import Callable
from functools import partial
from typing import Concatenate, ParamSpec

from rl_tui.dialogs.help import Help
from rl_tui.screens import dialog_actions, file_actions, other_screens, view_actions
from rl_tui.screens.main import Command, MainScreen
from rl_tui.session.commands import lessons, opening, parameters, running, scripts, starting, travelling
from rl_tui.session.pace import FLAT_OUT
from rl_tui.session.session import Session
from rl_tui_agents.timeline.timeline import Kind
from rl_tui_agents.worlds.grids import ARROWS

Arguments = ParamSpec("Arguments")

# The help's two columns. Each line has one key, or a few that belong together.
_HELP = (
    [
        ("space", "pause or run"),
        ("n N", "one step, one episode"),
        ("b B", "back a step, an episode"),
        ("j", "jump to a step or episode"),
        ("[ ]", "slower, faster"),
        ("+ -", "explore more, less (ε)"),
        ("a", "the next algorithm"),
        ("g", "watch greedy play"),
        ("r u", "restart, undo that"),
        ("s q", "save, quit"),
    ],
    [
        ("/", "search for anything else"),
        ("enter ,", "next, previous caption"),
        ("d", "why is it not learning?"),
        ("i esc", "inspect a state, close"),
        ("arrows", "drive, or move the inspector"),
        ("tab", "inspect the tiles or table"),
        ("o", "the next overlay"),
        ("x", "breakpoints"),
        ("pgup pgdn", "scroll the table"),
        ("ctrl+r", "run your own code again"),
    ],
)


def sends(
    command: Callable[Concatenate[Session, Arguments], object], *arguments: Arguments.args, **options: Arguments.kwargs
) -> Callable[[MainScreen], None]:
    """Return an action that has the worker call this command."""

    def send(screen: MainScreen) -> None:
        screen.worker.send(command, *arguments, **options)

    return send


async def _help(screen: MainScreen) -> None:
    await screen.open(Help(screen.look, *_HELP))


COMMANDS = [
    # Running
    Command("pause", "Pause or run", sends(running.toggle_pause), "space"),
    Command("step", "Take one step", sends(running.step), "n"),
    Command("finish episode", "Go on to the end of the episode", sends(running.step_episode), "N"),
    Command("slower", "Take fewer steps a second", sends(running.shift_speed, -1), "["),
    Command("faster", "Take more steps a second", sends(running.shift_speed, 1), "]"),
    Command("flat out", "Run at the highest speed", sends(running.set_speed, FLAT_OUT)),
    Command("automatic speed", "Begin slowly, and speed up", sends(running.set_speed, None)),
    Command("greedy play", "Watch the policy, with no learning", sends(running.toggle_playback), "g"),
    Command("train further", "Give a finished run more episodes", sends(running.train_further)),
    Command("restart", "Start again with the same seed", sends(starting.restart), "r"),
    Command("new seed", "Restart with the next seed", sends(starting.restart, new_seed=True)),
    Command("undo", "Get back a run that was replaced", sends(starting.swap_timeline), "u"),
    # Debugging
    Command("back", "Go back one step", sends(travelling.back), "b"),
    Command("back an episode", "Go to the start of the episode", sends(travelling.back_episode), "B"),
    Command("jump", "Go to a step or an episode", dialog_actions.jump, "j"),
    Command("first step", "Jump to the start", sends(travelling.jump_to_step, 0)),
    Command("latest step", "Jump to the end so far", sends(travelling.jump_to_end)),
    Command("bookmark", "Mark this step, or clear its mark", sends(travelling.toggle_bookmark)),
    Command("next bookmark", "Jump to the next marked step", sends(travelling.next_bookmark)),
    Command("breakpoints", "Pause when something happens", dialog_actions.breakpoints, "x"),
    Command("next change", "Run until a Q-value changes", sends(running.run_until_change)),
    Command("log", "List the latest transitions", dialog_actions.log, reveals=True),
    Command("diagnose", "Find why it is not learning", dialog_actions.diagnose, "d", reveals=True),
    Command("inspect", "See one state in full", view_actions.toggle_inspector, "i"),
    Command("last write", "Jump to the inspected cell's update", view_actions.go_to_last_write),
    Command("inside", "List traces, weights or printed output", dialog_actions.inside, reveals=True),
    Command("source", "Read your script, with its values", dialog_actions.source),
    Command("reload", "Run your agent or script again", sends(scripts.reload), "ctrl+r"),
    # Learning
    Command("next algorithm", "Or a script's next training run", sends(scripts.next_learner), "a"),
    Command("hand over", "Give these values to another algorithm", dialog_actions.hand_over),
    Command("raise epsilon", "Explore more, and pin ε there", sends(parameters.adjust, Kind.EPSILON, 1), "+"),
    Command("lower epsilon", "Explore less, and pin ε there", sends(parameters.adjust, Kind.EPSILON, -1), "-"),
    Command("unpin epsilon", "Return ε to its schedule", sends(parameters.unpin, Kind.EPSILON)),
    Command("raise alpha", "Take larger steps, and pin α there", sends(parameters.adjust, Kind.ALPHA, 1)),
    Command("lower alpha", "Take smaller steps, and pin α there", sends(parameters.adjust, Kind.ALPHA, -1)),
    Command("unpin alpha", "Return α to its schedule", sends(parameters.unpin, Kind.ALPHA)),
    Command("settings", "Change any of them, for a new run", dialog_actions.settings),
    Command("edit lake", "Move its holes, walls and goals", other_screens.edit_lake, reveals=True),
    Command("planning", "Watch planning and prediction", other_screens.planning),
    # Comparing
    Command("side by side", "Watch several agents at once", dialog_actions.side_by_side),
    Command("compare", "Compare agents over many seeds", other_screens.compare, reveals=True),
    Command("next curve", "Side by side, chart something else", sends(running.next_curve)),
    Command("next share", "Side by side, chart the next action", sends(running.next_share)),
    # The view
    Command("overlay", "Show Q*, errors or visits on the tiles", partial(view_actions.cycle_overlay, direction=1), "o"),
    Command("previous overlay", "Show the overlay before", partial(view_actions.cycle_overlay, direction=-1)),
    Command("large chart", "Make the curves large, or small", view_actions.toggle_large_chart),
    Command("zoom", "See a large lake whole, or close up", view_actions.zoom),
    Command("help", "List the keys, and explain the screen", _help, "?"),
    # Lessons and files
    Command("previous caption", "Go back in the lesson", sends(lessons.turn_page, -1), ","),
    Command("leave lesson", "Keep the run, without the captions", sends(lessons.close_lesson)),
    Command("save", "Write the runs to a file", file_actions.save, "s"),
    Command("earlier runs", "Go back to what was open before", sends(opening.reopen)),
    Command("command line", "Show the command for these settings", dialog_actions.command_line),
    Command("export table", "Write the Q-table: CSV, JSON, .npy", file_actions.export_table),
    Command("export curves", "Write the curves: CSV, JSON, PNG, SVG", file_actions.export_curves),
    Command("export screen", "Write a screenshot as SVG", file_actions.export_screen),
    # These mean something only as keys, so they have no name.
    Command("", "", view_actions.press_enter, "enter"),
    Command("", "", view_actions.close_inspector, "escape"),
    Command("", "", view_actions.switch_cursor, "tab"),
    Command("", "", partial(view_actions.page_table, pages=-1), "pageup"),
    Command("", "", partial(view_actions.page_table, pages=1), "pagedown"),
    *(Command("", "", partial(view_actions.press_arrow, arrow=arrow), key) for key, arrow in ARROWS.items()),
]
