"""What each rule reads in the row of the next state, and what each known mistake reads there."""

from collections.abc import Callable

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.checking.findings import mostly
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates, are_close
from rl_tui_agents.tracer.log import UNKNOWN

NEARLY_ALL = 0.99


class NextRows:
    """The rows that some updates looked ahead to, as they stood then, and what each update took from its row."""

    def __init__(self, run: TrainingRun, updates: Updates, next_action: Ints) -> None:
        self.run = run
        self.updates = updates
        self.next_action = next_action
        self.value = updates.future
        self.column = updates.future_column
        self.is_one_cell = updates.future_column != UNKNOWN
        self.reads_other_table = updates.future_slot != updates.slot
        self.row = self._row(updates.future_slot, updates.future_row)
        self.lowest = np.fmin.reduce(self.row, axis=1)
        self.highest = np.fmax.reduce(self.row, axis=1)
        self.values_differ = self.highest > self.lowest  # where all are equal, all rules agree
        self.are_level = self.values_differ.sum() < 5
        self.tell_rules_apart = self.values_differ.sum() >= 20
        self.sees_next_actions = (next_action == UNKNOWN).mean() < 0.8
        # An action that is never played or read in a state may not be allowed there.
        self._is_allowed = run.was_played.copy()
        self._is_allowed[updates.future_row[self.is_one_cell], self.column[self.is_one_cell]] = True

    def _row(self, slots: Ints, states: Ints) -> Floats:
        return self.run.values_at(self.updates.future_write, slots.clip(0), states)

    def _is_best_in(self, value: Floats, row: Floats, states: Ints) -> Flags:
        best = np.fmax.reduce(np.where(self._is_allowed[states], row, -np.inf), axis=1)
        # A 0 may be the default of `Q.get(key, 0)`, and a NaN is a cell whose value is not known.
        is_in_row = are_close(value[:, np.newaxis], row).any(axis=1) | (value == 0) | np.isnan(row).any(axis=1)
        return np.asarray(is_in_row & ((value >= best) | are_close(value, best)))

    def is_highest(self, sign: int = 1) -> Flags:
        """Tell where the future is the highest value of an action that is allowed, or for −1 the lowest."""
        return self._is_best_in(sign * self.value, sign * self.row, self.updates.future_row)

    def is_picked_in(self, states: Ints) -> Flags:
        """Tell where the action that was read is a best one in these states, by the table that is updated."""
        row = self._row(self.updates.slot, states)
        return np.asarray(self.is_one_cell & self._is_best_in(row[np.arange(len(row)), self.column], row, states))

    def is_mean(self) -> Flags:
        return np.asarray(~self.is_one_cell & are_close(self.value, self.row.mean(axis=1)))

    def is_outside(self, lowest: Floats, slack: float) -> Flags:
        """Tell where the future is below these values, or above its whole row, by more than a share of them."""
        margin = slack * (abs(lowest) + abs(self.highest))
        return np.asarray((self.value < lowest - margin) | (self.value > self.highest + margin))


def _sarsa(rows: NextRows) -> Flags:
    """Tell where the future is `Q[s2, a2]`, for the action that was played next."""
    is_played = (rows.column == rows.next_action) | (rows.next_action == UNKNOWN)
    return np.asarray(rows.is_one_cell & is_played & (rows.updates.pick == 0) & rows.sees_next_actions)


def q_learning(rows: NextRows) -> Flags:
    """Tell where the future is `max(Q[s2])`."""
    # Expected SARSA may be written as a blend of the row's highest value and its mean.
    is_blend = (rows.updates.terms > 1) & ~rows.is_one_cell & (len(rows.run.layout.slots) == 1)
    is_best = np.where(rows.updates.pick < 0, False, rows.is_highest() | ((rows.updates.pick > 0) & ~is_blend))
    return np.asarray(~rows.reads_other_table & is_best)


def _explores_in_its_target(rows: NextRows) -> bool:
    """Tell whether a target is now and then a poor action's value, as in a SARSA with a tiny ε, unlike Q-learning."""
    is_poor = rows.is_one_cell & ~q_learning(rows) & (rows.value < rows.row.mean(axis=1))
    return bool((is_poor & ~rows.reads_other_table).sum() >= 3)


def _double_q(rows: NextRows) -> Flags:
    """Tell where the future is `Q2[s2, argmax(Q1[s2])]`."""
    return np.asarray(rows.reads_other_table & rows.is_picked_in(rows.updates.future_row))


def _clipped_double_q(rows: NextRows) -> Flags:
    """Tell where the future is `min(Q1[s2, best], Q2[s2, best])`."""
    return np.asarray(rows.is_one_cell & (rows.updates.pick < 0) & (len(rows.run.layout.slots) == 2))


