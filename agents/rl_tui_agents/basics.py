"""The few names that every layer shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
RecordArray = NDArray[np.void]
States = NDArray[np.uint32]  # unsigned, so that compiled code need not allow for negative indices

F = TypeVar("F", bound=Callable[..., Any])


class InputError(ValueError):
    """Something that the user gave cannot be used. The message is one line that names the cause."""
