"""What a caption can do to the screen: hide things, be a slide, keep colours, and have its loops compiled ahead."""

import re
import threading

import pytest

from rl_tui.lessons import Part, built_in, find_lesson, read_lesson
from rl_tui.lessons.saving import as_data, from_data
from rl_tui.session import background_compiler
from rl_tui.session.background_compiler import BackgroundCompiler
from rl_tui_agents import Run, configure
from tests.tui.pilots import running
from tests.tui.test_lessons import opened

# On this lake, with γ 0.8, Q*(start, →) is 0.64, and the second episode gives Q(1, →) the value 0.5 · 0.8 · 0.5 = 0.2.
SMALL = '[settings]\nmap = "lake.txt"\nslippery = false\ngamma = 0.8\nalpha = 0.5\n'


def lesson_with(tmp_path, *captions):
    (tmp_path / "lake.txt").write_text("SFFG")
    text = "".join(f'[[captions]]\ntext = "Words."\n{keys}\n' for keys in captions)
    (tmp_path / "own.toml").write_text(SMALL + text)
    return opened(str(tmp_path / "own.toml"))


async def everything_shown(app):
    """The screen under every overlay, and then with the inspector open."""
    texts = []
    for key in "oooooi":
        await app.press(key)
        texts.append(app.text)
    await app.press("escape")
    return "\n".join(texts)


async def test_the_optimum_is_hidden_everywhere_until_the_next_caption(tmp_path):
    optimal = r"0\.64|optimal 100%|optimum|not optimal"
    async with running(size=(140, 45), session=lesson_with(tmp_path, 'hide = "optimal"', "")) as app:
        assert not re.search(optimal, await everything_shown(app))
        await app.press("/diagnose")
        assert "what this caption hides" in app.text
        await app.press("enter")
        assert len(set(re.findall(optimal, await everything_shown(app)))) == 4


async def test_learned_values_are_hidden_everywhere_until_the_next_caption(tmp_path):
    async with running(size=(140, 45), session=lesson_with(tmp_path, 'hide = "table"', "")) as app:
        await app.press(*["right"] * 5)
        assert app.frame.table.q[1, 2] == pytest.approx(0.2)
        hidden = await everything_shown(app)
        assert not re.search(r"\.20|\.50", hidden)
        assert re.search(r"\? +← +\? +\+ 0\.5 \[ 0 \+ 0\.8 · +\? +− +\?", hidden)
        await app.press("enter", *["right"] * 5)
        assert "0.2000" in app.text


async def test_panels_are_hidden_one_caption_at_a_time(tmp_path):
    signs = {"world": "GOAL", "scores": "greedy", "formula": "max Q(", "table": "Q-table"}
    captions = [f'hide = "{part}"\nuntil = "step=1"' for part in signs]
    async with running(session=lesson_with(tmp_path, "", *captions)) as app:
        for part in signs:
            await app.press("enter")
            panels = "\n".join(line for line in app.text.splitlines() if " it chose " not in line)
            assert [name for name, sign in signs.items() if sign not in panels] == [part]


async def test_the_planning_view_hides_the_optimum(tmp_path):
    planning = 'planning = "value iteration"\nsweeps = 1'
    async with running(session=lesson_with(tmp_path, f'{planning}\nhide = "optimal"', planning)) as app:
        await app.wait_for(r"hidden for now[\s\S]* 0 +0 +\?")
        assert "0.64" not in app.text
        await app.press("enter")
        await app.wait_for(r" 0 +0 +0\.640")


async def test_a_comparison_runs_while_its_scores_are_hidden(tmp_path):
    study = 'agents = ["sarsa episodes=5", "q-learning episodes=5"]\nseeds = 2\nhide = "scores"'
    async with running(session=lesson_with(tmp_path, study, "seeds = 2")) as app:
        await app.wait_for("4 of 4 runs +done")
        assert not re.search("SARSA|Seed|%", app.text)
        await app.press("enter")
        assert re.search(r"4 of 4 runs[\s\S]*SARSA[\s\S]*Seed \d scores", app.text)


async def test_line_breaks_a_slide_and_the_word_compiling(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('[[captions]]\ntext = """\n  One\n    two\n"""\n[[captions]]\nslide = true\ntext = "Why?\\n\\nSo."')
    session = opened(str(path))
    async with running(session=session) as app:
        assert re.search(r"1/2 .*\n One +\n   two", app.text)
        session.is_compiling = True
        await app.press("enter")
        words = "2/2 own compiling Why? So. /lessons for more , previous / search ? help q quit"
        assert app.text.replace("─", "").split() == words.split()


def test_a_saved_lesson_keeps_what_it_hides_and_an_older_one_hides_nothing():
    lesson = read_lesson(find_lesson("cliff"))
    data = as_data(lesson)
    assert from_data(data) == lesson
    assert (lesson.captions[1].hidden, lesson.captions[4].is_slide) == ({Part.SCORES}, True)
    for caption in data["captions"]:
        del caption["hidden"], caption["slide"]
    assert not any(caption.hidden or caption.is_slide for caption in from_data(data).captions)


def test_an_agent_keeps_its_colour():
    def colours(name):
        return [caption.series for caption in read_lesson(built_in()[name]).captions]

    assert colours("dyna") == [(0, 1)] * 3 + [(1, 2, 0)]  # 50 and 0 planned steps, and then 0, 5 and 50
    assert colours("bandits") == [(0,)] * 3 + [(1,), (0, 2, 1), (1, 3, 4)]  # ε 0.1 is number 1
    assert colours("actor-critic") == [(0,)] * 4 + [(0, 1)]


def test_a_lesson_asks_once_for_the_loops_that_it_needs():
    compiler, asked = BackgroundCompiler(pytest.fail), []
    compiler.request = lambda run, watching: asked.append((run.settings.algo, watching))
    lesson = read_lesson(find_lesson("actor-critic"))
    compiler.prepare(lesson)
    compiler.prepare(lesson)
    assert asked == [("actor-critic", True), ("actor-critic", False), ("reinforce", False)]


def test_the_compiler_is_busy_only_while_it_fills_the_cache(monkeypatch):
    states, is_done = [], threading.Event()
    compiler = BackgroundCompiler(pytest.fail, lambda: (states.append(compiler.is_busy), states[1:] and is_done.set()))
    compiler._fill_cache = lambda run, watching: None
    monkeypatch.setattr(background_compiler, "awaits_caching", lambda name: False)
    compiler.compile(Run(configure()), watching=False)
    monkeypatch.setattr(background_compiler, "awaits_caching", lambda name: True)
    compiler.request(Run(configure()), watching=False)
    assert is_done.wait(10)
    assert states == [True, False]
