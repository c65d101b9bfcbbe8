"""Delayed Q-learning: start from values that are too high, and lower one only on the evidence of m samples.

Optimism does the exploring, so it acts greedily, and it needs no step size.
Strehl, Li, Wiewiora, Langford and Littman, "PAC model-free reinforcement learning" (2006).
"""

from decimal import Decimal
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import Q_TABLE, Cell, Transition, Update, report
from rl_tui_agents.explain.digits import Digits, enough_digits
from rl_tui_agents.explain.formulas import Target
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Sheet, Term, sign
from rl_tui_agents.parsing import Setting, real, whole
from rl_tui_agents.values import best_action

GATHERED, LOWERED, KEPT, KEPT_AND_RESTING, RESTING, WOKEN = range(6)  # what a step can do
NOW, LAST_CHANGE = range(2)  # places in the clock
COUNTS = 1  # the number of that table on the screen


@compilable
class DelayedQ(NamedTuple):
    """One table, and the samples that each pair has gathered. The comments give the paper's names."""

    q: Floats
    total: Floats  # U
    gathered: Ints  # l
    learning: Flags  # LEARN
    attempted_at: Ints  # t(s,a)
    clock: Ints  # t and t*
    last: Floats  # for the screen: what the last step did, and the mean of its samples
    touched: Cells
    samples: int  # m
    tolerance: float  # ε₁

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        pair = (step.state, step.action)
        best = best_action(self.q, step.next_state)
        future = 0.0 if step.terminated else self.q[step.next_state, best]
        sample = step.reward + gamma * future
        td_error = sample - self.q[pair]
        self.clock[NOW] += 1
        self.touched.clear()
        if self.learning[pair]:
            self.total[pair] += sample
            self.gathered[pair] += 1
            self.last[1] = self.total[pair] / self.gathered[pair]
            self.last[0] = self.attempt(pair) if self.gathered[pair] == self.samples else GATHERED
        else:
            self.learning[pair] = self.attempted_at[pair] < self.clock[LAST_CHANGE]
            self.last[0] = WOKEN if self.learning[pair] else RESTING
        return report(td_error, future, read=Cell(Q_TABLE, step.next_state, best))

    def attempt(self, pair: tuple[int, int]) -> int:
        """Lower the value, if the samples show that it is too high."""
        mean = self.total[pair] / self.samples
        outcome = KEPT
        if self.q[pair] - mean >= 2 * self.tolerance:
            self.q[pair] = mean + self.tolerance
            self.clock[LAST_CHANGE] = self.clock[NOW]
            self.touched.append(pair[0], pair[1])
            outcome = LOWERED
        elif self.attempted_at[pair] >= self.clock[LAST_CHANGE]:
            self.learning[pair] = False
            outcome = KEPT_AND_RESTING
        self.attempted_at[pair] = self.clock[NOW]
        self.total[pair] = 0.0
        self.gathered[pair] = 0
        return outcome


def make(q: Floats, setup: Setup) -> DelayedQ:
    return DelayedQ(
        q=q,
        total=np.zeros_like(q),
        gathered=np.zeros(q.shape, np.int64),
        learning=np.ones(q.shape, bool),
        attempted_at=np.zeros(q.shape, np.int64),
        clock=np.zeros(2, np.int64),
        last=np.zeros(2),
        touched=no_cells(1),
        **setup.own,
    )


def _digits_for_test(agent: DelayedQ, update: Update, mean: float) -> Digits:
    """Return enough digits that the test, and the new value if there is one, come out the same by hand."""
    tolerance = Decimal(f"{agent.tolerance:g}")
    is_lowered = update.new != update.old

    def adds_up(digits: Digits) -> bool:
        shown_mean = Decimal(digits.given(mean))
        passes = Decimal(digits.given(update.old)) - shown_mean >= 2 * tolerance
        return passes == is_lowered and (not is_lowered or digits.agrees(shown_mean + tolerance, update.new))

    return enough_digits(update.old, update.new, adds_up)


