"""What a newcomer can find from inside: the footer, the search and the help."""

import asyncio
import re
from pathlib import Path

import numpy as np
import pytest

from rl_tui.glossary import figures, term_at, terms
from rl_tui.panels.frame import FrameMaker
from rl_tui.screens.keys import COMMANDS
from rl_tui.search.ranking import best_matches
from rl_tui.session.autosave_files import autosaves
from rl_tui_agents.storage.saved_runs import load, save
from tests.helpers import RIGHT, make_session, write_agent
from tests.tui.pilots import running

TO_THE_GOAL = ("down", "down", "right", "down", "right", "right")


async def test_a_message_leaves_the_footer_alone():
    async with running() as app:
        footer = app.text.splitlines()[-1]
        await app.press("/new seed")
        assert "Restarted with seed 1" in app.text
        assert app.text.splitlines()[-1] == footer
        assert re.search(r"space run +n step +b back.*/ search +\? help +q quit", footer)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("Bellman", "Bellman equation"),
        ("MDP", "MDP"),
        ("markov", "MDP"),
        ("gamma", "gamma"),
        ("what is the discount factor", "gamma"),
        ("learning rate", "alpha"),
        ("gamam", "gamma"),
        ("exit", "quit"),
        ("dark", "theme"),
        ("sarsa", "SARSA"),
        ("cliff", "Cliff"),
        ("lesson 4", "4 cliff"),
        ("lessons", "1 reward-spreads"),
        ("]", "faster"),
        ("lesson4", "4 cliff"),
        ("gamma=0.5", "gamma"),
        ("8x8", "Large lake"),
        ("frozenlake", "Slippery lake"),
        ("tutorial", "1 reward-spreads"),
    ],
)
def test_the_search_knows_what_people_type(typed, first, catalogue):
    names = [entry.name for entry in best_matches(catalogue, typed)]
    assert first in names[: 1 if typed.lower() == first.lower() else 3], names[:5]


@pytest.fixture(scope="module")
def catalogue():
    async def gather():
        async with running() as app:
            return app.app._catalogue.entries(app.app.main)

    return asyncio.run(gather())


def test_every_command_that_a_message_or_the_manual_names_comes_first(catalogue):
    root = Path(__file__).parents[2]
    files = [
        *root.glob("tui/**/*.py"),
        *root.glob("tui/**/*.toml"),
        *root.glob("agents/**/*.py"),
        *root.glob("docs/*.md"),
    ]
    named = set()
    for file in files:
        named |= set(re.findall(r"(?:[Tt]ype |`)/([a-z][a-z ]+)", file.read_text(encoding="utf-8")))
    known = {entry.name.lower() for entry in catalogue} | {
        "lessons",
        "play",
        "unpin",
        "invite",
        "stop sharing",
        "caption",
        "export",
    }
    assert len(named) > 10
    assert [text for text in named if not any(text.startswith(name) for name in known)] == []
    for command in COMMANDS:
        if command.name:
            assert best_matches(catalogue, command.name)[0].summary == command.summary


async def test_the_search_gives_no_answer_away_and_explains_a_term():
    async with running() as app:
        await app.press("/lesson 1", "/")
        assert re.search("caption 2 +still to come", app.text)
        await app.press("escape", "/bellman")
        assert re.search(r"Bellman equation[\s\S]*equals the expected reward", app.text)
        await app.press("escape", "/no such thing")
        assert "Nothing matches" in app.text


async def test_the_search_opens_a_setting_and_repeats_a_command():
    async with running(slippery=False) as app:
        await app.press("/gamma", "ctrl+u", *"0.5", "enter")
        assert app.frame.settings.gamma == 0.5
        await app.press("/play down", "/", "enter")
        assert app.frame.table.agent == 8


async def test_a_term_is_explained_with_this_runs_numbers():
    async with running(slippery=False, alpha=0.5, gamma=0.9) as app:
        await app.press(*TO_THE_GOAL, *TO_THE_GOAL[:-1], "/", *"td error")
        await app.wait_for(r"The target minus the old value[\s\S]*0 \+ 0.9 · 0.500 − 0 = \+0.450")
        await app.press("escape")
        await app.pilot.click(offset=(app.text.splitlines()[22].index("γ"), 22))
        await app.wait_for("counts as 0.349")  # 0.9 to the tenth power


