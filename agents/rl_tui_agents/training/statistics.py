"""Learning curves and recent results, worked out from what a run has recorded."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.planning.evaluation import Score, merit, score_policies
from rl_tui_agents.planning.value_iteration import Optimum
from rl_tui_agents.training.curve import marks_of
from rl_tui_agents.training.memory import RECENT_EPISODES
from rl_tui_agents.training.playback import sample_score
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.watch import plays_optimally
from rl_tui_agents.worlds.world import World

_SAME_SCORE = 1e-4
_CACHE_BYTES = 20e6
_STATES_AT_ONCE = 16_384


class LearningCurve(NamedTuple):
    """In success rates on a lake, and in returns elsewhere."""

    episodes: Ints
    greedy: Floats  # the exact score of the greedy policy; NaN where not yet scored, or without tables
    played: Floats  # over about the last hundred episodes, exploration included


def is_optimal(world: World, q: Floats, optimum: Optimum, score: Score) -> bool:
    """Whether greedy play takes only optimal actions, and scores no less than the optimum for it.

    The second does not follow from the first: at γ 1, pacing about for ever ties with arriving.
    """
    best = merit(world, optimum.score)
    scores_as_much = merit(world, score) >= best - _SAME_SCORE * abs(best)
    return scores_as_much and plays_optimally(world.model, q, optimum.optimal)


class Scorer:
    """Scores each policy only once: most updates leave the policy as it was."""

    def __init__(self) -> None:
        self._known: dict[tuple[World, bytes], Score] = {}

    def score(self, world: World, policy: Ints) -> Score:
        score = self.score_some(world, policy[np.newaxis], 1)[0]
        assert score is not None
        return score

    def score_some(self, world: World, policies: Ints, limit: int | None) -> list[Score | None]:
        """Works out at most `limit` new scores, so that a caller can spread the cost; the rest are None."""
        if len(self._known) * (world.n_states + 300) > _CACHE_BYTES:
            self._known = {}
        known, keys = self._known, [(world, policy.tobytes()) for policy in policies.astype(np.uint8)]
        new = list({key: index for index, key in enumerate(keys) if key not in known}.values())[:limit]
        at_once = max(1, _STATES_AT_ONCE // world.n_states)
        for some in (new[first : first + at_once] for first in range(0, len(new), at_once)):
            scores = (
                score_policies(world.model, policies[some])
                if world.known
                else [sample_score(world, policies[index]) for index in some]
            )
            known.update(zip((keys[index] for index in some), scores, strict=True))
        return [known.get(key) for key in keys]


def curve_policies(run: Run, first: int = 0) -> list[tuple[World, Ints]]:
    """The greedy policy at each point of the curve from `first`, with the world as it was then."""
    points = slice(first, run.now["curve_points"])
    editions = run.curve.edition[points].tolist()
    worlds = {edition: run.world_of(edition) for edition in set(editions)}
    return list(zip(map(worlds.__getitem__, editions), run.curve.q[points].argmax(axis=2), strict=True))


def greedy_merits(policies: list[tuple[World, Ints]], scorer: Scorer, limit: int | None = None) -> Floats:
    merits, points_of = np.full(len(policies), np.nan), defaultdict(list)
    for point, (world, _) in enumerate(policies):
        points_of[world].append(point)
    for world, points in points_of.items():
        if world.known:
            scores = scorer.score_some(world, np.array([policies[point][1] for point in points]), limit)
            merits[points] = [np.nan if score is None else merit(world, score) for score in scores]
    return merits


def played_means(run: Run, of_successes: bool) -> tuple[Ints, Floats]:
    """The marked episodes so far, and the mean since the last mark that is a hundred episodes back."""
    points = int(run.now["curve_points"])
    episodes, totals = (
        marks_of(run.curve)[:points],
        run.curve.successes if of_successes else run.curve.total_return,
    )
    since = (np.searchsorted(episodes, episodes - RECENT_EPISODES, side="right") - 1).clip(0)
    means = (totals[:points] - totals[since]) / (episodes - episodes[since]).clip(1)
    means[0] = 0 if of_successes else np.nan
    return episodes, means


def learning_curve(run: Run, scorer: Scorer | None = None) -> LearningCurve:
    episodes, played = played_means(run, run.world.counts_successes)
    return LearningCurve(episodes, greedy_merits(curve_policies(run), scorer or Scorer()), played)


def recent_mean(run: Run, field: str) -> float | None:
    """The mean "success" or "return" of the last hundred episodes; None before the first has ended."""
    return float(run.memory.recent_episodes[field][: run.episodes].mean()) if run.episodes else None
