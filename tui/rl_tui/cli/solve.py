"""`rl-tui solve`."""

from typing import Any

import click

import rl_tui_agents
from rl_tui.cli.help import Command
from rl_tui.cli.options import given, json_option, setting_options
from rl_tui.cli.report import labelled, paragraphs, policy_grid, print_json, stray_output_to_stderr, warn_of_goal
from rl_tui_agents.notation import number, percent
from rl_tui_agents.training.settings import WORLD_SETTINGS


@click.command(cls=Command)
@setting_options((*WORLD_SETTINGS, "gamma"))
@json_option
def solve(as_json: bool, **options: Any) -> None:
    """Work out the exact optimum by value iteration."""
    settings = rl_tui_agents.configure(**given(options))
    with stray_output_to_stderr():
        world = settings.world
    warn_of_goal(world)
    optimum = rl_tui_agents.solve(world, settings.gamma)
    if as_json:
        print_json(
            {
                "v": optimum.v.tolist(),
                "q": optimum.q.tolist(),
                "policy": world.spell(optimum.policy),
                "start_value": optimum.start_value,
                "success_rate": optimum.score.success_rate if world.has_success else None,
                "expected_return": optimum.score.expected_return,
            }
        )
        return
    rows = [
        ("V*(start)", number(optimum.start_value, 10, 6)),
        *[("Success", f"{percent(optimum.score.success_rate)} within {world.max_steps:,} steps")] * world.has_success,
        ("Expected return", number(optimum.score.expected_return, 10, 4)),
    ]
    heading = f"The optimum of {world.title}, γ {settings.gamma:g}"
    click.echo(paragraphs(heading, policy_grid(world, optimum.policy, optimum.v), labelled(rows)))
