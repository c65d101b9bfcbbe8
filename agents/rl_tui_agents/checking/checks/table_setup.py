"""The table is one table, with cells of its own that can hold fractions, and it lasts from episode to episode."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.checking.blame import sums, tables
from rl_tui_agents.checking.code import Code, containers_written, names_in, nodes_in, statements_in, value_of
from rl_tui_agents.checking.evidence import fault
from rl_tui_agents.checking.findings import Finding, first
from rl_tui_agents.checking.formulas import all_parts
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.excerpts import Excerpt
from rl_tui_agents.recording.recording import Recording

_STEPS_LOOKED_AT = 50_000
_FEWEST_TOSSES = 50
_FEWEST_LOSSES = 10


def check_table_is_kept(recording: Recording) -> Iterator[Finding]:
    """Look for `Q = zeros(…)` inside the loop of episodes. Each new table would pass for a run, so this spans runs."""
    excerpt = Excerpt(recording, 0, min(recording.steps, _STEPS_LOOKED_AT), ())
    renewals = excerpt.rows("renewals")
    lengths = np.diff(np.flatnonzero(excerpt.flags("is_first")), append=len(excerpt))
    is_each_episode = max(3, len(lengths) / 2) <= len(renewals) <= len(lengths)
    # Runs that are each one long loop also get a new table each time. Those have one length, unlike episodes.
    has_ends = excerpt.flags("terminated").any() or excerpt.flags("truncated").any() or len(np.unique(lengths)) > 3
    is_carried_over = (renewals["is_loss"] == 0).any()  # as by `Q = Q.copy()`
    if not (is_each_episode and has_ends) or is_carried_over:
        return
    site = int(renewals["site"][0])
    made = tables.where_table_is_remade(recording, site)
    # While a table is blank, a copy of it looks like a new one, and only the text can tell.
    first_loops = recording.described["learners"][0]["loops"][1:2]  # that over episodes, around that over steps
    is_in_each_episode = made.loop in [Code.of(recording, loop).node for loop in first_loops]
    is_made_afresh = is_in_each_episode and tables.table_name(recording, site) not in names_in(value_of(made.statement))
    # A few learners that take turns at one statement also bring a new table each, but only once.
    if is_made_afresh or (renewals["is_loss"] > 0).sum() >= _FEWEST_LOSSES:
        yield fault("table-made-anew", made, excerpt.step_of(renewals)[0], times=len(renewals), episodes=len(lengths))


def check_table(run: TrainingRun) -> Iterator[Finding]:
    if run.table["shares_rows"]:  # `[[0.0] * 4] * 16`
        yield fault("shared-rows", tables.where_table_is_made(run.recording, run.table["site"]), 0)
    if "fills_a_row" in run.sites[run.update_site]:  # `Q[s] = new`
        yield fault("whole-row-written", run.update_code, 0)
    if len(run.span.tables) == 1:
        yield from _second_name(run)
        yield from _second_table_unused(run)
    yield from _whole_numbers(run)


def _whole_numbers(run: TrainingRun) -> Iterator[Finding]:
    """Look for `zeros(…, dtype=int)`."""
    value, new = run.updates.value, run.updates.new
    is_truncated = (new == np.trunc(value)) & (abs(value - new) > 1e-4 * abs(value))
    is_rounded_on_purpose = (new == np.round(value)).all() and not run.is_blank
    if is_truncated.any() and (new == np.trunc(new)).all() and not is_rounded_on_purpose:
        at = first(is_truncated)
        made = tables.where_table_is_made(run.recording, run.updates.site[at])
        yield fault("integer-table", made, run.updates.step[at], value=value[at], new=new[at])


def _second_name(run: TrainingRun) -> Iterator[Finding]:
    """Look for `Q2 = Q1` outside any loop, where both are updated."""
    written = {run.sites[site]["table"] for site in np.unique(run.updates.site)}
    for node in nodes_in(run.update_code.tree, ast.Assign):
        names = sorted(written & set(map(ast.unparse, (*node.targets, node.value))))
        code = run.update_code.at(node)
        # `self.Q = Q` only hands one table on, so the last parts of the names must differ.
        if len({name.rpartition(".")[2] for name in names}) > 1 and not code.loop:
            yield fault("two-names", code, 0, one=names[0], other=names[1])


def _second_table_unused(run: TrainingRun) -> Iterator[Finding]:
    """Look for a Double Q whose coin always falls one way, so that the update in the other branch never runs."""
    writes = run.excerpt.writes
    if run.updates.size < _FEWEST_TOSSES or np.ptp(writes["site"]):
        return
    update = run.update_code
    coin = sums.test_around(update)
    own = containers_written(update.statement)
    tables_read = names_in(update.statement) - own
    for other in statements_in(coin.node):
        second = containers_written(other) & tables_read
        if not (second and own <= names_in(other)):  # it is no update like `Q2[s, a] += … Q1[s2, best]`
            continue
        read = [part.values for part in all_parts(run, run.updates) if second & names_in(ast.parse(part.text))]
        if read and not np.ptp(read[0]):  # what it reads there never changes
            yield fault("second-table-unused", coin, 0, count=len(writes), line=update.at(other).place.line)
