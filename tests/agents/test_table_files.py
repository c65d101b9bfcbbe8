import numpy as np
import pytest

from rl_tui_agents import InputError, configure
from rl_tui_agents.storage.table_files import read_q_table

WORLD = configure(map="SFG").world
Q = [[0.5, -1.25, 3e-5, 4.0], [1.0, 2.0, 3.0, 4.5], [0.0, 0.0, 0.0, 0.0]]
ROWS = "0.5,-1.25,3e-5,4\n1,2,3,4.5\n0,0,0,0\n"


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "\ufeff" + ROWS.replace("\n", ",\r\n\r\n"),
        "# from np.savetxt\n" + ROWS.replace(",", "  "),
        ROWS.replace(",", "\t"),
        "sep=;\nMy table;;;\n" + ROWS.replace(",", ";").replace(".", ","),
        "0,1,2,3\n" + ROWS,
        *(
            f"{header}\n4,-1.25,0.5,3e-5\n4.5,2,1,3\n0,0,0,0"
            for header in (
                "# up,down,left,right",
                "U,D,L,R",
                "N,S,W,E",
                "QUp,QDown,QLeft,QRight",
                "^,v,<,>",
                "a3,a1,a0,a2",
            )
        ),
        ",state_id,left,down,right,up,V\n0,1,1,2,3,4.5,4.5\n1,0,0.5,-1.25,3e-5,4,4\n2,2,0,0,0,0,0",
        ",0,1,2,3\n0,0.5,-1.25,3e-5,4\n1,1,2,3,4.5\n2,0,0,0,0",
        "State,Up,Left,Down,Right,note\n2,0,0,0,0,goal\n0,4,0.5,−1.25,3e-5,\n1,4.5,1,2,3,",
        's,Q_left,Q_down,Q_right,Q_up\ns0,"0,5",-1.25,3e-5,4\ns1,1,2,3,4.5\ns2,0,0,0,0',
    ],
)
def test_however_it_was_saved(tmp_path, text):
    (tmp_path / "q.csv").write_bytes(text.encode())
    assert read_q_table(tmp_path / "q.csv", WORLD).tolist() == Q


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n" * 4, r"needs a table of shape \(3, 4\), states × actions, not \(4, 3\); is it transposed"),
        ("0.1,0.2,0.3,0.4,0.5\n" * 3, r"not \(3, 5\)"),
        (ROWS.replace("4.5", "high"), "line 2, column 4: 'high' is not a number"),
        (ROWS.replace("0.5,-1.25,3e-5", "x,y,z"), "not \\(2, 4\\)"),
        (ROWS.replace(",2,", ",,"), "line 2, column 2"),
        (ROWS.replace("4.5", "nan"), "action 3 in state 1 is nan"),
        (ROWS.replace("4.5", '"1,234"'), "a decimal point"),
        (",left,down,right\n0,1,1,1\n1,1,1,1\n2,1,1,1", "a column for each action"),
        ("0,1,2,3\n1,1,1,1\n1,1,1,1", r"not \(2, 4\)"),
        ("state,a,b,c,x\n" + "1,1,1,1,1\n" * 3, "each state once"),
        ("a,b,c,x\n" + ROWS, "ambiguous"),
        ("", "no row of numbers"),
    ],
)
def test_refusals(tmp_path, text, cause):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_q_table(tmp_path / "q.csv", WORLD)


def test_npy(tmp_path):
    path = tmp_path / "q.npy"
    np.save(path, np.asfortranarray(Q))
    assert read_q_table(path, WORLD).tolist() == Q
    for array, cause in (
        (np.zeros(12), r"not \(12,\)"),
        (np.array([{}]), "not a whole .npy"),
        (np.array(Q, str), "not real"),
    ):
        np.save(path, array)
        with pytest.raises(InputError, match=cause):
            read_q_table(path, WORLD)
