"""Named random streams, so that drawing from one never shifts another."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...psr import Plain
from ...psr.fields import cache, state
from ...psr.kinds import Summary

_STATE = Summary(
    "a numpy Generator", lambda stream: f"{stream.bit_generator.state['state']['state']:x}"
)


@dataclass
class RandomStreams:
    """Holds the random streams. It is the repository `shardkit_random`, and its own store."""

    streams: dict[str, Annotated[np.random.Generator, _STATE]] = state(
        {}, "It holds each stream under its name."
    )
    lent: set[str] = cache(set())
    """The host has asked for these streams, and so may have drawn from them."""

    def stream(self, name: str, seed: int) -> np.random.Generator:
        """Returns the stream of that name, which on first use is seeded by name and `seed`."""
        if name not in self.streams:
            self.streams[name] = np.random.default_rng([seed, zlib.crc32(name.encode())])
        return self.streams[name]

    def save(self) -> Plain:
        """Returns the state of each stream, by name."""
        return {name: stream.bit_generator.state for name, stream in self.streams.items()}

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` returned, and returns a function that puts the streams in place."""
        streams = {name: np.random.default_rng(0) for name in data}
        for name, stream in streams.items():
            stream.bit_generator.state = data[name]
        return lambda: self.streams.update(streams)

    def clear(self) -> None:
        """Drops every stream."""
        self.streams.clear()
