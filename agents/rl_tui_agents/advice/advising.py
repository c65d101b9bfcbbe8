"""Working out the advice for a script that has no fault."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.advice import world_faults
from rl_tui_agents.advice.advice_wording import Advice, say, spell_edits, spell_task
from rl_tui_agents.advice.evaluations import check_evaluation
from rl_tui_agents.advice.learner_copy import RULES, copy_of
from rl_tui_agents.advice.moves import Moves, has_known_rewards
from rl_tui_agents.advice.search import Remedy, Search
from rl_tui_agents.advice.tasks import Task, task_of
from rl_tui_agents.advice.trials import FEWEST_SEEDS, EditTrials
from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.examination import ScriptReport
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.training.copy_loop import compile_rule

_GOOD_ENOUGH = 0.75  # where this share of the seeds learn, the settings are not to blame
_GOOD_ENOUGH_IF_STOPPED = 0.3  # a run that was stopped early might still have learned
_LEAST_GAIN = 0.15  # in that share, or else an edit may owe it to luck
_FAULTS_OF_SETTINGS = ("epsilon-gone",)  # one wrong number is enough to cause these
_USUAL_STEP_LIMIT = 200
_FIRST_SHARE = 0.2  # of the budget, for trying the script as it is

Listener = Callable[[float], object]


class Advised(NamedTuple):
    """Why a script does not learn, the most useful first, and notes on its evaluation, which it may get either way."""

    advice: list[Advice]
    notes: list[Finding]


def advise(
    recording: Recording, report: ScriptReport, on_progress: Listener = lambda share: None, has_screen: bool = False
) -> Advised:
    """Return the advice for a script's last whole run. `on_progress` hears what share of the most work is done."""
    found = Advised([], [])
    try:
        with np.errstate(all="ignore"):
            runs = _first_and_last_run(recording, report)
            # With several runs, the steps that follow may be for any of the tables.
            if runs and len(report.runs) == 1 and runs[0].run.has_steps:
                found.notes.extend(check_evaluation(runs[0].run))
            # Where the first of several runs learns, the others are there to be compared with it.
            first_task = task_of(runs[0]) if len(runs) > 1 else None
            if runs and not (first_task and first_task.is_learned):
                found.advice.extend(_advice(runs[-1], on_progress, has_screen))
    except Exception as error:  # the verdict on a script must not be lost for the sake of advice
        found.notes.append(say("no-advice", None, error=repr(error)))
    return found


def _first_and_last_run(recording: Recording, report: ScriptReport) -> list[Moves]:
    """Return the moves of the first and the last whole run that can be copied, of a script without a bug."""
    if any(fault.kind not in _FAULTS_OF_SETTINGS for fault in report.faults):
        return []
    fits = [(run.span, run.fit) for run in report.runs if run.fit and run.fit.rule in RULES]
    if len(fits) > 1 and recording.ending["kind"] == "stopped":
        fits.pop()
    runs = [(TrainingRun(recording, span), fit) for span, fit in dict.fromkeys(fits[:1] + fits[-1:])]
    played = [Moves(run, fit) for run, fit in runs if has_known_rewards(run, fit)]
    return [moves for moves in played if len(moves.steps)]


def _advice(moves: Moves, on_progress: Listener, has_screen: bool) -> Iterator[Advice]:
    """Yield what is wrong with the world, or else with the settings. A missed goal is told after any remedy."""
    task = task_of(moves)
    fault = world_faults.check_world(moves, task)
    if fault and fault.kind != "goal-out-of-reach":
        yield Advice(fault)
        return
    missed_goal = fault or world_faults.check_goal(moves, task)
    if task and fault:  # the script may set that step limit itself
        task = Task(moves, task.model._replace(max_steps=_USUAL_STEP_LIMIT))
    elif task and missed_goal and task.is_estimated:
        task = task_of(moves, world_faults.goal_reward(moves))
    if task and not task.is_learned and (copy := copy_of(moves)):
        on_progress(0)
        if loop := compile_rule(copy.rule, elsewhere=has_screen):
            yield from _settings_advice(moves, task, EditTrials(copy, task, loop, on_progress))
    if missed_goal:
        yield Advice(missed_goal)


def _settings_advice(moves: Moves, task: Task, trials: EditTrials) -> list[Advice]:
    """Return the edits that make most seeds learn, or say that the run was unlucky, or that nothing helped."""
    scores = trials.scores_within(_FIRST_SHARE, ())
    if len(scores) < FEWEST_SEEDS or not trials.resemble_the_recording(moves, scores):
        return []
    facts = {"before": trials.hits(scores), "seeds": len(scores), **spell_task(task)}
    update = moves.run.update_code
    is_surely_poor = task.is_surely_poor and not moves.is_stopped
    share = trials.hits(scores) / len(scores)
    if share >= (_GOOD_ENOUGH_IF_STOPPED if moves.is_stopped else _GOOD_ENOUGH):
        is_one_run = len(moves.run.recording.tables) <= 2  # Double Q has two tables
        return [Advice(say("bad-luck", update, **facts))] if is_surely_poor and is_one_run else []
    remedies = Search(trials, is_often_cut=moves.is_cut.sum() > 0.1 * len(moves.lengths)).remedies()
    remedies = [remedy for remedy in remedies if remedy.share >= max(0.5, share + _LEAST_GAIN)]
    has_tried_edits = len(trials.known) > len(scores)
    if is_surely_poor and has_tried_edits and not remedies:
        return [Advice(say("no-remedy", update, **facts))]
    return [_advice_to_edit(remedy, trials.copy.greedy_line or update, facts) for remedy in remedies]


def _advice_to_edit(remedy: Remedy, greedy_line: Code, facts: dict[str, Any]) -> Advice:
    lines = [edit.number.code if edit.number else greedy_line for edit in remedy.edits]
    after = remedy.hits if remedy.seeds == facts["seeds"] else f"{remedy.hits} of {remedy.seeds}"
    return Advice(say("settings", lines[0], after=after, **facts, **spell_edits(remedy.edits, lines)), remedy.edits)
