"""Users' text is shown as it is, at its true width."""

import json
import re
import shutil
import subprocess

import pyte
import pytest
from rich.segment import Segment

from rl_tui.cli import main
from rl_tui.cli.check_text import Rows
from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import make_look
from rl_tui.sharing.shown_output import ShownOutput
from rl_tui.terminal.painter import Painter
from rl_tui.text_width import cells_of, shorten, wrap
from tests.audience import BROWSER, browser, demo
from tests.terminal import Terminal

SCIENTIST = "👩\u200d🔬"
HEART = "❤\ufe0f"
WORLD = """
title = "通勤の道 출근길"
[states."家"]
"歩く" = { to = "駅前のパン屋", reward = -1 }
[states."駅前のパン屋"]
"電車に乗る" = { to = "회사", reward = 5 }
[states."회사"]
"""
LONG_CAPTION = "長い説明の文です。" * 25 + "終わり"


def write_lesson(folder, caption):
    (folder / "通勤.toml").write_text(WORLD, encoding="utf-8")
    path = folder / "授業.toml"
    lesson = f'title = "第一課\\u001b[2J"\n[settings]\nenv = "通勤.toml"\n[[captions]]\ntext = "{caption}"\n'
    path.write_text(lesson, encoding="utf-8")
    return str(path)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("湖a한", ["湖", "", "a", "한", ""]),
        ("\u1112\u1161\u11ab", ["한", ""]),
        ("e\u0301q\u0307", ["é", "q\u0307"]),
        (f"{SCIENTIST}{HEART}👍🏽🇯🇵🇰🇷", [SCIENTIST, "", HEART, "", "👍🏽", "", "🇯🇵", "", "🇰🇷", ""]),
        ("湖\tb", ["湖", "", *"      b"]),
        ("\x1b[31ma\x1b]0;title\x07\u200bb", ["a", "b"]),
        ("湖\x07\x9b\u202e\udcff", ["湖", "", *"����"]),
    ],
)
def test_cells(text, cells):
    assert list(cells_of(text)) == cells


def test_clipping_and_wrapping_go_by_width():
    canvas = Canvas(6, 1, make_look(None))
    assert canvas.put(-1, 0, "一二三四", canvas.look.text) == 7
    assert canvas.characters == [[" ", "二", "", "三", "", " "]]
    canvas.put(2, 0, "ab", canvas.look.text)
    assert canvas.characters == [list("  ab  ")]
    assert shorten("一二三四五", 7, tail=2) == "一二…五"
    assert wrap("値は零です。次へ", 10) == ("値は零で", "す。次へ")  # no line starts with a full stop


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_a_terminal_that_measures_emoji_otherwise_keeps_the_columns(tmp_path):
    """Old versions of tmux give the heart one cell, and the thumb with its tone four."""
    painter = Painter(None)
    painter.resize(12, 1)
    output = []
    for text in ("aaaaaaaa|", f"{HEART}aa👍🏽aa|"):
        painter.draw_segments(0, 0, [Segment(text)], 12)
        output += painter.flush()
    (tmp_path / "output").write_text("".join(output), encoding="utf-8")
    tmux = ["tmux", "-u", "-S", "socket"]
    show = "cat output; printf '\\033[1;9H!'; tmux wait -S shown; sleep 20"
    commands = ["new", "-d", show, ";", "wait", "shown", ";", "capture-pane", "-p", ";", "kill-server"]
    shown = subprocess.run(tmux + commands, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=20).stdout
    assert re.fullmatch(f"{HEART} ?aa👍🏽?aa!", shown.strip())


def test_a_world_on_the_command_line(tmp_path, capsys):
    write_lesson(tmp_path, "")
    with pytest.raises(SystemExit):
        main(["solve", "--env", str(tmp_path / "通勤.toml"), "--gamma", "0.5"])
    assert capsys.readouterr().out.splitlines()[:5] == [
        "The optimum of 通勤の道 출근길, γ 0.5",
        "",
        "  State           Action        Value",
        "  家              歩く          1.5000",
        "  駅前のパン屋    電車に乗る    5.0000",
    ]


def test_what_a_script_prints_and_calls_its_states(tmp_path):
    script = tmp_path / "学習.py"
    script.write_text(
        "Q = {('東京', '右へ'): 0.0, ('大阪', '右へ'): 0.0}\n"
        "for episode in range(30):\n"
        "    print('回\\t\\x1b[32m完了\\x1b[0m 🙂')\n"
        "    for state, next_state, reward in (('東京', '大阪', 0), ('大阪', '東京', 1)):\n"
        "        action = '右へ'\n"
        "        Q[state, action] += 0.5 * (reward + 0.9 * Q[next_state, action] - Q[state, action])  # 更新\n",
        encoding="utf-8",
    )
    with Terminal("debug", str(script), size=(140, 45)) as terminal:
        terminal.wait_for(r"学習\.py[\s\S]*右へ[\s\S]*大阪[\s\S]*回      完了 🙂")


@pytest.mark.skipif(not shutil.which("ssh"), reason="needs OpenSSH's client")
def test_a_lesson_on_screen_over_ssh_and_in_a_recording(tmp_path):
    cast = tmp_path / "talk.cast"
    with demo("lesson", write_lesson(tmp_path, LONG_CAPTION), "--record", str(cast), size=(100, 30)) as room:
        room.presenter.wait_for(r"通勤の道 출근길[\s\S]*駅前のパン屋[\s\S]*第一課 [\s\S]*終わり")
        with room.viewer(size=(41, 40)) as viewer:
            viewer.wait_for(r"第一課[\s\S]*終わり[\s\S]*Arrows move")
            viewer.send("\x1b[C")  # twelve columns on, which is in the middle of the sixth letter
            viewer.wait_for(r"\n です。長い")
    played = pyte.Screen(100, 30)
    for event in map(json.loads, cast.read_text(encoding="utf-8").splitlines()[1:]):
        if event[1] == "o":
            pyte.Stream(played).feed(event[2])
    assert "".join(map(str.strip, played.display)).count("長い説明の文です。") == 25


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
async def test_the_page_has_the_presenters_cells(tmp_path):
    letters = [SCIENTIST, "", HEART, "", "🇯🇵", "", "q\u0307", "湖", "", "|"]
    with demo("lesson", write_lesson(tmp_path, "".join(letters))) as room:
        async with browser(tmp_path / "profile") as page:
            await page.call("Page.navigate", url=room.url())
            await page.wait_for("".join(letters), room.presenter)
            rows = await page.value("terminal.rows.map((row) => row.map((cell) => cell.text))")
            assert [" ", *letters] in [row[:11] for row in rows]


def test_viewers_take_home_a_wide_line_as_it_was_shown():
    shown = ShownOutput()
    shown.note([(3, "回\te\u0301")], ["3 回      é  "])
    assert shown.seen == {"回\te\u0301": "回      é"}


def test_the_columns_of_check_go_by_width():
    assert Rows(["山田太郎.py", "b.py"]).heading.startswith("file         verdict")
