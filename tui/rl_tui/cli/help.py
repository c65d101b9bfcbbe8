"""Help that leads with examples, and lists the options in groups."""

import click

from rl_tui.cli.screen_options import SHARING_OPTIONS
from rl_tui_agents.training.settings import OWN, WORLD_SETTINGS

_GROUPS = {
    "The world": WORLD_SETTINGS,
    "Learning": ("preset", "algo", "episodes", "seed", "gamma", "alpha", "initial_q", "reseed"),
    "Exploring": ("epsilon", "exploration", "ties"),
    "Saved runs and tables": ("resume", "trusted", "q_table", "save"),
    "The screen": ("speed", "paused", "conditions", "theme", "ascii_only"),
    "An audience": SHARING_OPTIONS,
    "Comparing": ("others", "same_experience", "curve"),
    "For one algorithm": tuple(OWN),
}
# Where a command has many options, only --help-all lists these.
_RARE = {
    *("bins", "success_rate", "rewards", "max_steps", "live"),
    *("preset", "initial_q", "reseed", "exploration", "ties"),
    *("trusted", "conditions", "same_experience", "curve"),
    *SHARING_OPTIONS[1:],
    *OWN,
}
_FEW_OPTIONS = 8  # so few need no groups
_MANY_OPTIONS = 20
_WANTS_ALL = "rl-tui help-all"

_SCHEDULES = {
    "0.1": "constant",
    "linear:1:0.01:0.8": "from 1 to 0.01 over 80% of the episodes",
    "exponential:0.5:0.01": "by a constant factor, over all of them",
    "glie": "1/k in episode k",
    "1/visits": "for α: each value is the mean of its targets",
}

EXAMPLES = {
    "rl-tui": {
        "rl-tui": "watch Q-learning learn",
        "rl-tui debug train.py": "watch and debug your own script",
        "rl-tui lesson 1": "take the first lesson",
        "rl-tui --algo sarsa --map 8x8": "another algorithm, another lake",
        "rl-tui --env CliffWalking-v1 --versus sarsa": "two agents side by side",
        "rl-tui train --json": "learn without a screen",
        "rl-tui lesson 1 --share 0.0.0.0": "let the room watch",
        "rl-tui --resume": "carry on where you stopped",
    },
    "train": {
        "rl-tui train": "Q-learning on the slippery lake",
        "rl-tui train --algo sarsa --map 8x8 --json": "for another program to read",
    },
    "solve": {
        "rl-tui solve --map 8x8 --gamma 0.9": "the best policy, and how it scores",
        "rl-tui solve --algo policy-iteration": "a planner's iterations and time",
        "rl-tui solve --export policy.png": "a figure of the policy",
    },
    "compare": {
        "rl-tui compare --seeds 100": "three algorithms, 100 runs each",
        "rl-tui compare --sweep alpha=0.1,0.5": "one setting at several values",
    },
    "lesson": {"rl-tui lesson": "list them", "rl-tui lesson cliff --caption 2": "open one at its second caption"},
    "debug": {
        "rl-tui debug train.py": "a script",
        "rl-tui debug train.py --paused -- --seed 3": "with arguments of its own",
    },
    "check": {
        "rl-tui check train.py": "name its first fault",
        "rl-tui check my_agent.py --as sarsa": "hold it against that rule",
        "rl-tui check submissions/*.py --csv out.csv": "a row for each file",
    },
    "score": {"rl-tui score table.npy --map 8x8": "how its greedy policy does there"},
}


def _show_all_help(context: click.Context, _: click.Parameter, is_wanted: bool) -> None:
    if is_wanted:
        context.meta[_WANTS_ALL] = True
        click.echo(context.get_help())
        context.exit()


_HELP_ALL = click.Option(
    ["--help-all"],
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_all_help,
    help="Show the rarer options too.",
)


class Command(click.Command):
    """A command whose help has examples, and its common options in groups."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        options = super().get_params(ctx)
        return [*options, _HELP_ALL] if len(options) > _MANY_OPTIONS else options

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_help_text(ctx, formatter)
        if examples := EXAMPLES.get(self.name or ""):
            with formatter.section("Examples"):
                formatter.write_dl(list(examples.items()), col_max=44)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = self.get_params(ctx)
        wants_all = _WANTS_ALL in ctx.meta
        if _HELP_ALL in options and not wants_all:
            options = [option for option in options if option.name not in _RARE]
        lines = {option.name: line for option in options if (line := option.get_help_record(ctx))}
        sections = {}
        if len(lines) > _FEW_OPTIONS:
            for title, names in _GROUPS.items():
                sections[title] = [lines.pop(name) for name in names if name in lines]
        # What is left is particular to the command, so it comes first, unless it is only the help and the version.
        rest = {"Options": list(lines.values())}
        sections = rest | sections if lines.keys() - {"help", "help_all", "version"} else sections | rest
        if wants_all:
            sections["Schedules for --alpha and --epsilon (defaults differ by algorithm)"] = list(_SCHEDULES.items())
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


class Group(Command, click.Group):
    """rl-tui itself, whose help lists its commands before its options."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        super().format_options(ctx, formatter)
