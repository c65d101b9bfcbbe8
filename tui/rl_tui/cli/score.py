"""`rl-tui score`."""

from pathlib import Path
from typing import Any

import click

from rl_tui.cli.options import given, json_option, setting_options
from rl_tui.cli.report import labelled, paragraphs, policy_grid, print_json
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
    """Score a Q-table that was learned elsewhere (.npy or CSV)."""
    settings = configure(**given(options))
    run, world = Run(settings, read_q_table(file, settings.world)), settings.world
    errors = abs(run.q - run.optimum.q)[world.playable] if world.known else None
    if as_json:
        print_json(scores(run, None) | {"q_error": None if errors is None else float(errors.mean())})
        return
    rows = list(score_rows(run))
    if errors is not None:
        rows.append(
            (
                "|Q − Q*|",
                f"{number(errors.mean())} on average, {number(errors.max())} at most",
            )
        )
    click.echo(
        paragraphs(
            f"{file} on {world.title}", policy_grid(world, run.policy, run.q.max(axis=1)), labelled(rows)
        )
    )
