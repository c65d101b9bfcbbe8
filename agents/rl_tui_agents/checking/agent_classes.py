"""An agent class is checked like a script: it is recorded in a loop that is known to be right, with probes after it."""

import sys
from pathlib import Path

from rl_tui_agents.basics import InputError
from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.examination import ScriptReport
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.checking.probe_results import AgentReport, judge_choices, judge_updates
from rl_tui_agents.checking.watching import run_and_examine
from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.recording.script_process import Launch
from rl_tui_agents.recording.sources import Script
from rl_tui_agents.user_code.agent_files import full_file_name, split_file_name
from rl_tui_agents.user_code.textbook import RULES

AGENT_SECONDS = 30.0

_OWN_MEGABYTES = 200  # that the loop takes without any agent

# The short name of each kind of fault, for the key `mistake`.
_MISTAKES = {
    "integer-table": "an integer table",
    "past-the-end": "bootstrapping through termination",
    "time-limit-as-end": "not bootstrapping on truncation",
    "argmax-for-max": "argmax for max",
    "wrong-row": "s for s′",
    "same-action": "a for a′",
    "gamma-left-out": "γ left out",
    "alpha-left-out": "α left out",
    "old-not-subtracted": "the old value not subtracted",
    "old-replaced": "= for +=",
    "misplaced-bracket": "a misplaced bracket",
    **dict.fromkeys(("step-reversed", "old-added", "future-subtracted", "reward-subtracted"), "a wrong sign"),
}
_OTHER_RULE = {"sarsa": "max in SARSA", "q-learning": "next_action in Q-learning"}
_ENDINGS = ("past-the-end", "time-limit-as-end")  # a script may get away with these, but not an agent

# The short limit gives time-outs. `_rl` is the tracer.
_LOOP = """
import sys

sys.path[:] = {paths!r}
import gymnasium
from rl_tui_agents.checking.probes import Transition, probed

env = gymnasium.make("FrozenLake-v1", max_episode_steps=12)
env.reset(seed=0)
with probed({name!r}, _rl) as agent:
    for episode in range(200):
        epsilon = 0.45 - episode / 500
        state, _ = env.reset()
        action = agent.act(state, epsilon)
        while True:
            next_state, reward, terminated, truncated, _ = env.step(action)
            next_action = agent.act(next_state, epsilon)
            agent.learn(Transition(state, action, reward, next_state, next_action, terminated, truncated), 0.5)
            if terminated or truncated:
                break
            state, action = next_state, next_action
"""


def _record(name: str, wanted: str | None, timeout: float, megabytes: int) -> tuple[ScriptReport, Recording]:
    """Return an agent's recording, and the faults in its training that are at a line of its own files."""
    paths = [str(Path(each).absolute()) for each in sys.path]
    loop = Script(Path.cwd() / "rl-tui's loop.py", _LOOP.format(name=full_file_name(name), paths=paths), [])
    launch = Launch(sys.executable, (), megabytes and megabytes + _OWN_MEGABYTES)  # 0 is no limit
    report, _, recording = run_and_examine(loop, launch, wanted, timeout)
    faults = []
    for finding in [*report.faults, *(note for note in report.notes if note.kind in _ENDINGS)]:
        if (place := finding.place) and place.file:  # a place in the loop names no file
            place = place._replace(file="") if place.file == split_file_name(name)[0].name else place
            faults.append(finding._replace(place=place, step=None, is_fault=True))
    return ScriptReport(report.runs, faults, [], None), recording


def agent_findings(name: str) -> ScriptReport:
    """Return the faults that show when an agent learns in a right loop."""
    return _record(name, None, AGENT_SECONDS, 0)[0]


def check_agent_class(
    name: str, wanted: str | None, timeout: float, megabytes: int
) -> tuple[AgentReport, ScriptReport]:
    """Return how an agent did on its probes, and all its findings. Raise InputError if it does not load."""
    report, recording = _record(name, wanted, timeout, megabytes)
    probes = (recording.described["probes"] or [{"loads": True, "error": _why_unfinished(recording)}])[0]
    if not probes["loads"]:
        raise InputError(probes["error"])
    if error := probes.get("error"):
        return AgentReport(error=error), ScriptReport([], [Finding("crashed", None, error)], [], None)
    agent = AgentReport(rule=report.shared("rule"))
    if wanted in RULES or agent.rule in (None, *RULES):  # the probes of its updates are for those rules alone
        judge_updates(agent, probes["cases"], wanted)
    judge_choices(agent, probes)
    _combine_verdicts(agent, report, wanted)
    return agent, report


def _why_unfinished(recording: Recording) -> str:
    ending = recording.ending
    if ending["kind"] != "stopped":
        is_out_of_memory = ending.get("error", "").startswith("MemoryError")
        cause = "it took more memory than it may have" if is_out_of_memory else "it ended its own process"
        return f"the check did not finish: {cause}"
    where = ""
    if ending.get("file"):  # file 0 is the loop
        code = Code(recording, ending["file"], ending["line"])
        where = f" {code.place.file} was in {getattr(code.scope, 'name', 'no function')}, line {code.line}."
    return f"it did not finish within {ending['seconds']:g} s.{where}"


def _combine_verdicts(agent: AgentReport, report: ScriptReport, wanted: str | None) -> None:
    """Let the probes say whether an agent is right, and its training say at which line it is not."""
    if agent.differing:
        agent.mistake = _mistake(report, wanted)
        differs = f"Its update differs from the rule in {agent.differing} of {agent.cases} cases."
        report.faults = report.faults or [Finding("update-differs", None, differs)]
    elif agent.cases and not agent.acting_faults:
        report.faults = [finding for finding in report.faults if finding.kind == "other-rule"]
    if agent.differing or not report.faults:
        report.faults += [Finding("wrong-acting", None, text) for text in agent.acting_faults]
    report.notes = [Finding("odd-acting", None, text, is_fault=False) for text in agent.warnings]


def _mistake(report: ScriptReport, wanted: str | None) -> dict[str, str] | None:
    """Return the short name of an agent's mistake and how to fix it, if that is known."""
    kinds = [fault.kind for fault in report.faults]
    for number, letter in (("gamma", "γ"), ("alpha", "α")):  # the loop gives it neither as 1
        if report.shared(number) == 1 and not kinds:
            return {"name": f"{letter} left out", "advice": f"Use the {number} that it is given."}
    if set(_ENDINGS) <= set(kinds):
        return {"name": "terminated and truncated swapped", "advice": "Only `terminated` drops the future."}
    names = _MISTAKES | {"other-rule": _OTHER_RULE.get(wanted or "", "another rule")}
    return {"name": names[kinds[0]], "advice": report.faults[0].message} if kinds and kinds[0] in names else None
