"""`rl-tui check` and `rl-tui new-agent`."""

import shlex
import textwrap
from concurrent.futures import Future
from importlib.resources import files
from pathlib import Path
from threading import Thread
from typing import Any

import click

from rl_tui.cli.options import json_option
from rl_tui.cli.report import paragraphs, print_json, stray_output_to_stderr
from rl_tui.control.watchdog import describe_hang
from rl_tui_agents import ALGORITHMS, InputError, configure
from rl_tui_agents.algorithms.agent_files import AgentError, is_agent_file
from rl_tui_agents.debugging import checking
from rl_tui_agents.debugging.mistakes import RULES, Case, calculation, future_of, likely_slip
from rl_tui_agents.parsing import Setting, real

_MOST_CHANGES_SHOWN = 4


@click.command()
@click.argument("file")
@click.option(
    "--as",
    "rule",
    type=click.Choice(RULES, case_sensitive=False),
    required=True,
    help="The rule that it should follow.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--timeout",
    type=float,
    default=30,
    metavar="SECONDS",
    help="Fail if it takes longer.  [30]",
)
@json_option
def check(file: str, rule: str, strict: bool, timeout: float, as_json: bool) -> int:
    """Check your own agent against a built-in rule. Exits with 0 if they agree, and 1 if not."""
    if not is_agent_file(file):
        raise InputError(f"an agent is a Python file whose name ends in .py, not {file!r}")
    timeout = Setting("timeout", 30, real(0.1, 3600), "", "").check(timeout)
    path = configure(algo=file).algo
    report: dict[str, Any] = {"file": file, "as": rule, "passed": False, "cases": 0, "differing": 0}
    report |= {
        "difference": None,
        "mistake": None,
        "error": None,
        "exploration": None,
        "tie_shares": None,
        "warnings": [],
    }
    finished: Future[None] = Future()
    examiner = Thread(target=_examine, args=(path, rule, report, finished), daemon=True)
    with stray_output_to_stderr():
        examiner.start()
        try:
            finished.result(timeout)
        except TimeoutError:
            report["error"] = f"it did not finish within {timeout:g} s. {describe_hang(examiner, 0)}".strip()
    report["passed"] = not (report["differing"] or report["error"] or (strict and report["warnings"]))
    if as_json:
        print_json(report)
    else:
        click.echo(_summary(report))
    return int(not report["passed"])


def _examine(path: str, rule: str, report: dict[str, Any], finished: Future[None]) -> None:
    try:
        checking.make_host(path)  # an agent that cannot even start is bad input
        try:
            _compare_updates(path, rule, report)
            behaviour = checking.measure_acting(path)
        except AgentError as error:
            report["error"] = str(error)
        else:
            report["exploration"] = {
                f"{epsilon:g}": float(rate) for epsilon, rate in behaviour.exploration.items()
            }
            report["tie_shares"], report["warnings"] = behaviour.tie_shares, behaviour.warnings
            if not checking.replays_exactly(configure(algo=path)):
                report["warnings"].append(f"It {checking.OWN_RANDOMNESS}.")
    except Exception as error:
        finished.set_exception(error)
    else:
        finished.set_result(None)


def _compare_updates(path: str, rule: str, report: dict[str, Any]) -> None:
    cases = list(checking.run_cases(path))
    wrong = [case for case in cases if case.differs_from(case.expected(rule))]
    report["cases"], report["differing"] = len(cases), len(wrong)
    if wrong:
        slip = likely_slip([wrong[0], *cases], rule)
        report["difference"] = _difference(wrong[0], rule) | {"its_calculation": slip and slip.formula}
        report["mistake"] = slip and {"name": slip.name, "advice": slip.advice}


def _difference(case: Case, rule: str) -> dict[str, Any]:
    step, expected = case.step, case.expected(rule)
    return {
        **{name: value for name, value in step._asdict().items() if name != "is_first"},
        "alpha": case.alpha,
        "gamma": case.gamma,
        "old": float(case.before[step[:2]]),
        "next_values": case.before[step.next_state].tolist(),
        "calculation": calculation(case, None if step.terminated else future_of(case, rule)),
        "expected": float(expected[step[:2]]),
        "actual": float(case.after[step[:2]]),
        "other_changes": [
            {
                "state": cell[0],
                "action": cell[1],
                "old": float(case.before[cell]),
                "new": float(case.after[cell]),
            }
            for cell in case.differs_from(expected)
            if cell != step[:2]
        ],
    }


def _summary(report: dict[str, Any]) -> str:
    name, title = Path(report["file"]).name, ALGORITHMS[report["as"]].title
    verdict = f"{name} agrees with {title} in all {report['cases']} cases." * bool(report["cases"])
    if report["differing"]:
        verdict = (
            f"{name} differs from {title} in {report['differing']} of {report['cases']} cases. The first:"
        )
    acting = ""
    if report["exploration"]:
        rates = ", ".join(f"{rate:.2f} at ε {epsilon}" for epsilon, rate in report["exploration"].items())
        shares = ", ".join(f"{share:.0%}" for share in report["tie_shares"])
        acting = f"Measured exploration: {rates}.\nOn ties, each action's share: {shares}."
    mistake = "Likely mistake: {name}. {advice}".format(**report["mistake"]) if report["mistake"] else ""
    alarms = [f"! {text}" for text in [*filter(None, [report["error"]]), *report["warnings"]]]
    first = _spell_difference(report["difference"], title) if report["difference"] else ""
    return paragraphs(verdict, first, textwrap.fill(mistake, 79), acting, *alarms)


def _spell_difference(found: dict[str, Any], title: str) -> str:
    cell, its = f"q[{found['state']}, {found['action']}]", found["its_calculation"]
    ahead = ", ".join(f"{value:.6g}" for value in found["next_values"])
    moved = ("state", "action", "reward", "next_state", "next_action")
    lines = [
        "  " + ", ".join(f"{name} {found[name]:g}" for name in moved),
        "  terminated {terminated}, truncated {truncated}, α {alpha:g}, γ {gamma:g}".format(**found),
        f"  {cell} was {found['old']:.6g}, and q[{found['next_state']}] was [{ahead}]",
        "",
        f"  {title:<11} {cell} = {found['calculation']} = {found['expected']:.10g}",
        f"  {'yours':<11} {cell} = {f'{its} = ' if its else ''}{found['actual']:.10g}",
    ]
    changes = found["other_changes"][:_MOST_CHANGES_SHOWN]
    return "\n".join(
        lines
        + [
            "  It also changed q[{state}, {action}] from {old:.6g} to {new:.6g}.".format(**change)
            for change in changes
        ]
    )


@click.command("new-agent")
@click.argument("file", type=Path, default="my_agent.py")
def new_agent(file: Path) -> None:
    """Write a commented agent to start from. It never replaces a file."""
    if not is_agent_file(file):
        raise InputError(f"an agent's file name must end in .py, not {str(file)!r}")
    starter = files("rl_tui_agents").joinpath("starter_agent.py").read_text(encoding="utf-8")
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(
                starter.replace("THIS_FILE", file.name.encode("unicode_escape").decode().replace('"', "'"))
            )
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    click.echo(f"Wrote {file}. To watch it: rl-tui --algo {shlex.quote(str(file))}")
