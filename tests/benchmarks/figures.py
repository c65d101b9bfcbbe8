"""A measurement beside its target."""

import time
from dataclasses import dataclass


@dataclass
class Figure:
    what: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self):
        too_low = self.at_least is not None and self.value < self.at_least
        return not too_low and (self.at_most is None or self.value <= self.at_most)

    def __str__(self):
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        target = "" if self.at_least is None else f"≥ {self.at_least:.3g} "
        target += "" if self.at_most is None else f"≤ {self.at_most:.3g} "
        verdict = f"{target}{'ok' if self.met else 'MISSED'}" if target else ""
        return f"{self.what:<66}{value:>11} {self.unit:<8}{verdict}"


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began
