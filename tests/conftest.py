import pytest
from hypothesis import HealthCheck, settings

from rl_tui_agents.user_code.host import Host

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """No test touches the user's own saved runs."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setattr(Host, "echoes", False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    return tmp_path / "state" / "rl-tui"
