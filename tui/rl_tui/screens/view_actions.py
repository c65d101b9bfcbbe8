"""The commands of the main screen that change only what it shows."""

from rl_tui.pictures.overlays import overlays_of
from rl_tui.pictures.registry import picture_of
from rl_tui.screens.cursor import Cursor
from rl_tui.screens.main import MainScreen
from rl_tui.session.commands import lessons, running, travelling


def cycle_overlay(screen: MainScreen, direction: int) -> None:
    if not picture_of(screen.frame.world).has_overlays:
        screen.say("Overlays are for worlds that are drawn whole.")
    names = list(overlays_of(screen.frame.agents[0].world))
    place = names.index(screen.overlay) if screen.overlay in names else 0
    screen.overlay = names[(place + direction) % len(names)]
    screen.redraw()


def zoom(screen: MainScreen) -> None:
    if not screen.drawing.toggle_zoom():
        screen.say("This is for a lake that is too large to show whole.")
    screen.redraw()


def page_table(screen: MainScreen, pages: int) -> None:
    screen.scroll_table(pages * max(1, screen.panels["table"].size.height - 3))


def toggle_large_chart(screen: MainScreen) -> None:
    screen.has_large_chart = not screen.has_large_chart
    screen.redraw()


def toggle_inspector(screen: MainScreen) -> None:
    """Open the inspector on the cell that was just written, or close it."""
    table = screen.frame.table
    if screen.cursor:
        screen.inspect(None)
    elif table.last_step:
        screen.inspect(Cursor(*table.focus))
    else:
        screen.inspect(Cursor(table.agent, int(table.world.available[table.agent].argmax())))


def close_inspector(screen: MainScreen) -> None:
    """Close the inspector, and let the table follow the agent again."""
    screen.inspect(None)


def switch_cursor(screen: MainScreen) -> None:
    if screen.cursor:
        screen.inspect(screen.cursor._replace(on_table=not screen.cursor.on_table))


def press_arrow(screen: MainScreen, arrow: str) -> None:
    if screen.cursor:
        screen.inspect(screen.cursor.moved(screen.frame.world, arrow))
    else:
        screen.worker.send(running.drive_towards, arrow)


def go_to_last_write(screen: MainScreen) -> None:
    if screen.cursor:
        screen.worker.send(travelling.jump_to_last_write, screen.cursor.state, screen.cursor.action)
    else:
        screen.say("This is for the cell in the inspector. Press i to open that.")


def press_enter(screen: MainScreen) -> None:
    if screen.frame.caption:
        screen.worker.send(lessons.turn_page, 1)
    elif screen.cursor:
        go_to_last_write(screen)