def _number_of_best_action(rows: NextRows) -> Flags:
    """Tell where the future is `argmax(Q[s2])`."""
    numbers = np.array([key[0] if key and isinstance(key[0], int) else np.nan for key in rows.run.layout.columns])
    order = np.argsort(numbers)
    best = numbers[order][np.nan_to_num(rows.row[:, order], nan=-np.inf).argmax(axis=1)]
    return np.asarray(~rows.is_one_cell & are_close(rows.value, best))


def _no_mean_at_all(rows: NextRows) -> Flags:
    """Weights that do not add up to 1 give a value outside the row, at least where the row is nearly level."""
    is_weighed = not (rows.is_one_cell.any() or rows.updates.pick.any())
    is_outside = mostly(rows.is_outside(rows.lowest, 0.001), rows.values_differ, share=0.2)
    return np.full(len(rows.row), is_weighed and is_outside)


Target = Callable[[NextRows], Flags]  # it tells for each update whether its future is what this target would read

# Where several fit equally well, the first counts.
RULES: dict[str, Target] = {
    "sarsa": _sarsa,
    "q-learning": q_learning,
    "double-q": _double_q,
    "clipped-double-q": _clipped_double_q,
}
MISTAKES: dict[str, Target] = {
    "argmax-for-max": _number_of_best_action,
    "lowest-value": lambda rows: rows.is_highest(-1) & (not counts_costs(rows.run)),
    "sum-of-values": lambda rows: rows.is_mean() & (rows.updates.gamma > 1.001),
    "plain-mean": lambda rows: rows.is_mean() & rows.run.reads["pick"].any(),  # it is right for random play
    "weights-not-one": _no_mean_at_all,
    "same-action": lambda rows: rows.column == rows.updates.column,
    "fixed-action": lambda rows: rows.is_one_cell & (rows.column == rows.column[0]),
    "other-table-does-both": lambda rows: rows.reads_other_table & rows.is_highest(),
    "best-of-wrong-row": lambda rows: rows.is_picked_in(rows.updates.row),
}


# What a one-step rule is called when it has eligibility traces, and when it sums several rewards.
WITH_TRACES = {"sarsa": "sarsa-lambda", "q-learning": "q-lambda", "td0": "td-lambda"}
OVER_N_STEPS = {"sarsa": "n-step-sarsa", "td0": "n-step-td"}


def rules_that_fit(rows: NextRows) -> list[str]:
    """Return the rules that nearly all updates fit, the closest first."""
    if not rows.run.layout.has_actions:
        return ["q-learning" if (rows.updates.pick > 0).mean() > 0.5 else "td0"]  # `max(V[s2] for s2 in successors)`
    is_plain_read = rows.is_one_cell | (rows.updates.pick > 0)
    if rows.are_level and not is_plain_read.all():
        return []
    among = rows.values_differ if rows.tell_rules_apart else None
    fits = {rule: target(rows) for rule, target in RULES.items()}
    fitting = [rule for rule in RULES if mostly(fits[rule], among, NEARLY_ALL, min_cases=3)]
    if "q-learning" in fitting and _explores_in_its_target(rows):
        fitting.remove("q-learning")
    return sorted(fitting, key=lambda rule: -fits[rule].sum())  # with a small ε, SARSA and Q-learning seldom differ


def looser_rules_that_fit(rows: NextRows, is_replayed: bool) -> list[str]:
    """Return the rule of updates that fit none of `RULES` and `MISTAKES`. These tests would pass some mistakes too."""
    mean = rows.row.mean(axis=1)
    played = np.where(rows.run.was_played[rows.updates.future_row], rows.row, np.nan)
    is_some_mean = ~rows.is_one_cell & ~rows.is_outside(np.fmin(np.fmin.reduce(played, axis=1), mean), 1e-5)
    leans_to_the_best = mostly(~(rows.value < mean - 1e-5 * abs(rows.value)), rows.values_differ, share=0.7)
    if mostly(is_some_mean, rows.values_differ, NEARLY_ALL) and leans_to_the_best:
        return ["expected-sarsa"]
    if counts_costs(rows.run) and (rows.updates.pick < 0).all():
        return ["q-learning"]
    return ["sarsa"] if rows.is_one_cell.all() and (is_replayed or not rows.sees_next_actions) else []


def counts_costs(run: TrainingRun) -> bool:
    """Tell whether lower is better for this learner: it takes the lowest wherever it picks, in a world of its own."""
    picks = run.reads["pick"]
    sites = np.unique(run.reads["site"][picks < 0])
    return len(sites) > 1 and not (picks > 0).any() and not run.world.get("is_gymnasium")
