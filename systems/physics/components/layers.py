"""Collision layers: pymunk's 32 category bits, written as numbers of layers."""

from collections.abc import Mapping
from typing import Annotated, Any

from ....psr import Kind, Plain, Reading
from ....psr.containers import Many, is_sequence
from ....psr.errors import expected
from ....psr.fields import Declaration
from ....psr.scalars import Integer

ALL_LAYERS = 0xFFFFFFFF
BURST_LAYER = 31
"""The pieces of a burst are on this layer alone."""


class _Layers(Kind):
    """The kind of a field that reads a list of layers, and holds their bits."""

    _layers = Many(Integer(Declaration(min=0, max=31)))

    def describe(self) -> str:
        """Returns what an error says was expected."""
        return "layers from 0 to 31 as [1, 2] or {except: [1]}, or their bits as one number"

    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of the three forms."""
        layers = self._layers.schema()
        others = {"type": "object", "properties": {"except": layers}, "additionalProperties": False}
        return {"anyOf": [Integer().schema(), layers, others]}

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns the bits that any of the three forms stands for, or raises `SceneError`."""
        if isinstance(value, Mapping):
            if list(value) != ["except"]:
                raise expected(self.describe(), value)
            return ALL_LAYERS ^ self._bits(value["except"], reading)
        if is_sequence(value):
            return self._bits(value, reading)
        return Integer(Declaration(min=0, max=ALL_LAYERS)).read(value, reading)

    def _bits(self, layers: Any, reading: Reading) -> int:
        return sum(1 << layer for layer in set(self._layers.read(layers, reading)))

    def encode(self, value: Any) -> Plain:
        """Returns the bits as a plain int."""
        return int(value)


Layers = Annotated[int, _Layers()]
"""This is the type of a field that is a set of collision layers, kept as bits."""
