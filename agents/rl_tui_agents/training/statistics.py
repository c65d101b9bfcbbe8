"""Learning curves and recent results, worked out from what a run has recorded."""

from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.planning.evaluation import Score, score_policies
from rl_tui_agents.training.curve import MARKED_EPISODES
from rl_tui_agents.training.memory import RECENT_EPISODES
from rl_tui_agents.training.run import Run
from rl_tui_agents.worlds.world import World

_CACHE_SIZE = 8192


class LearningCurve(NamedTuple):
    episodes: Ints
    greedy: Floats  # the exact success rate of the greedy policy; NaN where not yet scored
    played: Floats  # the share of goals over about the last hundred episodes, exploration included


class Scorer:
    """Scores policies of one world, and each only once: most updates leave the policy as it was."""

    def __init__(self, world: World) -> None:
        self._model = world.model
        self._known: dict[bytes, Score] = {}

    def score(self, policy: Ints) -> Score:
        score = self.score_some(policy[np.newaxis], 1)[0]
        assert score is not None
        return score

    def score_some(self, policies: Ints, limit: int | None) -> list[Score | None]:
        """Works out at most `limit` new scores, so that a caller can spread the cost; the rest are None."""
        if len(self._known) > _CACHE_SIZE:
            self._known.clear()
        keys = [policy.tobytes() for policy in policies.astype(np.uint8)]
        new = list({key: index for index, key in enumerate(keys) if key not in self._known}.values())[:limit]
        if new:
            scores = score_policies(self._model, policies[new])
            self._known.update(zip((keys[index] for index in new), scores, strict=True))
        return [self._known.get(key) for key in keys]


def learning_curve(run: Run, scorer: Scorer | None = None, limit: int | None = None) -> LearningCurve:
    points = int(run.now["curve_points"])
    episodes, successes = MARKED_EPISODES[:points], run.curve.successes[:points]
    scores = (scorer or Scorer(run.world)).score_some(run.curve.q[:points].argmax(axis=2), limit)
    greedy = np.array([np.nan if score is None else score.success_rate for score in scores])
    since = (np.searchsorted(episodes, episodes - RECENT_EPISODES, side="right") - 1).clip(0)
    played = (successes - successes[since]) / (episodes - episodes[since]).clip(1)
    return LearningCurve(episodes, greedy, played)


def recent_mean(run: Run, field: str) -> float | None:
    """The mean "success" or "return" of the last hundred episodes; None before the first has ended."""
    return float(run.memory.recent_episodes[field][: run.episodes].mean()) if run.episodes else None
