"""What the screen and the commands say is true."""

import sys
import threading

from rl_tui.session import script_follower
from rl_tui.session.scripts import OpenScript
from rl_tui.session.session import Session
from rl_tui_agents.scripts.process import Launch
from rl_tui_agents.scripts.workspace import ScriptWorkspace
from tests.scripts.corpus import FOLDER
from tests.tui.pilots import running
from tests.tui.test_lessons import opened


async def test_the_planning_chart_does_not_call_the_optimum_the_value_of_another_policy():
    async with running(session=opened("8")) as app:
        await app.press("tab", "N")
        await app.wait_for(r"-2┤.*─ V\*")
        assert "exact" not in app.text


async def test_sweeps_that_stop_early_do_not_claim_the_optimum():
    """The first sweep changes nothing by more than 1e-7, and the start is 6 steps from the goal."""
    async with running(rewards="0.0000001,0,0") as app:
        await app.press("p", "N")
        await app.wait_for(r"off by[\s\S]*too small to go on")


async def test_a_script_is_cleared_only_when_the_check_is_over(monkeypatch):
    may_finish = threading.Event()
    examine = script_follower.examine

    def examine_slowly(trace, *more):
        if trace.ending:
            may_finish.wait(60)
        return examine(trace, *more)

    monkeypatch.setattr(script_follower, "examine", examine_slowly)
    follower = script_follower.ScriptFollower((FOLDER / "plain.py", Launch(sys.executable)))
    while not (follower.outlines and follower.trace.ending and follower.outlines[-1].span.stop == follower.trace.steps):
        may_finish.wait(0.02)
    follower.progress = script_follower.Progress(examine(follower.trace))  # as after a look at its first steps
    workspace = ScriptWorkspace.of(follower.outlines)
    async with running(session=Session(workspace, OpenScript(follower, workspace))) as app:
        await app.press("}")
        await app.wait_for("The script has ended. Its updates are being checked")
        await app.press("d")
        await app.wait_for("The check is not over")
        assert "No fault" not in app.text
        may_finish.set()
        await app.wait_for("No fault was found")
