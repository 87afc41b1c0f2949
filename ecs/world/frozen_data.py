"""Keeps plain data as one run of bytes, beside its arrays.

It uses pickle, which is quicker than JSON, and so is only for what never leaves this process.
"""

import io
import pickle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...psr import Plain


class Frozen(NamedTuple):
    """Plain data in a compact form, which the cycle collector need not walk."""

    rest: bytes
    """This is the pickle of everything but the arrays."""
    arrays: list[NDArray[Any]]
    """These are shared with the original data, and not copied."""


class _ArrayAt(int):
    """In a pickle, a call of this class with an index stands for the array at that index."""


def freeze(data: Plain) -> Frozen:
    """Returns the frozen form of plain data."""
    arrays: list[NDArray[Any]] = []

    def set_aside(array: NDArray[Any]) -> Any:
        arrays.append(array)
        return _ArrayAt, (len(arrays) - 1,)

    file = io.BytesIO()
    writer = pickle.Pickler(file)
    writer.dispatch_table = {np.ndarray: set_aside}
    writer.dump(data)
    return Frozen(file.getvalue(), arrays)


class _Reader(pickle.Unpickler):
    """An unpickler that turns each call of `_ArrayAt` into a look-up in `arrays`."""

    arrays: list[NDArray[Any]]

    def find_class(self, module: str, name: str) -> Any:
        """Returns the class that a pickle names, or the look-up in place of `_ArrayAt`."""
        found = super().find_class(module, name)
        return self.arrays.__getitem__ if found is _ArrayAt else found


def thaw(frozen: Frozen) -> Plain:
    """Returns a new copy of the data that was frozen, which shares only its arrays."""
    reader = _Reader(io.BytesIO(frozen.rest))
    reader.arrays = frozen.arrays
    return reader.load()
