"""`Vec2`, which is the value of every point, size and velocity field."""

import math
from typing import NamedTuple, Protocol

_new = tuple.__new__  # quicker than `Vec2(x, y)`


class Point(Protocol):
    """Any pair of numbers: a tuple, a list, or a vector from pygame, pymunk or numpy."""

    def __getitem__(self, index: int, /) -> float: ...


class Vec2(NamedTuple):
    """An immutable pair with arithmetic. Angles are degrees, from +x toward +y."""

    x: float = 0.0
    y: float = 0.0

    def __add__(self, other: Point) -> "Vec2":  # type: ignore[override]
        return _new(Vec2, (self.x + other[0], self.y + other[1]))

    def __radd__(self, other: Point) -> "Vec2":
        return self + other

    def __sub__(self, other: Point) -> "Vec2":
        return _new(Vec2, (self.x - other[0], self.y - other[1]))

    def __rsub__(self, other: Point) -> "Vec2":
        return _new(Vec2, (other[0] - self.x, other[1] - self.y))

    def __mul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return _new(Vec2, (self.x * factor, self.y * factor))

    def __rmul__(self, factor: float) -> "Vec2":  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> "Vec2":
        return _new(Vec2, (self.x / divisor, self.y / divisor))

    def __neg__(self) -> "Vec2":
        return _new(Vec2, (-self.x, -self.y))

    @property
    def length(self) -> float:
        """Returns its distance from the origin."""
        return math.hypot(self.x, self.y)

    @property
    def angle(self) -> float:
        """Returns its direction, in degrees."""
        return math.degrees(math.atan2(self.y, self.x))

    def dot(self, other: Point) -> float:
        """Returns the dot product."""
        return self.x * other[0] + self.y * other[1]

    def cross(self, other: Point) -> float:
        """Returns the cross product, which is positive if `other` lies toward greater angles."""
        return self.x * other[1] - self.y * other[0]

    def normalized(self) -> "Vec2":
        """Returns a vector of length 1 in the same direction. Zero stays zero."""
        length = self.length
        return self / length if length else self

    def rotated(self, degrees: float) -> "Vec2":
        """Returns a vector of the same length, turned by so many degrees."""
        radians = math.radians(degrees)
        cos = math.cos(radians)
        sin = math.sin(radians)
        return _new(Vec2, (self.x * cos - self.y * sin, self.x * sin + self.y * cos))
