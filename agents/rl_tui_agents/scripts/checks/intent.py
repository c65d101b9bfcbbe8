"""The rule that a script follows is the one that it is meant to follow."""

import ast
import re
from collections.abc import Iterator

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.scripts.checks.futures import Futures
from rl_tui_agents.scripts.code import Code
from rl_tui_agents.scripts.flaws import Flaw, figure
from rl_tui_agents.scripts.tracer.names import identifier
from rl_tui_agents.scripts.training import Training

_MENTION = re.compile(r"(expected.?sarsa)|(double.?q)|(sarsa)|((?<![a-z])q.?learn)", re.IGNORECASE)
_MENTIONED = ("expected-sarsa", "double-q", "sarsa", "q-learning")
ONE_STEP_OF = {"sarsa-lambda": "sarsa", "q-lambda": "q-learning", "dyna-q": "q-learning"}


def _mentions(text: str) -> list[str]:
    return list(dict.fromkeys(_MENTIONED[(match.lastindex or 1) - 1] for match in _MENTION.finditer(text)))


def chooses_ahead(run: Training) -> bool:
    """Whether the action that is played was chosen on the way round before, as in `action = next_action`."""
    if not run.world:
        return False
    code = Code(run.trace, run.site_of_step(0))
    played = next(reversed(code.node(ast.Call).args), None)
    in_loop = (
        [each for each in code.flow.definitions(played) if code.loop in code.flow.loops_of(each.place)]
        if played
        else []
    )
    return bool(in_loop) and all(
        isinstance(each.value, ast.Name) and identifier(each.value) != identifier(played) for each in in_loop
    )


def named_rule(run: Training, rule: str, is_alone: bool) -> str | None:
    """The one that the script says it follows: by the names around its update, or else by its file's words."""
    code = Code(run.trace, run.site_of_update(0))
    for node in code.flow.around(code.node(ast.stmt)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and len(named := _mentions(node.name)) == 1:
            has_a_choice = len(_mentions(ast.unparse(node))) > 1 or (
                any(map(_mentions, code.flow.functions.keys() - {node.name})) and isinstance(node, ast.ClassDef)
            )
            return None if has_a_choice else named[0]
    named = _mentions(f"{run.trace.script.path.name} {code.text}")
    if not (named and is_alone):
        return None
    # A text may name another rule only to set itself apart from it. The shape of the loop then decides.
    has_the_shape = chooses_ahead(run) == (rule == "q-learning") and named[0] in ("sarsa", "q-learning")
    if named[0] == "sarsa" and rule == "q-learning":
        return "sarsa" if has_the_shape or (len(named) == 1 and _mentions(run.trace.script.path.name)) else None
    return named[0] if len(named) == 1 and named[0] in ("expected-sarsa", "double-q") else None


def check_intent(futures: Futures, rule: str, wanted: str | None, is_alone: bool) -> Iterator[Flaw]:
    """`rule` is one of those that look a single step ahead."""
    run = futures.run
    meant = ONE_STEP_OF.get(wanted or "", wanted) or named_rule(run, rule, is_alone)
    if meant is None or meant in futures.rules or (meant, rule) == ("double-q", "clipped-double-q"):
        if meant is None and rule == "q-learning" and "sarsa" not in futures.rules and chooses_ahead(run):
            message = (
                "It chooses its next action before the update, as SARSA does, but looks ahead to the highest value. "
                "So it is Q-learning."
            )
            yield Flaw(futures.place(int(futures.steps[0])), message, is_fault=False)
        return
    title = f"This is {ALGORITHMS[rule].title}, not {ALGORITHMS[meant].title}"
    if meant not in futures.by_rule or not futures.misfits(futures.by_rule[meant]).any():
        yield Flaw(futures.place(int(futures.steps[0])), f"{title}.")
        return
    at, step, found = futures.evidence(futures.misfits(futures.by_rule[meant]))
    reads = {
        "sarsa": "the value of the action that it plays next",
        "q-learning": "the highest value",
        "expected-sarsa": "their mean under its policy",
    }.get(meant, "the other table's value")
    message = (
        f"{title}. {found}, where {ALGORITHMS[meant].title} reads {reads}, {figure(futures.by_rule[meant][at])}. Read "
        "that instead."
    )
    yield Flaw(futures.place(step), message, step + 1)
