"""The signs of poor learning that a run's own experience shows, with no table of transitions to go by."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.diagnosis.health import Symptom
from rl_tui_agents.notation import number, plural, rate
from rl_tui_agents.policies.epsilon_greedy import EPSILON_GREEDY
from rl_tui_agents.training.recorder import RECENT_EPISODES
from rl_tui_agents.training.results import recent_mean
from rl_tui_agents.training.run import Run

_LOW_EPSILON = 0.1
_ONE_WAY_MOVES = 100
_ONE_WAY_SHARE = 0.6
_SELDOM = 10  # visits


def findings_without_tables(run: Run) -> list[Symptom]:
    """Return the symptoms of a run in a world whose optimum is not known."""
    if not np.isfinite(run.q).all():
        return [Symptom("diverging", True, "The values are diverging", "Some are not finite.")]
    if not run.now["first_reward_step"]:
        detail = f"There was none in {plural(run.episodes, 'episode')}, so there is nothing to learn from."
        no_reward = Symptom("no-reward", run.episodes >= run.settings.episodes, "No reward has been seen yet", detail)
        return [no_reward, *early_decay(run), *one_way_ties(run)]
    visits = run.records.visits[run.records.visits.any(axis=1)]
    why = f", since {run.world.why_no_model}" if run.world.why_no_model else ""
    detail = (
        f"{run.world.title} has no exact model{why}. In the {len(visits):,} states visited "
        f"so far, {int((visits < _SELDOM).sum()):,} of {visits.size:,} actions have under {_SELDOM} visits."
    )
    return [Symptom("unknown", False, "The optimum is not known", detail), *_progress(run)]


def _progress(run: Run) -> Iterator[Symptom]:
    """Compare the first returns with the latest. A long run's curve is coarse, so the first may be many more."""
    curve = run.records.curve
    episodes = curve.episodes[: run.now["curve_points"]]
    point = int(np.searchsorted(episodes, RECENT_EPISODES))
    if point < len(episodes) and run.episodes >= episodes[point] + RECENT_EPISODES:
        first = number(curve.total_return[point] / episodes[point])
        latest = number(recent_mean(run, "return") or 0)
        detail = (
            f"Its first {episodes[point]:,} episodes returned {first} on average, "
            f"and its latest {RECENT_EPISODES} returned {latest}."
        )
        yield Symptom("progress", False, "How its play has changed", detail)


def early_decay(run: Run) -> Iterator[Symptom]:
    """Look for an ε that fell before the first reward."""
    is_rewarded = bool(run.now["first_reward_step"])
    start = run.settings.epsilon.start
    epsilon = float(run.now["first_reward_epsilon"]) if is_rewarded else run.parameters.epsilon
    if epsilon < _LOW_EPSILON and epsilon < start / 2 and not run.has_preferences:
        then = f"was {rate(epsilon)} at the first reward, in episode {run.now['first_reward_episode']:,}"
        detail = f"It began at {rate(start)} and {then if is_rewarded else f'is down to {rate(epsilon)}'}."
        verb = "was turned down" if "epsilon" in run.pins else "decayed"
        yield Symptom("early-decay", True, f"ε {verb} before the first reward", detail)


def one_way_ties(run: Run) -> Iterator[Symptom]:
    """Look for an agent that keeps taking one action in states where all values are equal."""
    has_random_ties = run.settings.ties == "random" and not run.users_agent
    if has_random_ties or run.settings.explorer is not EPSILON_GREEDY or run.has_preferences:
        return
    visits = run.records.visits[run.q.min(axis=1) == run.q.max(axis=1)]
    if visits.sum() < _ONE_WAY_MOVES:
        return
    shares = visits.sum(axis=0) / visits.sum()
    if shares.max() > max(_ONE_WAY_SHARE, 1.5 / run.world.n_actions):
        detail = (
            f"Where all values are equal the agent takes {run.world.symbols[shares.argmax()]}, "
            f"which was {shares.max():.0%} of its {visits.sum():,} moves in such states."
        )
        how_often = "mostly" if run.users_agent else "always"  # of a user's agent, only the counts are known
        yield Symptom("one-way-ties", True, f"Ties {how_often} break one way", detail)
