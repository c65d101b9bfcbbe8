"""Examining a script's recording: each training run is checked up to its first fault, and its policy is scored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rl_tui_agents.checking.acting import Acting
from rl_tui_agents.checking.checks import exploring, greedy, intent, seeds, table_setup, targets
from rl_tui_agents.checking.checks.learner import LearnerCheck
from rl_tui_agents.checking.code import Code, names_in
from rl_tui_agents.checking.endings import ending_finding
from rl_tui_agents.checking.findings import Finding, Fit, steady
from rl_tui_agents.checking.seen_worlds import SeenWorld
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.checking.verdicts import Verdict
from rl_tui_agents.diagnosis.health import describe_score
from rl_tui_agents.planning.exact_scores import main_score, score_policy
from rl_tui_agents.planning.optimum import solve
from rl_tui_agents.recording.excerpts import Span, training_runs
from rl_tui_agents.recording.recording import STEPS_KEPT_WHOLE, Recording
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.worlds.world import World

_NO_TABLE = "no table of values was seen to learn, and networks and linear weights are not covered"
_IN_WORKERS = (
    "no table of values was seen to learn. What runs in worker processes is not seen, so call the training directly"
)
_IN_OBJECTS = "each of its states keeps its own values, and such objects are not covered"
_WORKERS = {"Parallel", "Pool", "Process", "ProcessPoolExecutor"}

_FULLY_EXAMINED_RUNS = 8  # later ones mostly repeat these with other settings, so fewer of their steps are examined
_STEPS_OF_LATER_RUNS = 10_000
_RARE = 0.15  # a finding in a smaller share of one statement's runs is taken for a misreading
_FAR_SIGHTED = 0.99  # the γ of the optimum that a script is compared with


@dataclass
class RunReport:
    span: Span
    fit: Fit | None = None
    findings: list[Finding] = field(default_factory=list)
    doubt: str = ""  # why it could not be told whether the updates are right
    exploring: str = ""  # a sentence
    world: World | None = None  # with these two, where its probabilities are known
    score: float | None = None
    best: float | None = None
    is_bookkeeping: bool = False  # no action follows its numbers, as with a running mean of the rewards

    @property
    def has_fault(self) -> bool:
        return any(finding.is_fault for finding in self.findings)

    @property
    def standing(self) -> str:
        """Return a sentence on its score, or nothing if that is not known."""
        if self.world is None or self.score is None or self.best is None:
            return ""
        own = describe_score(self.world, self.score)
        best = describe_score(self.world, self.best)
        return f"Its greedy policy {own}, and the optimum {best}."


@dataclass
class ScriptReport:
    runs: list[RunReport]
    faults: list[Finding]
    notes: list[Finding]
    steps: int | None

    @property
    def doubt(self) -> str:
        """Return why it could not be told whether a script without faults is right, or nothing."""
        return "" if self.faults else next((run.doubt for run in self.runs if run.doubt), "")

    @property
    def passed(self) -> bool:
        return not (self.faults or self.doubt)

    def shared(self, name: str) -> Any:
        """Return the `rule`, `alpha` or `gamma`, if all its runs agree on it."""
        values = {getattr(run.fit, name) for run in self.runs if run.fit}
        return values.pop() if len(values) == 1 else None


def examine(recording: Recording, wanted: str | None = None) -> ScriptReport:
    """Return what is found in a recording. `wanted` is the rule that it should follow, if one is named."""
    spans = training_runs(recording)
    with np.errstate(all="ignore"):
        findings = list(table_setup.check_table_is_kept(recording)) if recording.steps else []
        runs = _examine_runs(recording, spans[:1] if findings else spans, wanted)
    if not findings:  # a table that is made anew leaves no run worth judging
        findings = [finding._replace(run=number) for number, run in enumerate(runs) for finding in run.findings]
    findings += [Finding("how-it-ran", None, text, is_fault=False) for text in recording.described["notes"]]
    last_steps = recording.steps - spans[-1].start
    if ending := ending_finding(recording, len(spans) - 1, last_steps, is_judged=bool(spans[0].tables)):
        findings.append(ending)
    findings = _each_once(findings)
    faults = [finding for finding in findings if finding.is_fault]
    notes = [finding for finding in findings if not finding.is_fault]
    return ScriptReport(runs, faults, notes, recording.steps if _has_played(recording) else None)


def _each_once(findings: list[Finding]) -> list[Finding]:
    """Return the findings without repeats, since several runs may share one statement."""
    once: dict[object, Finding] = {}
    for finding in findings:
        once.setdefault((finding.kind, finding.place or finding.step or finding.message), finding)
    return list(once.values())


def _has_played(recording: Recording) -> bool:
    """Tell whether a script took steps in a world. A planner only looks at its world, and its backups are no steps."""
    tables = recording.described["tables"]
    only_plans = bool(tables) and all("world" in table for table in tables)  # see `TrainingRun.is_swept`
    return not only_plans and any(world != UNKNOWN for world in list(recording.observed))


def _examine_runs(recording: Recording, spans: list[Span], wanted: str | None) -> list[RunReport]:
    if not spans[0].tables:
        starts_workers = names_in(*(file.tree for file in Code.files_of(recording))) & _WORKERS
        return [RunReport(spans[0], doubt=_IN_WORKERS if starts_workers else _NO_TABLE)]
    if _has_a_table_for_each_state(recording):
        return [RunReport(spans[0], doubt=_IN_OBJECTS)]
    reports = []
    for place, span in enumerate(spans):
        steps = STEPS_KEPT_WHOLE if place < _FULLY_EXAMINED_RUNS else _STEPS_OF_LATER_RUNS
        try:
            reports.append(_examine_run(TrainingRun(recording, span, steps), wanted, is_alone=len(spans) == 1))
        except Exception as error:  # one odd file must not cost a whole class its marks
            reports.append(RunReport(span, doubt=f"rl-tui failed while examining it ({error!r})"))
    by_statement = defaultdict(list)
    for report in reports:
        by_statement[recording.described["tables"][report.span.tables[0]]["site"]].append(report)
    for repeats in by_statement.values():
        _pool(repeats)
    return _without_bookkeeping(reports)


def _has_a_table_for_each_state(recording: Recording) -> bool:
    """Tell whether one statement writes many single rows by turns, as `square.values[action] += …` does."""
    first, *others = recording.described["tables"]
    history = recording.tables[0]
    at_once = [each for each in others if each["site"] == first["site"] and each["first_step"] < history.last_step]
    keys = [recording.described["keys"][cell] for cell in history.latest]
    is_one_row = len(keys) < 10 and all(len(key) == 1 for key in keys)
    return is_one_row and len(at_once) >= 4


def _pool(reports: list[RunReport]) -> None:
    """Let the runs of one statement correct one another, since a short run says little and is easily misread."""
    has_shown_its_rule = any(report.fit and not report.doubt for report in reports)
    counts = Counter(finding.kind for report in reports for finding in report.findings)
    for report in reports:
        report.findings = [each for each in report.findings if counts[each.kind] >= _RARE * len(reports)]
        if has_shown_its_rule:
            report.doubt = ""


def _without_bookkeeping(reports: list[RunReport]) -> list[RunReport]:
    """Return the reports with no verdict on tables that only keep statistics, if the script has a real learner."""
    if not any(report.fit and not report.is_bookkeeping for report in reports):
        return reports
    while reports[-1].is_bookkeeping:  # the others keep their places, by which runs are numbered
        reports.pop()
    return [replace(report, fit=None, doubt="") if report.is_bookkeeping else report for report in reports]


def _examine_run(run: TrainingRun, wanted: str | None, is_alone: bool) -> RunReport:
    if not len(run.excerpt.writes):
        return RunReport(run.span, doubt=_NO_TABLE, is_bookkeeping=True)
    report = RunReport(run.span)
    _score(run, report)
    learner = LearnerCheck(run, is_alone)
    report.findings = _up_to_first_fault(learner.check())
    verdict = learner.verdict
    if not report.has_fault:
        report.fit, report.doubt = verdict.fit, verdict.doubt
        report.is_bookkeeping = _is_bookkeeping(run, verdict.fit)
    if report.fit and wanted and wanted not in (report.fit.rule, *verdict.fitting):
        picks = run.updates_with_future.picked_at
        blamed = run.code(picks[0]) if len(picks) else run.update_code
        report.findings.append(intent.other_rule(blamed, report.fit.rule, wanted))
    if run.layout.has_actions and not run.is_swept:
        acting = Acting(run)
        report.exploring = acting.describe()
        if not report.has_fault:
            report.findings += _up_to_first_fault(_check_acting(acting, verdict, is_alone))
    return report


def _is_bookkeeping(run: TrainingRun, fit: Fit | None) -> bool:
    """Tell whether a table only keeps statistics, such as a smoothed curve, or the distances in a maze."""
    if fit == Fit("td0", alpha=1, gamma=1) and not run.has_steps:  # as in `distance[s] = distance[s2] + 1`
        return True
    cells = [run.layout.parts(int(cell)) for cell in run.excerpt.writes["cell"][:20]]
    fills_a_list = not run.has_steps and cells == [(place,) for place in range(len(cells))]  # `curve[i] = …`
    is_followed = run.reads["pick"].any() or run.updates.terms.any()
    return not is_followed and (not fit or fills_a_list or fit.rule == "monte-carlo")  # control would pick by it


def _check_acting(acting: Acting, verdict: Verdict, is_alone: bool) -> Iterator[Finding]:
    yield from seeds.check_seeds(acting.run)
    yield from exploring.check_exploring(acting)
    if is_alone:  # or else a greedy or a random learner may be there to be compared with
        yield from exploring.check_it_explores(acting)
        yield from exploring.check_epsilon_falls(acting)
    yield from greedy.check_greedy(acting)
    yield from exploring.check_it_explores_enough(acting)
    if verdict.next_rows and "q-learning" in verdict.fitting:  # last, since wrong acting also leaves actions unplayed
        yield from targets.check_unplayable_actions(verdict.next_rows)


def _up_to_first_fault(findings: Iterable[Finding]) -> list[Finding]:
    """Return the notes before the first fault, and that fault. Whatever follows may only be an effect of it."""
    found = []
    for finding in findings:
        found.append(finding)
        if finding.is_fault:
            break
    return found


def discount_of(run: TrainingRun) -> float | None:
    """Return the γ of a run's updates, whether they are right or not, if it is steady and in range."""
    updates = run.updates.where((run.updates.future_weight != 0) & (run.updates.future_row != run.updates.row))
    gamma = steady(updates.gamma)
    return gamma if gamma is not None and 0 < gamma <= 1 else None


def _score(run: TrainingRun, report: RunReport) -> None:
    if not run.has_model or not run.layout.has_actions:
        return
    seen = SeenWorld(run)
    if seen.world.has_model:
        world = report.world = seen.world
        report.score = main_score(world, score_policy(world.model, seen.table(run.last_values).argmax(axis=1)))
        report.best = main_score(world, solve(world, _FAR_SIGHTED).score)
