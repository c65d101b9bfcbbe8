"""The rule that a script follows is the one that its names promise.

The other checks go by numbers. These also go by the names of the update's function, class, file and variables.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from rl_tui_agents.checking.blame import loops, sums
from rl_tui_agents.checking.blame.variables import mixed_up_call, where_chosen
from rl_tui_agents.checking.code import Code, copies_in, names_in, nodes_in, statements_in, targets_of
from rl_tui_agents.checking.definitions import Definitions
from rl_tui_agents.checking.evidence import clearest, fault, fault_in_update, note
from rl_tui_agents.checking.findings import Finding, Fit, first, mostly, title_of
from rl_tui_agents.checking.formulas import part_named
from rl_tui_agents.checking.readings import values_of
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates, are_close
from rl_tui_agents.tracer.rewriting import last_name

GAMMA = re.compile(r"gamma|γ|discount(ing)?(_?(factor|rate))?", re.IGNORECASE)
ALPHA = re.compile(r"alpha|α|lr|learning_?rate|step_?size", re.IGNORECASE)
REWARD = re.compile(r"r|rew|reward", re.IGNORECASE)
EPSILON = re.compile(r"eps(ilon)?|ε", re.IGNORECASE)
LAMBDA = re.compile(r"_?(l+a?mb?da?|λ|trace_?decay)(_\w*)?", re.IGNORECASE)

# How people name each rule, and what to tell someone who meant it.
_RULES = {
    "expected-sarsa": (
        r"exp(ected)?.?sarsa",
        "Expected SARSA looks ahead to the mean of the next state's values under its policy.",
    ),
    "double-q": (r"double.?q", "Double Q picks the next action with one table, and reads its value from the other."),
    "q-learning": (r"(?<![a-z])q.?learn|sarsa.?max", "Q-learning looks ahead to the highest value of the next state."),
    "sarsa": ("sarsa", "SARSA looks ahead to the value of the action that it plays next."),
}


def other_rule(code: Code, rule: str, meant: str, step: int | None = None) -> Finding:
    advice = f" {_RULES[meant][1]}" if meant in _RULES else ""
    return fault("other-rule", code, step, rule=title_of(rule), meant=title_of(meant), advice=advice)


def check_rule(run: TrainingRun, updates: Updates, fitting: list[str], is_alone: bool) -> Iterator[Finding]:
    """Look for `max(Q[s2])` in a function named `sarsa`, and the like. `fitting` are the rules that the updates fit."""
    update, read = run.code(updates.site[0]), run.code(updates.picked_at[0])
    rule = fitting[0]
    meant = _meant_rule(run, update, is_alone)
    if meant is None:
        if fitting == ["q-learning"] and chooses_ahead(run):
            yield note("chooses-ahead", read)
        return
    is_met = meant in fitting or rule == "td0" or (meant, rule) == ("double-q", "clipped-double-q")
    # People call the whole family Q-learning, and Expected SARSA a SARSA, unless they have a function for each.
    is_family_name = meant == "q-learning" or (meant == "sarsa" and rule != "q-learning")
    if not is_met and (not is_family_name or _has_other_function_for(update, rule)):
        yield other_rule(where_chosen(read) if meant == "q-learning" else read, rule, meant, int(updates.step[0]))


def _rules_named(name: str) -> list[str]:
    """Return the rules in a name. Each match is cut out, so that `expected_sarsa` does not name SARSA too."""
    found = []
    for rule, (pattern, _) in _RULES.items():
        name, count = re.subn(pattern, "-", name, flags=re.IGNORECASE)
        if count:
            found.append(rule)
    return found


def _named_owner(update: Code) -> ast.FunctionDef | ast.ClassDef | None:
    """Return the innermost function or class around an update that is named for a rule."""
    return next((each for each in update.around(ast.FunctionDef | ast.ClassDef) if _rules_named(each.name)), None)


def _meant_rule(run: TrainingRun, update: Code, is_alone: bool) -> str | None:
    """Return the rule that the innermost name around an update gives."""
    if owner := _named_owner(update):
        named = _rules_named(owner.name)
        if update.around(ast.If | ast.IfExp):  # one function may serve several rules, and be told which
            named += _rules_named(" ".join(names_in(owner)))
        return named[0] if len(set(named)) == 1 else None
    named = _rules_named(Path(run.recording.described["files"][update.file]["path"]).stem)
    title = (ast.get_docstring(update.tree) or "").partition("\n")[0]
    if not named and _rules_named(title) == ["sarsa"] and chooses_ahead(run):  # its loop bears out its title
        named = ["sarsa"]
    return named[0] if len(named) == 1 and is_alone else None


def _has_other_function_for(update: Code, rule: str) -> bool:
    """Tell whether the update's function is named for one rule, and another function beside it for this rule."""
    owner = _named_owner(update)
    others = nodes_in(update.tree, type(owner)) if owner else []
    return any(_rules_named(each.name) == [rule] for each in others if each not in update.around(type(owner)))


