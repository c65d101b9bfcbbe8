"""What each rule reads in the row of the next state, and what each known mistake reads there."""

import ast
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.scripts.checks.cells import evidence
from rl_tui_agents.scripts.checks.wording import fault
from rl_tui_agents.scripts.code import Code, copies_in, names_in, statements_in, targets_of
from rl_tui_agents.scripts.flaws import Flaw, first, mostly
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.tracer.rewriting import last_name
from rl_tui_agents.scripts.training import Training
from rl_tui_agents.scripts.updates import Updates, are_close

_NEARLY_ALL = 0.99


class Futures:
    """The rows that some updates looked ahead to, as they stood then."""

    def __init__(self, run: Training, updates: Updates, next_action: Ints) -> None:
        self.run = run
        self.updates = updates
        self.next_action = next_action
        self.value = updates.future
        self.column = updates.future_column
        self.is_one_cell = updates.future_column != UNKNOWN
        self.reads_other_table = updates.future_slot != updates.slot
        self.row = self.row_of(updates.future_slot, updates.future_row)
        # An action that is never played or read in a state may not be allowed there.
        self.is_allowed = run.was_played.copy()
        self.is_allowed[updates.future_row[self.is_one_cell], self.column[self.is_one_cell]] = True
        self.own_row = self.row_of(updates.slot, updates.future_row)

    def row_of(self, slots: Ints, rows: Ints) -> Floats:
        return self.run.values_at(self.updates.future_write, slots.clip(0), rows)

    @cached_property
    def is_telling(self) -> Flags:
        """Tell where the values of the row differ. Elsewhere all rules agree."""
        return np.asarray(np.fmax.reduce(self.row, axis=1) > np.fmin.reduce(self.row, axis=1))

    def is_highest(self, value: Floats, row: Floats, states: Ints) -> Flags:
        """Tell where a value is that of the best action that is allowed."""
        best = np.fmax.reduce(np.where(self.is_allowed[states], row, -np.inf), axis=1)
        is_in_row = are_close(value[:, np.newaxis], row).any(axis=1) | (value == 0) | np.isnan(row).any(axis=1)
        return np.asarray(is_in_row & ((value >= best) | are_close(value, best)))

    def picks_by(self, row: Floats, states: Ints) -> Flags:
        """Tell where the action that was read is a best one in this row."""
        return np.asarray(self.is_one_cell & self.is_highest(row[np.arange(len(row)), self.column], row, states))


def _q_learning(futures: Futures) -> Flags:
    is_highest = futures.is_highest(futures.value, futures.row, futures.updates.future_row)
    # Expected SARSA may be written as a blend of the row's highest value and its mean.
    is_blend = (futures.updates.terms > 1) & ~futures.is_one_cell & (len(futures.run.layout.slots) == 1)
    is_picked = (futures.updates.pick > 0) & ~is_blend
    return np.asarray(~futures.reads_other_table & (is_highest | is_picked))


def _sarsa(futures: Futures) -> Flags:
    is_played = (futures.column == futures.next_action) | (futures.next_action == UNKNOWN)
    is_seen = (futures.next_action != UNKNOWN).mean() > 0.2
    return np.asarray(futures.is_one_cell & is_played & is_seen & (futures.updates.pick == 0))


def _expected_sarsa(futures: Futures) -> Flags:
    """Any mean that leans towards the best action will do."""
    allowed = np.where(futures.run.was_played[futures.updates.future_row], futures.row, np.nan)
    low = np.fmin(np.fmin.reduce(allowed, axis=1), np.mean(futures.row, axis=1))
    high = np.fmax.reduce(futures.row, axis=1)
    slack = 1e-5 * (abs(low) + abs(high))
    return np.asarray(~futures.is_one_cell & ~(futures.value < low - slack) & ~(futures.value > high + slack))


def _double_q(futures: Futures) -> Flags:
    return np.asarray(futures.reads_other_table & futures.picks_by(futures.own_row, futures.updates.future_row))


def _clipped_double_q(futures: Futures) -> Flags:
    has_two_tables = len(futures.run.layout.slots) == 2
    return np.asarray(has_two_tables & (futures.updates.pick < 0) & futures.is_one_cell)


# The first that fits counts.
RULES: dict[str, Callable[[Futures], Flags]] = {
    "sarsa": _sarsa,
    "q-learning": _q_learning,
    "double-q": _double_q,
    "clipped-double-q": _clipped_double_q,
}

