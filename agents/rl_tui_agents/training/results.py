"""Learning curves and recent results, worked out from what a run has recorded."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.planning.exact_scores import Score, main_score, score_policies
from rl_tui_agents.planning.sampled_scores import score_somehow
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.recorder import RECENT_EPISODES
from rl_tui_agents.worlds.world import World

_MOST_POLICIES = 16_000  # in the cache
_MOST_BYTES = 20e6  # of those policies, at one for each state
_STATES_AT_ONCE = 16_384


class LearningCurve(NamedTuple):
    """A run's scores over time, as success rates on a lake and as returns elsewhere."""

    episodes: Ints
    greedy: Floats  # the exact score of the greedy policy; NaN where not yet scored, or without tables
    played: Floats  # over about the last hundred episodes, exploration included


class Scorer:
    """A cache of policies' scores. Most updates leave the policy as it was."""

    def __init__(self) -> None:
        self._scores: dict[tuple[World, bytes], Score] = {}

    def score(self, world: World, policy: Ints) -> Score:
        score = self.score_some(world, policy[np.newaxis], 1)[0]
        assert score is not None
        return score

    def score_some(self, world: World, policies: Ints, limit: int | None) -> list[Score | None]:
        """Return each policy's score. At most `limit` are worked out anew, to spread the cost; the rest are None."""
        if len(self._scores) > min(_MOST_POLICIES, _MOST_BYTES / world.n_states):
            self._scores = {}
        scored = self._scores
        keys = [(world, policy.tobytes()) for policy in policies.astype(np.uint8)]
        unscored = {key: index for index, key in enumerate(keys) if key not in scored}  # each only once
        new = list(unscored.values())[:limit]
        at_once = max(1, _STATES_AT_ONCE // world.n_states)
        for first in range(0, len(new), at_once):
            batch = new[first : first + at_once]
            if world.has_model:
                scores = score_policies(world.model, policies[batch])
            else:
                scores = [score_somehow(world, policy) for policy in policies[batch]]
            scored.update(zip((keys[index] for index in batch), scores, strict=True))
        return [scored.get(key) for key in keys]


def curve_policies(run: Playable, first: int = 0) -> list[tuple[World, Ints]]:
    """Return the greedy policy at each point of the curve from `first`, with the world as it was then."""
    points = slice(first, run.now["curve_points"])
    versions = run.records.curve.world_version[points].tolist()
    worlds = [run.world_of_version(version) for version in versions]
    return list(zip(worlds, run.records.curve.q[points].argmax(axis=2), strict=True))


def greedy_scores(policies: list[tuple[World, Ints]], scorer: Scorer, limit: int | None = None) -> Floats:
    """Return the exact score of each policy in its world, or NaN where there is none yet."""
    scores_by_point = np.full(len(policies), np.nan)
    points_of = defaultdict(list)
    for point, (world, _) in enumerate(policies):
        points_of[world].append(point)
    for world, points in points_of.items():
        if world.has_model:
            scores = scorer.score_some(world, np.array([policies[point][1] for point in points]), limit)
            scores_by_point[points] = [np.nan if score is None else main_score(world, score) for score in scores]
    return scores_by_point


def played_means(run: Playable, of_successes: bool) -> tuple[Ints, Floats]:
    """Return the episodes of the curve's points, and at each the mean over about the last hundred episodes."""
    points = int(run.now["curve_points"])
    episodes = run.records.curve.episodes[:points]
    totals = run.records.curve.successes if of_successes else run.records.curve.total_return
    since = (np.searchsorted(episodes, episodes - RECENT_EPISODES, side="right") - 1).clip(0)
    means = (totals[:points] - totals[since]) / (episodes - episodes[since]).clip(1)
    means[0] = 0 if of_successes else np.nan
    return episodes, means


def learning_curve(run: Playable, scorer: Scorer | None = None) -> LearningCurve:
    episodes, played = played_means(run, run.world.counts_successes)
    return LearningCurve(episodes, greedy_scores(curve_policies(run), scorer or Scorer()), played)


def recent_mean(run: Playable, field: str) -> float | None:
    """Return the mean "success" or "return" of the last hundred episodes, or None before the first has ended."""
    return float(run.records.recent_episodes[field][: run.episodes].mean()) if run.episodes else None
