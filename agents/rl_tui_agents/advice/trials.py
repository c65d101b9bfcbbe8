"""Training the copy of a script's learner on many seeds, as it is and with edits."""

from collections.abc import Callable

import numpy as np

from rl_tui_agents.advice.edits import TIES, Edits
from rl_tui_agents.advice.learner_copy import Copy
from rl_tui_agents.advice.moves import Moves
from rl_tui_agents.advice.tasks import Task
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.diagnosis.seed_trials import FRESH_SEEDS, SEARCH_SEEDS, SeedTrials
from rl_tui_agents.engine.compilation import Loop
from rl_tui_agents.training.copy_loop import Course, Habits, Tally, copy_arguments

STEP_BUDGET = 80_000_000  # every cost is in steps of Q-learning in a small world
FEWEST_SEEDS = 3  # that say anything, where a run is too long for twenty
_LONGEST_RUN = STEP_BUDGET / 8
_LONGEST_ADVISED_RUN = STEP_BUDGET / 35  # more episodes are not advised beyond this: it is a minute in plain Python
_TICK_COST = 12  # of working out a formula once, in steps
_STEP_COSTS = {"sarsa-lambda": 4, "q-lambda": 2, "double-q": 1.5, "n-step-sarsa": 1.5}
_MOST_TICKS = 1_000_000  # episodes of a run, steps of an episode, or values of a schedule
_STEPS_OF_AN_EPISODE = 200  # at most, as a rule
_FIRST_TICKS = 20_000  # most schedules have settled after so many