MISTAKES: dict[str, Callable[[Futures], Flags]] = {
    "argmax-for-max": lambda futures: ~futures.is_one_cell & are_close(futures.value, _best_action(futures)),
    "lowest-value": lambda futures: futures.is_highest(-futures.value, -futures.row, futures.updates.future_row),
    "sum-of-values": lambda futures: _is_mean(futures) & (futures.updates.gamma > 1.001),
    "plain-mean": lambda futures: _is_mean(futures),
    "weights-not-one": lambda futures: _is_outside_row(futures),
    "same-action": lambda futures: futures.column == futures.updates.column,
    "fixed-action": lambda futures: futures.is_one_cell & (futures.column == futures.column[0]),
    "other-table-does-both": lambda futures: (
        futures.reads_other_table & futures.is_highest(futures.value, futures.row, futures.updates.future_row)
    ),
    "best-of-wrong-row": lambda futures: futures.picks_by(
        futures.row_of(futures.updates.slot, futures.updates.row), futures.updates.row
    ),
}


def _best_action(futures: Futures) -> Floats:
    names = [parts[0] if parts and isinstance(parts[0], int) else np.nan for parts in futures.run.layout.columns]
    order = np.argsort(names)
    return np.asarray(np.array(names, float)[order][np.nan_to_num(futures.row[:, order], nan=-np.inf).argmax(axis=1)])


def _is_outside_row(futures: Futures) -> Flags:
    """Tell where the future is no mean of its row at all. It is enough if that is so where the row is nearly level."""
    low, high = np.fmin.reduce(futures.row, axis=1), np.fmax.reduce(futures.row, axis=1)
    slack = 0.001 * (abs(low) + abs(high))
    is_outside = (futures.value < low - slack) | (futures.value > high + slack)
    is_usual = not futures.is_one_cell.any() and is_outside[futures.is_telling].mean() > 0.2
    return np.full(len(low), is_usual and not futures.updates.pick.any())


def _is_mean(futures: Futures) -> Flags:
    return np.asarray(~futures.is_one_cell & are_close(futures.value, futures.row.mean(axis=1)))


def rules_that_fit(futures: Futures) -> list[str]:
    if not futures.run.layout.has_actions:
        return ["q-learning" if (futures.updates.pick > 0).mean() > 0.5 else "td0"]
    among = futures.is_telling if futures.is_telling.sum() >= 20 else np.ones(len(futures.value), bool)
    fitting = [rule for rule, holds in RULES.items() if mostly(holds(futures), among, _NEARLY_ALL, least=3)]
    is_read_off = futures.is_one_cell | (futures.updates.pick > 0)
    if futures.is_telling.sum() < 5 and not is_read_off.all():
        fitting = []  # a table of equal values fits every rule
    return fitting


def check_future(futures: Futures) -> Iterator[Flaw]:
    """Name the mistake of updates that fit no rule."""
    run, updates = futures.run, futures.updates
    is_wrong = futures.is_telling & ~_q_learning(futures)
    read = Code.of(run.trace, updates.picked_at[0])
    if not futures.is_one_cell.any() and not futures.is_telling.any() and "argmax" in names_in(read.node):
        yield fault(
            "argmax-for-max", read, updates.step[0], **evidence(run, updates, 0)
        )  # it keeps a blank table blank
    for kind, holds in MISTAKES.items():
        is_meant = (kind == "lowest-value" and counts_costs(run)) or (kind == "plain-mean" and not _has_favourites(run))
        if not is_meant and mostly(holds(futures), futures.is_telling, _NEARLY_ALL, least=8):
            at = first(is_wrong if is_wrong.any() else futures.is_telling)
            read = Code.of(run.trace, updates.picked_at[at])
            code = read.where_chosen() if kind in ("other-table-does-both", "best-of-wrong-row") else read
            yield fault(
                kind,
                (kind == "same-action" and read.mixed_up_call()) or code,
                updates.step[at],
                **evidence(run, updates, at),
            )
    is_known = futures.is_one_cell & (futures.next_action != UNKNOWN) & ~futures.reads_other_table
    is_unplayed = is_known & (futures.column != futures.next_action)
    if is_known.mean() > 0.5 and is_unplayed.sum() >= 3:
        at = first(is_unplayed)
        facts = evidence(run, updates, at)
        read = Code.of(run.trace, updates.picked_at[at])
        played = run.action_name(futures.next_action[at])
        yield fault("next-action-not-played", _where_chosen_again(run, read), updates.step[at], played=played, **facts)


