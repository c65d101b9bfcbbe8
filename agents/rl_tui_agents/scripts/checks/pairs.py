"""The cell that is written is the pair just played, and the next step starts where the last one ended."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.scripts.code import Code, names_in
from rl_tui_agents.scripts.experience import following
from rl_tui_agents.scripts.flaws import Flaw, first, mostly
from rl_tui_agents.scripts.layout import majority
from rl_tui_agents.scripts.sources import Place
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.tracer.names import identifier
from rl_tui_agents.scripts.training import Training


def writes_what_it_plays(run: Training) -> bool:
    known = run.is_updated
    return bool(known.any() and ((run.row == run.played_row) & (run.column == run.played_column))[known].all())


def check_pairs(run: Training) -> Iterator[Flaw]:
    """For a learner that makes one update a step. Each check asks for a pattern that only its fault gives."""
    for check in (_stuck_state, _stuck_action, _stale_start, _row_of_the_next_state, _other_action):
        if flaw := check(run):
            yield flaw
            return


def _since_start(run: Training, values: Ints) -> Flags:
    """Whether each is the same as at the first step of its episode."""
    starts = np.flatnonzero(np.diff(run.episode, prepend=-1))
    return np.asarray(values == values[starts][run.episode])


def _stuck_state(run: Training) -> Flaw | None:
    steps = run.stretch.steps
    has_moved = np.append(False, (steps["next_state"] != steps["state"])[:-1] | (steps["next_state"][:-1] == UNKNOWN))
    if not run.world.get("is_told_state"):
        has_moved &= ~_since_start(run, run.stretch.whole("state")) | (steps["state"] == UNKNOWN)
    among = run.is_updated & has_moved & ~run.is_first
    if not mostly(_since_start(run, run.row), among, share=1, least=10):
        return None
    step = first(among)
    reached = run.layout.parts(int(steps["next_state"][step - 1]))
    where = f"had moved on to {','.join(map(str, reached))}" if reached else "had moved on"
    message = (
        f"The state is never advanced. At step {step + 1:,} the world {where}, but the update still wrote the row of "
        f"state {run.state_name(run.row[step])}, as every update of that episode did. After the update, set the "
        "state to the next state."
    )
    code = Code(run.trace, run.site_of_step(step))
    blamed = _failed_advance(code) if run.world else None
    return Flaw(code.place(blamed) if blamed else run.trace.place(run.site_of_update(step)), message, step + 1)


def _failed_advance(code: Code) -> ast.AST | None:
    """Such as `next_state = state`, `state == next_state`, or the right line outside the loop."""
    call = code.node(ast.Call)
    reached = {identifier(each) for each in code.roles.unpacked(call)[:1]}
    loops = code.flow.loops_of(call)
    for node in ast.walk(loops[-1] if loops else call):
        if isinstance(node, ast.Assign | ast.Expr) and node.lineno > call.lineno and _is_an_advance(node, reached):
            return node
    return None


def _is_an_advance(node: ast.Assign | ast.Expr, reached: set[str]) -> bool:
    if any(isinstance(each, ast.Subscript | ast.Call | ast.Constant) for each in ast.walk(node)):
        return False
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Compare) and bool(names_in(node) & reached)
    is_itself = ast.unparse(node.targets[0]) == ast.unparse(node.value)
    return isinstance(node.value, ast.Name) and bool(names_in(node) & reached or is_itself)


def _stuck_action(run: Training) -> Flaw | None:
    later = run.is_training & ~run.is_first
    explored = run.stretch.steps["explored"][later] > 0
    varies = len(np.unique(run.played_column[run.is_training])) > 1
    chooses_again = (run.stretch.steps["choice"][later] != UNKNOWN).any()
    is_evident = explored.sum() >= 20 if chooses_again else varies and later.sum() > 3 * run.is_first.sum()
    if not (run.world and is_evident and mostly(_since_start(run, run.played_column), later, share=1, least=50)):
        return None
    step = first(later)
    code = Code(run.trace, run.site_of_step(step))
    chosen = code.assignments(identifier(next(reversed(code.node(ast.Call).args), None)))
    choosers = {identifier(getattr(each, "value", None)) for each in chosen} - {""}
    chooses_again = chooses_again or bool(code.loop and choosers & names_in(code.loop))
    message = (
        f"The action never changes within an episode: each of {later.sum():,} steps repeats its episode's first. "
        + (
            "A new one is chosen, but never played. After the update, set the action to the next action."
            if chooses_again
            else "Choose it inside the loop of steps."
        )
    )
    unplayed = [
        each
        for each in ast.walk(code.loop or code.node())
        if isinstance(each, ast.Assign) and identifier(each.value) in choosers
    ]
    blamed = unplayed if chooses_again else chosen
    return Flaw(code.place(blamed[0]) if blamed else run.trace.place(run.site_of_update(step)), message, step + 1)


def _stale_start(run: Training) -> Flaw | None:
    is_wrong = run.is_updated & (run.row != run.state) & (run.state != UNKNOWN)
    if is_wrong.sum() < 3 or (is_wrong & ~run.is_first).any():
        return None
    step = first(is_wrong)
    resets = run.stretch.rows("resets")
    message = (
        f"An episode begins in state {run.state_name(run.state[step])} at step {step + 1:,}, but the update wrote "
        "the row "
        f"of state {run.state_name(run.row[step])}. Take the first state of each episode from what reset returns."
    )
    site = run.sites[int(resets["site"][0])] if len(resets) else run.site_of_update(step)
    return Flaw(run.trace.place(site), message, step + 1)


def _row_of_the_next_state(run: Training) -> Flaw | None:
    steps = run.stretch.steps
    reached = run.stretch.whole("next_state")
    has_moved = run.is_updated & (steps["state"] != reached) & (reached != UNKNOWN) & (steps["state"] != UNKNOWN)
    if has_moved.sum() < 10 or (run.row == run.state)[has_moved].all():
        return None
    if not majority(reached[has_moved], run.row[has_moved])[1].all() or len(np.unique(run.row[has_moved])) < 2:
        return None
    step = first(has_moved)
    here, there = (",".join(map(str, run.layout.parts(int(steps[name][step])))) for name in ("state", "next_state"))
    found = (
        f"At step {step + 1:,} it acted in state {here} and reached {there}, but the update wrote the row of the state "
        "that it reached. The value to correct is that of the state in which it acted."
    )
    code = Code(run.trace, run.site_of_update(step))
    if early := _early_advance(run, code, step):
        return Flaw(early, f"The state is advanced before the update. {found} Advance it only afterwards.", step + 1)
    return Flaw(code.place(), f"The wrong cell is written. {found}", step + 1)


def _early_advance(run: Training, update: Code, step: int) -> Place | None:
    code = Code(run.trace, run.site_of_step(step))
    call = code.node(ast.Call)
    statement = update.node(ast.stmt)
    is_in_loop = code.text == update.text and code.loop in update.flow.loops_of(statement)
    callers = code.flow.calls.get(getattr(update.flow.function_of(statement), "name", ""), [])
    until = (
        statement.lineno
        if is_in_loop
        else min((each.lineno for each in callers if each.lineno > call.lineno), default=0)
    )
    reached = {identifier(each) for each in code.roles.unpacked(call)[:1]}
    for node in ast.walk(code.loop or call):
        if (
            isinstance(node, ast.Assign)
            and call.lineno < node.lineno < until
            and {identifier(each) for each in getattr(node.value, "elts", [node.value])} & reached
            and isinstance(node.value, ast.Name | ast.Tuple)
        ):
            return code.place(node)
    # With `state, reward, … = env.step(action)`, the step itself overwrites it.
    starts = {
        identifier(each)
        for reset in code.flow.calls.get("reset", ())
        for each in [*code.roles.unpacked(reset)[:1], *getattr(code.flow.parents[reset], "targets", ())]
    }
    return code.place() if reached & starts else None


def _other_action(run: Training) -> Flaw | None:
    is_wrong = run.is_updated & (run.column != run.action) & (run.action != UNKNOWN)
    is_right_row = (run.row == run.played_row)[run.is_updated].all()
    if is_wrong.sum() < 3 or not is_right_row:
        return None
    step = first(is_wrong)
    is_the_next = mostly(run.column == following(run.action, run.goes_on), run.is_updated & run.goes_on, share=1)
    mend = (
        "That is the action of the next step; change the action only after the update."
        if is_the_next
        else "Play and update the same action."
    )
    message = (
        f"The wrong cell is written. {run.story(step)}, but the update wrote the value of action "
        f"{run.action_name(run.column[step])}. {mend}"
    )
    code = Code(run.trace, run.site_of_step(step))
    is_drawn_there = any(isinstance(each, ast.Call) and identifier(each) != "int" for each in code.node(ast.Call).args)
    return Flaw(code.place() if is_drawn_there else run.trace.place(run.site_of_update(step)), message, step + 1)


def unexplained_row(run: Training) -> Iterator[Flaw]:
    """Where it keeps the world's own names for most steps, and still goes astray."""
    known = run.is_updated & (run.state != UNKNOWN)
    is_wrong = known & (run.row != run.state)
    if is_wrong.sum() >= 3 and run.layout.row_names is None and run.writes.max() == 1:
        step = first(is_wrong)
        message = (
            f"The wrong cell is written. {run.story(step)}, but the update wrote the row of state "
            f"{run.state_name(run.row[step])}. Write the cell of the state and the action just played."
        )
        yield Flaw(run.trace.place(run.site_of_update(step)), message, step + 1)
