"""What a group of shards has in common: the picture that they are cut from, and their material."""

import functools
import hashlib
from dataclasses import dataclass

from ...psr import Vec2, param
from ..images import Color, Image, Pixels
from ..materials import MaterialLook


@dataclass(frozen=True)
class Look:
    """Describes shards in full, so that they outlast the thing and the files that they came from.

    The picture has its own frame, in which each shard has its outline.
    """

    __shardkit_checked__ = True

    image: Image | None = param(None, "These pixels are the picture.")
    middle: Vec2 = param(Vec2(), "The middle of the image is here.", min=-1e9, max=1e9)
    scale: Vec2 = param(Vec2(1, 1), "A pixel of the image is this large.", min=1e-9, max=1e4)
    repeats: bool = param(False, "The image repeats in all directions.")
    pixel_art: bool = param(False, "The image is never smoothed.")
    color: Color = param(Color(160, 160, 160), "With no image, the picture has this colour.")
    shading: MaterialLook = param("plain", "The colour is shaded by this material's look.")
    has_upright_grain: bool = param(False, "That shading is turned by a right angle.")
    decal: Image | None = param(None, "These pixels, multiplied by their alpha, lie over it.")
    decal_corner: Vec2 = param(Vec2(), "The decal starts at this pixel.", min=-1e12, max=1e12)
    tint: Color | None = param(None, "This colour lies over it all.")
    layer: int = param(0, "Higher layers are drawn on top.", min=-1_000_000, max=1_000_000)
    friction: float = param(0.7, "The shards grip the ground this much.", min=0, max=100)
    elasticity: float = param(0.1, "They bounce at least this much.", min=0, max=1)
    drag: float = param(0.0, "Their speed falls by a factor of e this often.", min=0, max=1e6)
    fade: float = param(1.0, "They fade for this many seconds before they go.", min=0, max=1e9)
    buoyancy: float = param(1.0, "They displace this multiple of their area.", min=0, max=1e3)

    def __post_init__(self) -> None:
        for pixels in (self.image, self.decal):
            if pixels is not None and not (isinstance(pixels, Pixels) and pixels.rgba.size):
                raise ValueError("the picture of a shard is pixels, and not a file")

    @functools.cached_property
    def key(self) -> str:
        """This text is the same, in every process, only for looks that are equal."""
        return _key_of(tuple(_as_key(getattr(self, name)) for name in self.__match_args__))


def _as_key(value: object) -> object:
    return value.key if isinstance(value, Pixels) else value


@functools.lru_cache(256)
def _key_of(values: tuple[object, ...]) -> str:
    text = repr([_as_plain(value) for value in values])
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def _as_plain(value: object) -> object:
    """Returns a field's value in a form that does not tell 1 from 1.0, or 0 from -0."""
    if isinstance(value, tuple):
        return [number + 0.0 for number in value]
    return value + 0.0 if isinstance(value, int | float) else value
