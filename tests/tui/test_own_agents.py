"""A user's agent in `train`, in the debugger and on screen."""

import re
from itertools import pairwise

import pytest

from rl_tui.session.commands import parameters, travelling
from rl_tui.session.session import Session
from rl_tui_agents import InputError
from rl_tui_agents.storage.saved_runs import load, save
from tests.helpers import fingerprint, make_run, make_session, write_agent
from tests.terminal import Terminal
from tests.tui.pilots import running

KEEPS_COUNT = (
    ("self.gamma, self.rng = gamma, rng", "self.gamma, self.rng, self.seen, self.draw = gamma, rng, [], rng.random"),
    ("self.rng.random()", "self.draw()"),
    ("pass", "self.seen.append(state); self.q[15, 0] = len(self.seen)"),
)


def test_it_learns_in_train_and_its_prints_stay_out_of_the_json(cli, tmp_path):
    path = write_agent(
        tmp_path,
        ("pass", "reward and print('won')"),
        ("import numpy", "import sys; sys.stdout.write('hi'); import numpy"),
    )
    outcome = cli("train --json --no-slippery --episodes 1500 --algo", path)
    assert outcome.json["success_rate"] == 1
    assert outcome.json["q"][0][1] == pytest.approx(0.99**5, abs=0.03)
    assert "won" in outcome.err


def test_next_action_is_the_one_played_next(tmp_path):
    run = make_run(algo=write_agent(tmp_path, ("pass", "print(action, next_action, terminated or truncated)")))
    run.advance(150)
    calls = [line.split() for _, line in run.users_agent.output]
    assert all(call[1] in "0123" for call in calls)
    assert all(first[1] == second[0] for first, second in pairwise(calls) if first[2] == "False")


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ([("pass", "1 / 0")], "mine.py, line 18: ZeroDivisionError: division by zero; in learn(state=0, action="),
        ([("pass", "raise SystemExit")], "line 18: SystemExit"),
        ([("pass", "oops(")], "line 18: SyntaxError"),
        (
            [("next_action, ", "")],
            "line 15: the signature must be learn(self, state, action, reward, next_state, next_action",
        ),
        ([("terminated, truncated", "truncated, terminated")], "the signature must be learn"),
        ([("def act", "def choose")], "needs a method act(self, state, epsilon)"),
        ([("class Mine:", "class Other:\n    act = learn = 1\nclass Mine:")], "it has Mine and Other"),
        ([("(n_states, n_actions))", "(n_actions, n_states))")], "shape (16, 4), states × actions, not (4, 16)"),
        ([("self.q = ", "self.table = ")], "no attribute 'q'"),
        ([("np.zeros((n_states, n_actions))", "[[0.0] * n_actions] * n_states")], "one and the same list"),
        ([("self.q = ", "Mine.q = ")], "q belongs to the class"),
        ([("self.rng.integers(4)", "4")], "returned 4, and an action is an integer from 0 to 3"),
        ([("return self.rng.integers(4)", "return None")], "returned None"),
        ([("pass", "self.q[3, 1] = np.nan")], "q[3, 1] is NaN after learn(state=0"),
    ],
)
def test_faults_are_named(cli, tmp_path, edits, cause):
    cli("train --algo", write_agent(tmp_path, *edits)).assert_refused(cause)


@pytest.mark.parametrize("uncopyable", ["None", "open(__file__)", "(n for n in range(3))"])
def test_rewinding_restores_all_of_its_state(tmp_path, uncopyable):
    path = write_agent(tmp_path, *KEEPS_COUNT, ("self.q = ", f"self.odd = {uncopyable}; self.q = "))
    session, straight = make_session(algo=path, initial_q=1), make_run(algo=path, initial_q=1)
    session.timeline.advance(900)
    travelling.jump_to_step(session, 600)
    straight.advance(600)
    assert session.run.q[15, 0] == 600
    assert fingerprint(session.run) == fingerprint(straight)
    assert session.notice == ""


def test_a_saved_run_replays_but_only_a_named_file_runs(cli, tmp_path):
    path = write_agent(tmp_path, *KEEPS_COUNT)
    session = make_session(algo=path, episodes=400)
    session.timeline.advance(200)
    parameters.adjust(session, "epsilon", -1)
    session.timeline.advance(1300)
    save(session.workspace, tmp_path / "run")
    with pytest.raises(InputError, match="would run Python code"):
        load(tmp_path / "run")
    cli("train --resume", tmp_path / "run").assert_refused(f"--trust {path}")

    opened = Session(load(tmp_path / "run", [path]))
    travelling.catch_up(opened)
    while opened.journey:
        opened.tick(0.1, 500)
    assert fingerprint(opened.run) == fingerprint(session.run)
    session.timeline.advance(10**6, 400)
    assert cli("train --json --algo", path, "--resume", tmp_path / "run").json["q"] == session.run.q.tolist()


