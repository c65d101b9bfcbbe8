"""An update is a mean of the old value and a target, and that target is the reward plus a discounted future."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags
from rl_tui_agents.scripts.algebra import FUTURE, OLD, REWARD, Form, are_close
from rl_tui_agents.scripts.checks.evidence import Evidence
from rl_tui_agents.scripts.code import Where
from rl_tui_agents.scripts.flaws import Flaw, figure, first, mostly
from rl_tui_agents.scripts.tracer import names
from rl_tui_agents.scripts.training import Training

_RULE = "old + α × (reward + γ × future − old)"


class Weights:
    """Of the updates that have a formula. Each check is given up at the first fault, which explains the rest."""

    def __init__(self, run: Training, has_traces: bool, is_healthy: bool | None) -> None:
        self.run = run
        self.form = form = run.form
        self.evidence = Evidence(run)
        self.has_traces = has_traces
        self.is_healthy = is_healthy
        self.is_known: Flags = np.asarray(np.isfinite(form.rows).all(axis=0) & form.rows[1:4].any(axis=0))
        self.is_ordinary = self.is_known & ~run.terminated & ~run.has_ended & ~run.truncated & ~run.is_last

    def check(self) -> Iterator[Flaw]:
        checks = (
            self._step_size,
            self._reward,
            self._old_value,
            self._future,
            self._extras,
            self._unused,
            self._reward_given,
        )
        for check in checks if self.is_known.any() else ():
            for flaw in check():
                yield flaw
                if flaw.is_fault:
                    return

    def _step_size(self) -> Iterator[Flaw]:
        alpha = self.evidence.parameter(first(self.is_known), "alpha")
        if (
            alpha
            and not self.has_traces
            and (not 0 <= alpha[0] <= 1 or not (alpha[0] or self.form.alpha[self.is_known].any()))
        ):
            effect = (
                "nothing is ever learned"
                if not alpha[0]
                else "each update overshoots its target"
                if alpha[0] > 0
                else "each update moves away from its target"
            )
            yield Flaw(
                alpha[1],
                f"The step size α is {figure(alpha[0])}, so {effect}. It must be above 0 and at most 1.",
                first(self.is_known) + 1,
            )

    def _reward(self) -> Iterator[Flaw]:
        run = self.run
        is_paid = self.is_known & (run.reward != 0) & ~np.isnan(run.reward)
        is_lost = is_paid & (self.form.alpha == 0)
        if is_lost.any() and any(
            is_lost[is_paid & kind].all() for kind in (run.terminated, ~run.terminated) if (is_paid & kind).any()
        ):
            if (self.form.weight(OLD) != 1)[is_lost].any() or self.form.weight(FUTURE)[is_lost].any():
                step = first(is_lost)
                message = (
                    f"The reward is left out. {run.story(step)} and got {figure(run.reward[step])}. "
                    f"{self.evidence.sum(step)}. The rule is {_RULE}."
                )
                yield Flaw(
                    self.evidence.deepest(step, lambda formula, form: "target" in formula["name"].lower()),
                    message,
                    step + 1,
                )
        elif (is_negative := self.is_known & (self.form.alpha < 0)).any():
            step = self.evidence.telling(is_negative)
            message = (
                f"A sign is wrong, so a reward makes the value fall. {self.evidence.sum(step)}. The rule is {_RULE}."
            )
            is_cost = mostly(self.form.weight(OLD) - self.form.alpha == 1, self.is_known) and self.is_healthy is None
            yield Flaw(self.evidence.deepest(step, lambda _, form: form.alpha[0] < 0), message, step + 1, not is_cost)

    def _old_value(self) -> Iterator[Flaw]:
        form = self.form
        total = form.weight(OLD) + form.alpha
        is_wrong = self.is_known & (form.alpha != 0) & ~are_close(total, 1)
        if not (is_wrong.any() and (self.run.old != 0)[self.is_known].any()):
            return
        step = self.evidence.telling(is_wrong)
        weight = form.weight(OLD)[step]
        if are_close(weight, 1) and self.evidence.other_reads(step) > 1:
            title = "The old value is not subtracted: another value stands in its place"
        elif are_close(weight, 1):
            title = "The old value is not subtracted, so the values only pile up"
        elif are_close(weight, 2 - form.alpha[step]):
            title = "The new value is added to the old one, with += where = is meant"
        elif weight > 1:
            title = "The old value is added where it should be subtracted"
        elif are_close(weight, -form.alpha[step]):
            title = "The correction replaces the old value, and is not added to it"
        else:
            title = "The update is not a mean of the old value and the target, as if a bracket were misplaced"
        message = (
            f"{title}. {self.evidence.sum(step)}. The weights of the old value and of the reward must add up to "
            "1, as in "
            f"{_RULE}."
        )

        def is_wrong_here(formula: Where, inner: Form) -> object:
            old = inner.weight(OLD)[0]
            if not old:
                return inner.alpha[0] and names.ERROR.match(formula["name"]) and are_close(weight, 1)
            return inner.alpha[0] and not (are_close(old, -inner.alpha[0]) or are_close(old + inner.alpha[0], 1))

        yield Flaw(self.evidence.deepest(step, is_wrong_here), message, step + 1)

    def _future(self) -> Iterator[Flaw]:
        gamma = self.form.gamma
        ordinary = self.is_ordinary & (self.form.alpha != 0)
        if not ordinary.any():
            return
        given = self.evidence.parameter(first(ordinary), "gamma")
        if (is_wrong := ordinary & ((gamma < 0) | (gamma > 1 + 1e-6))).any():
            step = self.evidence.telling(is_wrong)
            effect = (
                "The future is subtracted"
                if gamma[step] < 0
                else "The future counts for more than the present, so the values grow without end"
            )
            message = (
                f"{effect}: γ comes to {figure(gamma[step])}, and must lie between 0 and 1. "
                f"{self.evidence.sum(step)}. The "
                f"rule is {_RULE}."
            )
            is_its_value = given and not 0 <= given[0] <= 1
            yield Flaw(
                given[1]
                if given and is_its_value
                else self.evidence.deepest(step, lambda _, form: form.gamma[0] < 0 or form.gamma[0] > 1 + 1e-6),
                message,
                step + 1,
            )
        elif not gamma[ordinary].any():
            step = self.evidence.telling(ordinary)
            ends = self.is_known & self.run.terminated & (self.form.weight(FUTURE) != 0)
            at_the_end = ends.any()
            cause = (
                "It does so only when the episode is over, so that test is the wrong way round."
                if at_the_end
                else f"The rule is {_RULE}."
            )
            message = (
                "The update does not look ahead, so no reward can travel back to earlier states. "
                f"{self.evidence.sum(step)}. "
                f"{cause}"
            )
            is_its_value = bool(given and not given[0])
            yield Flaw(
                given[1] if given and is_its_value else self.evidence.test_of(first(ends) if at_the_end else step),
                message,
                step + 1,
                not (is_its_value and self.is_healthy),
            )

    def _extras(self) -> Iterator[Flaw]:
        form = self.form
        scale = abs(form.rows[4:]).max(axis=0) + abs(form.value)
        has_rest = self.is_known & (abs(form.rest) > 1e-6 * scale) & (form.alpha != 0)
        if not has_rest.any():
            return
        step = self.evidence.telling(has_rest)
        extra = form.rest[step] / form.alpha[step]
        is_parameter = any(
            given and are_close(abs(extra), given[0])
            for given in (self.evidence.parameter(step, hint) for hint in ("alpha", "gamma"))
        )
        place = self.evidence.deepest(step, lambda _, inner: inner.rows[1:4].any() and abs(inner.rest[0]) > 1e-9)
        if is_parameter:
            yield Flaw(
                place,
                f"α or γ is added where it should multiply. {self.evidence.sum(step)}. The rule is {_RULE}.",
                step + 1,
            )
        else:
            yield Flaw(
                place,
                f"The target holds {figure(extra)} besides the reward and the future. {self.evidence.sum(step)}.",
                step + 1,
                is_fault=False,
            )

    def _unused(self) -> Iterator[Flaw]:
        if not self.is_ordinary.any():
            return
        step = self.evidence.telling(self.is_ordinary)
        alpha, gamma = (self.evidence.parameter(step, hint) for hint in ("alpha", "gamma"))
        found = (self.form.alpha[step], self.form.gamma[step])
        if alpha and gamma and alpha[0] != gamma[0] and are_close(found, (gamma[0], alpha[0])).all():
            message = f"α and γ have changed places. {self.evidence.sum(step)}. The rule is {_RULE}."
            yield Flaw(self.run.trace.place(self.run.site_of_update(step)), message, step + 1)
        for name, kind, given, value in (("α", names.ALPHA, alpha, found[0]), ("γ", names.GAMMA, gamma, found[1])):
            if not given and are_close(value, 1) and (unused := self.evidence.set_but_unused(kind)):
                in_target = self.evidence.deepest(step, lambda _, form: form.alpha[0] and form.weight(FUTURE)[0])
                place = in_target if name == "γ" else self.run.trace.place(self.run.site_of_update(step))
                yield Flaw(
                    place,
                    (
                        f"{name} is left out: `{unused}` is set, but never used. {self.evidence.sum(step)}. The rule "
                        f"is {_RULE}."
                    ),
                    step + 1,
                )

    def _reward_given(self) -> Iterator[Flaw]:
        run = self.run
        given = self.form.given(REWARD)
        differs = self.is_known & ~np.isnan(given) & ~np.isnan(run.reward) & ~are_close(given, run.reward)
        if not differs.any():
            return
        step = first(differs)
        found = (
            f"At step {step + 1:,} the world paid {figure(run.reward[step])}, and the update used "
            f"{figure(given[step])}."
        )
        known = self.is_known & ~np.isnan(given)
        totals = np.cumsum(run.reward)
        so_far = totals - (totals - run.reward)[np.flatnonzero(np.diff(run.episode, prepend=-1))][run.episode]
        mix_ups = {
            "the sum of the episode's rewards so far": so_far,
            "the reward of the step before": np.append(given[0], run.reward[:-1]),
            "whether the episode is over": run.terminated | run.truncated,
        }
        for what, values in mix_ups.items():
            if (
                mostly(are_close(given, values) | (run.is_first & ("before" in what)), known, share=1)
                and differs.sum() >= 3
                and not ("over" in what and self.is_healthy)
            ):
                place = (
                    run.trace.place(run.site_of_step(step))
                    if "over" in what
                    else self.evidence.deepest(step, lambda _, form: form.alpha[0])
                )
                yield Flaw(
                    place,
                    f"The wrong reward is used. {found} That is {what}. Use the reward of this step alone.",
                    step + 1,
                )
                return
        yield Flaw(
            run.trace.place(run.site_of_update(step)),
            f"It learns from rewards of its own. {found}",
            step + 1,
            is_fault=False,
        )
