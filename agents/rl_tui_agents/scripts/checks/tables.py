"""The table is one table, with cells of its own that can hold fractions, and it lasts from episode to episode."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.scripts.code import Code
from rl_tui_agents.scripts.flaws import Flaw, figure, first
from rl_tui_agents.scripts.stretches import Stretch
from rl_tui_agents.scripts.trace import STEPS_KEPT_WHOLE, Trace
from rl_tui_agents.scripts.training import Training


def check_lasting(trace: Trace) -> Iterator[Flaw]:
    """This looks at the whole script, since a table that is made anew would pass for the next run."""
    stretch = Stretch(trace, 0, min(trace.steps, STEPS_KEPT_WHOLE // 4))
    renewals = stretch.rows("renewals")
    episodes = int(stretch.flags("is_first").sum())
    is_copied = len(renewals) > 2 * episodes and not renewals["is_loss"].any()
    if len(renewals) >= max(5, 0.4 * episodes) and not is_copied:
        code = Code(trace, trace.described["sites"][int(renewals["site"][0])])
        name = trace.described["sites"][int(renewals["site"][0])]["table"].rpartition(".")[2]
        in_a_loop = [each for each in code.assignments(name) if code.flow.loops_of(each)]
        made = next(iter(in_a_loop), None) or code.table_made()
        if renewals["is_loss"].any() or (in_a_loop and name not in ast.unparse(getattr(made, "value", made))):
            message = (
                f"The table is made anew {len(renewals):,} times in {episodes:,} episodes, so whatever it has learned "
                "is thrown away. Make it once, before the loop over episodes."
            )
            yield Flaw(code.place(made), message, int(stretch.step_of(renewals)[0]) + 1)


def _second_name(run: Training) -> Flaw | None:
    """As after `Q2 = Q1`, where both are updated."""
    written = {run.sites[number]["table"] for number in np.unique(run.stretch.writes["site"]).astype(int).tolist()}
    code = Code(run.trace, run.site_of_update(0))
    for node in code.flow.nodes:
        if isinstance(node, ast.Assign) and not code.flow.loops_of(node):
            names = sorted({ast.unparse(each) for each in (*node.targets, node.value)} & written)
            if len(names) > 1 and not any(name.endswith(f".{other}") for name in names for other in names):
                message = f"`{names[0]}` and `{names[1]}` are two names for one table. Make each on its own."
                return Flaw(code.place(node), message, 1)
    return None


def check_table(run: Training) -> Iterator[Flaw]:
    for table in run.span.tables:
        entry = run.trace.described["tables"][table]
        if entry["shares_rows"]:
            code = Code(run.trace, run.sites[entry["site"]])
            message = (
                "Every row of the table is the same list, so writing one state's value writes them all. Make a new row "
                "for each state, as in [[0.0] * n_actions for _ in range(n_states)]."
            )
            yield Flaw(code.place(code.table_made()), message, 1)
            return
    if len(run.span.tables) == 1 and (twin := _second_name(run)):
        yield twin
        return
    meant = run.form.value
    is_cut = (run.new == np.trunc(meant)) & (abs(meant - run.new) > 1e-4 * np.maximum(1, abs(meant)))
    if is_cut.any() and (run.new[run.updated] == np.trunc(run.new[run.updated])).all():
        step = first(is_cut)
        code = Code(run.trace, run.site_of_update(step))
        message = (
            f"The table holds only whole numbers. At step {step + 1:,} the update came to {figure(meant[step])}, "
            f"and {figure(run.new[step])} was stored. Make it a table of floats, as np.zeros does by itself."
        )
        yield Flaw(code.place(code.table_made()), message, step + 1)
