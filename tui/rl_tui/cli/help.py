"""Help that leads with examples, and lists the options in groups."""

import click

from rl_tui.cli.sharing import SHARING_OPTIONS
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
_FEW_OPTIONS = 8  # so few need no groups

EXAMPLES = {
    "rl-tui": {
        "rl-tui": "watch Q-learning learn",
        "rl-tui debug train.py": "watch and debug your own script",
        "rl-tui lesson 1": "take the first lesson",
        "rl-tui --algo sarsa --map 8x8": "another algorithm, another lake",
        "rl-tui --env CliffWalking-v1 --versus sarsa": "two agents side by side",
        "rl-tui --env windy": "one of the textbook's worlds",
        "rl-tui train --json": "learn without a screen",
        "rl-tui lesson 1 --share 0.0.0.0": "let the room watch",
        "rl-tui --resume": "carry on where you stopped",
    },
    "train": {
        "rl-tui train": "Q-learning on the slippery lake",
        "rl-tui train --algo sarsa --map 8x8 --json": "for another program to read",
    },
    "solve": {"rl-tui solve --map 8x8 --gamma 0.9": "the best policy, and how it scores"},
    "compare": {"rl-tui compare --seeds 100": "three algorithms, 100 runs each"},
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


class Command(click.Command):
    """A command with such help."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_help_text(ctx, formatter)
        if examples := EXAMPLES.get(self.name or ""):
            with formatter.section("Examples"):
                formatter.write_dl(list(examples.items()), col_max=44)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {option.name: record for option in self.get_params(ctx) if (record := option.get_help_record(ctx))}
        groups = _GROUPS if len(records) > _FEW_OPTIONS else {}
        sections = {title: [records.pop(name) for name in names if name in records] for title, names in groups.items()}
        # What is left is particular to the command, so it comes first, unless it is only --help and --version.
        own = {"Options": list(records.values())}
        for title, rows in (own | sections if records.keys() - {"help", "version"} else sections | own).items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


class Group(Command, click.Group):
    """The same for rl-tui itself, whose commands come before its options."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        super().format_options(ctx, formatter)