class EditTrials(SeedTrials[Edits]):
    """Runs of the copy of a script's learner."""

    def __init__(self, copy: Copy, task: Task, loop: Loop, on_progress: Callable[[float], object]) -> None:
        super().__init__(task.bar, STEP_BUDGET)
        self.copy = copy
        self.task = task
        self._loop = loop
        self._on_progress = on_progress
        model = task.model._replace(reward=task.reward)
        # These are rough times. A step slows with a state's outcomes, and a score goes over a policy's at each step.
        outcomes_of_state, outcomes_of_policy = model.reward[0].size, model.reward[:, 0].size
        replays, draws_noise = copy.own.get("planning_steps", 0), copy.habits.noise > 0
        self._step_cost = (_STEP_COSTS.get(copy.rule, 1) + replays / 2 + draws_noise) * (1 + outcomes_of_state / 100)
        self._score_cost = model.max_steps * (100 + outcomes_of_policy / 5)
        # The copy breaks ties towards its first action, so the actions are put into the script's order.
        tables = {name: part for name, part in model._asdict().items() if np.ndim(part) == 3}
        self._model = model._replace(**{name: part[:, copy.order].copy() for name, part in tables.items()})
        self._first_values = task.padded(copy.first_values, np.median(copy.first_values.max(axis=1)))[:, copy.order]
        self._edit_ids: dict[Edits, int] = {}
        self._values: dict[object, Floats] = {}
        self._unedited: list[tuple[Tally, Floats]] = []  # what each such run met, and its last table

    def scores_within(
        self, share: float, edits: Edits, gives_up: Callable[[int, int], bool] = lambda hits, misses: False
    ) -> list[float]:
        """Return the scores of as many seeds as this share of the steps left allows."""
        kept = (1 - share) * self.steps_left

        def stops(hits: int, misses: int) -> bool:
            return gives_up(hits, misses) or (self.steps_left < kept and hits + misses >= FEWEST_SEEDS)

        return self.scores(edits, SEARCH_SEEDS, stops)

    def values(self, name: str, edits: Edits, most_ticks: int = _FIRST_TICKS) -> Floats:
        """Return the values that a setting takes in a run with these edits, or at least the first of them."""
        new = {edit.number.spot: edit.value for edit in edits if edit.number}
        setting = self.copy.settings[name]
        length = self.copy.settings["episodes"]
        ticks = np.nan_to_num(length.values(new)[0])
        if setting.is_by_step and not length.is_by_step:
            ticks *= _STEPS_OF_AN_EPISODE
        ticks = int(np.clip(ticks, 1, most_ticks))
        key = (name, ticks, *(new.get(number.spot) for number in setting.numbers))
        if key not in self._values:
            self._values[key] = setting.values(new, ticks)
            self.steps_left -= _TICK_COST * len(self._values[key])
        return self._values[key]

    def _course(self, name: str, edits: Edits) -> Course:
        values = self.values(name, edits)
        # The second half of these values moves by less than a hundredth of the whole change.
        has_settled = abs(values[-1] - values[0]) > 100 * np.ptp(values[len(values) // 2 :])
        if not has_settled:
            values = self.values(name, edits, _MOST_TICKS)
        return Course(values, self.copy.settings[name].is_by_step)

    def _habits(self, edits: Edits) -> Habits | None:
        """Return the copy's habits with these edits, or None if those give a setting a value that it cannot have."""
        episodes, limit, gamma = (self.values(name, edits, 1)[0] for name in ("episodes", "limit", "gamma"))
        if not (1 <= episodes <= _MOST_TICKS and 1 <= limit <= _MOST_TICKS and gamma <= 1):
            return None
        habits = self.copy.habits._replace(alpha=self._course("alpha", edits), epsilon=self._course("epsilon", edits))
        highest = np.inf if habits.noise else max(1, self.values("epsilon", ()).max())
        if not (habits.alpha.values.max() <= 1 and habits.epsilon.values.max() <= highest):
            return None
        random_ties = habits.random_ties or TIES in edits
        return habits._replace(
            episodes=int(episodes), max_steps=int(limit), gamma=float(gamma), random_ties=random_ties
        )

    def train(self, change: Edits, seed: int) -> float | None:
        """Return the score of one run of the copy with these edits, or None if they are impossible or take too long."""
        habits = self._habits(change) if self.steps_left > 0 else None
        if not habits:
            return None
        # Each set of edits has its own luck, so that one unlucky seed does not rule out them all.
        rng = np.random.default_rng([seed, self._edit_ids.setdefault(change, len(self._edit_ids))])
        q = self._first_values.copy()
        is_set = np.isfinite(q) & (q != 0)
        if len(np.unique(q[is_set])) > is_set.sum() / 2:  # the script drew them, and would draw others next time
            q[is_set] = rng.permutation(q[is_set])
        is_longer = any(edit.setting == "episodes" for edit in change) and seed not in FRESH_SEEDS
        most_steps = int(min(self.steps_left, _LONGEST_ADVISED_RUN if is_longer else _LONGEST_RUN) / self._step_cost)
        arguments = copy_arguments(self.copy.rule, self.copy.own, q, self._model, habits, rng)
        agent, _, _, _, tally, *_ = arguments
        is_in_steps = self.copy.settings["episodes"].is_by_step  # then `habits.episodes` counts steps
        steps = self._loop(*arguments, min(most_steps, habits.episodes) if is_in_steps else most_steps)
        self.steps_left -= steps * self._step_cost + self._score_cost
        self._on_progress(min(1.0, 1 - self.steps_left / STEP_BUDGET))
        if steps > most_steps or (change and _outlasts(steps, habits.alpha, habits.epsilon)):
            return None
        if not change:
            self._unedited.append((tally, agent.q[:, self.copy.order.argsort()]))
        is_best = agent.q == agent.q.max(axis=1, keepdims=True)
        # The order of an estimated world's actions is ours, so it must not settle the script's ties.
        luck = rng.random(is_best.shape) if self.task.is_estimated and habits.random_ties else 1
        return self.task.score(self.copy.order[(is_best * luck).argmax(axis=1)])

    def resemble_the_recording(self, moves: Moves, scores: list[float]) -> bool:
        """Tell whether the recording could be one of the unedited runs, which had these scores."""
        task = self.task
        tallies, tables = zip(*self._unedited, strict=True)
        if not _has_like_episodes(moves.lengths, [tally.lengths for tally in tallies]):
            return False
        returns = np.bincount(moves.episode, moves.reward)
        if not (task.is_shaped or _has_like_episodes(returns, [tally.returns for tally in tallies])):
            return False
        if moves.is_stopped:
            return True
        played = moves.was_played.nonzero()
        means = np.array([table[played].mean() for table in (moves.seen.table(moves.run.last_values), *tables)])
        has_like_values = _is_among(means, 0.03 * abs(task.reward[task.model.success]).max(initial=0))
        return has_like_values and _is_among(np.array([task.script_score, *scores]), (task.best - task.lowest) / 3)


def _outlasts(steps: int, *courses: Course) -> bool:
    """Tell whether a run went on past the end of a schedule that was still changing."""
    ended = [values for values, is_by_step in courses if is_by_step and steps > len(values)]
    return any(np.ptp(values[len(values) // 2 :]) > 0.01 for values in ended)


def _has_like_episodes(recorded: Floats | Ints, copies: list[Floats | Ints]) -> bool:
    """Tell whether a figure of each episode has a like total in the recording and the copies, in each half of a run."""
    count = min(len(recorded), len(copies[0]))
    figures = np.array([each[:count] for each in (recorded, *copies)])
    return _is_among(np.add.reduceat(figures, [0, count // 2], axis=1), 3 * abs(figures[0]).max())


def _is_among(figures: Floats, slack: float) -> bool:
    """Tell whether the first figure lies within twice the range of the others, give or take a quarter and the slack."""
    own, others = figures[0], figures[1:]
    middle = (others.min(axis=0) + others.max(axis=0)) / 2
    return bool((abs(own - middle) <= np.ptp(others, axis=0) + 0.25 * abs(own) + slack).all())
