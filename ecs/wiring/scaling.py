"""A link's `scale` and `offset`."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

from ...psr import Kind, Plain, SceneError, Vec2
from ...psr.containers import Vector
from ...psr.scalars import Boolean, Integer, Number
from ..catalog import Address


class Scaling(NamedTuple):
    scale: Any = 1.0
    offset: Any = 0.0
    """Each is a number, or a list of two."""

    @classmethod
    def of(cls, link: Plain) -> "Scaling | None":
        given = {key: link[key] for key in cls._fields if key in link}
        return cls(**given) if given else None

    def converter(self, source: Kind, target: Kind) -> Callable[[Any], Any]:
        """Raises `SceneError` unless both are numbers, or both are vectors."""
        source, target = (getattr(own, "inner", own) for own in (source, target))
        scale, offset = ((own, own) if isinstance(own, float | int) else own for own in self)
        if isinstance(source, Vector) and isinstance(target, Vector):
            x, y = (_scaler(target.items[at], scale[at], offset[at]) for at in (0, 1))
            return lambda value: value and Vec2(x(value[0]), y(value[1]))
        if not (isinstance(source, Number | Boolean) and isinstance(target, Number)):
            raise SceneError(
                f"gives {source.describe()}, which cannot be scaled to {target.describe()}"
            )
        return _scaler(target, scale[0], offset[0])


def _scaler(target: Any, scale: float, offset: float) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        if value is None:
            return None
        result = max(-1e300, min(value * scale + offset if scale else offset, 1e300))
        return target.clamp(round(result) if isinstance(target, Integer) else float(result))

    return convert


class WrittenLink(list[str]):
    """Its paths, as they were written."""

    def __init__(self, link: Plain) -> None:
        super().__init__(link["from"])
        self.scaling = Scaling.of(link)

    def __ne__(self, other: object) -> bool:
        return super().__ne__(other) or self.scaling != getattr(other, "scaling", None)


class ScaledSources(tuple[Address, ...]):
    scaling: Scaling

    def __new__(cls, sources: Iterable[Address], scaling: Scaling) -> Self:
        made = super().__new__(cls, sources)
        made.scaling = scaling
        return made


def scaling_of(link: object) -> Scaling | None:
    """Of written paths, or of resolved sources."""
    return getattr(link, "scaling", None)


def with_scaling(sources: Iterable[Address], scaling: Scaling | None) -> tuple[Address, ...]:
    return tuple(sources) if scaling is None else ScaledSources(sources, scaling)


def split_link(row: Plain) -> tuple[Plain, Plain]:
    """A saved link's addresses, and a list of its scaling if it has one."""
    return (row[:-1], row[-1:]) if row and isinstance(row[-1], dict) else (row, [])
