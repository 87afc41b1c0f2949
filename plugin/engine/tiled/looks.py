"""Tiles as the fields of sprites and of animations."""

from typing import Any

import numpy as np

from ...psr import Vec2
from ...systems.images.tile_image import FLIP_X, FLIP_Y, TRANSPOSE, TileImage
from .reader import Picture, Tile


def piece_of(picture: Picture, size: Vec2) -> list[Any]:
    """An entry of a `TileImage`'s tiles, which is `size` before it is flipped."""
    stretched = [] if size == picture.size else [[int(size.x), int(size.y)]]
    return [picture.file, picture.region, picture.color_key, *stretched]


def lone_image(picture: Picture, size: Vec2, flags: int) -> TileImage:
    """For what a sprite cannot do by itself: to be transposed, or to stretch one frame."""
    sides = [int(size.x), int(size.y)][:: -1 if flags & TRANSPOSE else 1]
    return TileImage(sides, [piece_of(picture, size)], np.array([[0, 0, 0, flags]], np.int32))


def sprite_of(picture: Picture, flags: int = 0) -> dict[str, Any]:
    if flags & TRANSPOSE:
        return {"image": lone_image(picture, picture.size, flags)}
    return {
        "image": picture.file,
        "region": None if picture.is_whole else picture.region,
        "color_key": picture.color_key,
        "flip_x": bool(flags & FLIP_X),
        "flip_y": bool(flags & FLIP_Y),
    }


def sprite_clip(tile: Tile, flags: int) -> dict[str, Any]:
    """For an entity whose sprite is `sprite_of` the tile, and so does most flips itself."""
    size, flags = tile.picture.size, flags if flags & TRANSPOSE else 0
    if flags or any(picture.size != size for picture, _ in tile.frames):
        return layer_clip(tile, size, flags)
    return _clip(tile, [{"image": own.file, "region": own.region} for own, _ in tile.frames])


def layer_clip(tile: Tile, size: Vec2, flags: int) -> dict[str, Any]:
    """Each frame is an image of its own, just as it is to be drawn."""
    return _clip(tile, [{"image": lone_image(own, size, flags)} for own, _ in tile.frames])


def _clip(tile: Tile, images: list[dict[str, Any]]) -> dict[str, Any]:
    frames: list[dict[str, Any]] = []
    for image, (_, seconds) in zip(images, tile.frames, strict=True):
        if not seconds:  # Tiled stays at such a frame
            return {"frames": [*frames, image], "loop": False}
        frames.append(image | {"seconds": seconds})
    return {"frames": frames}
