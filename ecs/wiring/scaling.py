"""A link's `scale` and `offset`, which turn a source's number into the target's."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

from ...psr import Kind, Plain, SceneError, Vec2
from ...psr.containers import Vector
from ...psr.scalars import Boolean, Integer, Number
from ..catalog import Address
from .conversions import without_null

_LARGEST_RESULT = 1e300
"""A result is held within this, since an infinite one could not be rounded."""


class Scaling(NamedTuple):
    """Gives `value * scale + offset`. Each of the two is a number, or a list of two."""

    scale: Any = 1.0
    offset: Any = 0.0

    @classmethod
    def of(cls, link: Plain) -> "Scaling | None":
        """Returns the scaling in a link's plain data, or None if it has no scale and no offset."""
        given = {key: link[key] for key in cls._fields if key in link}
        return cls(**given) if given else None

    def converter(self, source: Kind, target: Kind) -> Callable[[Any], Any]:
        """Returns the function that scales a value, and keeps it within the target's range.

        Raises `SceneError` unless both kinds are numbers, or both are vectors.
        """
        source = without_null(source)
        target = without_null(target)
        scale = _as_pair(self.scale)
        offset = _as_pair(self.offset)
        if isinstance(source, Vector) and isinstance(target, Vector):
            scale_x = _scaler(target.items[0], scale[0], offset[0])
            scale_y = _scaler(target.items[1], scale[1], offset[1])
            return lambda value: Vec2(scale_x(value[0]), scale_y(value[1])) if value else value
        if not (isinstance(source, Number | Boolean) and isinstance(target, Number)):
            raise SceneError(
                f"gives {source.describe()}, which cannot be scaled to {target.describe()}"
            )
        return _scaler(target, scale[0], offset[0])


def _as_pair(number_or_pair: Any) -> Any:
    if isinstance(number_or_pair, float | int):
        return number_or_pair, number_or_pair
    return number_or_pair


def _scaler(target: Any, scale: float, offset: float) -> Callable[[Any], Any]:
    """Returns the function that scales one number for a target of the kind `Number`."""

    def convert(value: Any) -> Any:
        if value is None:
            return None
        result = value * scale + offset if scale else offset  # infinity times 0 would be NaN
        result = max(-_LARGEST_RESULT, min(result, _LARGEST_RESULT))
        return target.clamp(round(result) if isinstance(target, Integer) else float(result))

    return convert


class _ScaledSources(tuple[Address, ...]):
    """The addresses of a link's sources, which also carry the link's scaling."""

    scaling: Scaling

    def __new__(cls, sources: Iterable[Address], scaling: Scaling) -> Self:
        scaled = super().__new__(cls, sources)
        scaled.scaling = scaling
        return scaled


def scaling_of(link: object) -> Scaling | None:
    """Returns the scaling that a link's written paths or resolved sources carry, if any."""
    return getattr(link, "scaling", None)


def with_scaling(sources: Iterable[Address], scaling: Scaling | None) -> tuple[Address, ...]:
    """Returns the sources as a tuple, from which `scaling_of` gets the scaling back."""
    return tuple(sources) if scaling is None else _ScaledSources(sources, scaling)