def check_same_action(futures: Futures) -> Iterator[Flaw]:
    """Look for `Q[next_state, action]`. Which cell is read shows even while all values are 0."""
    run, updates = futures.run, futures.updates
    is_same = futures.column == updates.column
    plays_another = (futures.next_action != UNKNOWN) & (futures.next_action != updates.column)
    is_varied = len(np.unique(updates.column[plays_another])) > 1
    if is_varied and is_same.all() and plays_another.sum() >= 20 and not updates.pick.any():
        at = first(futures.is_telling & ~_q_learning(futures)) or first(plays_another)
        read = Code.of(run.trace, updates.picked_at[at])
        yield fault("same-action", read.mixed_up_call() or read, updates.step[at], **evidence(run, updates, at))


def check_unplayable_actions(futures: Futures) -> Iterator[Flaw]:
    """Look for a highest value that belongs to an action which the script rules out when it acts."""
    run, updates = futures.run, futures.updates
    visits = np.bincount(run.played_row[run.played_row != UNKNOWN], minlength=len(run.was_played))
    # A greedy learner would soon have tried an action that looks best, if it were allowed to.
    is_well_known = (visits[updates.future_row] >= 15 * futures.row.shape[1]) & futures.is_telling
    best_played = np.fmax.reduce(np.where(run.was_played[updates.future_row], futures.row, -np.inf), axis=1)
    is_wrong = (futures.value > best_played) & ~are_close(futures.value, best_played)
    if mostly(is_wrong, is_well_known, share=0.2, least=100):
        at = first(is_wrong & is_well_known)
        read = Code.of(run.trace, updates.picked_at[at])
        yield fault("unplayable-action", read, updates.step[at], **evidence(run, updates, at))


def check_action_is_advanced(futures: Futures) -> Iterator[Flaw]:
    run, updates = futures.run, futures.updates
    is_other = futures.is_one_cell & (futures.next_action != UNKNOWN) & (futures.column != updates.column)
    plays_on = run.played_column[1:] == run.played_column[:-1]
    if is_other.sum() >= 3 and plays_on[run.goes_on[:-1] & run.is_training[:-1]].all():
        at = first(is_other)
        chosen = Code.of(run.trace, updates.picked_at[at]).where_chosen()
        # `next_action = action` is the carrying over, written the wrong way round.
        loop = chosen.in_its_loop.loop
        name = [last_name(target) for target in targets_of(chosen.statement or chosen.node)]
        later = [each for each in statements_in(loop) if each.lineno > chosen.line and copies_in(each)]
        reversed_copies = [each for each in later if any(to in name for to, _ in copies_in(each))]
        yield fault(
            "action-not-advanced",
            chosen.at(next(iter(reversed_copies), None)),
            updates.step[at],
            **evidence(run, updates, at),
        )


def is_expected_sarsa(futures: Futures) -> bool:
    leans_to_the_best = ~(futures.value < futures.row.mean(axis=1) - 1e-5 * abs(futures.value))
    return mostly(_expected_sarsa(futures), futures.is_telling, _NEARLY_ALL) and mostly(
        leans_to_the_best, futures.is_telling, share=0.7
    )


def counts_costs(run: Training) -> bool:
    """Tell whether lower is better for this learner: it takes the lowest wherever it picks, in a world of its own."""
    picks = run.reads["pick"]
    sites = np.unique(run.reads["site"][picks < 0])
    return len(sites) > 1 and not (picks > 0).any() and not run.world.get("is_gymnasium")


def _has_favourites(run: Training) -> bool:
    """Tell whether it acts by its table at all. For a learner that plays at random, the plain mean is right."""
    return bool(run.reads["pick"].any())


def _where_chosen_again(run: Training, read: Code) -> Code:
    """Return the statement that picks the action afresh at the top of the loop, or else that which picks the next."""
    step = Code.of(run.trace, run.step_site)
    calls = [each for each in ast.walk(step.node) if isinstance(each, ast.Call) and each.args]
    played = calls[0].args[-1] if calls and run.has_steps else targets_of(step.statement or step.node)[0]
    if isinstance(played, ast.Call) and last_name(played) != "int":
        return step
    while isinstance(played, ast.Subscript | ast.Tuple):
        played = played.slice if isinstance(played, ast.Subscript) else played.elts[-1]
    in_loop = step.assignments(last_name(played), step.loop) if step.loop else []
    afresh = [each for each in in_loop if last_name(played) not in dict(copies_in(each))]
    return step.at(afresh[0]) if afresh else read.mixed_up_call() or read.where_chosen()
