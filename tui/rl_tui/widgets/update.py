"""The last step in words, and its update as a formula with the numbers under it."""

from rl_tui.views.panels import Tally, UpdateView
from rl_tui.widgets.canvas import Canvas, Piece, narrow
from rl_tui.widgets.look import Look
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import EXPLORED, Step
from rl_tui_agents.explain.terms import Explanation, Role
from rl_tui_agents.notation import percent, plural
from rl_tui_agents.worlds.world import World

_ASCII_SIGNS = {"←": ":=", "·": "*"}


def narrate(step: Step, reason: str, world: World, look: Look) -> list[Piece]:
    moved = step.transition
    pieces: list[Piece] = [
        (f"In {moved.state} it chose ", look.text),
        (f"{world.symbols[moved.action]} ", look.strong),
        (f"({reason})", look.notice if moved.reason >= EXPLORED else look.text),
        (", ", look.text),
    ]
    outcome = {
        events.SUCCESS: ("reached the goal" if world.grid else "won", look.good),
        events.FAILURE: (
            f"fell into {world.state_name(moved.next_state)}" if world.grid else "the episode ended",
            look.bad,
        ),
        events.TIMEOUT: (f"timed out in {moved.next_state}", look.bad),
        0: (f"{'stayed in' if moved.next_state == moved.state else 'reached'} {moved.next_state}", look.text),
    }[step.events & events.EPISODE_END]
    arrow = world.symbols[moved.move]
    # A user's own grid may also jump, or stand still.
    if world.grid and world.grid.arrival(moved.state, arrow) == moved.next_state:
        verb = ("slipped ", look.notice) if step.events & events.SLIP else ("moved ", look.text)
        pieces += [verb, (arrow, look.strong), (", ", look.text)]
        tile = world.grid.tiles[world.grid.neighbour(moved.state, arrow)]
        outcome = (f"fell off the {tile.name}", look.bad) if tile.sends_to_start else outcome
    return [
        *pieces,
        outcome,
        (", ", look.text),
        (f"reward {moved.reward:g}", look.good if moved.reward > 0 else look.text),
    ]


def draw_formula(canvas: Canvas, explanation: Explanation, y: int) -> None:
    """Symbols, with their numbers under them. The figures follow, as far as there is room."""
    look = canvas.look
    styles = {
        Role.PLAIN: (look.text, look.text),
        Role.WRITTEN: (look.written_ink, look.written),
        Role.READ: (look.read_ink, look.read),
        Role.REWARD: (look.good, look.good),
    }
    x = 1
    for symbol, value, role in explanation.terms:
        if look.ascii_only:
            symbol, value = (_ASCII_SIGNS.get(text) or look.spell(text) for text in (symbol, value))
        width = max(len(symbol), len(value))
        symbol_style, value_style = styles[role]
        canvas.put(x, y, f"{symbol:^{width}}", symbol_style)
        x = canvas.put(x, y + 1, f"{value:^{width}}", value_style) + 1
    widths = [max(len(symbol), len(value)) for symbol, value, _ in explanation.figures]
    x = max(x, min(x + 4, canvas.width + 1 - sum(widths) - 2 * len(widths)))
    for (symbol, value, _), width in zip(explanation.figures, widths, strict=True):
        if x + width <= canvas.width:
            canvas.put(x, y, f"{symbol:>{width}}", look.dim)
            canvas.put(x, y + 1, f"{value:>{width}}", look.text)
        x += width + 2


def draw_update(canvas: Canvas, view: UpdateView) -> None:
    look = canvas.look
    step = view.step
    title = "Greedy play" if view.tally else "Last update"
    remark = _remark(view)
    canvas.heading([(title, look.strong)], [(f"{remark} ", look.dim)] if remark else None, x=1)
    if step:
        canvas.write(1, 1, narrate(step, view.reason, view.world, look))
    formula_row = canvas.height - 2 if canvas.height < 6 else 3
    if view.tally:
        _draw_tally(canvas, view.tally, formula_row)
    elif view.explanation:
        draw_formula(canvas, view.explanation, formula_row)
    else:
        goal = " The agent @ starts on S, and looks for the goal." if view.world.grid else ""
        canvas.put(1, 1, "The lake was edited here." if view.steps else f"No step yet.{goal}", look.text)
        canvas.put(1, formula_row, narrow(view.introduction), look.dim)


def _remark(view: UpdateView) -> str:
    if view.tally:
        return "no learning, no exploring"
    if view.awaits_reward:
        return "no reward yet, so every value is still 0"
    return view.explanation.remark if view.explanation else ""


def _draw_tally(canvas: Canvas, tally: Tally, y: int) -> None:
    look = canvas.look
    so_far = f"Won {tally.successes:,} of {plural(tally.episodes, 'episode')} so far"
    long_run = f"; in the long run it wins {percent(tally.success_rate)}" if tally.success_rate is not None else ""
    canvas.put(1, y, f"{so_far}{long_run}.", look.text)
    finished = tally.is_finished
    onward = " trains further" if finished else " goes on learning"
    hints = [("c", look.key), (f"{onward}, ", look.dim), ("r", look.key), (" restarts, ", look.dim)]
    lead = [("Training is finished: ", look.dim)] if finished else []
    canvas.write(1, y + 1, [*lead, *hints, ("a", look.key), (" tries the next algorithm.", look.dim)])
