"""`rl-tui score`."""

from pathlib import Path
from typing import Any

import click

from rl_tui.cli.options import given, json_option, setting_options
from rl_tui.cli.report import labelled, paragraphs, policy_grid, print_json, stray_output_to_stderr
from rl_tui.cli.train_report import score_rows, scores
from rl_tui_agents import Run, configure
from rl_tui_agents.notation import number
from rl_tui_agents.training.settings import WORLD_SETTINGS
from rl_tui_agents.training.table_files import read_q_table


@click.command()
@click.argument("file", type=Path)
@setting_options((*WORLD_SETTINGS, "gamma"))
@json_option
def score(file: Path, as_json: bool, **options: Any) -> None:
    """Score a Q-table that was learned elsewhere (.npy, CSV or JSON)."""
    settings = configure(**given(options))
    with stray_output_to_stderr():
        run, world = Run(settings, read_q_table(file, settings.world)), settings.world
        result, rows = scores(run, None) | {"q_error": None}, [] if as_json else list(score_rows(run))
    if world.known:
        errors = abs(run.q - run.optimum.q)[world.playable]
        result["q_error"] = float(errors.mean())
        rows.append(("|Q − Q*|", f"{number(errors.mean())} on average, {number(errors.max())} at most"))
    if as_json:
        print_json(result)
    else:
        grid = policy_grid(world, run.policy, run.q.max(axis=1))
        click.echo(paragraphs(f"{file} on {world.title}", grid, labelled(rows)))
