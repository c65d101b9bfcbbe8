"""`rl-tui check` and `rl-tui new-agent`."""

import shlex
import textwrap
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from rl_tui.cli.help import Command
from rl_tui.cli.options import json_option
from rl_tui.cli.report import paragraphs, print_json
from rl_tui_agents import ALGORITHMS, InputError
from rl_tui_agents.diagnosis.check_report import Report, check_agent
from rl_tui_agents.diagnosis.mistakes import RULES
from rl_tui_agents.parsing import checked, real

_MOST_CHANGES_SHOWN = 4


@click.command(cls=Command)
@click.argument("file")
@click.option(
    "--as",
    "rule",
    type=click.Choice(list(RULES), case_sensitive=False),
    required=True,
    help="The rule that it should follow.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--timeout", type=float, default=30, metavar="SECONDS", help="Fail if it takes longer.  [30]")
@json_option
def check(file: str, rule: str, strict: bool, timeout: float, as_json: bool) -> int:
    """Check your own agent against a built-in rule. Exits with 0 if they agree, and 1 if not."""
    timeout = checked("timeout", real(0.1, 3600), timeout)
    report = check_agent(file, rule, timeout)
    passed = not (report.differing or report.error or report.acting_faults or (strict and report.warnings))
    if as_json:
        print_json({"file": file, "as": rule, "passed": passed, **asdict(report)})
    if not report.loads:
        raise InputError(report.error)
    if not as_json:
        click.echo(_summary(report, Path(file).name, ALGORITHMS[rule].title, passed))
    return int(not passed)


def _summary(report: Report, name: str, title: str, passed: bool) -> str:
    updates = ""
    if report.differing:
        updates = f"{name} differs from {title} in {report.differing} of {report.cases} cases. The first:"
    elif report.cases:
        updates = f"The updates of {name} agree with {title} in all {report.cases} cases."
    acting = ""
    if report.exploration and report.tie_shares:
        rates = ", ".join(f"{rate:.2f} at ε {epsilon}" for epsilon, rate in report.exploration.items())
        shares = ", ".join(f"{share:.0%}" for share in report.tie_shares)
        acting = f"Measured exploration: {rates}.\nOn ties, each action's share: {shares}."
    first = _spell_difference(report.difference, title) if report.difference else ""
    mistake = "Likely mistake: {name}. {advice}".format(**report.mistake) if report.mistake else ""
    faults = [f"! Fault: {text}" for text in filter(None, [report.error, *report.acting_faults])]
    warnings = [f"! {text}" for text in report.warnings]
    verdict = f"{name} passes." if passed else f"{name} does not pass."
    return paragraphs(updates, first, textwrap.fill(mistake, 79), acting, *faults, *warnings, verdict)


def _spell_difference(found: dict[str, Any], title: str) -> str:
    cell = f"q[{found['state']}, {found['action']}]"
    its = found["its_calculation"]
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
        + ["  It also changed q[{state}, {action}] from {old:.6g} to {new:.6g}.".format(**change) for change in changes]
    )


@click.command("new-agent", cls=Command)
@click.argument("file", type=Path, default="my_agent.py")
def new_agent(file: Path) -> None:
    """Write a commented agent to start from. It never replaces a file."""
    if file.suffix.lower() != ".py":
        raise InputError(f"an agent's file name must end in .py, not {str(file)!r}")
    starter = files("rl_tui_agents.user_code").joinpath("starter_agent.py").read_text(encoding="utf-8")
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(starter.replace("THIS_FILE", file.name.encode("unicode_escape").decode().replace('"', "'")))
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    click.echo(f"Wrote {file}. To watch it: rl-tui --algo {shlex.quote(str(file))}")
