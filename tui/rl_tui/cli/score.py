"""`rl-tui score`, which scores a Q-table from a file."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from rl_tui.cli.help import Command
from rl_tui.cli.options import given, json_option, setting_options
from rl_tui.cli.policy_text import policy_text
from rl_tui.cli.report import alerts, labelled, paragraphs, print_json, stray_output_to_stderr
from rl_tui.cli.train_report import score_rows, scores
from rl_tui.export.shown_policy import ShownPolicy
from rl_tui_agents import InputError, Run, configure
from rl_tui_agents.diagnosis.health import describe_score, healthy_from
from rl_tui_agents.notation import number
from rl_tui_agents.planning.exact_scores import main_score
from rl_tui_agents.storage.table_files import read_q_table
from rl_tui_agents.training.settings import WORLD_SETTINGS


@click.command(cls=Command)
@click.argument("file", type=Path)
@setting_options((*WORLD_SETTINGS, "gamma"))
@json_option
def score(file: Path, as_json: bool, **options: Any) -> None:
    """Score a Q-table that was learned elsewhere."""
    settings = configure(**given(options))
    with stray_output_to_stderr():
        run = Run(settings, read_q_table(file, settings.world))
        world = settings.world
        result = scores(run, None) | {"q_error": None}
        rows = [] if as_json else list(score_rows(run))
    if world.has_model:
        errors = run.optimum.errors(run.q)[world.pairs]
        result["q_error"] = float(errors.mean())
        rows.append(("|Q − Q*|", f"{number(errors.mean())} on average, {number(errors.max())} at most"))
    hints = list(_better_on_other_ice(run))
    if as_json:
        print_json(result | {"notes": hints})
    else:
        policy = policy_text(ShownPolicy.of_run(run))
        click.echo(paragraphs(f"{file} on {world.title}", policy, labelled(rows), *alerts(hints)))


def _better_on_other_ice(run: Run) -> Iterator[str]:
    """Yield a hint if the table does badly here, but well on the same map with the other kind of ice."""
    if not (run.world.grid and run.world.has_model) or _is_healthy(run):
        return
    for slippery in (False, True):
        changes = {"slippery": slippery, "success_rate": None}
        with suppress(InputError):  # the world has no such choice
            other = Run(run.settings.changed(changes), run.q)
            if other.world.has_model and other.world.grid == run.world.grid and _is_healthy(other):
                ice, option = ("slippery", "--slippery") if slippery else ("dry", "--no-slippery")
                outcome = describe_score(other.world, main_score(other.world, other.score()))
                yield f"On the same map with {ice} ice it {outcome}. If it was learned there, use {option}."


def _is_healthy(run: Run) -> bool:
    world = run.world
    return main_score(world, run.score()) >= healthy_from(world, main_score(world, run.optimum.score))
