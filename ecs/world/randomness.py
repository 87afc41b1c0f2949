"""Named random streams, so that drawing from one never shifts another."""

import zlib
from collections.abc import Callable

import numpy as np

from ...psr import Plain


class RandomStreams:
    def __init__(self) -> None:
        self._streams: dict[str, np.random.Generator] = {}
        self.lent: set[str] = set()
        """Those that the host has asked for, and so may have drawn from."""

    def stream(self, name: str, seed: int) -> np.random.Generator:
        if name not in self._streams:
            self._streams[name] = np.random.default_rng([seed, zlib.crc32(name.encode())])
        return self._streams[name]

    def save(self) -> Plain:
        return {name: stream.bit_generator.state for name, stream in self._streams.items()}

    def prepare(self, data: Plain) -> Callable[[], None]:
        streams = {name: np.random.default_rng(0) for name in data}
        for name, stream in streams.items():
            stream.bit_generator.state = data[name]
        return lambda: self._streams.update(streams)

    def clear(self) -> None:
        self._streams.clear()
