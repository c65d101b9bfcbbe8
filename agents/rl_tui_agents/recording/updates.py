"""What each closely watched update was made of.

However it is spelled, a right update is  (1 − α) · old + α · reward + α γ · future.  The tracer gives the weight of
each value that came from the table. So α, γ and the reward that was used can be read off.
"""

from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints, RecordArray
from rl_tui_agents.recording.played_steps import Experience
from rl_tui_agents.tracer.log import UNKNOWN


def are_close(first: Any, second: Any) -> Flags:
    """Tell whether numbers are equal, loosely enough for a table of 32-bit floats."""
    return np.asarray(np.isclose(first, second, rtol=2e-5, atol=1e-30))


class Updates(NamedTuple):
    """Some closely watched updates. Each array has an entry for each of them."""

    write: Ints  # its place among the writes
    step: Ints  # the last before it
    site: Ints
    made_at: Ints  # the site that worked out its value
    slot: Ints  # which of a run's tables it wrote
    row: Ints  # its state
    column: Ints  # its action
    old: Floats
    new: Floats  # as it was stored
    value: Floats  # as it was worked out
    reads_old: Flags
    old_weight: Floats
    rest: Floats  # all that does not come from the table
    has_addend: Flags  # something that is not from the table was added, as a reward is
    sample: Floats  # where the value is a sum or a mean: the last number that went into it
    pick: Ints  # 1 if it rests on the highest of several values, and −1 if on the lowest
    terms: Ints  # the number of other values from the table
    stray_weight: Floats  # of those that are no part of the future
    stray_at: Ints  # the site at which one of those was read
    future_weight: Floats
    future: Floats
    future_slot: Ints
    future_row: Ints
    future_column: Ints  # UNKNOWN unless the future is a single cell
    future_write: Ints  # the number of writes before it was read
    picked_at: Ints  # the site at which the future was read, or picked from among others
    named_at: Ints  # the outermost call that did no more than fetch it
    added_at: Ints  # where it was first added to something

    @property
    def size(self) -> int:
        return len(self.write)

    def where(self, chosen: Any) -> "Updates":
        return Updates(*(column[chosen] for column in self))

    @property
    def alpha(self) -> Floats:
        return 1 - self.old_weight

    @property
    def gamma(self) -> Floats:
        return self.future_weight / self.alpha

    @property
    def reward(self) -> Floats:
        return self.rest / self.alpha

    @property
    def looks_ahead(self) -> Flags:
        """Tell where the future counts. With a γ or an α of 0, it is read all the same."""
        return np.asarray(self.future_weight != 0 if self.future_weight.any() else self.terms > 0)

    def uses(self, reward: Any) -> Flags:
        """Tell where the update went by this reward. `rest` is a small difference of large numbers."""
        noise = 1e-6 * (abs(self.value) + abs(self.old))
        return np.asarray(abs(self.rest - self.alpha * reward) <= 2e-5 * abs(self.rest) + noise)


def updates_of(played: Experience) -> Updates:
    """Return the closely watched updates among some steps. A *term* is one value of the table that went into one."""
    excerpt = played.excerpt
    rows = excerpt.rows("updates")
    rows = rows[np.isin(rows["tick"], excerpt.writes["tick"])]
    write = np.searchsorted(excerpt.writes["tick"], rows["tick"])
    writes = excerpt.writes[write]
    terms = excerpt.rows("terms")
    terms = terms[np.isin(terms["tick"], rows["tick"]) & np.isin(terms["table"], excerpt.tables)]
    update = np.searchsorted(rows["tick"], terms["tick"])  # that each term belongs to
    weight = terms["weight"]
    is_cell = terms["is_cell"] > 0
    slot, row, column = played.layout.cells(terms["table"], terms["key"], is_cell)
    is_old = _is_old_value(played, terms, writes[update])

    def total(amounts: Any) -> Floats:  # over the terms of each update
        return np.asarray(np.bincount(update, amounts, minlength=len(rows)), float)

    main_term = _main_terms(terms, update, is_old, len(rows))

    def of_main_term(values: Any) -> Ints:
        return np.asarray(np.append(values, UNKNOWN)[main_term], np.int64)

    # The future is the terms from the main term's state, as in Expected SARSA, without any that is subtracted from it.
    is_future = ~is_old & (row == of_main_term(row)[update]) & ((weight >= 0) | (weight[main_term[update]] <= 0))
    # One cell beside a whole row is an old value from the wrong state, as in `Q[s2, a] + α * max(Q[s2])`.
    is_future &= ~(is_cell & (total(is_future & is_cell) == 1)[update] & (total(is_future & ~is_cell) > 0)[update])
    future_weight = total(weight * is_future)
    is_stray = ~is_old & ~is_future
    stray_at = np.full(len(rows), UNKNOWN)
    stray_at[update[is_stray]] = terms["named_at"][is_stray]
    main_value = np.append(terms["value"], np.nan)[main_term]
    future = np.where(future_weight != 0, total(weight * terms["value"] * is_future) / future_weight, main_value)
    found = Updates(
        write=write,
        step=excerpt.step_of_write[write],
        site=writes["site"].astype(np.int64),
        made_at=rows["made_at"].astype(np.int64),
        slot=played.write_slot[write],
        row=played.write_row[write],
        column=played.write_column[write],
        old=np.nan_to_num(writes["old"]),
        new=writes["new"],
        value=rows["value"],
        reads_old=total(is_old) > 0,
        old_weight=total(weight * is_old),
        rest=rows["value"] - total(weight * terms["value"]),
        has_addend=rows["has_addend"] > 0,
        sample=rows["sample"],
        pick=rows["pick"].astype(np.int64),
        terms=total(~is_old).astype(np.int64),
        stray_weight=total(weight * is_stray),
        stray_at=stray_at,
        future_weight=future_weight,
        future=future,
        future_slot=of_main_term(slot),
        future_row=of_main_term(row),
        future_column=np.where(total(is_future) == 1, of_main_term(column), UNKNOWN),
        future_write=of_main_term(np.searchsorted(excerpt.writes["tick"], terms["read_tick"])),
        picked_at=of_main_term(terms["picked_at"]),
        named_at=of_main_term(terms["named_at"]),
        added_at=of_main_term(terms["added_at"]),
    )
    finite = found.where(np.isfinite(found.value) & np.isfinite(found.rest))
    return _with_endings_as_rewards(played, _with_halves_joined(finite))


