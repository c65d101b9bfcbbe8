"""What is said of a learner whose updates have no fault."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from rl_tui_agents.checking.findings import Finding, Fit
from rl_tui_agents.checking.rules import NextRows

FEWEST_UPDATES = 3  # that a verdict may rest on

TOO_FEW = "too few of its updates were seen"
BLANK = "its values never came to differ, and a table of equal values fits every rule"


class Verdict(NamedTuple):
    fit: Fit | None = None
    doubt: str = ""
    fitting: Sequence[str] = ()  # every rule that it may be called
    next_rows: NextRows | None = None  # of the statement that does most of the learning


Judging = Generator[Finding, None, Verdict]  # it yields findings, and returns a verdict unless it is stopped at a fault
