"""Saving and resuming from the command line."""

import errno
import os

from rl_tui_agents.storage.saved_runs import load
from rl_tui_agents.user_code.agent_files import forget_files
from tests.helpers import write_agent
from tests.terminal import Terminal


def test_an_interrupted_training_carries_on_exactly(cli, tmp_path):
    path, endless = tmp_path / "run.rltui", ("--episodes", "1e9")
    with Terminal("train", *endless, "--save", str(path)) as terminal:
        terminal.wait_for("Training.*%", timeout=90)
        for _ in range(3):
            terminal.send("\x03")
            terminal.read(0.01)
        assert terminal.wait_for_exit() == 130
        assert b"Traceback" not in terminal.output
    run = load(path).timeline.run
    resumed = cli("train --json --resume", path, "--episodes", run.episodes + 50).json

    straight = type(run)(run.settings).train(run.episodes + 50)
    assert (resumed["steps"], resumed["q"]) == (straight.steps, straight.q.tolist())


def test_the_app_autosaves_on_exit_and_no_launch_destroys_another(cli, state_folder):
    with Terminal("--paused") as first:
        first.wait_for("New here.*lesson 1")
        first.send("n")
        first.wait_for(r"step 1[\s\S]*No reward yet")
        with Terminal("--paused", "--algo", "sarsa") as second:
            for terminal, keys in ((second, "n"), (first, "nn")):
                terminal.wait_for("PAUSED")
                terminal.send(keys + "q")
                assert terminal.wait_for_exit() == 0
    with Terminal("--paused") as idle:
        idle.wait_for("No step yet")
        idle.read(0.2)
        assert "lesson 1" not in idle.text  # only a first launch points to it
        idle.send("q")
        idle.wait_for_exit()
    assert sorted(load(path).timeline.end for path in state_folder.rglob("*.rltui")) == [1, 3]
    with Terminal("--resume") as terminal:
        terminal.wait_for("Q-learning.*PAUSED.*step 3")
        terminal.send("j1\r")
        terminal.wait_for("step 1 of 3")


def test_refusals(cli, tmp_path):
    cli("--resume").assert_refused("no autosave")
    cli("train --save", tmp_path / "nowhere" / "run").assert_refused("cannot save")
    cli("--break sometimes").assert_refused("a breakpoint is one of")
    assert cli("train --episodes 20 --save", tmp_path / "run").code == 0
    cli("train --gamma 0.5 --resume", tmp_path / "run").assert_refused("cannot change gamma")
    cli("train --episodes 5 --resume", tmp_path / "run").assert_refused("has done 20")


def test_a_failed_save_keeps_the_run_elsewhere(cli, tmp_path, monkeypatch):
    failures = [OSError(errno.ENOSPC, "No space left on device")]

    def sync(_):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(os, "fsync", sync)
    outcome = cli("train --episodes 20 --save", tmp_path / "run")
    assert outcome.code == 1
    assert "No space left on device; the run is in" in outcome.err
    assert cli("train --json --resume").json["episodes"] == 20


def test_train_gives_the_diagnosis(cli):
    assert "No reward has been seen yet" in cli("train --preset noisy-8x8 --json").json["warnings"][0]
    assert "! No reward" in cli("train --preset noisy-8x8").out


def test_no_input_is_overwritten(cli, tmp_path):
    (lake := tmp_path / "lake.csv").write_text("SFG")
    cli("train --map", lake, "--export", lake).assert_refused("would destroy")
    cli("train --save", lake).assert_refused("not a saved run")
    assert lake.read_text() == "SFG"


def test_resuming_takes_options_that_agree(cli, tmp_path):
    for options in ("--episodes 20", "--resume {} --map 4x4 --slippery --max-steps 100"):
        assert cli("train " + options.format(tmp_path / "run"), "--save", tmp_path / "run").code == 0


def test_a_failing_agent_is_saved_up_to_its_last_good_step(cli, tmp_path):
    agent = write_agent(tmp_path, ("pass", "self.n = getattr(self, 'n', 0) + 1; assert self.n < 300"))
    outcome = cli("train --initial-q 1 --episodes 100 --algo", agent, "--save", tmp_path / "run")
    assert outcome.code == 2
    assert "Saved at step 299" in outcome.err
    write_agent(tmp_path, ("self.gamma * ", ""))
    forget_files()
    assert "replay differs" in cli("train --algo", agent, "--resume", tmp_path / "run").err
