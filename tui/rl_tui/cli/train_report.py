"""What `rl-tui train` prints."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rl_tui.cli.policy_text import policy_text
from rl_tui.cli.report import alerts, labelled, paragraphs, why_sampled
from rl_tui.export.shown_policy import ShownPolicy
from rl_tui.wording import spell_score, verdict
from rl_tui_agents import Run
from rl_tui_agents.diagnosis.diagnose import warnings
from rl_tui_agents.notation import count, number, percent, plural
from rl_tui_agents.planning.exact_scores import Score, has_success_rate, main_score
from rl_tui_agents.planning.greedy_walk import is_optimal
from rl_tui_agents.training.results import recent_mean
from rl_tui_agents.worlds.bins import Binned
from rl_tui_agents.worlds.graphs import Graph

_LONGEST_POLICY = 64


class Sample(NamedTuple):
    """A score that was found by playing, and the number of episodes played."""

    episodes: int
    score: Score


def result(run: Run, seconds: float, sample: Sample | None) -> dict[str, Any]:
    """Return all that `train --json` prints."""
    counts = {
        "settings": run.settings.as_dict(),
        "steps": run.steps,
        "episodes": run.episodes,
        "train_seconds": seconds,
    }
    return counts | scores(run, sample) | {"warnings": warnings(run)}


def scores(run: Run, sample: Sample | None) -> dict[str, Any]:
    """Return a run's table, policy and scores, by their keys in JSON."""
    is_exact = run.world.has_model
    score = sample.score if sample and not is_exact else run.score()
    figures = {
        "q": run.q.tolist(),
        "policy": run.world.spell(run.policy),
        "scores": "exact" if is_exact else "sampled",
        "success_rate": score.success_rate,
        "expected_return": score.expected_return,
        "optimal_success_rate": run.optimum.score.success_rate if is_exact else None,
        "optimal_return": run.optimum.score.expected_return if is_exact else None,
    }
    if sample:
        figures["sampled_success_rate"] = sample.score.success_rate
        figures["sampled_return"] = sample.score.expected_return
    if run.has_preferences:
        figures["probabilities"] = run.agent.actor.chances.tolist()
    if has_success_rate(run.world, score):
        return figures
    return figures | {name: None for name in figures if "success" in name}


def score_rows(run: Run, sample: Sample | None = None) -> Iterator[tuple[str, str]]:
    """Yield the label and the text of each line about a run's scores."""
    world = run.world
    score = run.score()
    name = "Success" if world.counts_successes else "Return"
    own = main_score(world, score)
    if world.n_states <= _LONGEST_POLICY and not isinstance(world.naming, Graph | Binned):
        yield "Policy", world.spell(run.policy)
    if world.has_model:
        best = main_score(world, run.optimum.score)
        judged = verdict(world, own, best, is_optimal(world, run.q, run.optimum, score))
        yield name, f"{spell_score(world, own)}, exact, within {plural(world.max_steps, 'step')}  {judged}".rstrip()
        yield "Optimal", spell_score(world, best)
    else:
        yield name, f"{spell_score(world, own)}, sampled: this world has no exact model"
    if world.counts_successes:
        yield "Expected return", number(score.expected_return, 10, 4)
    elif has_success_rate(world, score):
        yield "Success", percent(score.success_rate) + ("" if world.has_model else ", sampled")
    if run.episodes:
        played = spell_score(world, recent_mean(run, name.lower()))
        yield "While learning", f"{played} over the last {plural(min(100, run.episodes), 'episode')}"
    if sample:
        sampled = spell_score(world, main_score(world, sample.score))
        yield f"Sampled {name.lower()}", f"{sampled} over {plural(sample.episodes, 'greedy episode')}"


def summary(run: Run, seconds: float, sample: Sample | None, resumed: bool) -> str:
    """Return all that `train` prints for people."""
    speed = "" if resumed else f" in {seconds:.3g} s ({count(run.steps / seconds, 6)} steps/s)"
    heading = (
        f"{run.title} on {run.world.title}, seed {run.settings.seed}\n"
        f"{plural(run.episodes, 'episode')}, {plural(run.steps, 'step')}{speed}"
    )
    policy = policy_text(ShownPolicy.of_run(run))
    rows = labelled(score_rows(run, sample))
    return paragraphs(heading, policy, rows, why_sampled(run.world), *alerts(warnings(run)))
