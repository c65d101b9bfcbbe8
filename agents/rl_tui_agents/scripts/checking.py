"""Checking one file, whether it is a script, a notebook or an agent class."""

import sys
from dataclasses import asdict, dataclass, field
from typing import Any

from rl_tui_agents.basics import InputError
from rl_tui_agents.diagnosis import check_report
from rl_tui_agents.diagnosis.mistakes import RULES
from rl_tui_agents.files import expand
from rl_tui_agents.scripts.agent_classes import holds_an_agent, loop_around
from rl_tui_agents.scripts.examination import Report, examine
from rl_tui_agents.scripts.flaws import Flaw
from rl_tui_agents.scripts.process import Launch, ScriptProcess
from rl_tui_agents.scripts.sources import NotPython, Script, read_script
from rl_tui_agents.user_code.agent_files import split_file_name

SCRIPT_SECONDS = 120.0
AGENT_SECONDS = 30.0


@dataclass
class Checked:
    """What was found out about one file."""

    file: str
    report: Report = field(default_factory=lambda: Report([], [], [], None))
    output: str = ""
    refusal: str = ""  # why it does not even load
    ending: str = "finished"
    agent: check_report.Report | None = None
    wanted: str | None = None

    @property
    def passed(self) -> bool:
        return not self.refusal and (not self.report.faults if self.agent else self.report.passed)

    @property
    def verdict(self) -> str:
        if self.refusal:
            return "does not load"
        if self.ending != "finished" and len(self.report.faults) == 1:
            return "timed out" if self.ending == "stopped" else "crashed"
        return "passed" if self.passed else "faulty" if self.report.faults else "could not tell"

    @property
    def score(self) -> float | None:
        """Of its last run's greedy policy."""
        return self.report.runs[-1].score if self.report.runs and not self.agent else None

    def as_dict(self) -> dict[str, Any]:
        report = self.report
        found = {"file": self.file, "as": self.wanted, "passed": self.passed, "verdict": self.verdict}
        found |= {name: report.shared(name) for name in ("rule", "alpha", "gamma")}
        runs = [
            {
                **(run.fit._asdict() if run.fit else {"rule": None}),
                "steps": run.span.stop - run.span.start,
                "score": run.score,
                "optimum": run.best,
            }
            for run in report.runs
        ]
        details = {"steps": report.steps, "score": self.score, "runs": runs, "doubt": report.doubt or None}
        flaws = {name: [flaw.as_dict() for flaw in getattr(report, name)] for name in ("faults", "notes")}
        if self.agent:  # the loop, and so its α, γ and steps, were not the agent's own
            return found | {"alpha": None, "gamma": None, "steps": None, "output": ""} | flaws | asdict(self.agent)
        return (
            found | details | {"output": self.output, "loads": not self.refusal, "error": self.refusal or None} | flaws
        )


def check_file(
    name: str, wanted: str | None, launch: Launch, timeout: float | None, is_strict: bool = False
) -> Checked:
    checked = Checked(name, wanted=wanted)
    try:
        if holds_an_agent(name):
            _check_agent(checked, timeout or AGENT_SECONDS, launch)
        else:
            _run(checked, read_script(expand(name), launch.python), launch, timeout or SCRIPT_SECONDS)
    except NotPython as error:
        checked.refusal = str(error)
        checked.report.faults = [Flaw(error.place, f"{error.cause}.")]
    except InputError as error:
        checked.refusal = str(error)
        checked.report.faults = [Flaw(None, str(error))]
    if is_strict:
        checked.report.faults += checked.report.notes
        checked.report.notes = []
    return checked


def _run(checked: Checked, script: Script, launch: Launch, timeout: float) -> None:
    process = ScriptProcess(script, launch._replace(is_scratch=True))
    try:
        process.wait(timeout)
    finally:
        process.stop()
    trace = process.trace
    trace.end(({"kind": "stopped"} | trace.ending) | {"seconds": timeout})
    checked.ending = trace.ending["kind"]
    checked.output = process.output.decode(errors="replace")
    checked.report = examine(trace, checked.wanted)


def agent_findings(name: str, wanted: str | None = None, timeout: float = AGENT_SECONDS, megabytes: int = 0) -> Report:
    """Only its faults, each at a line of the agent's own file."""
    checked = Checked(name, wanted=wanted)
    if loop := loop_around(name):
        _run(checked, loop, Launch(sys.executable, (), megabytes, is_scratch=True), timeout)
    own = split_file_name(name)[0].name
    faults = [flaw for flaw in checked.report.faults if flaw.place and flaw.place.file]
    faults = [
        flaw._replace(place=flaw.place._replace(file="")) if flaw.place and flaw.place.file == own else flaw
        for flaw in faults
    ]
    cut_short = [
        flaw._replace(place=flaw.place._replace(file=""))
        for flaw in checked.report.notes
        if flaw.place and flaw.place.file == own
    ]
    return Report(checked.report.runs, [flaw._replace(step=None) for flaw in faults], cut_short, None)


def _check_agent(checked: Checked, timeout: float, launch: Launch) -> None:
    """Steps that are made for the purpose decide. The loop adds the lines, and any rule beyond those two."""
    wanted = checked.wanted
    agent = checked.agent = check_report.check_agent(
        checked.file, wanted if wanted in RULES else None, timeout, launch.megabytes
    )
    if not agent.loads:
        raise InputError(agent.error)
    report = checked.report = (
        Report([], [], [], None) if agent.error else agent_findings(checked.file, wanted, timeout, launch.megabytes)
    )
    rule = report.shared("rule")
    if rule and rule not in RULES and wanted not in RULES:
        agent.cases = agent.differing = 0
        agent.difference = agent.mistake = None
    elif not (agent.differing or agent.acting_faults) and (wanted in RULES or not wanted):
        report.faults = [flaw for flaw in report.faults if not wanted and flaw.message.startswith("This is")]
    if agent.differing and not report.faults:
        mistake = "Likely mistake: {name}. {advice}".format(**agent.mistake) if agent.mistake else ""
        place = next((flaw.place for flaw in report.notes if "time ran out" in flaw.message), None)
        report.faults.append(
            Flaw(
                place,
                f"Its update differs from the rule in {agent.differing} of {agent.cases} cases. {mistake}".strip(),
            )
        )
    missed = [] if report.faults and not agent.differing else agent.acting_faults
    report.faults += [Flaw(None, text) for text in [*filter(None, [agent.error]), *missed]]
    report.notes = [Flaw(None, text, is_fault=False) for text in agent.warnings]
