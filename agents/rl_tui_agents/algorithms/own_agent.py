"""A user's agent as an algorithm like any other. What it did is told from how its table changed."""

from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from numpy.random import Generator

from rl_tui_agents.algorithms.acting import EXPLORED, greedy
from rl_tui_agents.algorithms.base import NO_ACTION, Algorithm, Parameters, Setup, Transition, Update
from rl_tui_agents.algorithms.cells import Cells, listed, no_cells
from rl_tui_agents.algorithms.explanation import Cell, Explanation, Role, Sheet, Term, sign
from rl_tui_agents.basics import Floats
from rl_tui_agents.notation import number, plural
from rl_tui_agents.user_code.host import Host

_CELLS_SHOWN = 2


class Tables(NamedTuple):
    q: Floats
    before: Floats  # the last update
    touched: Cells
    host: Host


def make_tables(path: str, q: Floats, setup: Setup) -> Tables:
    host = Host(path, (len(q), q.shape[1]), setup.gamma, setup.rng)
    return Tables(q, q.copy(), no_cells(q.size), host)


def start(tables: Tables, is_given: bool) -> None:
    """Make the user's agent. It keeps its own first values, unless the user has given others."""
    tables.host.start()
    tables.host.values()  # so that a faulty table is named before anything is written to it
    if is_given:
        tables.host.set_values(tables.q)
    tables.q[:] = tables.host.values()
    tables.before[:] = tables.q


def act(tables: Tables, state: int, parameters: Parameters, rng: Generator) -> tuple[int, int]:
    action = tables.host.act(state, parameters.epsilon)
    best, choice = greedy(tables.q, state, False, rng)
    return action, choice if tables.q[state, action] == tables.q[state, best] else EXPLORED


def arguments_of(step: Transition, alpha: float) -> tuple[object, ...]:
    """For `learn`, as plain Python values."""
    moved = int(step.state), int(step.action), float(step.reward), int(step.next_state), int(step.next_action)
    return *moved, bool(step.terminated), bool(step.truncated), float(alpha)


def update(tables: Tables, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    after = tables.host.learn(*arguments_of(step, parameters.alpha))
    tables.before[:], tables.q[:] = tables.q, after
    states, actions = (after != tables.before).nonzero()
    length = tables.touched.length[0] = len(states)
    tables.touched.states[:length], tables.touched.actions[:length] = states, actions
    old, new = tables.before[step.state, step.action], after[step.state, step.action]
    return Update(old, NO_ACTION, 0.0, (new - old) / (parameters.alpha or 1), new, 0)


def explain(
    tables: Tables, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    played = step.state, step.action
    changed = sorted(listed(tables.touched), key=lambda cell: cell != played)
    terms: list[Term] = []
    for state, action in changed[:_CELLS_SHOWN] or [played]:
        old, new = tables.before[state, action], tables.q[state, action]
        terms += [
            Term(f"Q({state},{arrows[action]}) was", number(old, 7)),
            Term("is now", number(new, 7), Role.WRITTEN),
            sign(" "),
        ]
    ahead = tables.before[step.next_state] * (not step.terminated)
    targets = {"Q-learning": ahead.max(), "SARSA": ahead[step.next_action]}
    figures = tuple(
        Term(
            f"{name} gives",
            number(done.old + parameters.alpha * (step.reward + parameters.gamma * value - done.old), 7),
        )
        for name, value in targets.items()
    )
    others = dict.fromkeys([cell for cell in changed if cell != played], 1.0)
    remark = f"it changed {plural(len(changed), 'cell')}" if changed else "it changed nothing"
    return Explanation(
        tuple(terms),
        figures,
        remark,
        Cell("Q", *played) if played in changed else None,
        touched=others,
        touched_by="changed",
    )


def sheet(tables: Tables, arrows: str) -> Sheet:
    width = max((len(line) for _, line in tables.host.output), default=0)
    rows = [(step, line.ljust(width)) for step, line in reversed(tables.host.output)]
    return Sheet("What it has printed, newest first.", ("step", ""), list(rows))


@cache
def own_algorithm(path: str) -> Algorithm:
    """The file does not run until `start`."""
    return Algorithm(
        name=Path(path).name,
        title=Path(path).name,
        summary="Your own agent. ctrl+r loads the file again.",
        on_policy=False,
        update=update,
        explain=explain,
        make_tables=partial(make_tables, path),
        sheet=sheet,
        act=act,
        needs_next_action=True,
        writes_elsewhere=True,
        compiles=False,
    )
