"""The trials of one variant, summed up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist, median

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.comparison.curves import KINDS, CurveChoice
from rl_tui_agents.comparison.trial import Trial
from rl_tui_agents.comparison.variants import Variant
from rl_tui_agents.planning.optimum import Planner
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.worlds.world import World

SPREAD = (10, 90)  # percentiles
_T_FOR_FEW = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447}


def t_quantile(freedom: int) -> float:
    """Return Student's t for a 95% interval: from a table for few seeds, and else by its series in 1 / freedom."""
    z = NormalDist().inv_cdf(0.975)
    terms = ((z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384)
    return _T_FOR_FEW.get(freedom) or z + sum(term / freedom**power for power, term in enumerate(terms, start=1))


@dataclass(frozen=True, eq=False)
class Result:
    """One row of a comparison: its trials, and the figures over all their seeds."""

    label: str
    world: World
    gamma: float
    trials: list[Trial]  # by seed
    planner: Planner | None = None
    settings: Settings | None = None  # a script's recording has none
    swept: Mapping[str, str] = field(default_factory=dict)
    failure: str = ""  # why it has no trials

    # The screen asks for the same figures at every frame, so they are kept, by metric.
    _summaries: dict[str, tuple[Floats, Floats]] = field(default_factory=dict, init=False)
    _finals: dict[str, Floats] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, variant: Variant, trials: list[Trial], failure: str = "") -> "Result":
        label, settings, planner, swept = variant
        return cls(label, settings.world, settings.gamma, trials, planner, settings, swept, failure)

    def _summary(self, metric: str) -> tuple[Floats, Floats]:
        """Return the mean curve and the spread. A point that some seeds lack goes by the others."""
        if metric not in self._summaries:
            curves = np.array([trial.curve(metric) for trial in self.trials])
            is_patchy = np.isnan(curves).any(axis=0) & ~np.isnan(curves).all(axis=0)
            mean = curves.mean(axis=0)
            spread = np.percentile(curves, SPREAD, axis=0)
            if is_patchy.any():
                mean[is_patchy] = np.nanmean(curves[:, is_patchy], axis=0)
                spread[:, is_patchy] = np.nanpercentile(curves[:, is_patchy], SPREAD, axis=0)
            self._summaries[metric] = mean, spread
        return self._summaries[metric]

    def finals(self, metric: str) -> Floats:
        """Return the last value of each seed."""
        if metric not in self._finals:
            self._finals[metric] = np.array([trial.final(metric) for trial in self.trials])
        return self._finals[metric]

    def mean(self, metric: str) -> float:
        return float(self.finals(metric).mean()) if self.trials else np.nan

    def margin(self, metric: str) -> float:
        """Return half of the 95% confidence interval of the mean."""
        if (n := len(self.trials)) < 2:
            return np.nan
        return float(t_quantile(n - 1) * self.finals(metric).std(ddof=1) / n**0.5)

    @cached_property
    def optimum(self) -> float:
        """The score of the policy that is optimal for this variant's own world and γ."""
        return self.trials[0].optimum if self.trials else np.nan

    @cached_property
    def optimal_share(self) -> float:
        """The share of seeds that end near the optimum's score."""
        never_wins = self.world.counts_successes and self.optimum == 0
        if never_wins or np.isnan(self.optimum):
            return np.nan
        return sum(trial.optimal_from is not None for trial in self.trials) / len(self.trials)

    @cached_property
    def episodes_to_optimum(self) -> float:
        """The median episode from which the score stays near the optimum's, among the seeds that get there."""
        return median([trial.optimal_from for trial in self.trials if trial.optimal_from is not None] or [np.nan])

    @cached_property
    def seconds(self) -> float:
        """The median time that a seed took to learn, or that the planner took."""
        return median([trial.seconds for trial in self.trials] or [np.nan])

    @property
    def iterations(self) -> float:
        """The number of a planner's iterations, and NaN for a learner."""
        return len(self.trials[0].residuals) if self.planner and self.trials else np.nan

    def mean_curve(self, metric: str) -> Floats:
        return self._summary(metric)[0]

    def spread(self, metric: str) -> Floats:
        """Return the curves of the lower and the upper percentile."""
        return self._summary(metric)[1]

    @cached_property
    def worst_first(self) -> list[Trial]:
        return [self.trials[index] for index in self.finals("greedy").argsort(kind="stable")]

    def worked_out(self, choice: CurveChoice) -> "Result":
        """Work out ahead every figure that a key may ask for next, so that the screen need not wait."""
        for kind in KINDS if self.trials else ():
            metric = self.trials[0].metric_for(choice._replace(kind=kind))
            self._summary(metric)
        _ = self.worst_first, self.optimal_share, self.episodes_to_optimum, self.seconds
        return self
