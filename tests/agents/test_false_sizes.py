"""Small files that claim, or unpack to, far more than they hold. A child with little memory and time reads them."""

import io
import json
import pickle
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from rl_tui_agents import InputError
from rl_tui_agents.storage.archive import open_archive

CHILD = """
import json, sys
from pathlib import Path
from rl_tui_agents import InputError, configure
from rl_tui_agents.storage.saved_runs import load
from rl_tui_agents.storage.table_files import read_q_table

world = configure().world
if sys.platform == "linux":  # other systems do not enforce it
    import resource
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + 100 * 2**20, resource.getrlimit(resource.RLIMIT_AS)[1]))
causes = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        load(path) if path.suffix == ".rltui" else read_q_table(path, world)
    except InputError as error:
        causes[path.name] = str(error)
print(json.dumps(causes))
"""
CLAIM = 1_500_000_000
DOUBLING = b")" + b"2\x86" * 60  # t = (t, t), sixty times over
NESTED = b")" + b"\x85" * 200_000
CUT, TOO_MUCH, TOO_DEEP = "not a whole", "far more than", "nested far more deeply"


class Reduced:
    def __init__(self, *parts):
        self.parts = parts

    def __reduce__(self):
        return self.parts


def array_of(shape, kind, data):
    return Reduced(*np.zeros(1).__reduce__()[:2], (1, shape, np.dtype(kind), False, data))


def npy(shape, kind="<f8", data=b""):
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), {"descr": kind, "fortran_order": False, "shape": shape})
    return file.getvalue() + data


def zipped(name, content, method=zipfile.ZIP_DEFLATED, says=None):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, content)
        archive.getinfo(name).file_size = says or len(content)
    return file.getvalue()


def widened(levels, width):
    rows = [0.0] * width
    for _ in range(levels):
        rows = [rows] * width
    return rows


def pickles():
    for opcode in (pickle.BYTEARRAY8, pickle.BINBYTES8, pickle.BINUNICODE8, pickle.FRAME):
        yield opcode + struct.pack("<Q", CLAIM), CUT
    for opcode in (pickle.BINBYTES, pickle.BINUNICODE, pickle.BINSTRING, pickle.LONG4):
        yield opcode + struct.pack("<I", CLAIM), CUT
    yield b"]r" + struct.pack("<I", CLAIM), "no table"  # a place in the memo
    for key in (DOUBLING, NESTED):
        for before, after in ((b"}", b"K\0s"), (b"}(", b"K\0u"), (b"(", b"K\0d"), (b"\x8f(", b"\x90"), (b"(", b"\x91")):
            yield before + key + after, TOO_DEEP
    yield b"cnumpy\ndtype\n" + DOUBLING + b"\x85R", CUT
    yield b"]2a", TOO_DEEP  # a list that holds itself
    for thing, cause in (
        (array_of((CLAIM,), object, [1.0]), CUT),
        (array_of((1, 1), object, [widened(4, 100)]), TOO_MUCH),
        (array_of((CLAIM, 4), float, b""), CUT),
        (array_of((CLAIM, 0), float, b""), r"not (0,)"),
        (widened(4, 100), TOO_MUCH),
        ([np.zeros(4000)] * 4000, TOO_MUCH),
        ({2**100_000: 1.0}, "far too large"),
    ):
        yield pickle.dumps(thing, 3)[2:-1], cause
    yield (
        b"c_codecs\nencode\nq\0X" + struct.pack("<I", 10**5) + bytes(10**5) + b"N\x86q\1" + b"h\0h\1R" * 10**4,
        TOO_MUCH,
    )


def files():
    for number, (opcodes, cause) in enumerate(pickles()):
        yield f"{number}.pkl", b"\x80\x05" + opcodes + b".", cause
    yield "shape.npy", npy((CLAIM, 4)), CUT
    yield "empty.npy", npy((CLAIM, 0)), "not (0,)"
    yield "field.npy", npy((1,), [("0", "<f8", (CLAIM, 0)), ("1", "<f8")], bytes(8)), "not real numbers"
    yield "axes.npz", zipped("0.npy", npy((10**6, *[1] * 15), "|i1", bytes(10**6))), TOO_MUCH
    yield "sets.npz", zipped("q.npy", npy((), "|O", b"\x80\x04" + b"\x8f" * 10**7)), TOO_MUCH
    yield "lists.rltui", zipped("manifest.json", b"[" + b"[]," * 10**7 + b"[]]"), TOO_MUCH
    for name, member in (("npz", "q.npy"), ("rltui", "manifest.json")):
        yield f"deflate.{name}", zipped(member, bytes(120 * 2**20), says=100), CUT if name == "npz" else "damaged"
        for method in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            yield f"{method}.{name}", zipped(member, bytes(1000), method, says=100), "another method than deflate"


def test_each_is_refused_with_little_memory_and_time(tmp_path):
    expected = {}
    for name, content, cause in files():
        (tmp_path / name).write_bytes(content)
        expected[name] = cause
    child = subprocess.run([sys.executable, "-c", CHILD, tmp_path], capture_output=True, text=True, timeout=120)
    assert child.returncode == 0, child.stderr
    causes = json.loads(child.stdout)
    for name, cause in expected.items():
        assert cause in causes[name], name
        assert "MemoryError" not in causes[name], name


def test_a_saved_runs_arrays_are_counted_before_they_are_made():
    sample = Path(__file__).parents[1] / "samples/format-3.rltui"
    with pytest.raises(InputError, match="would take over 512 MB"), open_archive(sample) as archive:
        archive.array("0/0/curve_visits", np.zeros((16, 4)), CLAIM)
