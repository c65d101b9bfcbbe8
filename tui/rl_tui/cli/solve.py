"""`rl-tui solve`, which works out the optimum from a world's model."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import rl_tui_agents
from rl_tui import export
from rl_tui.cli.help import Command
from rl_tui.cli.options import given, json_option, setting_options
from rl_tui.cli.policy_text import policy_text
from rl_tui.cli.report import export_option, labelled, paragraphs, print_json, stray_output_to_stderr, warn_about
from rl_tui.export.shown_policy import ShownPolicy
from rl_tui.export.titles import with_conditions
from rl_tui.results_table import spell_seconds
from rl_tui_agents.files import refuse_overwriting
from rl_tui_agents.notation import number, percent, plural
from rl_tui_agents.planning.exact_scores import has_success_rate
from rl_tui_agents.planning.optimum import Optimum, Planner
from rl_tui_agents.planning.planners import PLANNERS, TOLERANCE
from rl_tui_agents.training.settings import WORLD_SETTINGS
from rl_tui_agents.worlds.world import World


@click.command(cls=Command)
@click.option("--algo", metavar="NAME", help=f"Run {' or '.join(PLANNERS)}, and count its iterations.")
@click.option("--tolerance", metavar="T", help=f"Sweep until no value changes by this much.  [{TOLERANCE:g}]")
@export_option("--export", "paths", "Write the policy and the values (.png, .svg, .csv).")
@setting_options((*WORLD_SETTINGS, "gamma"))
@json_option
def solve(algo: str | None, tolerance: str | None, paths: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Work out the optimum: exactly, or with a planner."""
    planner = None if algo is None and tolerance is None else Planner.of(algo, tolerance)
    refuse_overwriting(paths, [options["map"], options["env"]])
    for path in paths:
        export.check_path(path, export.POLICIES)
    with stray_output_to_stderr():
        settings = rl_tui_agents.configure(**given(options))
        world = settings.world
    warn_about(world)
    found = rl_tui_agents.solve(world, settings.gamma, *planner or ())
    heading = f"{planner.title} on" if planner else "The optimum of"
    policy = ShownPolicy.of_optimum(world, found, with_conditions(f"{heading} {world.title}", settings))
    for path in paths:
        export.write_policy(path, policy)
    if as_json:
        print_json(_as_json(world, found, planner))
        return
    rows = list(_score_rows(world, found, "V(start)" if planner else "V*(start)"))
    if planner:
        rows += _planner_rows(world, found, planner, rl_tui_agents.solve(world, settings.gamma))
    click.echo(paragraphs(policy.title, policy_text(policy), labelled(rows)))


def _as_json(world: World, found: Optimum, planner: Planner | None) -> dict[str, Any]:
    return {
        "v": found.v.tolist(),
        "q": found.q.tolist(),
        "policy": world.spell(found.policy),
        "start_value": found.start_value,
        "success_rate": found.score.success_rate if world.has_success else None,
        "expected_return": found.score.expected_return,
        "algo": planner.name if planner else "value-iteration",
        "tolerance": planner.tolerance if planner else None,
        "iterations": found.iterations,
        "sweeps": found.sweeps,
        "seconds": found.seconds,
        "residuals": found.residuals,
    }


def _score_rows(world: World, found: Optimum, start_label: str) -> Iterator[tuple[str, str]]:
    yield start_label, number(found.start_value, 10, 6)
    if has_success_rate(world, found.score):
        yield "Success", f"{percent(found.score.success_rate)} within {world.max_steps:,} steps"
    yield "Expected return", number(found.score.expected_return, 10, 4)


def _planner_rows(world: World, found: Optimum, planner: Planner, exact: Optimum) -> Iterator[tuple[str, str]]:
    """Yield the lines that say what work the planner did, and how near it came to the exact optimum."""
    in_sweeps = "" if found.sweeps == found.iterations else f", in {plural(found.sweeps, 'sweep')}"
    yield "Iterations", f"{found.iterations:,}{in_sweeps}, to a tolerance of {planner.tolerance:g}"
    yield "Time", spell_seconds(found.seconds)
    yield "Residual", f"{number(found.residuals[0])} at first, {number(found.residuals[-1])} at last"
    yield "|V − V*|", f"{number(abs(found.v - exact.v).max())} at most"
    states = world.playable
    mistakes = int((~exact.optimal[states, found.policy[states]]).sum())
    yield "Policy", f"not optimal in {mistakes:,} of {plural(len(states), 'state')}" if mistakes else "✓ optimal"
