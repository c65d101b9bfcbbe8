"""Judging a run for the screen: at once in small worlds, and on a thread of its own in large ones."""

import threading
import time
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rl_tui_agents import InputError
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.planning.exact_scores import Score
from rl_tui_agents.planning.greedy_walk import is_optimal
from rl_tui_agents.planning.optimum import Optimum, solve
from rl_tui_agents.planning.reach import goal_trouble
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.results import Scorer, curve_policies, greedy_scores
from rl_tui_agents.worlds.world import World

_SCORES_PER_FRAME = 12  # about 3 ms on the 8×8; the curve fills in over the next frames
_REST_SHARE = 0.5  # of its working time, so that learning and keys keep the interpreter


@dataclass(frozen=True, eq=False)
class Scores:
    """How good a run's policy is, and the best one. What is None is not known, or not yet."""

    optimum: Optimum | None = None
    greedy: Score | None = None
    is_optimal: bool = False
    trouble: str = ""  # why the goal is out of reach, or there is no optimum
    curve: Floats = field(default_factory=lambda: np.empty(0))  # for the first points of the curve
    is_complete: bool = False


class _Question(NamedTuple):
    """A run as it stood when its scores were asked for."""

    run: Playable  # only to tell runs apart
    world: World
    gamma: float
    q: Floats
    policies: list[tuple[World, Ints]]


class LiveScorer:
    """The scorer of one agent on show. It gives its last answer while it works on the next."""

    def __init__(self) -> None:
        self._scorer = Scorer()
        self._policies: list[tuple[World, Ints]] = []
        self._policies_of: object = None
        self._answered: tuple[_Question, Scores] | None = None
        self._thread: threading.Thread | None = None

    def scores(self, run: Playable, past: object) -> Scores:
        """Return the run's scores, without waiting long. `past` changes whenever the run's earlier steps may have."""
        if not (run.world.has_model or run.world.open_env):  # only a script could play in it
            return Scores(is_complete=True)
        if (policies_of := (run, past, int(run.now["curve_points"]))) != self._policies_of:
            self._policies = curve_policies(run) if run.world.has_model else []
            self._policies_of = policies_of
        question = _Question(run, run.world, run.gamma, run.q.copy(), self._policies)
        asked, answer = self._answered or (None, Scores())
        if asked is None or (asked.run, asked.world, asked.gamma) != (run, question.world, question.gamma):
            answer = Scores()
        elif asked.policies is question.policies and asked.q.tobytes() == question.q.tobytes() and answer.is_complete:
            return answer
        if question.world.is_quick and question.gamma < 1:
            return self._answer(question, _SCORES_PER_FRAME)
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._answer_slowly, args=(question, answer), daemon=True)
            self._thread.start()
        return replace(answer, is_complete=False)

    def _answer_slowly(self, question: _Question, before: Scores) -> None:
        began = time.perf_counter()
        try:
            if before.greedy is None and (trouble := _trouble(question.world)):
                self._answered = question, Scores(trouble=trouble)
            self._answer(question, max(1, 10**6 // (question.world.n_states * question.world.max_steps)))
        except InputError as error:
            self._answered = question, Scores(trouble=f"No score: {error}.", is_complete=True)
        time.sleep(_REST_SHARE * min(1.0, time.perf_counter() - began))

    def _answer(self, question: _Question, limit: int) -> Scores:
        """Score the policy, and up to `limit` further points of the curve."""
        _, world, gamma, q, policies = question
        optimum = solve(world, gamma) if world.has_model else None
        if self._answered and self._answered[0].policies is policies and self._answered[1].is_complete:
            curve = self._answered[1].curve
        else:
            curve = greedy_scores(policies, self._scorer, limit)
        score = self._scorer.score(world, q.argmax(axis=1))
        answer = Scores(
            optimum=optimum,
            greedy=score,
            is_optimal=optimum is not None and is_optimal(world, q, optimum, score),
            trouble=_trouble(world),
            curve=curve,
            is_complete=not np.isnan(curve).any(),
        )
        self._answered = question, answer
        return answer


def _trouble(world: World) -> str:
    return ". ".join(goal_trouble(world) or ())
