"""Tiles as the fields of sprites and of animations."""

from typing import Any

import numpy as np

from ...psr import Vec2
from ...systems.images.tile_image import FLIP_X, FLIP_Y, TRANSPOSE, TileImage
from .reader import Picture, Tile


def tile_image_entry(picture: Picture, size: Vec2) -> list[Any]:
    """Returns a picture as an entry of a `TileImage`'s tiles. It has `size` before any flips."""
    entry: list[Any] = [picture.file, picture.region, picture.color_key]
    if size != picture.size:
        entry.append([int(size.x), int(size.y)])
    return entry


def _single_tile_image(picture: Picture, size: Vec2, flags: int) -> TileImage:
    """Returns an image of one tile, since a sprite cannot transpose, or stretch just one frame."""
    sides = [int(size.x), int(size.y)]
    if flags & TRANSPOSE:
        sides.reverse()
    return TileImage(
        sides, [tile_image_entry(picture, size)], np.array([[0, 0, 0, flags]], np.int32)
    )


def sprite_of(picture: Picture, flags: int = 0) -> dict[str, Any]:
    """Returns the fields of a sprite that shows a picture with these flips."""
    if flags & TRANSPOSE:
        return {"image": _single_tile_image(picture, picture.size, flags)}
    return {
        "image": picture.file,
        "region": None if picture.is_whole else picture.region,
        "color_key": picture.color_key,
        "flip_x": bool(flags & FLIP_X),
        "flip_y": bool(flags & FLIP_Y),
    }


def sprite_clip(tile: Tile, flags: int) -> dict[str, Any]:
    """Returns a tile's animation as a clip, for an entity whose sprite came from `sprite_of`."""
    size = tile.picture.size
    if not flags & TRANSPOSE:
        flags = 0  # the sprite does the flipping
    if flags or any(picture.size != size for picture, _ in tile.frames):
        return layer_clip(tile, size, flags)
    images = [{"image": picture.file, "region": picture.region} for picture, _ in tile.frames]
    return _clip(tile, images)


def layer_clip(tile: Tile, size: Vec2, flags: int) -> dict[str, Any]:
    """Returns a tile's animation as a clip whose frames are already stretched and flipped."""
    images = [{"image": _single_tile_image(picture, size, flags)} for picture, _ in tile.frames]
    return _clip(tile, images)


def _clip(tile: Tile, images: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns the fields of a clip, given the sprite's fields for each of a tile's frames."""
    frames: list[dict[str, Any]] = []
    for image, (_, seconds) in zip(images, tile.frames, strict=True):
        if not seconds:  # Tiled stays at such a frame
            return {"frames": [*frames, image], "loop": False}
        frames.append(image | {"seconds": seconds})
    return {"frames": frames}
