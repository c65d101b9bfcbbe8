"""The lines that are to blame for a fault in a table of values, or in one of eligibility traces."""

import ast

from rl_tui_agents.checking.blame.variables import first_value
from rl_tui_agents.checking.code import (
    Code,
    containers_written,
    names_in,
    nodes_in,
    statements_in,
    targets_of,
    value_of,
)
from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.tracer.rewriting import last_name, split_index


def table_name(recording: Recording, site: int) -> str:
    """Return the last name of the table that a site writes to, such as `q` for `self.q`."""
    return str(recording.described["sites"][site]["table"].rpartition(".")[2])


def where_table_is_made(recording: Recording, site: int) -> Code:
    code = Code.of(recording, site)
    name = table_name(recording, site)
    row = code.latest_assignment(name)
    if row and isinstance(value_of(row.statement), ast.Subscript):  # after `row = Q[s]`, the table is Q
        name = last_name(split_index(row.statement.value)[0])
    return first_value(code, name)


def where_table_is_remade(recording: Recording, site: int) -> Code:
    """Return where the table that a site writes to is made inside a loop, or else where it is first made."""
    code = Code.of(recording, site)
    setters = [code.at(each) for each in code.assignments(table_name(recording, site))]
    calls = [call for each in setters for call in each.callers()]  # as `agent = Agent()` is
    return next((each for each in (*setters, *calls) if each.loop), None) or where_table_is_made(recording, site)


def where_traces_are_made(update: Code) -> Code:
    name = _name_of_traces(update)
    return first_value(update, name) if name else update


def where_traces_decay(update: Code) -> Code:
    """Return the statement that multiplies the traces, or the update if there is none."""
    name = _name_of_traces(update)
    for statement in [*statements_in(update.scope), *statements_in(update.tree)]:
        written = {last_name(split_index(target)[0]) for target in targets_of(statement)}
        if name in written and nodes_in(statement, ast.Mult):
            return update.at(statement)
    return update


def _name_of_traces(update: Code) -> str:
    """Return the name `E`, for an update that uses it in a script with `E[s, a] = 1`, `+= 1` or `= E[s, a] + 1`."""
    factors = names_in(update.statement) - names_in(*targets_of(update.statement))
    for statement in statements_in(update.tree):
        is_a_product = isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Mult)  # `E *= γ * λ`
        last_term = getattr(value_of(statement), "right", value_of(statement))  # of `E[s, a] + 1`, or the whole value
        if is_a_product or value_of(last_term) == 1:
            for name in containers_written(statement) & factors:
                return name
    return ""
