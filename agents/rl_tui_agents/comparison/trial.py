"""What is kept of one run."""

from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, InputError, Ints
from rl_tui_agents.evaluation.exact import Score, merit
from rl_tui_agents.training.results import Scorer, curve_policies, greedy_merits, played_means, recent_mean
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.user_code.agent_files import forget_files

METRICS = {
    "greedy": "greedy score",
    "played_return": "played return",
    "q_error": "mean |Q − Q*|",
    "start_bias": "max Q(start) − V*(start)",
}
NEAR_OPTIMAL = 0.01  # as a share of the optimum's score


class Trial(NamedTuple):
    """One seed's final score and curves."""

    seed: int
    steps: int
    score: Score
    episodes: Ints
    curves: dict[str, Floats]  # by metric; NaN where a world without tables leaves it unknown
    optimal_from: int | None  # the first marked episode from which the score stays near the optimum's
    optimum: float  # that score; NaN where it is not known

    def final(self, metric: str) -> float:
        return float(self.curves[metric][-1])


def measure(run: Run, scorer: Scorer) -> Trial:
    world = run.world
    score = scorer.score(run.world, run.policy)
    points = run.now["curve_points"]
    episodes, played = played_means(run, of_successes=False)
    recent = recent_mean(run, "return")
    tables = np.concatenate([run.records.curve.q[:points], run.q[np.newaxis]])
    curves = {metric: np.full(len(tables), np.nan) for metric in METRICS}
    curves["greedy"] = np.append(greedy_merits(curve_policies(run), scorer), merit(world, score))
    curves["played_return"] = np.append(played, np.nan if recent is None else recent)
    episodes = np.append(episodes, run.episodes)
    optimal_from = None
    best = np.nan
    if world.has_model:
        optimum = run.optimum
        starts = world.model.start_states
        curves["q_error"] = abs(tables - optimum.q)[:, world.playable].mean(axis=(1, 2))
        curves["start_bias"] = tables[:, starts].max(axis=2) @ world.model.start_probability - optimum.start_value
        best = merit(world, optimum.score)
        short = np.flatnonzero(curves["greedy"] < best - NEAR_OPTIMAL * abs(best))
        if (first_good := short.max(initial=-1) + 1) < len(episodes) and (best or not world.counts_successes):
            optimal_from = int(episodes[first_good])
    kept = np.append(episodes[:-1] < run.episodes, True)
    return Trial(
        run.settings.seed,
        run.steps,
        score,
        episodes[kept],
        {metric: curve[kept] for metric, curve in curves.items()},
        optimal_from,
        best,
    )


_scorer = Scorer()  # for all the trials of a process, which meet the same policies again and again


def run_trial(values: dict[str, Any]) -> Trial | str:
    """For a helper process: the trial of these settings, or why it failed."""
    forget_files()  # or what an agent keeps in its module would pass from seed to seed
    try:
        run = Run(Settings.of(values))
        run.compile(watching=False)
        return measure(run.train(), _scorer)
    except InputError as error:
        return str(error)
    except BaseException as error:  # a user's code can raise anything
        return repr(error)
