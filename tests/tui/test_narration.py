"""One step, in words."""

from unittest.mock import Mock

import pytest

from rl_tui.panels.narration import narrate
from rl_tui_agents import configure
from rl_tui_agents.experience.steps import NO_ACTION, Step, Transition


@pytest.mark.parametrize(
    ("name", "words"),
    [("x=1", "In x=1 it chose wait, stayed in x=1,"), ("kitchen", "In s = kitchen it chose wait, stayed in s,")],
)
def test_a_letter_stands_only_for_a_name_that_it_was_given_to(tmp_path, name, words):
    path = tmp_path / "w.toml"
    path.write_text(f'[states."{name}"]\nwait = {{ to = "{name}" }}\ngo = {{ to = "B", reward = 1 }}\n[states.B]\n')
    step = Step(1, 1, Transition(0, 0, 0.0, 0, NO_ACTION, False, False), events=0)
    assert "".join(text for text, _ in narrate(step, "", configure(env=path).world, Mock())).startswith(words)
