"""Finding how a script explores: by ε, by noise that it adds to its values, or by softmax."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rl_tui_agents.advice.moves import Moves
from rl_tui_agents.advice.script_settings import ScriptSetting, SettingFinder, fixed, operations
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.checking.acting import Acting, ExploringTest
from rl_tui_agents.checking.code import Code, nodes_in
from rl_tui_agents.checking.readings import Number, constant
from rl_tui_agents.tracer.rewriting import last_name
from rl_tui_agents.training.copy_loop import GUMBEL, NO_NOISE, NORMAL, UNIFORM

_NOISES = {"randn": NORMAL, "standard_normal": NORMAL, "normal": NORMAL, "rand": UNIFORM, "random": UNIFORM}
_PARTS = 5  # of a run, in each of which a way to explore must explain what was played


class Exploring(NamedTuple):
    """A way to explore, and how much of it: ε, the size of the noise, or softmax's temperature."""

    amount: ScriptSetting
    noise: int = NO_NOISE


class Choices:
    """The actions that a script chose, beside the values that it chose from."""

    def __init__(self, moves: Moves, acting: Acting, finder: SettingFinder) -> None:
        self._moves = moves
        self._acting = acting
        self._finder = finder
        self._steps = np.searchsorted(moves.steps, acting.steps).clip(0, len(moves.steps) - 1)
        self._rows = np.nan_to_num(acting.rows[0])
        self._best = self._rows.max(axis=1, keepdims=True)
        self._is_worse = self._rows < self._best - 1e-5 * abs(self._best) - 1e-8  # by more than rounding
        self._played_worse = ~acting.is_best[acting.steps]

    def exploring(self, *taken: ScriptSetting) -> Exploring | None:
        """Return the first way to explore that explains the choices. The numbers of `taken` mean something else."""
        if epsilon := self._tested_epsilon():
            return Exploring(epsilon)
        for amount, noise in self._written_ways():
            for way in (Exploring(amount, noise), Exploring(amount._replace(is_by_step=True), noise)):
                if not amount.shares_numbers(*taken) and self._explains(way):
                    return way
        # Where the text does not tell, ε can still be counted. Without an argmax, it is 1.
        counted = self._played_worse.sum() / max(1, self._is_worse.mean(axis=1).sum())
        way = Exploring(fixed(min(1, counted) if self._acting.greedy_line else 1))
        return way if self._explains(way) else None

    def _tested_epsilon(self) -> ScriptSetting | None:
        """Return the ε that a random draw is compared with, if one is."""
        acting = self._acting
        if not acting.is_tested.any():
            return None
        site = acting.run.sites[acting.site]
        test = acting.exploring_test
        if test is None:  # with an ε of 0 or 1, only one outcome of the comparison is ever seen
            is_ever_greedy = acting.ran_argmax[acting.is_watched].sum() > acting.is_watched.sum() / 10
            usual_outcome = bool(acting.outcome[acting.is_tested].mean() > 0.5)
            explores_if = not usual_outcome if is_ever_greedy else usual_outcome
            test = ExploringTest(acting.site, explores_if, site["is_true_below"] == explores_if)
        chance = test.chance(acting.threshold[self._moves.steps])
        steps = np.flatnonzero(acting.is_tested[self._moves.steps] & np.isfinite(chance))
        if not len(steps):
            return None
        compared = nodes_in(acting.test.node, ast.Compare)
        sides = [(acting.test, each.comparators[0] if site["draws_first"] else each.left) for each in compared]
        convert = np.asarray if test.explores_below else partial(np.subtract, 1)  # as in `random() > 0.9`
        return self._finder.recorded_setting(sides, steps, chance[steps], convert)

    def _written_ways(self) -> Iterator[Exploring]:
        """Yield each way to explore that the script's text can be read as."""
        greedy = self._acting.greedy_line
        if greedy is None:
            return
        yield from self._written_noises(greedy)
        nodes = [(greedy, node) for node in ast.walk(greedy.scope)] + self._finder.definitions.nodes
        epsilons = ((code, part) for code, node in nodes if (part := _epsilon_in(node)))
        yield from map(Exploring, self._finder.read(epsilons))
        for code, node in nodes:
            if isinstance(node, ast.Call) and last_name(node) in ("exp", "softmax"):  # as argmax with Gumbel noise
                divisors = [(code, each.right) for each in operations(code.at(node).scope, ast.Div)]
                yield from (Exploring(temperature, GUMBEL) for temperature in self._finder.read(divisors))

    def _written_noises(self, greedy: Code) -> Iterator[Exploring]:
        """Yield the noise of each random draw near the greedy choice."""
        for call in nodes_in(greedy.loop or greedy.scope, ast.Call):
            if call.args and last_name(call) in _NOISES:
                draw = Number(greedy.at(call), call, "", 1)
                for size in self._sizes(draw.code, call):
                    yield Exploring(size._replace(draw=draw), _NOISES[last_name(call)])

    def _sizes(self, code: Code, draw: ast.Call) -> Iterator[ScriptSetting]:
        """Yield the size of the noise in `draw * size`, `draw / (1 / size)` or `normal(0, size)`."""
        for each in operations(code.statement, ast.Mult, ast.Div):
            if draw in (each.left, each.right):
                size = each.right if each.left is draw else each.left
                convert = np.reciprocal if isinstance(each.op, ast.Div) else np.asarray
                yield from self._finder.read([(code, size)], convert)
        if last_name(draw) == "normal":
            yield from self._finder.read((code, size) for size in draw.args[1:2])
        yield fixed(1)

    def _explains(self, way: Exploring) -> bool:
        """Tell whether this way to explore would play a worse action about as often as the script did."""
        amount = way.amount.during(self._moves, self._steps)
        if way.noise == NO_NOISE:
            chance: Floats = amount.clip(0, 1) * self._is_worse.mean(axis=1)
        else:
            rng = np.random.default_rng(0)
            size = self._rows.shape
            draws = {NORMAL: rng.normal(size=size), UNIFORM: rng.uniform(size=size), GUMBEL: rng.gumbel(size=size)}
            chosen = (self._rows + amount[:, np.newaxis] * draws[way.noise]).argmax(axis=1)
            chance = self._is_worse[np.arange(len(chosen)), chosen].astype(float)
        parts = np.linspace(0, len(chance), _PARTS, endpoint=False).astype(int)
        expected = np.add.reduceat(chance, parts)
        played = np.add.reduceat(self._played_worse, parts)
        is_close = abs(played - expected) <= 3 * np.sqrt(expected + played) + 0.1 * expected + 2
        return bool(is_close.all() and np.isfinite(amount).all())

    def ties(self, way: Exploring) -> tuple[Ints, bool]:
        """Return the actions in the order that the script prefers where values tie, and whether chance decides."""
        acting = self._acting
        seen = self._moves.seen
        column = acting.run.played_column[acting.steps]
        is_best = self._rows == self._best
        is_judged = is_best[np.arange(len(column)), column]
        if acting.explores_if is None:  # the random moves cannot be left out, so allow for them
            epsilon = way.amount.during(self._moves, self._steps).clip(0, 1).mean()
        else:
            epsilon = 0
            is_judged &= acting.is_greedy[acting.steps]
        choice, rival = np.nonzero(is_best & is_judged[:, np.newaxis])
        wins = np.zeros((seen.world.n_actions + 1,) * 2)  # of one action over another; the last is any unknown one
        np.add.at(wins, (seen.actions(column[choice]), seen.actions(rival)), column[choice] != rival)
        wins = wins[:-1, :-1]
        # Chance would match nearly all wins with losses, and random moves alone a share ε.
        ties_go_both_ways = np.minimum(wins, wins.T).sum() > (0.25 + 0.75 * epsilon) * wins.sum()
        if way.noise or ties_go_both_ways:
            return np.arange(len(wins)), True
        loses = wins.T - wins > 4 * np.sqrt(epsilon * (wins + wins.T))  # by more than the random moves explain
        return np.argsort(loses.sum(axis=1), kind="stable"), False


def _epsilon_in(node: ast.AST) -> ast.expr | None:
    """Return ε if this is `1 - ε`, as in a list of probabilities, or `binomial(1, ε)`."""
    match node:
        case ast.BinOp(one, ast.Sub(), epsilon) if constant(one) == 1:
            return epsilon
        case ast.Call(_, [_, epsilon, *_]) if last_name(node) == "binomial":
            return epsilon
    return None
