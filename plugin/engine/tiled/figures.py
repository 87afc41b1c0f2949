"""What Tiled's objects and tiles cover, in its own pixels with y down."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from pytiled_parser import Tileset, tiled_object
from shapely import affinity

from ...psr import SceneError, Vec2
from ...psr.files import relative_to, tidy
from ...psr.source import Text
from ...systems.geometry import Geometry, mended
from ...systems.images.tile_image import FLIP_X, FLIP_Y, TRANSPOSE
from .reader import Notes, ParsedMap, text

_ID_BITS = 0x0FFFFFFF
_LINE_WIDTH = 2.0


def flags_of(gid: Any) -> Any:
    """As a `TileImage` takes them."""
    return gid >> 29 & 7


def outline(own: tiled_object.TiledObject) -> Geometry | None:
    """From the object's own origin, before it is turned. None for a point."""
    width, height = own.size
    if isinstance(own, tiled_object.Polyline) and len(own.points) > 1:
        line = shapely.LineString(own.points)
        return shapely.buffer(line, _LINE_WIDTH / 2, cap_style="flat", join_style="mitre")
    if isinstance(own, tiled_object.Polygon) and len(own.points) > 2:
        return shapely.Polygon(own.points)
    if isinstance(own, tiled_object.Point | tiled_object.Text) or min(width, height) <= 0:
        return None
    if isinstance(own, tiled_object.Ellipse):
        turns = np.linspace(0, 2 * math.pi, 32, endpoint=False)
        return shapely.Polygon((np.column_stack([np.cos(turns), np.sin(turns)]) + 1) * own.size / 2)
    return shapely.box(0, 0, width, height)


@dataclass
class Tile:
    file: Text
    region: list[int]
    is_whole_image: bool
    color_key: list[int] | None
    offset: Vec2
    alignment: Vec2
    """Where an object's origin is in it, from 0 to 1."""
    class_: str = ""
    notes: Notes | None = None
    solid: Geometry | None = None
    """What the collision editor gave it, from its top left corner."""

    @property
    def size(self) -> Vec2:
        return Vec2(*self.region[2:])

    def flipped(self, solid: Geometry, flags: int) -> Geometry:
        """From the tile's middle."""
        signs = (-1 if flags & FLIP_X else 1, -1 if flags & FLIP_Y else 1)
        order = slice(None, None, -1 if flags & TRANSPOSE else 1)
        return shapely.transform(solid, lambda xy: (xy - self.size / 2)[:, order] * signs)


class Tiles:
    def __init__(self, parsed: ParsedMap) -> None:
        self._map = parsed
        self._known: dict[tuple[int, int], Tile] = {}

    def get(self, gid: int, tilesets: dict[int, Tileset], user: Notes) -> Tile:
        """Raises `SceneError`."""
        gid &= _ID_BITS
        first = max((each for each in tilesets if each <= gid), default=None)
        if first is None:
            raise SceneError.at(text("", user.mark), f"no tileset has the tile {gid}")
        key = (id(tilesets[first]), gid - first)
        if key not in self._known:
            self._known[key] = self._read(tilesets[first], gid - first, user)
        return self._known[key]

    def _read(self, tileset: Tileset, index: int, user: Notes) -> Tile:
        own = (tileset.tiles or {}).get(index)
        if own is not None and own.image is not None:
            image, region = own.image, [own.x, own.y, own.width, own.height]
            is_whole = region == [0, 0, own.image_width, own.image_height]
        elif tileset.image is not None and tileset.columns and index < tileset.tile_count:
            row, column = divmod(index, tileset.columns)
            width, height = tileset.tile_width, tileset.tile_height
            left = tileset.margin + column * (width + tileset.spacing)
            top = tileset.margin + row * (height + tileset.spacing)
            image, region, is_whole = tileset.image, [left, top, width, height], False
        else:
            message = f"the tileset '{tileset.name}' has no tile {index}"
            raise SceneError.at(text("", user.mark), message)
        if min(region[2:]) <= 0:
            raise SceneError.at(text("", user.mark), f"tile {index} of '{tileset.name}' is empty")
        key = tileset.transparent_color
        tile = Tile(
            self.file(image, user),
            region,
            is_whole,
            list(key) if key else None,
            Vec2(*tileset.tile_offset or (0, 0)),
            _alignment(tileset.alignment),
        )
        if own is not None:
            tile.class_, tile.notes = own.class_ or "", self._map.notes(own)
            tile.solid = self._solid(getattr(own.objects, "tiled_objects", ()))
        return tile

    def file(self, image: Path, user: Notes) -> Text:
        """Relative to the map, and placed at what uses it."""
        folder = self._map.path.parent
        home = folder.resolve() if image.is_absolute() else tidy(folder)  # as the parser has it
        return text(relative_to(home, tidy(folder / image)), user.mark)

    def _solid(self, objects: Any) -> Geometry | None:
        shapes = []
        for own in (self._map.placed(each).own for each in objects):
            if (shape := outline(own)) is not None:
                turned = affinity.rotate(mended(shape), own.rotation, origin=(0, 0))
                shapes.append(affinity.translate(turned, *own.coordinates))
        return shapely.union_all(shapes) if shapes else None


def _alignment(name: str | None) -> Vec2:
    name = "bottomleft" if name in (None, "unspecified") else str(name)
    across = 0.0 if "left" in name else 1.0 if "right" in name else 0.5
    return Vec2(across, 0.0 if "top" in name else 1.0 if "bottom" in name else 0.5)
