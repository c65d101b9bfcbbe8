import re
from pathlib import Path

import pytest

from rl_tui_agents import configure


def test_the_classic_preset(cli):
    result = cli("train --preset classic-4x4 --eval-episodes 1000 --json").json
    assert (result["policy"], result["sampled_success_rate"]) == ("←↑↑↑←←←←↑↓←←←→↓←", 0.734)
    assert (result["steps"], result["episodes"], result["q"][0][0]) == (439_021, 20_000, 0.5935330951119637)
    for key in ("success_rate", "optimal_success_rate", "expected_return"):
        assert result[key] == pytest.approx(0.740165, abs=1e-6)
    assert result["train_seconds"] > 0
    assert result["warnings"] == []


def test_the_summary_draws_the_policy(cli):
    out = cli("train --eval-episodes 1000").out
    assert re.search(r"←  ↑  ↑  ↑ .*\n  ←  H  [←→]  H .*\n  ↑  ↓  ←  H .*\n  H  →  ↓  G", out)
    assert re.search(r"Success +74\.0%.*✓ optimal", out)
    assert "over 1,000 greedy episodes" in out


def test_options_override_a_preset(cli):
    settings = cli("train --preset noisy-8x8 --episodes 3 --no-slippery --algo SARSA --json").json["settings"]
    assert [settings[name] for name in ("episodes", "slippery", "algo", "alpha")] == [3, False, "sarsa", "0.628"]


def test_settings_spell_the_options_that_give_them(cli):
    settings = configure("noisy-8x8", slippery=False, initial_q=-0.25, episodes=2)
    assert cli(f"train --json {settings.as_options()}").json["settings"] == settings.as_dict()


def test_solve(cli):
    result = cli("solve --map 8x8 --json").json
    assert (result["start_value"], result["success_rate"]) == pytest.approx((0.414640, 0.862955), abs=1e-6)
    assert (len(result["v"]), len(result["q"]), len(result["policy"])) == (64, 64, 64)
    assert re.search(r"0\.068891\n.*73\.0% within 100 steps", cli("solve --gamma 0.9").out)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--epsilon 2", "epsilon must be between 0 and 1, not 2"),
        ("--epsilon nan", "epsilon must be a number, linear:"),
        ("--epsilon linear:1", "linear:START:END"),
        ("--epsilon linear:1:x", "not 'x'"),
        ("--epsilon exponential:1:0", "above 0"),
        ("--epsilon linear:1:0:80", "share"),
        ("--epsilon glie:1:0", "halve"),
        ("--gamma -1", "gamma must be between 0 and 1, not -1"),
        ("--gamma NaN", "gamma must be a finite number"),
        ("--gamma 0,9", "not '0,9'"),
        ("--alpha 0", "alpha must be above 0"),
        ("--alpha inf", "alpha must be"),
        ("--algo qlearn", "q-learning, sarsa"),
        ("--preset nope", "classic-4x4"),
        ("--episodes 0", "episodes must be a whole number from 1"),
        ("--episodes 2.5", "whole number"),
        ("--seed -1", "seed"),
        ("--initial-q 1e300", "initial-q"),
        ("--nonsense", "--nonsense"),
    ],
)
def test_bad_options_get_one_line(cli, options, cause):
    cli(options).assert_refused(cause)
    cli(f"train {options}").assert_refused(cause)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--speed 0", "speed must be auto, max"),
        ("train --eval-episodes 0", "--eval-episodes"),
        ("solve --gamma 2", "gamma"),
        ("trian", "trian"),
        ("--seed 3 train", "put options after it"),
    ],
)
def test_other_mistakes(cli, line, cause):
    cli(line).assert_refused(cause)


def test_the_examples_of_the_python_api_run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", code)
