import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rl_tui_agents import InputError, configure
from rl_tui_agents.worlds.map_files import parse_map


@st.composite
def lakes(draw):
    height, width = draw(st.tuples(st.integers(1, 6), st.integers(1, 6)).filter(lambda size: size != (1, 1)))
    others = draw(st.lists(st.sampled_from("SFFHG"), min_size=height * width - 2, max_size=height * width - 2))
    tiles = "".join(draw(st.permutations(["S", "G", *others])))
    return tuple(tiles[first : first + width] for first in range(0, len(tiles), width))


WAYS_TO_WRITE = [
    "\n".join,
    lambda rows: "\r\n".join(rows) + "\r\n\r\n",
    lambda rows: "\r".join(rows).lower(),
    lambda rows: "# my lake [v2] (it's 'hard')\n\n" + "\n\n".join(f"  {row}  // a row" for row in rows),
    *(lambda rows, gap=gap: "\n".join(map(gap.join, rows)) for gap in (" ", ",", ", ", "\t", ";")),
    lambda rows: "\n".join(",".join(f'"{tile}"' for tile in row) + ",," for row in rows),
    lambda rows: "\n".join(f"“{row}”," for row in rows),
    "/".join,
    lambda rows: "sep=,\n" + "\n".join(map(",".join, rows)),
    lambda rows: "My lake (version 2),,\n\n" + "\n".join(rows),
    json.dumps,
    repr,
    lambda rows: json.dumps({"desc": rows}, indent=2),
    lambda rows: json.dumps([list(row) for row in rows], indent=1),
    lambda rows: f"env = gym.make('FrozenLake-v1', desc={list(rows)}, is_slippery=True)",
    lambda rows: repr([[tile.encode() for tile in row] for row in rows]),
]


@pytest.mark.parametrize("write", WAYS_TO_WRITE)
@given(lakes())
def test_however_it_is_written(write, rows):
    assert parse_map(write(rows)) == rows


@settings(max_examples=300)
@given(st.text("SFHGx \n,[]()\"'#", max_size=25))
def test_any_text_is_a_whole_map_or_a_message(text):
    try:
        rows = parse_map(text)
    except InputError:
        return
    assert len(set(map(len, rows))) == 1
    assert {"S", "G"} <= set("".join(rows)) <= set("SFHG")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SFF\n\nFF\nFFG", "line 3, column 3: this row has 2 tiles, but the map is 3 wide"),
        ("SFFF\nFFF\nFFG", "line 1, column 4: this row has 4"),
        ("# a lake\nS F\nX G", "line 3, column 1: 'X' is not S"),
        ('["SF", "F0"]', "line 1, column 10: '0' is not S"),
        ("\n FF\n FG", "line 2, column 2: the map has no start"),
        ("SF\nFF", "line 2, column 2: the map has no goal"),
        ("SFF, FHG", "line 1, column 6: is this a new row"),
        ('{"a": ["SF", "FG"], "b": ["SH", "FG"]}', "is this a new row"),
        ("SF#F\nFG#F", "line 1, column 3: '#' is not S"),
        ("S,,F\nF,,G", "line 1, column 3: this cell is empty"),
        ("XXXX\nSFFG", "line 1, column 1: 'X' is not S"),
        ("SXXF\nFFFG", "line 1, column 2: 'X' is not S"),
        ("# nothing\n", "the map is empty"),
        ("SG" * 65, "the limit is 128×128"),
    ],
)
def test_faults_are_located(text, message):
    with pytest.raises(InputError, match=message):
        parse_map(text)


def test_files(tmp_path):
    (path := tmp_path / "my lake.txt").write_bytes(b"\xef\xbb\xbfsf\r\nhg\r\n")
    assert configure(map=str(path)).map == "SF/HG"
    for content, cause in (
        ("SG".encode("utf-16"), "not UTF-8"),
        (b"F" * 2**21, "too large"),
        (b"S?G", "lake.txt: line 1"),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            configure(map=path)
    with pytest.raises(InputError, match="there is no file"):
        configure(map="5x5")
