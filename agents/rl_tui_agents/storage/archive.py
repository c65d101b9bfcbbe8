"""The container of a saved run: a zip file of one JSON manifest and .npy arrays. It holds no pickle."""

import errno
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import InputError
from rl_tui_agents.files import replacing
from rl_tui_agents.parsing import whole

Manifest = dict[str, Any]
Arrays = dict[str, NDArray[Any]]  # by their names in the zip file

FORMAT = "rl-tui run"
VERSION = 5
MAX_BYTES = 512 * 2**20  # on disk, and unpacked

_NEW_IN_FORMAT_4 = ("/curve_visits", "/table_returns_seen")
_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 64 * 2**20
_ZIP_SIGNATURE = b"PK\x03\x04"

read_count = whole(0, 2**53)


def write_archive(path: Path, manifest: Manifest, arrays: Arrays) -> None:
    is_compressed_already = "script" in manifest  # as a recording's batches are
    if sum(array.nbytes for array in arrays.values()) > 0.8 * MAX_BYTES:
        raise OSError(errno.EFBIG, f"a saved run may hold {MAX_BYTES // 2**20} MB at most")
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "version": VERSION, **manifest}))
        for name, array in arrays.items():
            entry = f"{name}.npy"  # given as a ZipInfo, it is stored as it is
            with archive.open(zipfile.ZipInfo(entry) if is_compressed_already else entry, "w") as member:
                # numpy's own writer copies the numbers first, which holds up the other threads.
                in_order = np.ascontiguousarray(array)
                np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(in_order))
                member.write(in_order.ravel().view(np.uint8).data)


def refuse_other_file(path: Path) -> None:
    """Refuse to save over a file that does not begin as a saved run does. A damaged run may be replaced."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        start = file.read(64)
    if start and not (start.startswith(_ZIP_SIGNATURE) and _MANIFEST.encode() in start):
        raise InputError(f"{path} is not a saved run, so it will not be replaced")


def unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return a member of a zip file, and never more of it than its entry admits to."""
    entry = archive.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile unpacks others without a limit
        raise InputError(f"{name} is packed by another method than deflate, which numpy and rl-tui use")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


class Archive:
    """An open saved run whose size and version have been checked."""

    def __init__(self, archive: zipfile.ZipFile, file_size: int) -> None:
        self._archive = archive
        self._bytes_given = 0
        if _MANIFEST not in archive.namelist():
            raise InputError("it is not a run saved by rl-tui")
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_BYTES or archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
            raise InputError(f"it unpacks to {unpacked / 2**20:,.0f} MB, which is too large for a saved run")
        text = unpack(archive, _MANIFEST)
        # An empty list takes three bytes as text, next to none when packed, and 64 in memory.
        if sum(map(text.count, b",[{")) > 1_000_000 + 10 * file_size:
            raise InputError("its manifest unpacks to far more than that of a saved run")
        self.manifest = json.loads(text)
        if not isinstance(self.manifest, dict) or self.manifest.get("format") != FORMAT:
            raise InputError("it is not a run saved by rl-tui")
        if (version := self.manifest["version"]) > VERSION:
            raise InputError(f"a newer rl-tui saved it, in format {version}; this one reads up to {VERSION}")

    def has(self, name: str) -> bool:
        return f"{name}.npy" in self._archive.namelist()

    def array(self, name: str, like: NDArray[Any], count: int) -> NDArray[Any]:
        """Return a stack of `count` arrays with the shape and type of `like`. Its size is checked first."""
        shape = (count, *like.shape)
        self._bytes_given += max(count, 0) * like.nbytes
        if self._bytes_given > MAX_BYTES:
            raise InputError(f"its arrays would take over {MAX_BYTES // 2**20} MB, which is too large for a saved run")
        if self.manifest["version"] < 4 and name.endswith(_NEW_IN_FORMAT_4):
            return np.zeros(shape, like.dtype)
        # Older formats have other fields, so there is some room to spare.
        if self._archive.getinfo(f"{name}.npy").file_size > 4 * count * like.nbytes + 2**16:
            raise ValueError(f"{name} has the wrong shape or type")
        content = unpack(self._archive, f"{name}.npy")
        with io.BytesIO(content) as member:
            np.lib.format.read_magic(member)
            found, is_transposed, kind = np.lib.format.read_array_header_1_0(member)
            # Dyna-Q has a slot for each outcome. Format 1 gave fewer to a lake that it took for no grid.
            lacks_slots = len(shape) == 4 and found[:-1] == shape[:-1] and found[-1] < shape[-1]
            are_both_records = kind.names and like.dtype.names and not kind.hasobject  # their fields may differ
            if is_transposed or not (kind == like.dtype or are_both_records) or not (found == shape or lacks_slots):
                raise ValueError(f"{name} has the wrong shape or type")
            array = np.frombuffer(memoryview(content)[member.tell() :], kind).reshape(found)
        return np.pad(array, [(0, 0)] * 3 + [(0, shape[-1] - found[-1])]) if lacks_slots else array


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Open a saved run. Whatever is wrong with it, here or in the caller's block, becomes one InputError."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("it is not an ordinary file")
        with path.open("rb") as file:
            if (size := path.stat().st_size) > MAX_BYTES:
                raise InputError(f"it is too large: {size / 2**20:,.0f} MB, and the limit is {MAX_BYTES // 2**20} MB")
            if file.read(4) != _ZIP_SIGNATURE:
                raise InputError("it is not a run saved by rl-tui" if size else "it is empty")
            with zipfile.ZipFile(file) as archive:
                yield Archive(archive, size)
    except InputError as error:
        raise InputError(f"cannot open {path}: {error}") from None
    except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None
    except Exception as error:  # damage can trip zipfile, zlib, json or numpy in any number of ways
        raise InputError(f"cannot open {path}: it is damaged or cut short ({error})") from error
