"""The last step in words, and its update as a formula with the numbers under it."""

from rl_tui.control.frame import Frame, Tally
from rl_tui.widgets.canvas import Canvas, Piece, narrow
from rl_tui.widgets.look import Look
from rl_tui.widgets.panel import Panel
from rl_tui_agents.algorithms.acting import CHOICES, EXPLORED
from rl_tui_agents.algorithms.explanation import Explanation, Role
from rl_tui_agents.notation import percent, plural
from rl_tui_agents.training import events
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.worlds.grids import arrival, walks_off_cliff
from rl_tui_agents.worlds.world import CLIFF, World

_ASCII_SIGNS = {"←": ":=", "·": "*"}


def _is_one_move(step: Step, world: World) -> bool:
    """A user's own grid may also jump, or stand still."""
    return arrival(world.rows, step.transition.state, world.arrows[step.move]) == step.transition.next_state


def narrate(step: Step, world: World, look: Look) -> list[Piece]:
    moved, arrows = step.transition, world.arrows
    slipped = bool(step.events & events.SLIP)
    outcome = {
        events.GOAL: ("reached the goal" if world.rows else "won", look.good),
        events.HOLE: (f"fell into hole {moved.next_state}" if world.rows else "the episode ended", look.bad),
        events.TIMEOUT: (f"timed out in {moved.next_state}", look.bad),
    }.get(
        step.events & events.EPISODE_END,
        (f"{'stayed in' if moved.next_state == moved.state else 'reached'} {moved.next_state}", look.text),
    )
    if (
        world.kind == CLIFF
        and _is_one_move(step, world)
        and walks_off_cliff(world.rows, moved.state, arrows[step.move])
    ):
        outcome = ("fell off the cliff", look.bad)
    move: list[Piece] = [
        ("slipped " if slipped else "moved ", look.notice if slipped else look.text),
        (arrows[step.move], look.strong),
        (", ", look.text),
    ]
    return [
        (f"In {moved.state} it chose ", look.text),
        (f"{arrows[moved.action]} ", look.strong),
        (f"({CHOICES[step.choice]})", look.notice if step.choice >= EXPLORED else look.text),
        (", ", look.text),
        *(move if world.rows and _is_one_move(step, world) else []),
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
        width, (symbol_style, value_style) = max(len(symbol), len(value)), styles[role]
        canvas.put(x, y, f"{symbol:^{width}}", symbol_style)
        x = canvas.put(x, y + 1, f"{value:^{width}}", value_style) + 1
    widths = [max(len(symbol), len(value)) for symbol, value, _ in explanation.figures]
    x = max(x, min(x + 4, canvas.width + 1 - sum(widths) - 2 * len(widths)))
    for (symbol, value, _), width in zip(explanation.figures, widths, strict=True):
        if x + width <= canvas.width:
            canvas.put(x, y, f"{symbol:>{width}}", look.dim)
            canvas.put(x, y + 1, f"{value:>{width}}", look.text)
        x += width + 2


class LastUpdate(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, step = self.look, frame.last_step
        title = "Greedy play" if frame.playback else "Last update"
        remark = self._remark(frame)
        canvas.heading([(title, look.strong)], [(f"{remark} ", look.dim)] if remark else None, x=1)
        if step:
            canvas.write(1, 1, narrate(step, frame.world, look))
        formula_row = canvas.height - 2 if canvas.height < 6 else 3
        if frame.playback:
            self._draw_tally(canvas, frame, frame.playback, formula_row)
        elif frame.explanation:
            draw_formula(canvas, frame.explanation, formula_row)
        else:
            goal = " The agent @ starts on S, and looks for the goal." if frame.world.rows else ""
            canvas.put(1, 1, "The lake was edited here." if frame.steps else f"No step yet.{goal}", look.text)
            canvas.put(
                1, formula_row, narrow(f"{frame.algorithm.title}: {frame.algorithm.summary}"), look.dim
            )

    def _remark(self, frame: Frame) -> str:
        if frame.playback:
            return "no learning, no exploring"
        if frame.steps and not frame.rewarded and not frame.q.any():
            return "no reward yet, so every value is still 0"
        return frame.explanation.remark if frame.explanation else ""

    def _draw_tally(self, canvas: Canvas, frame: Frame, tally: Tally, y: int) -> None:
        look = self.look
        so_far = f"Won {tally.successes:,} of {plural(tally.episodes, 'episode')} so far"
        long_run = f"; in the long run it wins {percent(frame.score.success_rate)}" if frame.score else ""
        canvas.put(1, y, f"{so_far}{long_run}.", look.text)
        finished = frame.episodes >= frame.budget
        onward = " trains further" if finished else " goes on learning"
        hints = [("c", look.key), (f"{onward}, ", look.dim), ("r", look.key), (" restarts, ", look.dim)]
        lead = [("Training is finished: ", look.dim)] if finished else []
        canvas.write(1, y + 1, [*lead, *hints, ("a", look.key), (" tries the next algorithm.", look.dim)])
