"""What a check of a script can find, and the few measures by which all checks weigh their evidence."""

from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.recording.sources import Place

# Scripts may follow these too, though the app has no such algorithm.
_OTHER_RULES = {
    "td0": "TD(0)",
    "td-lambda": "TD(λ)",
    "n-step-td": "n-step TD",
    "mc-prediction": "Monte Carlo prediction",
    "value-iteration": "Value iteration",
    "policy-iteration": "Policy iteration",
    "policy-evaluation": "Policy evaluation",
}


class Finding(NamedTuple):
    """Something wrong or unusual, with its evidence and its likely fix."""

    kind: str  # a short name that never changes, such as "wrong-row"
    place: Place | None
    message: str
    step: int | None = None  # of its run, from 1, where it shows
    is_fault: bool = True  # or else it is a note, about something that did no harm
    run: int = 0

    def __str__(self) -> str:
        if self.place is None:
            return self.message
        place = str(self.place)
        return f"{place if self.place.file else place.capitalize()}: {self.message}"

    def as_note(self) -> "Finding":
        return self._replace(is_fault=False)

    def as_dict(self) -> dict[str, Any]:
        """Return the finding as `check --json` gives it."""
        place = self.place
        found = {"kind": self.kind, "line": place and place.line, "message": self.message}
        if place and (place.cell or place.file):
            found["message"] = f"In {place}: {self.message}"
            found |= {"cell": place.cell} if place.cell else {"file": place.file}
        return found


class Fit(NamedTuple):
    """The rule that a learner follows. Its α and γ are None where they vary, or are not known."""

    rule: str
    alpha: float | None
    gamma: float | None


def title_of(rule: str) -> str:
    return _OTHER_RULES.get(rule) or ALGORITHMS[rule].title


def first(flags: Flags) -> int:
    """Return the place of the first flag that is set, or 0 if none is."""
    return int(np.argmax(flags))


def mostly(holds: Flags, among: Flags | None = None, share: float = 0.95, min_cases: int = 5) -> bool:
    """Tell whether `holds` is true in at least this share of the cases `among`, and there are enough such cases."""
    cases = holds if among is None else holds[among]
    return bool(len(cases) >= min_cases and cases.mean() >= share)


def steady(values: Floats) -> float | None:
    """Return the one value that nearly all of these have, without the noise of rounding."""
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    usual = float(np.sort(values)[len(values) // 2])
    return float(f"{usual:.7g}") if np.isclose(values, usual, rtol=1e-5, atol=0).mean() > 0.98 else None


def figure(value: float) -> str:
    return f"{value + 0.0:.5g}"  # adding 0 turns −0 into 0


def figures(row: Floats) -> str:
    more = ", …" if len(row) > 8 else ""
    return f"[{', '.join(map(figure, row[:8]))}{more}]"