def chooses_ahead(run: TrainingRun) -> bool:
    """Tell whether the action that is played was chosen on the way round before, as in `action = next_action`."""
    step = run.step_code
    given = loops.arguments_of(step)
    if not (run.has_steps and given and step.loop):
        return False
    played = last_name(given[-1])
    setters = step.assignments(played, step.loop)
    return bool(played and setters) and all(played in copies_in(each) for each in setters)


def check_named_settings(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `Q[s, a] += gamma * (r + alpha * future - Q[s, a])`, and other ways for α and γ to act wrongly."""
    named_alpha, named_gamma = part_named(run, updates, ALPHA), part_named(run, updates, GAMMA)
    if not (named_alpha and named_gamma):
        return
    alpha, gamma = named_alpha.values, named_gamma.values
    is_wrong = ~(are_close(updates.alpha, alpha) & are_close(updates.gamma, gamma))
    mistakes = (  # each with what then acts as α, and what as γ
        ("alpha-and-gamma-swapped", gamma, alpha),
        ("weights-swapped", 1 - alpha, gamma),
        ("wrong-brackets", alpha * gamma, 1),  # γ takes in the old value
        ("wrong-brackets", 1, gamma),  # α takes in the reward alone
        ("wrong-brackets", 1, alpha * gamma),  # α does not take in the old value
        ("wrong-brackets", alpha, 1),  # γ multiplies the reward, not the future
        ("old-subtracted-twice", 2 * alpha, gamma / 2),
    )
    for kind, acts_as_alpha, acts_as_gamma in mistakes:
        fits = is_wrong & are_close(updates.alpha, acts_as_alpha) & are_close(updates.gamma, acts_as_gamma)
        if mostly(fits):
            shows = clearest(fits, (updates.old != 0) & (updates.future != 0))
            blamed = mixed_up_call(named_gamma.code) or named_gamma.code
            at = first(shows)
            yield fault_in_update(kind, blamed, run, updates, shows, alpha=alpha[at], gamma=gamma[at])


def check_chances_add_up(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for an Expected SARSA whose chances do not come to 1. Its future then has another weight than γ."""
    named = part_named(run, updates, GAMMA)
    if named is None or not mostly(updates.terms > 1):
        return
    total = updates.gamma / named.values
    is_wrong = abs(total - 1) > 1e-4
    if mostly(is_wrong, share=0.5):
        yield fault_in_update("chances-not-one", named.code, run, updates, is_wrong, total=total[first(is_wrong)])


def check_unused_settings(run: TrainingRun, updates: Updates, fit: Fit) -> Iterator[Finding]:
    """Look for `r + max(Q[s2])` in a script that sets `gamma = 0.9` and never uses it, and likewise for α."""
    made, target = sums.last_sum(run, updates), sums.target_line(run, updates)
    if fit.gamma and (name := unused_setting(target, GAMMA, in_use=fit.gamma)):
        kind = "gamma-left-out" if fit.gamma == 1 else "other-gamma"
        yield fault(kind, target, updates.step[0], name=name, gamma=fit.gamma)
    # An α of 1 is right in a world without chance, but nobody then writes `Q[s, a] += target - Q[s, a]`.
    is_uncertain = any(len(outcomes) > 1 for row in run.world.get("P", ()) for outcomes in row)
    if fit.alpha == 1 and (is_uncertain or updates.reads_old.all()) and (name := unused_setting(target, ALPHA)):
        yield fault("alpha-left-out", made, updates.step[0], name=name)
    if fit.alpha and fit.alpha == fit.gamma != 1 and (name := unused_setting(target, ALPHA)):
        yield fault("gamma-for-alpha", made, updates.step[0], name=name)


def unused_setting(code: Code, kind: re.Pattern[str], in_use: float = 1) -> str:
    """Return the name of a variable of this kind that is set between 0 and 1, but is in no arithmetic near the code.

    `in_use` is the number that acts in its place. It may be the variable's own, typed out again or handed on.
    """
    owner = next(iter(code.around(ast.ClassDef)), code.scope)
    if any(map(kind.search, names_in(*nodes_in(owner, ast.BinOp), *nodes_in(owner, ast.AugAssign)))):
        return ""
    variables: list[ast.expr] = [ast.copy_location(ast.Name(name), code.node) for name in code.parameters]
    variables += [target for each in [*statements_in(owner), *code.tree.body] for target in targets_of(each)]
    for variable in variables:
        if kind.fullmatch(last_name(variable)):
            values = values_of(Definitions(code.recording), code, variable)
            is_in_use = in_use != 1 and (in_use in values or _is_read(code, last_name(variable)))
            if any(0 < each < 1 for each in values) and not is_in_use:
                return last_name(variable)
    return ""


def _is_read(code: Code, name: str) -> bool:
    variables = (each for file in Code.files_of(code.recording) for each in nodes_in(file.tree, ast.expr))
    return any(last_name(each) == name and isinstance(getattr(each, "ctx", None), ast.Load) for each in variables)