def explain(agent: DelayedQ, facts: Facts) -> Explanation:
    step, update, *_ = facts
    pair = (step.state, step.action)
    outcome, mean = agent.last.tolist()
    ahead = "" if step.terminated else f"max Q({facts.state(step.next_state)},·)"
    target = Target(step.reward, facts.gamma, update.future, ahead)
    sample = update.old + update.td_error
    digits = target.digits_for(sample) if outcome == GATHERED else _digits_for_test(agent, update, mean)
    value = Term(facts.name(update.wrote), digits.given(update.old))
    average = Term("mean", digits.operand(mean), Role.READ)
    if outcome == GATHERED:
        return Explanation(
            (Term("sample", digits.value(sample)), sign("="), *target.terms(digits)),
            (Term("samples", f"{agent.gathered[pair]}/{agent.samples}"), average, value),
            f"Q waits until there are {agent.samples} samples",
            Cell(COUNTS, *pair),
            () if step.terminated else (update.read,),
            () if step.terminated else facts.row(Q_TABLE, step.next_state),
        )
    if outcome in (RESTING, WOKEN):
        attempt = Term("last attempt", f"{agent.attempted_at[pair]:,}")
        times = (attempt, Term("last change", f"{agent.clock[LAST_CHANGE]:,}"))
        if outcome == WOKEN:
            return Explanation((value,), times, "a value has changed since, so LEARN is on again")
        return Explanation((value,), times, "LEARN is off, so no sample is taken")
    margin = Term("2·ε₁", f"{2 * agent.tolerance:g}")
    test = (value, sign("−"), average, sign("≥" if outcome == LOWERED else "<"), margin)
    if outcome == LOWERED:
        change = Term(value.symbol, digits.value(update.new), Role.WRITTEN), sign("←"), average, sign("+")
        terms = *test, sign(" so "), *change, Term("ε₁", f"{agent.tolerance:g}")
        return Explanation(terms, (), f"{agent.samples} samples show that Q was too high", update.wrote)
    rests = "nothing else moved, so LEARN goes off" if outcome == KEPT_AND_RESTING else "it gathers anew"
    return Explanation(test, (), f"Q is low enough; {rests}", Cell(COUNTS, *pair))


def sheet(agent: DelayedQ, symbols: str) -> Sheet:
    rows = []
    for s, a in np.argwhere(agent.gathered + agent.attempted_at).tolist():
        count = int(agent.gathered[s, a])
        mean = agent.total[s, a] / count if count else ""
        flag = "on" if agent.learning[s, a] else "off"
        rows.append((s, symbols[a], agent.q[s, a], count, mean, flag, int(agent.attempted_at[s, a])))
    title = f"The pairs tried so far. A value last changed at step {agent.clock[LAST_CHANGE]:,}."
    return Sheet(title, ("s", "a", "Q", "samples", "mean", "LEARN", "last attempt"), rows)


DELAYED_Q = Algorithm(
    name="delayed-q",
    title="Delayed Q-learning",
    summary="Starts high; lowers a value after m samples.",
    on_policy=False,
    make=make,
    explain=explain,
    tables=lambda agent: {"Q": agent.q, "n": agent.gathered},
    overlays=lambda agent: {"samples": agent.gathered},
    sheet=sheet,
    has_step_size=False,
    starts_optimistic=True,
    settings=(
        # A value never rises again, so one unlucky mean of fewer samples can rule out the best action.
        Setting("samples", 200, whole(1, 10**6), "M", "Samples m for each attempt to lower a value."),
        # Well below the gaps between the 8×8's actions.
        Setting("tolerance", 0.0005, real(1e-12, 1e6), "E1", "ε₁: a value must fall by twice this, or not at all."),
    ),
    defaults={"epsilon": 0, "episodes": 200_000},  # the 8×8's values take this long to come down
)
