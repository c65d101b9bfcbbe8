"""The few names that every layer shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[np.void]
States = NDArray[np.uint32]  # unsigned, so that compiled code need not allow for negative indices

F = TypeVar("F", bound=Callable[..., Any])

COMPILABLE: list[Callable[..., Any]] = []


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is one line that names the cause."""


def compilable(function: F) -> F:
    """Mark a function that the step loop calls, so that numba compiles it along with the loop.

    It stays an ordinary Python function. It may use numbers, named tuples, arrays and random
    generators, and must not create an array.
    """
    COMPILABLE.append(function)
    return function
