"""Every algorithm on screen, the settings dialog and the planning view, through Pilot."""

import re

import pytest

from rl_tui.session.session import Session
from rl_tui_agents import ALGORITHMS
from rl_tui_agents.storage.saved_runs import load
from tests.tui.pilots import running

SHOWN = {
    "delayed-q": r"samples +mean",
    "greedy-gq": r"θ \+=",
    "dqn": "loss +replay +Q′ copy",
    "double-dqn": "loss +replay +Q′ copy",
    "monte-carlo": "remembered|return G",
    "sarsa-lambda": r"\+trace",
    "q-lambda": r"\+trace",
    "n-step-sarsa": "Σγr|rewards so far",
    "dyna-q": r"\+planned",
}


@pytest.mark.parametrize("algo", ALGORITHMS)
async def test_every_algorithm_shows_its_update(algo):
    async with running(algo=algo, initial_q=1, warm_up=2, learn_every=1) as app:
        await app.press("n", "n", "n", "n", "b")
        assert re.search(SHOWN.get(algo, "TD error"), app.text)
        await app.press("o", "i", "i", "w", "n")
        await app.wait_for("Step 4|keeps nothing")
        await app.press("escape")
        assert "step 4" in app.text


async def test_the_settings_dialog():
    async with running(algo="sarsa-lambda") as app:
        await app.press("n", "S", "2", "enter")
        assert "Lambda must be between 0 and 1" in app.text
        await app.press("ctrl+u", *"0.25", "down", *"0.9", "enter")
        assert (app.frame.settings.own["lambda_"], app.frame.settings.gamma, app.frame.title.steps) == (0.25, 0.9, 0)
        await app.press("a")
        assert (app.frame.settings.algo, app.frame.settings.own["lambda_"]) == ("q-lambda", 0.25)


async def test_an_algorithm_that_cannot_run_says_why_and_is_skipped():
    async with running(algo="clipped-double-q", initial_q=0.5) as app:
        await app.press("A", "down", "enter")
        assert "only lowers values" in app.text
        await app.press("a")
        assert "Greedy-GQ" in app.text


async def test_the_planning_view():
    async with running() as app:
        await app.press("p", "n")
        await app.wait_for(r"14 +0.333 +0.863")
        await app.press("N")
        await app.wait_for("This is the optimum")
        await app.press("tab", "N")
        await app.wait_for(r"improvement, round 1[\s\S]*evaluate ×\d+ +improve 11")
        await app.press("tab", "n")
        await app.wait_for(r"0 +0 +0.012[\s\S]*V\(0\) ← V\(0\) \+")
        await app.press("space")
        await app.wait_for(r"step \d\d")
        await app.press("r")
        assert "step 0" in app.text
        await app.press("escape")
        assert "Q-table" in app.text


async def test_ucb_is_explained_rewound_and_saved(tmp_path):
    async with running(exploration="ucb", slippery=False) as app:
        await app.press("n")
        assert "(untried)" in app.text
        await app.press("j", *"600", "enter")
        later = app.text.splitlines()[19:22]
        assert re.search(r"bonus \d", later[0])
        await app.press("B", "s")
        await app.enter(str(tmp_path / "run"))
        await app.wait_for("Saved as")
    async with running(session=Session(load(tmp_path / "run"))) as app:
        await app.press("end", "o")
        assert app.text.splitlines()[19:22] == later
        assert "Lake · bonus" in app.text
