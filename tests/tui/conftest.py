import pytest


@pytest.fixture(autouse=True)
def fewer_sweeps(monkeypatch):
    """Values that never settle would keep a thread of the planning view busy for seconds, even after its test."""
    monkeypatch.setattr("rl_tui_agents.planning.bellman.MOST_SWEEPS", 10_000)


@pytest.fixture(autouse=True)
def no_remedies(monkeypatch):
    """The diagnosis of a short run would spend seconds on trials of other settings."""
    monkeypatch.setattr("rl_tui_agents.diagnosis.remedies.Trials.train", lambda trials, changes, seed: None)
