"""`rl-tui train`."""

import time
from itertools import islice
from typing import Any

import click

from rl_tui.cli.options import SCHEDULE_HELP, given, json_option, setting_options
from rl_tui.cli.progress import progress_bar
from rl_tui.cli.report import labelled, policy_grid, print_json
from rl_tui.wording import verdict
from rl_tui_agents import Run, configure
from rl_tui_agents.notation import count, number, percent, plural
from rl_tui_agents.training.playback import play_episodes
from rl_tui_agents.training.statistics import recent_mean
from rl_tui_agents.training.watch import plays_optimally

_STEPS_BETWEEN_REPORTS = 1_000_000


@click.command(epilog=SCHEDULE_HELP)
@setting_options()
@click.option(
    "--eval-episodes", type=click.IntRange(1, 10**7), metavar="N", help="Also play the greedy policy N times."
)
@json_option
def train(eval_episodes: int | None, as_json: bool, **options: Any) -> None:
    """Train without a screen, and score the result exactly."""
    run = Run(configure(**given(options)))
    seconds = _learn(run)
    sampled = _sample(run, eval_episodes) if eval_episodes else None
    if as_json:
        print_json(_result(run, seconds, sampled))
    else:
        click.echo(_summary(run, seconds, sampled, eval_episodes or 0))


def _learn(run: Run) -> float:
    """Returns the seconds spent learning."""
    last, seconds = run.settings.episodes, 0.0
    run.compile_for(last - run.episodes)
    with progress_bar("Training", last) as report:
        while run.episodes < last:
            began = time.perf_counter()
            run.advance(_STEPS_BETWEEN_REPORTS, last)
            seconds += time.perf_counter() - began
            report(run.episodes)
    return seconds


def _sample(run: Run, episodes: int) -> float:
    successes = 0
    with progress_bar("Playing", episodes) as report:
        for done, won in enumerate(islice(play_episodes(run.world, run.policy), episodes), start=1):
            successes += won
            report(done)
    return successes / episodes


def _result(run: Run, seconds: float, sampled: float | None) -> dict[str, Any]:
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
        **({} if sampled is None else {"sampled_success_rate": sampled}),
        "warnings": [],
    }


def _summary(run: Run, seconds: float, sampled: float | None, eval_episodes: int) -> str:
    world, score, optimum = run.world, run.score(), run.optimum
    is_optimal = plays_optimally(world.model, run.q, optimum.optimal)
    judged = verdict(score.success_rate, optimum.score.success_rate, is_optimal)
    limit = plural(world.model.max_steps, "step")
    rows = [
        ("Policy", world.spell(run.policy)),
        ("Success", f"{percent(score.success_rate)}, exact, within {limit}  {judged}".rstrip()),
        ("Optimal", percent(optimum.score.success_rate)),
        ("Expected return", number(score.expected_return, 10, 4)),
        (
            "While learning",
            f"{percent(recent_mean(run, 'success') or 0)} of the last {min(100, run.episodes)} episodes",
        ),
    ]
    if sampled is not None:
        rows.append(("Sampled success", f"{percent(sampled)} of {plural(eval_episodes, 'greedy episode')}"))
    speed = f" in {seconds:.3g} s ({count(run.steps / seconds, 6)} steps/s)" if seconds else ""
    heading = (
        f"{run.algorithm.title} on {world.title}, seed {run.settings.seed}\n"
        f"{plural(run.episodes, 'episode')}, {plural(run.steps, 'step')}{speed}"
    )
    return "\n\n".join([heading, policy_grid(world, run.policy, run.q.max(axis=1)), labelled(rows)])