async def test_an_exception_then_a_fixed_file(tmp_path):
    path = write_agent(tmp_path, ("pass", "print('[red]at', state); assert state != 8, '[/oops]'"))
    async with running(algo=path, slippery=False, initial_q=1) as app:
        await app.press("down", "down")
        assert re.search(r"Q\(4,↓\) was is now[\s\S]*1.000 +0.995", app.text)
        assert "2 [red]at 4" in app.text
        await app.press("down")
        await app.wait_for(
            r"mine.py, line 18: AssertionError: \[/oops\][\s\S]*learn\(state=8[\s\S]*printed: \[red\]at 8"
        )
        await app.press("escape")
        assert "step 2" in app.text

        write_agent(tmp_path, ("pass", "oops("))
        await app.press("ctrl+r")
        await app.wait_for("SyntaxError")
        write_agent(tmp_path, ("self.q = ", "self.table = "))
        await app.press("ctrl+r")
        await app.wait_for("no attribute 'q'")
        await app.press("escape", "d")
        await app.wait_for("Diagnosis")
        write_agent(tmp_path, ("self.gamma * future", "0.5 * future"))
        await app.press("escape", "ctrl+r")
        await app.wait_for("Replayed to step 2")
        assert app.frame.agents[0].world.q[4, 1] == pytest.approx(0.75)
        await app.press("n", "a", "/mine.py")
        assert re.search("mine.py.*step 3", app.text)


async def test_the_comparison_is_a_breakpoint(tmp_path):
    path = write_agent(tmp_path, ("0 if terminated else ", ""))
    async with running(algo=path, speed=1000, initial_q=1) as app:
        await app.press("x", "up", "up", "enter", "escape", "space")
        await app.wait_for("update is not Q-learning's")
        assert (app.frame.title.episodes, app.frame.update.step.transition.terminated) == (1, True)


async def test_its_own_randomness_is_noticed(tmp_path):
    async with running(algo=write_agent(tmp_path, ("self.rng.", "np.random.default_rng()."))) as app:
        await app.press("n")
        await app.wait_for("randomness other than its rng")


KEEPS_A_LOG = (
    ("self.q = ", "self.log = open('log.txt', 'w', buffering=1); self.q = "),
    ("pass", "print(state, file=self.log); open('more.txt', 'a').write('step\\n')"),
    ("    def act", "    def __del__(self):\n        self.log.close()\n\n    def act"),
)


async def test_an_agents_log_has_one_line_for_each_step(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with running(algo=write_agent(tmp_path, *KEEPS_A_LOG), initial_q=1) as app:
        await app.press("j", *"900", "enter", "b", "i", "i", "B", "/latest step", "n", "d", "escape")
        await app.press("/settings", "escape", "/export table", "escape", "s")
        await app.enter("run")
        await app.wait_for("Saved as")
    for name in ("log.txt", "more.txt"):
        assert len((tmp_path / name).read_text().splitlines()) == 901


def test_training_and_resuming_leave_the_log_whole(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_agent(tmp_path, *KEEPS_A_LOG)
    for options in ("--episodes 20", "--episodes 30 --resume run"):
        steps = cli(f"train --json --save run {options} --algo", path).json["steps"]
        assert len((tmp_path / "log.txt").read_text().splitlines()) == steps
    assert cli("check --as q-learning", path).code == 0
    for name in ("log.txt", "more.txt"):  # one is written anew each time, and the other is appended to
        assert len((tmp_path / name).read_text().splitlines()) == steps


def test_going_back_leaves_a_checkpoint_file_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writes = "open('new', 'w').write(str(self.q.sum())); __import__('os').replace('new', 'sum.txt')"
    session = make_session(algo=write_agent(tmp_path, ("pass", writes)), initial_q=1)
    session.timeline.advance(300)
    latest = str(session.run.q.sum())
    travelling.jump_to_step(session, 200)
    assert (session.run.steps, (tmp_path / "sum.txt").read_text()) == (200, latest)


def test_it_stops_at_a_breakpoint_and_quitting_flushes_an_agents_log(tmp_path):
    path = write_agent(tmp_path, ("self.q = ", "self.log = open('log', 'w'); self.q = "), KEEPS_A_LOG[1])
    with Terminal("--algo", path, "--speed", "max", "--break", "step=600", cwd=tmp_path) as terminal:
        terminal.wait_for(r"PAUSED.*step 600[\s\S]*Breakpoint: step 600 is taken")
        terminal.send("q")
        terminal.wait_for_exit()
    assert len((tmp_path / "log").read_text().splitlines()) == 600


def test_a_hang_can_be_stopped_and_does_not_prevent_quitting(tmp_path):
    for name in ("busy", "asleep"):
        (tmp_path / name).mkdir()
    busy = write_agent(tmp_path / "busy", ("pass", "while state == 4: __import__('time').sleep(0.01)"))
    asleep = write_agent(tmp_path / "asleep", ("pass", "__import__('time').sleep(1000)"))
    with (
        Terminal("--algo", busy, "--no-slippery", "--speed", "100") as terminal,
        Terminal("--algo", asleep) as app,
        Terminal("train", "--algo", asleep) as training,
    ):
        terminal.wait_for("mine.py has been in learn, line 18")
        terminal.send(" ")
        terminal.wait_for("InterruptedByYou")
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 0
        app.wait_for("has been in learn")
        app.send("q")
        training.send("\x03")
        assert (app.wait_for_exit(), training.wait_for_exit()) == (0, 130)
