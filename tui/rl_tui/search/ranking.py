"""Putting the entries of the search in order, by how well they match what was typed."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

# An entry whose name or kind holds one of these phrases is also found by the others on its line.
_SYNONYMS = (
    ("alpha", "α", "learning rate", "step size", "lr"),
    ("gamma", "γ", "discount factor", "discount rate", "discount"),
    ("epsilon", "ε", "eps", "exploration rate", "exploring", "explore"),
    ("lambda", "λ", "eligibility trace"),
    ("td error", "δ", "delta", "temporal difference"),
    ("world", "environment", "env", "task"),
    ("lesson", "tutorial", "course", "demo"),
    ("autosave", "earlier runs", "file", "load", "resume"),
    ("large", "big"),
    ("error", "convergence", "residual"),
    ("95", "confidence interval", "margin"),
    ("algorithm", "algo", "method", "learner"),
    ("q-table", "qtable", "q table", "action values"),
    ("greedy", "exploit", "exploitation"),
    ("value iteration", "vi", "dynamic programming", "dp"),
    ("policy iteration", "pi", "dynamic programming", "dp"),
    ("planning", "value iteration", "policy iteration", "dynamic programming", "solve"),
    ("monte carlo", "mc"),
    ("reinforce", "policy gradient"),
    ("dqn", "deep q network", "neural network"),
    ("softmax", "boltzmann", "temperature"),
    ("ucb", "upper confidence bound"),
    ("terminated", "done", "terminal state"),
    ("slip", "slippery", "stochastic", "deterministic"),
    ("maximisation", "maximization", "overestimation"),
    ("quit", "exit", "close"),
    ("restart", "reset", "again"),
    ("undo", "recover", "restore"),
    ("back", "rewind", "previous"),
    ("jump", "go to", "goto", "seek"),
    ("pause", "stop", "continue"),
    ("faster", "slower", "speed", "flat out"),
    ("diagnose", "diagnosis", "why", "advice", "debug", "bug", "fault"),
    ("export", "write", "download"),
    ("curves", "chart", "plot", "graph"),
    ("theme", "dark", "light", "colours", "colors", "projector"),
    ("side by side", "versus", "vs"),
    ("invite", "sharing", "share", "join", "qr code"),
    ("settings", "options", "parameters", "hyperparameters", "config"),
)
_FILLERS = {"a", "an", "the", "is", "are", "what", "how", "do", "i", "to", "of", "my", "set", "change", "show", "open"}

# What a typed word is worth, by where it is found.
_IN_NAME = 4
_STARTS_NAME_WORD = 3
_IN_SYNONYMS = 2
_IN_DESCRIPTION = 1


def _words(text: str) -> list[str]:
    """Split a text into words and numbers, so that "lesson4" is "lesson 4", and "8x8" is "8×8"."""
    return re.findall(r"[^\W\d_]+\*?|\d+", text.casefold().replace("×", "x"))


@cache
def _spaced(text: str) -> str:
    """Return a text's words with a space on each side, so that `in` finds only whole words."""
    return f" {' '.join(_words(text))} "


@dataclass(frozen=True)
class Entry:
    """One thing that the search can find."""

    kind: str  # such as "command" or "lesson"
    name: str
    summary: str
    choose: Callable[[], object]
    detail: str = ""
    key: str = ""

    @cached_property
    def name_words(self) -> list[str]:
        return _words(self.name)

    @cached_property
    def synonyms(self) -> list[str]:
        """The other words that people use for this entry, and for its kind."""
        name = _spaced(f"{self.name} {self.kind}")
        groups = [group for group in _SYNONYMS if any(_spaced(phrase) in name for phrase in group)]
        return _words(" ".join([f"{self.kind}s", *(phrase for group in groups for phrase in group)]))

    @cached_property
    def described_words(self) -> list[str]:
        return _words(f"{self.summary} {self.detail}")


def _worth(word: str, entry: Entry) -> int:
    if word in entry.name_words:
        return _IN_NAME
    places = {_STARTS_NAME_WORD: entry.name_words, _IN_SYNONYMS: entry.synonyms, _IN_DESCRIPTION: entry.described_words}
    for worth, words in places.items():
        if any(each.startswith(word) for each in words):
            return worth
    return 0


def _ranked(entries: list[Entry], words: list[str]) -> list[Entry]:
    needed = [word for word in words if word not in _FILLERS] or words
    synonyms = {phrase for group in _SYNONYMS if " ".join(needed) in group for phrase in group}
    scored = []
    for entry in entries:
        worths = [_worth(word, entry) for word in needed]
        if all(worths):
            names = entry.name.split(", ")
            is_its_name = words in map(_words, [entry.name, *names])
            is_a_synonym = any(name.casefold() in synonyms for name in names)
            scored.append(((is_its_name, is_a_synonym, sum(worths)), entry))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [entry for _, entry in scored]


def best_matches(entries: list[Entry], typed: str) -> list[Entry]:
    """Return the entries that match every typed word, the best first. A misspelled word stands for the nearest one."""
    words = _words(typed)
    if not words:
        return [entry for entry in entries if entry.key == typed]
    if found := _ranked(entries, words):
        return found
    words = [word for word in words if not word.isdigit()] or words  # as in "gamma 0.5"
    known = sorted({word for entry in entries for word in (*entry.name_words, *entry.synonyms)})
    nearest = [difflib.get_close_matches(word, known, n=1, cutoff=0.75) or [word] for word in words]
    return _ranked(entries, [word for [word] in nearest])
