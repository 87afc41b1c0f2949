"""Plain data as one run of bytes, beside its arrays. It is quicker than JSON, and is only for
what never leaves this process."""

import io
import pickle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...psr import Plain


class Frozen(NamedTuple):
    rest: bytes
    arrays: list[NDArray[Any]]
    """Shared, not copied."""


class _ArrayAt(int):
    pass


def freeze(data: Plain) -> Frozen:
    arrays: list[NDArray[Any]] = []

    def set_aside(array: NDArray[Any]) -> Any:
        arrays.append(array)
        return _ArrayAt, (len(arrays) - 1,)

    writer = pickle.Pickler(file := io.BytesIO())
    writer.dispatch_table = {np.ndarray: set_aside}
    writer.dump(data)
    return Frozen(file.getvalue(), arrays)


class _Reader(pickle.Unpickler):
    arrays: list[NDArray[Any]]

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self.arrays.__getitem__ if found is _ArrayAt else found


def thaw(frozen: Frozen) -> Plain:
    reader = _Reader(io.BytesIO(frozen.rest))
    reader.arrays = frozen.arrays
    return reader.load()