@pytest.mark.parametrize("settings", [{}, {"env": "Taxi-v4"}, {"env": "Blackjack-v1"}, {"algo": "delayed-q"}])
def test_every_figure_can_be_given_before_and_after_a_step(settings):
    session = make_session(**settings)
    for steps in range(2):
        frame = FrameMaker(session).make()
        said = {term.name: figures.in_this_run(term.name, frame) for term in terms()}
        assert said["step"] == f"This run has taken {steps}."
        session.run.step()
    assert figures._FIGURES.keys() <= said.keys()


@pytest.mark.parametrize(
    ("line", "column", "name"),
    [
        ("TD error", 5, "TD error, δ"),
        ("Lake · Q*", 7, "Q*, V*"),
        ("max Q(4,·)", 4, "Q, Q-value"),
        ("ε 0.1", 0, "ε, epsilon"),
    ],
)
def test_the_term_under_a_click(line, column, name):
    assert term_at(line, column).name == name


def test_the_manual_has_the_same_glossary():
    manual = (Path(__file__).parents[2] / "docs" / "glossary.md").read_text(encoding="utf-8").replace("\\", "")
    assert [term.name for term in terms() if f"| {term.name} | {term.meaning} |" not in manual] == []


async def open_by_name(app, name):
    await app.press(f"/{name}")


async def test_the_search_opens_lessons_and_worlds():
    async with running(algo="sarsa") as app:
        await app.press("n", "/", "enter")
        assert re.search(r"Q-learning · FrozenLake 4×4 dry[\s\S]*1/5", app.text)
        await open_by_name(app, "caption 2")
        await app.wait_for(r"episode 38[\s\S]*2/5")
        await open_by_name(app, "taxi")
        assert re.search(r"Q-learning · Taxi-v4.*step 0", app.text)
        assert (app.frame.caption, app.frame.settings.gamma) == (None, 0.99)
        await app.press("u")
        assert "episode 38" in app.text
        await open_by_name(app, "Nowhere-v0")
        await app.wait_for("Cannot use Nowhere-v0")


async def test_the_search_opens_a_users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("[b]lake.txt").write_text("SFG")
    np.save("table.npy", np.eye(4)[[RIGHT] * 3])
    write_agent(tmp_path)
    async with running() as app:
        await open_by_name(app, "[b]l")
        assert "1×3" in app.text
        await open_by_name(app, tmp_path / "tab")
        assert app.frame.agents[0].world.q[0, RIGHT] == 1
        await open_by_name(app, "mine.py")
        assert re.search("mine.py · FrozenLake 1×3", app.text)


async def test_opening_a_saved_run_loses_nothing(tmp_path):
    other = make_session(algo="sarsa")
    other.timeline.advance(7)
    save(other.workspace, tmp_path / "other.rltui")
    async with running() as app:
        await app.press("n", "n")
        await open_by_name(app, tmp_path / "other.rltui")
        assert re.search(r"SARSA.*step 7", app.text)
        app.app.worker.saver._thread.submit(int).result()
        assert load(autosaves()[-1]).timeline.run.steps == 2
        await open_by_name(app, "earlier runs")
        assert re.search(r"Q-learning.*step 2", app.text)


async def test_a_saved_run_asks_before_it_runs_code(tmp_path):
    other = make_session(algo=write_agent(tmp_path))
    other.timeline.advance(7)
    save(other.workspace, tmp_path / "other.rltui")
    async with running() as app:
        await open_by_name(app, tmp_path / "other.rltui")
        await app.wait_for("would run Python code")
        await app.press("enter", "escape")
        assert "Q-learning" in app.text
        await open_by_name(app, tmp_path / "other.rltui")
        await app.press(*"yes", "enter")
        await app.wait_for("mine.py.*step 7")


def test_the_command_lines_help_leads_with_examples_and_has_groups(cli):
    assert re.search(r"Examples:[\s\S]*Commands:[\s\S]*The world:\n +--env[\s\S]*Exploring:", cli("--help").out)
    assert re.search(r"Examples:[\s\S]*Options:[\s\S]*--json[\s\S]*Learning:", cli("train --help").out)
    for command in ("", "train", "compare"):
        assert len(cli(f"{command} --help").out.splitlines()) <= 80
        assert re.search(r"--planning-steps[\s\S]*1/k in episode k", cli(f"{command} --help-all").out)
