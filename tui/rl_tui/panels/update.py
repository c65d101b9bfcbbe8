"""The last step in words, above its update as a formula, or above the results of greedy play."""

from textual.geometry import Size

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.look import Look
from rl_tui.lessons import Part
from rl_tui.panels.caption import ROOMY
from rl_tui.panels.formula import draw_formula, without_values
from rl_tui.panels.narration import narrate, narrate_choice
from rl_tui.panels.snapshot import Snapshot
from rl_tui.session.greedy_play import Playback
from rl_tui_agents.experience.steps import BY_HAND, DRAWN, REASONS, UNTOLD, Step, StepKind
from rl_tui_agents.notation import number, percent, plural
from rl_tui_agents.planning.exact_scores import has_success_rate


class UpdateView:
    """The last step, and what was learned from it."""

    def __init__(self, now: Snapshot) -> None:
        session, run = now.session, now.run
        self.world = run.world
        self.steps = run.steps
        self.step = now.agent.world.last_step
        self.step_kind = run.step_kind
        self.reason = _reason(now, self.step) if self.step else ""  # why its action was chosen
        self.explanation = now.explanation
        if now.explanation and Part.TABLE in now.hidden:
            self.explanation = without_values(now.explanation)
        self.introduction = f"{run.title}: {run.summary_line}"
        # These stand in the place of the formula while there is none.
        self.words = "" if Part.FORMULA in now.hidden else self.introduction
        if session.playback:
            self.words = f"{_results(now, session.playback)}\n{_ways_on(now)}"
        self.is_playing = bool(session.playback)
        self.formula_width = session.workspace.formula_width
        self.is_wanted = not now.is_side_by_side  # agents side by side have no such panel


def _reason(now: Snapshot, step: Step) -> str:
    moved = step.transition
    if Part.TABLE in now.hidden:
        return ""
    if moved.reason == DRAWN:
        return f"π {moved.bonus:.0%}"
    if moved.reason != BY_HAND and now.run.settings and not now.session.playback:
        return now.run.settings.explorer.explain(moved)
    return "" if moved.reason == UNTOLD else REASONS[moved.reason]


def _results(now: Snapshot, playback: Playback) -> str:
    """Return how greedy play has gone so far, and how it goes in the long run."""
    if Part.SCORES in now.hidden:
        return "The scores are hidden for now."
    score = now.scores[0].greedy
    episodes = plural(playback.episodes, "episode")
    counts_wins = has_success_rate(now.run.world, score)
    if not playback.episodes:
        so_far = "The first episode is under way"
    elif counts_wins:
        so_far = f"Won {playback.successes:,} of {episodes} so far"
    else:
        so_far = f"A mean return of {number(playback.total_return / playback.episodes)} in {episodes} so far"
    if not score:
        return f"{so_far}."
    in_the_end = f"wins {percent(score.success_rate)}" if counts_wins else f"returns {number(score.expected_return)}"
    return f"{so_far}; in the long run it {in_the_end}."


def _ways_on(now: Snapshot) -> str:
    if not now.session.workspace.is_changeable:
        return "Press g to return to the recording."
    if now.session.finished:
        return "Training is finished. Type /train further, or press a for the next algorithm."
    return "Press g to go on learning, r to restart, or a for the next algorithm."


def _formula_lines(view: UpdateView, width: int) -> int:
    """Return how many pairs of rows the formula takes."""
    if not view.words:
        return 0
    return 2 if view.formula_width > width - 2 else 1


def rows(view: UpdateView, room: Size, look: Look) -> int:
    if not view.is_wanted:
        return 0
    return 2 * _formula_lines(view, room.width) + (3 if room.height >= ROOMY else 1)


def _step_in_words(view: UpdateView, look: Look) -> list[Piece]:
    """Return the last step in words. Where a script's world was not seen, nothing is said of rewards or endings."""
    step, world = view.step, view.world
    if not step:
        start = "The lake was edited here." if view.steps else "No step yet."
        return [("Greedy play starts here." if view.is_playing else start, look.text)]
    if view.step_kind == StepKind.MOVE or view.is_playing:
        return narrate(step, view.reason, world, look)
    if view.step_kind == StepKind.UPDATE:
        return narrate_choice(step, view.reason, world, look)
    action = f", action {world.symbols[step.transition.action]}" if world.has_actions else ""
    return [(f"Backup of state {world.state_name(step.transition.state)}{action}", look.text)]


def draw(canvas: Canvas, view: UpdateView) -> None:
    """Draw the panel. Where rows are short, the step in words is its heading."""
    look = canvas.look
    lines = _formula_lines(view, canvas.width)
    y = canvas.height - 2 * lines
    if y > 1:
        canvas.heading([("Greedy play" if view.is_playing else "Last update", look.strong)], x=1)
        canvas.put(canvas.width - 1, 0, " ", look.text)
        canvas.write(1, 1, _step_in_words(view, look))
    else:
        canvas.heading(_step_in_words(view, look), x=1)
    if view.explanation:
        draw_formula(canvas, view.explanation, y, lines)
    else:
        for row, paragraph in enumerate(view.words.splitlines()):
            canvas.paragraph(1, y + row, paragraph, look.text if view.is_playing and not row else look.dim)
