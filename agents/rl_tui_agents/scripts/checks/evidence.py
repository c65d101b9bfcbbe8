"""One update of a script, taken apart: its sum in numbers, and the line behind each part."""

import ast
import re
from collections.abc import Callable

from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.scripts.algebra import FUTURE, OLD, REWARD, Form
from rl_tui_agents.scripts.code import Code, Where
from rl_tui_agents.scripts.flaws import figure, first
from rl_tui_agents.scripts.sources import Place
from rl_tui_agents.scripts.tracer import names
from rl_tui_agents.scripts.training import Training


class Evidence:
    """For the updates of one run."""

    def __init__(self, run: Training) -> None:
        self.run = run
        self.form = run.form

    def sum(self, step: int) -> str:
        """The update as it comes out, once all its brackets are gone."""
        form = self.form
        words = {OLD: "the old value", REWARD: "the reward", FUTURE: "the future"}
        terms = [
            f"{figure(form.weight(role)[step])} × {word} {figure(form.given(role)[step])}"
            for role, word in words.items()
            if form.weight(role)[step]
        ]
        if self.other_reads(step) > 1:
            terms = terms[: len(terms) - bool(form.weight(FUTURE)[step])]
            terms.append(f"{figure(form.share(FUTURE)[step])} from the other values that it reads")
        rest = [figure(form.rest[step])] * bool(abs(form.rest[step]) > 1e-9)
        return f"At step {step + 1:,} it comes to {' + '.join(terms + rest) or 0} = {figure(form.value[step])}"

    def other_reads(self, step: int) -> int:
        """How many values of the table an update reads, besides the old one."""
        algebra = self.run.algebra
        algebra.forms(self.run.update[[step]])
        visited = {visit.formula for visit in algebra.visits}
        return sum(role == FUTURE and formula in visited for (formula, _), role in algebra.roles.items())

    def telling(self, is_wrong: Flags) -> int:
        """A step where the numbers show it, if there is one."""
        shows = is_wrong & (self.run.old != 0) & (self.form.share(FUTURE) != 0)
        return next(
            first(each)
            for each in (shows, is_wrong & (self.run.old != 0), is_wrong & (self.run.reward != 0), is_wrong)
            if each.any()
        )

    def formulas(self, step: int) -> list[tuple[Where, Form, Floats]]:
        """Those behind one update, with their parts' values. The update's own comes last."""
        self.run.algebra.forms(self.run.update[[step]])
        formulas = self.run.trace.described["formulas"]
        return [(formulas[visit.formula], visit.form, visit.parts[0]) for visit in self.run.algebra.visits]

    def deepest(self, step: int, is_wrong: Callable[[Where, Form], object]) -> Place:
        """The first of them to go wrong."""
        inner = [formula for formula, form, _ in self.formulas(step)[:-1] if is_wrong(formula, form)]
        return self.run.trace.place(inner[0] if inner else self.run.site_of_update(step))

    def parameter(self, step: int, hint: str) -> tuple[float, Place] | None:
        """The value of the part that is named like α or γ, and where it is set."""
        for formula, _, values in self.formulas(step):
            for part, value in zip(formula["parts"], values, strict=True):
                if part["hint"] == hint:
                    code = Code(self.run.trace, formula | part)
                    return float(value), code.place(code.first_value(code.node(ast.expr)))
        return None

    def test_of(self, step: int) -> Place:
        """The `if` that led to the target, or else the target itself."""
        formulas = self.formulas(step)
        looks_ahead = [formula for formula, form, _ in formulas if form.weight(FUTURE)[0]]
        targets = [formula for formula, form, _ in formulas if form.alpha[0]]
        for formula in [*looks_ahead, *targets, formulas[-1][0]]:
            code = Code(self.run.trace, formula)
            node = code.node(ast.expr)
            tests = [
                each
                for each in code.flow.around(node)
                if isinstance(each, ast.If | ast.IfExp) and code.flow.loops_of(each) == code.flow.loops_of(node)
            ]
            if tests or formula["tree"][0] != "part" or isinstance(node, ast.IfExp):  # else it only reads the table
                break
        return code.place(next(iter(tests), None))

    def set_but_unused(self, kind: re.Pattern[str]) -> str:
        code = Code(self.run.trace, self.run.site_of_update(0))
        variables = [
            each
            for each in code.flow.nodes
            if isinstance(each, ast.Name | ast.Attribute) and kind.match(names.identifier(each))
        ]
        if any(isinstance(code.flow.parents[each], ast.BinOp) for each in variables):
            return ""
        for variable in variables:
            value = getattr(origin := code.first_value(variable), "value", None)
            value = origin.value if isinstance(origin, ast.Constant) else getattr(value, "value", None)
            if isinstance(value, float) and 0 < value < 1:
                return names.identifier(variable)
        return ""