def _main_terms(terms: RecordArray, update: Ints, is_old: Flags, updates: int) -> Ints:
    """Return each update's *main term*: a row such as `max(Q[s2])`, or else the weightiest cell but the old value."""
    order = np.lexsort((terms["weight"], terms["is_cell"] == 0, ~is_old, update))
    main_term = np.full(updates, UNKNOWN)
    main_term[update[order]] = np.where(is_old[order], UNKNOWN, order)  # it sorts last, so it is the one that stays
    return main_term


def _is_old_value(played: Experience, terms: RecordArray, writes: RecordArray) -> Flags:
    """Tell which terms are the old value of their write.

    Where a step stays in place, the future is read from that same cell. The place in the text tells the two apart.
    """
    is_same_cell = (terms["is_cell"] > 0) & (terms["key"] == writes["cell"]) & (terms["table"] == writes["table"])
    is_added = terms["weight"] > 0
    future_sites = terms["named_at"][is_added & ~is_same_cell]
    if not len(future_sites) and (played.state != UNKNOWN).any():  # as in `V[s] += α * (r + γ * V[s] - V[s])`
        added = terms[is_added]
        future_sites = added["named_at"][1:][np.diff(added["tick"]) == 0]  # the second that an update adds
    return np.asarray(is_same_cell & ~(is_added & np.isin(terms["named_at"], future_sites)))


def _with_endings_as_rewards(played: Experience, updates: Updates) -> Updates:
    """Return the updates with the last reward as a reward, where a script has `V[goal] = 1` and adds none."""
    reward = played.reward[updates.step]
    is_in_table = played.terminated[updates.step] & (reward != 0) & (updates.future == reward) & updates.uses(0)
    return updates._replace(
        rest=np.where(is_in_table, updates.alpha * reward, updates.rest),
        has_addend=updates.has_addend | is_in_table,
        future_weight=np.where(is_in_table, 0, updates.future_weight),
        terms=np.where(is_in_table, 0, updates.terms),
    )


def _with_halves_joined(updates: Updates) -> Updates:
    """Return the updates with those that take two statements made into one, as in `Q *= 1 − α` and `Q += …`."""
    first = updates.where(slice(None, -1))
    second = updates.where(slice(1, None))
    is_same_cell = (first.slot == second.slot) & (first.row == second.row) & (first.column == second.column)
    follows = is_same_cell & (second.write == first.write + 1) & (first.step == second.step)
    one_looks_ahead = (first.terms == 0) != (second.terms == 0)
    is_pair = follows & (first.site != second.site) & second.reads_old & one_looks_ahead
    if is_pair.sum() < max(1, updates.size / 4):  # fewer than half of the writes are in pairs, so it is chance
        return updates
    first = first.where(is_pair)
    second = second.where(is_pair)
    joined = Updates(*(np.where(first.terms > 0, one, other) for one, other in zip(first, second, strict=True)))
    return joined._replace(
        write=first.write,
        old=first.old,
        new=second.new,
        value=second.value,
        old_weight=first.old_weight * second.old_weight,
        rest=first.rest * second.old_weight + second.rest,
        future_weight=first.future_weight * second.old_weight + second.future_weight,
    )
