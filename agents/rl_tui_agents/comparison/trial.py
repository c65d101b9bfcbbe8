"""What a comparison keeps of one run, or of one planner's work."""

import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import Floats, InputError, Ints
from rl_tui_agents.comparison import curves
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.planning.bellman import best_actions
from rl_tui_agents.planning.exact_scores import Score, discounted_returns, main_score
from rl_tui_agents.planning.optimum import Planner, plan, solve
from rl_tui_agents.planning.planners import Sweep
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.results import Scorer, curve_policies, greedy_scores, played_means, recent_mean
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.training.watch import NEVER
from rl_tui_agents.user_code.agent_files import forget_files
from rl_tui_agents.worlds.world import World

METRICS = {
    "greedy": "greedy score",
    "played_return": "played return",
    "q_error": "mean |Q − Q*|",
    "start_bias": "max Q(start) − V*(start)",
    "steps": "steps an episode",
    "start_value": "max Q(start)",
}
_METRIC_OF = {"played": "played_return", "error": "q_error", "start": "start_value"}  # by the kind of curve
_NEAR_OPTIMAL = 0.01  # as a share of the optimum's score
_scorer = Scorer()  # for all the trials of a process, which meet the same policies again and again


class Trial(NamedTuple):
    """One seed's final score and curves. A planner has a single trial, with iterations in place of episodes."""

    seed: int
    steps: int
    score: Score
    episodes: Ints  # at which the curves have their points
    curves: dict[str, Floats]  # by metric; NaN where it is not known
    shares: NDArray[np.float16]  # points × actions; thousands of trials are kept, so these are small
    seconds: float = np.nan
    residuals: tuple[float, ...] = ()  # a planner's, one for each iteration
    # These need a world with a model.
    optimum: float = np.nan  # the score of the optimal policy
    optimal_from: int | None = None  # the first marked episode from which the score stays near that
    true_start: float = np.nan  # V*(start)
    best_action: int = 0  # at the start

    def metric_for(self, choice: CurveChoice) -> str:
        """Return the name of the chosen curve. The share of an action goes by that action's number."""
        if choice.kind == "share":
            return str(choice.watched(self.best_action))
        return _METRIC_OF.get(choice.kind, choice.kind)

    def curve(self, metric: str) -> Floats:
        if metric.isdigit():
            return self.shares[:, int(metric)].astype(float).round(3)
        if metric == "start_value":
            return self.curves["start_bias"] + self.true_start
        return self.curves[metric] if metric in self.curves else np.full(len(self.episodes), np.nan)

    def final(self, metric: str) -> float:
        return float(self.curve(metric)[-1])


def run_trial(values: dict[str, Any], planner: Planner | None, compiles: bool) -> Trial | str:
    """Return the trial of these settings, or why it failed. A helper process calls this."""
    forget_files()  # or what an agent keeps in its module would pass from seed to seed
    try:
        settings = Settings.of(values)
        if planner:
            return measure_planner(settings.world, settings.gamma, planner)
        run = Run(settings)
        if compiles:
            run.compile(watching=False)
        began = time.perf_counter()
        run.advance(NEVER, run.settings.episodes)
        seconds = time.perf_counter() - began
        return measure(run, _scorer)._replace(seconds=seconds)
    except InputError as error:
        return str(error)
    except BaseException as error:  # a user's code can raise anything
        return repr(error)


def measure(run: Playable, scorer: Scorer) -> Trial:
    """Sum up a run so far. Its curves have a point at each marked episode, and one for the present."""
    score = scorer.score(run.world, run.policy)
    seed = run.settings.seed if run.settings else 0
    policies = curve_policies(run)
    recent = recent_mean(run, "return")
    own_curves = {
        "greedy": np.append(greedy_scores(policies, scorer), main_score(run.world, score)),
        "played_return": np.append(played_means(run, of_successes=False)[1], np.nan if recent is None else recent),
        "steps": curves.steps_an_episode(run),
    }
    shares = curves.shares(run).astype(np.float16)
    trial = Trial(seed, run.steps, score, curves.marked_episodes(run), own_curves, shares)
    if run.world.has_model:
        all_policies = np.array([*(policy for _, policy in policies), run.policy])
        trial = _beside_the_optimum(trial, run.world, run.gamma, curves.q_tables(run), all_policies)
    return _with_last_points_merged(trial) if trial.episodes[-2] == run.episodes else trial


def _with_last_points_merged(trial: Trial) -> Trial:
    """Make one point of the last mark and the present, when no episode lies between them."""
    merged = {metric: np.delete(curve, -2) for metric, curve in trial.curves.items()}
    merged["steps"] = trial.curves["steps"][:-1]  # this and the shares are counted since the point before
    return trial._replace(episodes=trial.episodes[:-1], curves=merged, shares=trial.shares[:-1])


def measure_planner(world: World, gamma: float, planner: Planner) -> Trial:
    """Run a planner, and sum up its work."""
    # Scoring a policy takes far longer than an iteration, so the points grow apart, and faster in a large world.
    spacing = 1.03 if world.n_states <= 256 else 1.1 if world.n_states <= 2048 else 2
    tables = {0: world.masked(np.zeros(world.available.shape))}

    def keep_if_due(iteration: int, sweep: Sweep) -> None:
        if sweep.is_last or iteration >= spacing * next(reversed(tables)):
            tables[iteration] = sweep.q

    found = plan(world, gamma, planner, keep_if_due)
    policies = np.array([best_actions(q).argmax(axis=1) for q in tables.values()])
    policies[-1] = found.policy
    iterations = np.array(list(tables))
    own_curves = {
        "greedy": greedy_scores([(world, policy) for policy in policies], _scorer),
        "residual": np.array([np.nan, *found.residuals])[iterations],
    }
    no_shares = np.full((len(tables), world.n_actions), np.nan, np.float16)
    trial = Trial(0, 0, found.score, iterations, own_curves, no_shares, found.seconds, tuple(found.residuals))
    return _beside_the_optimum(trial, world, gamma, np.array(list(tables.values())), policies)


def goes_by_discounted_return(world: World, gamma: float) -> bool:
    """Return whether being near the optimum is judged with γ. In a maze, only a discount shows a detour."""
    return world.gamma is not None and max(world.gamma, gamma) < 1


def _beside_the_optimum(trial: Trial, world: World, gamma: float, tables: Floats, policies: Ints) -> Trial:
    """Add what the exact optimum tells about the Q-table and the policy at each point."""
    optimum = solve(world, gamma)
    best = main_score(world, optimum.score)
    scores = np.append(trial.curves["greedy"], best)
    if goes_by_discounted_return(world, gamma):
        scores = discounted_returns(world.model, np.array([*policies, optimum.policy]), gamma)
    falls_short = scores < scores[-1] - _NEAR_OPTIMAL * abs(scores[-1])
    first_good = np.flatnonzero(falls_short).max(initial=-1) + 1
    never_wins = world.counts_successes and best == 0
    errors = {
        "q_error": curves.mean_errors(tables, world, optimum),
        "start_bias": curves.values_at_start(tables, world) - optimum.start_value,
    }
    return trial._replace(
        curves=trial.curves | errors,
        optimum=best,
        optimal_from=None if never_wins or first_good == len(policies) else int(trial.episodes[first_good]),
        true_start=optimum.start_value,
        best_action=int(optimum.policy[world.first_start]),
    )
