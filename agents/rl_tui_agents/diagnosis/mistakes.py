"""One update by a built-in rule, and by the usual slips of the pen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.q_learning import QLearning
from rl_tui_agents.algorithms.sarsa import Sarsa
from rl_tui_agents.basics import Floats
from rl_tui_agents.experience.steps import Transition

RULES: dict[str, type[QLearning | Sarsa]] = {"q-learning": QLearning, "sarsa": Sarsa}


class Case(NamedTuple):
    """A table and a step, and the table that a user's agent made of them."""

    before: Floats
    step: Transition
    alpha: float
    gamma: float
    after: Floats
    dtype: np.dtype[np.generic]  # of the agent's own table

    def expected(self, rule: str) -> Floats:
        agent = RULES[rule](self.before.copy())
        agent.learn(self.step, self.alpha, self.gamma)
        return agent.q

    def differs_from(self, table: Floats) -> list[tuple[int, int]]:
        """Rounding does not count, so any algebraically equal form agrees."""
        precision = 1e-5 if self.dtype == np.float32 else 1e-10
        scale = max(
            abs(self.step.reward), abs(self.before[self.step[:2]]), abs(self.before[self.step.next_state]).max()
        )
        cells = np.argwhere(~np.isclose(self.after, table, rtol=precision, atol=precision * scale))
        return [(state, action) for state, action in cells.tolist()]


class Slip(NamedTuple):
    """A known mistake, and the table that it would give."""

    name: str
    advice: str
    formula: str  # with the numbers
    table: Floats


def calculation(case: Case, future: float | None, form: str = "{q} + {a} × ({r} + {g} × {f} − {q})") -> str:
    numbers = {
        "q": case.before[case.step[:2]],
        "a": case.alpha,
        "r": case.step.reward,
        "g": case.gamma,
        "f": future or 0,
    }
    form = (
        form
        if future is not None
        else form.replace(" + {g} × {f}", "").replace(" − {g} × {f}", "").replace(" + {f}", "")
    )
    return form.format(**{name: f"({value:.6g})" if value < 0 else f"{value:.6g}" for name, value in numbers.items()})


def future_of(case: Case, rule: str, state: int | None = None) -> float:
    row = case.before[case.step.next_state if state is None else state]
    return float(row.max() if rule == "q-learning" else row[case.step.next_action])


def slips(case: Case, rule: str) -> Iterator[Slip]:
    """What each known mistake would have made of this case."""
    step = case.step
    a = case.alpha
    g = case.gamma
    q = case.before[step[:2]]
    r = step.reward
    row = case.before[step.next_state]

    def slip(name: str, advice: str, new: float, formula: str, cell: tuple[int, int] = step[:2]) -> Slip:
        table = case.before.copy()
        table[cell] = new
        return Slip(name, advice, formula, table)

    def looking_at(name: str, advice: str, value: float, ends: bool = step.terminated) -> Slip:
        return slip(name, advice, q + a * (r + g * value * (not ends) - q), calculation(case, None if ends else value))

    ahead = future_of(case, rule)
    f, shown = (0.0, None) if step.terminated else (ahead, ahead)
    if case.dtype.kind in "iub":
        yield slip(
            "an integer table",
            "It rounds every update. Make q with np.zeros, of floats.",
            np.trunc(q + a * (r + g * f - q)),
            f"int({calculation(case, shown)})",
        )
    yield looking_at(
        "bootstrapping through termination", "Nothing follows the end, so the target is r alone.", ahead, False
    )
    yield looking_at(
        "not bootstrapping on truncation",
        "A time-out does not end the world: only `terminated` drops the future.",
        ahead,
        step.terminated or step.truncated,
    )
    yield looking_at("terminated and truncated swapped", "Only `terminated` drops the future.", ahead, step.truncated)
    if rule == "sarsa":
        yield looking_at("max in SARSA", "That is Q-learning. SARSA reads q[next_state, next_action].", row.max())
    else:
        yield looking_at(
            "next_action in Q-learning", "That is SARSA. Q-learning reads the highest value.", row[step.next_action]
        )
        yield looking_at(
            "argmax for max", "The target needs the best value, not the best action's number.", row.argmax()
        )
    yield looking_at("s for s′", "The future is read in next_state.", future_of(case, rule, step.state))
    yield looking_at("a for a′", "The action just played is not the one to read in next_state.", row[step.action])
    for name, advice, new, form in (
        ("γ left out", "Multiply the future by gamma.", q + a * (r + f - q), "{q} + {a} × ({r} + {f} − {q})"),
        ("a wrong sign", "Add α times (target − old).", q - a * (r + g * f - q), "{q} − {a} × ({r} + {g} × {f} − {q})"),
        (
            "a wrong sign",
            "Subtract the old value from the target.",
            q + a * (r + g * f + q),
            "{q} + {a} × ({r} + {g} × {f} + {q})",
        ),
        (
            "a wrong sign",
            "Add the future to the reward.",
            q + a * (r - g * f - q),
            "{q} + {a} × ({r} − {g} × {f} − {q})",
        ),
        ("a wrong sign", "Add the reward.", q + a * (g * f - r - q), "{q} + {a} × (−{r} + {g} × {f} − {q})"),
        (
            "the old value not subtracted",
            "The error is target − old.",
            q + a * (r + g * f),
            "{q} + {a} × ({r} + {g} × {f})",
        ),
        ("= for +=", "Add the step to the old value.", a * (r + g * f - q), "{a} × ({r} + {g} × {f} − {q})"),
        ("α left out", "Move only alpha of the way to the target.", r + g * f, "{r} + {g} × {f}"),
        (
            "a misplaced bracket",
            "γ multiplies the future alone.",
            q + a * (r + g * (f - q)),
            "{q} + {a} × ({r} + {g} × ({f} − {q}))",
        ),
        ("no update", "Store the new value in self.q[state, action].", q, "{q}"),
    ):
        yield slip(name, advice, new, calculation(case, shown, form))


def likely_slip(cases: list[Case], rule: str) -> Slip | None:
    """The mistake that fits the first case, and with it the most of the others."""
    fits = np.array([[not case.differs_from(slip.table) for slip in slips(case, rule)] for case in cases])
    votes = fits.sum(axis=0) * fits[0]
    return list(slips(cases[0], rule))[votes.argmax()] if votes.any() else None
