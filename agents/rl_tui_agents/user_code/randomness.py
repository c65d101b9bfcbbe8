"""Noticing and fixing the random numbers that a user's code takes from elsewhere than its own generator."""

import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

OWN_RANDOMNESS = "uses randomness other than its rng, or shared state: replays can differ"

GLOBAL_GENERATORS = threading.RLock()  # held by whoever swaps them, or watches them
_DRAWS_ENTROPY = random.SystemRandom.getrandbits.__code__  # numpy seeds an unseeded generator through this


def _global_generators() -> object:
    """Return the states of numpy's and Python's global generators, in a form that `==` can compare."""
    _, words, place, *_ = np.random.get_state()  # noqa: NPY002
    return np.asarray(words).tobytes(), place, random.getstate()


@contextmanager
def noticing_other_randomness(notice: Callable[[], object]) -> Iterator[None]:
    """Call `notice` if the block draws from a global generator, or makes one without a seed."""

    def watch(frame: FrameType, event: str, _: object) -> None:
        if frame.f_code is _DRAWS_ENTROPY:
            notice()

    with GLOBAL_GENERATORS:
        before = _global_generators()
        profiler = sys.getprofile()
        sys.setprofile(watch)
        try:
            yield
        finally:
            sys.setprofile(profiler)
        if _global_generators() != before:
            notice()


@contextmanager
def fixed_chance() -> Iterator[None]:
    """Make global and unseeded generators give the same draws every time that this block runs."""
    numpy_seeding = vars(np.random.bit_generator)
    generator: Any = random.Random  # Any, so that its method may be replaced
    draws = random.Random(0)
    with GLOBAL_GENERATORS:
        entropy = numpy_seeding["randbits"]
        seed = generator.seed
        python_state = random.getstate()
        numpy_state = np.random.get_state()  # noqa: NPY002
        # `np.random.default_rng()` and `random.Random()` get their seeds here.
        numpy_seeding["randbits"] = draws.getrandbits
        generator.seed = lambda self, a=None, version=2: seed(self, draws.random() if a is None else a, version)
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        try:
            yield
        finally:
            numpy_seeding["randbits"] = entropy
            generator.seed = seed
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002
