"""What `rl-tui train` prints."""

import textwrap
from typing import Any, NamedTuple

from rl_tui.cli.report import labelled, policy_grid
from rl_tui.wording import verdict
from rl_tui_agents import Run
from rl_tui_agents.debugging.diagnosis import warnings
from rl_tui_agents.notation import count, number, percent, plural
from rl_tui_agents.training.statistics import recent_mean
from rl_tui_agents.training.watch import plays_optimally


class Sample(NamedTuple):
    episodes: int
    success_rate: float


def result(run: Run, seconds: float, sample: Sample | None) -> dict[str, Any]:
    score = run.score()
    return {
        "settings": run.settings.as_dict(),
        "steps": run.steps,
        "episodes": run.episodes,
        "train_seconds": seconds,
        "q": run.q.tolist(),
        "policy": run.world.spell(run.policy),
        "success_rate": score.success_rate,
        "expected_return": score.expected_return,
        "optimal_success_rate": run.optimum.score.success_rate,
        **({"sampled_success_rate": sample.success_rate} if sample else {}),
        "warnings": warnings(run),
    }


def summary(run: Run, seconds: float, sample: Sample | None, resumed: bool) -> str:
    world, score, optimum = run.world, run.score(), run.optimum
    is_optimal = plays_optimally(world.model, run.q, optimum.optimal)
    judged = verdict(score.success_rate, optimum.score.success_rate, is_optimal)
    limit = plural(world.model.max_steps, "step")
    played = percent(recent_mean(run, "success") or 0)
    rows = [
        ("Policy", world.spell(run.policy)),
        ("Success", f"{percent(score.success_rate)}, exact, within {limit}  {judged}".rstrip()),
        ("Optimal", percent(optimum.score.success_rate)),
        ("Expected return", number(score.expected_return, 10, 4)),
        ("While learning", f"{played} of the last {plural(min(100, run.episodes), 'episode')}"),
    ]
    if sample:
        rows.append(
            (
                "Sampled success",
                f"{percent(sample.success_rate)} of {plural(sample.episodes, 'greedy episode')}",
            )
        )
    speed = "" if resumed else f" in {seconds:.3g} s ({count(run.steps / seconds, 6)} steps/s)"
    heading = (
        f"{run.algorithm.title} on {world.title}, seed {run.settings.seed}\n"
        f"{plural(run.episodes, 'episode')}, {plural(run.steps, 'step')}{speed}"
    )
    alarms = [textwrap.fill(text, 79, initial_indent="! ", subsequent_indent="  ") for text in warnings(run)]
    return "\n\n".join([heading, policy_grid(world, run.policy, run.q.max(axis=1)), labelled(rows), *alarms])
