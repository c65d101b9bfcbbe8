"""Reading a pickle of arrays and plain containers. Whatever else it names is never imported or called."""

import io
import pickle
from typing import Any, NoReturn

import numpy as np

from rl_tui_agents.basics import InputError


class _Foreign:
    """In place of anything else. It may lie unused, as the factory of a defaultdict does."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *_: object) -> NoReturn:
        raise InputError(
            f"it holds a {self.name}, and reading that would run code. Save the table itself, as in "
            "np.save('q.npy', table)"
        )


class _Unused:
    """Something that is built, and then plays no part."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        pass


class _Kind:
    """A numpy dtype, as far as it is one of numbers or of objects."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(str(code))
        if self.dtype.kind not in "fiubOU":
            raise InputError(f"it holds {self.dtype}, not real numbers")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """What numpy has said of an array. numpy's own code would trust it too far."""

    values: Any = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, kind, is_transposed, data = state[-4:]
        if kind.dtype.kind == "O":
            self.values = (
                data[0] if shape == () else data if len(shape) == 1 else np.reshape(np.array(data, float), shape)
            )
        else:
            self.values = _from_buffer(data, kind, shape, "F" if is_transposed else "C")


def _from_buffer(data: Any, kind: _Kind, shape: tuple[int, ...], order: Any) -> Any:
    return np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, kind.dtype).reshape(
        shape, order=order
    )


_ALLOWED: dict[str, Any] = {
    "numpy._reconstruct": lambda *_: _Array(),
    "numpy._frombuffer": _from_buffer,
    "numpy.dtype": _Kind,
    "numpy.scalar": lambda kind, data: _from_buffer(data, kind, (), "C").item(),
    "collections.defaultdict": lambda *_: {},
    "collections.OrderedDict": lambda *_: {},
    "functools.partial": _Unused,
    "_codecs.encode": lambda text, _: text.encode("latin1"),
}


class _Reader(pickle._Unpickler):
    """The one in Python, since that in C sets aside as much memory as a file asks for."""

    def find_class(self, module: str, name: str) -> Any:
        return _ALLOWED.get(f"{module.partition('.')[0]}.{name}") or _Foreign(f"{module}.{name}")

    def load_build(self) -> None:
        """Python's own would set any attribute of anything."""
        state = self.stack.pop()  # type: ignore[attr-defined]
        thing = self.stack[-1]  # type: ignore[attr-defined]
        if not isinstance(thing, _Array | _Kind | _Unused):
            raise ValueError("it builds something else")
        thing.__setstate__(state)

    def load_object(self) -> None:
        foreign = next((each for each in reversed(self.stack) if isinstance(each, _Foreign)), None)  # type: ignore[attr-defined]
        (foreign or _Foreign("object"))()

    dispatch = pickle._Unpickler.dispatch | {
        pickle.BUILD[0]: load_build,
        pickle.NEWOBJ[0]: load_object,
        pickle.NEWOBJ_EX[0]: load_object,
    }  # type: ignore[assignment]


def unwrapped(value: Any) -> Any:
    """A part of what `read_pickle` gives, which may be an array."""
    return value.values if isinstance(value, _Array) else value


def read_pickle(content: bytes) -> Any:
    try:
        return _Reader(io.BytesIO(content), encoding="latin1").load()
    except InputError:
        raise
    except Exception as error:  # damage can trip the reader in any number of ways
        raise InputError(f"it is not a whole pickle of arrays and plain containers ({error!r:.80})") from None
