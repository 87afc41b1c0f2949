"""Tilesets. An image is looked for only once one of its tiles is used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ....psr import SceneError, Vec2
from ....psr.errors import FollowOnProblem
from ....psr.source import Mark, Text
from .nodes import Node, Warnings, text
from .properties import class_of, properties_of

Measure = Callable[[Path, Text], tuple[int, int]]
"""It returns the width and height of an image file, given a folder and a path from there."""


@dataclass(frozen=True)
class Picture:
    """An image file, or a part of one."""

    file: Text
    region: list[int]
    """These are its left, top, width and height in the file."""
    is_whole: bool
    color_key: list[int] | None

    @property
    def size(self) -> Vec2:
        """Its width and height, in pixels."""
        return Vec2(*self.region[2:])


@dataclass(eq=False)
class Tile:
    """One tile of a tileset, with all that the tileset says of it."""

    picture: Picture
    mark: Mark
    offset: Vec2
    """Its tileset has it drawn this many pixels from its place."""
    alignment: Vec2
    """An object that shows the tile has its origin here, from 0 to 1 across and down."""
    fits_grid: bool
    """If so, a layer stretches it to the size of a cell."""
    keeps_aspect: bool
    """If so, it is stretched equally both ways."""
    class_: Text
    properties: dict[str, Text]
    colliders: list[Node]
    """These are the objects that the collision editor gave it."""
    frames: list[tuple[Picture, float]] = field(default_factory=list)
    """This has each frame of its animation, and the seconds for which that is shown."""

    def scale_in(self, size: Vec2) -> Vec2:
        """Returns the scale at which it is drawn to fill a box of this size."""
        x, y = size.x / self.picture.size.x, size.y / self.picture.size.y
        return Vec2(min(x, y), min(x, y)) if self.keeps_aspect else Vec2(x, y)


def picture_of(image: Node, measure: Measure, warn: Warnings) -> Picture | None:
    """Returns all of an `<image>` as a picture. Raises `SceneError` if it cannot be read.

    For an embedded image it warns, and returns None.
    """
    source = image.get("source")
    if not source or source.startswith("data:"):
        warn(image.mark, "an image that is embedded is not drawn; save it as a file")
        return None
    file = text(source, image.mark)
    return Picture(file, [0, 0, *measure(image.folder, file)], True, image.color("trans"))


class Tileset:
    """A tileset, which reads each tile when that is first asked for."""

    def __init__(self, node: Node, measure: Measure, warn: Warnings) -> None:
        self._node = node
        self._measure = measure
        self._warn = warn
        self._sheet = node.first("image")
        self._described = {tile.whole("id"): tile for tile in node.all("tile")}
        """Only the tiles of which something is said have nodes."""
        self._tiles: dict[int, Tile | None] = {}

    def tile(self, index: int, user: Mark) -> Tile | None:
        """Returns a tile, or warns and returns None if it cannot be drawn.

        `user` is the place that uses the tile. Raises `SceneError`.
        """
        if not self._tiles:
            self._warn_of_unread()
        if index not in self._tiles:
            self._tiles[index] = self._read(index, user)
        return self._tiles[index]

    def _warn_of_unread(self) -> None:
        node = self._node
        advice = "select the tiles, and give them to those"
        self._warn.of_unread(node, f"the tileset '{node.get('name')}'", advice)
        # XML has an element around the terrain sets, and JSON has none.
        for terrain_set in (node.first("wangsets") or node).all("wangset"):
            for part in (terrain_set, *terrain_set.all("wangcolor")):
                self._warn.of_unread(part, "terrains", advice)

    def _read(self, index: int, user: Mark) -> Tile | None:
        node = self._node
        described = self._described.get(index) or Node("tile", {}, node.mark)
        picture = self._picture(index, user)
        if picture is None:
            return None
        offset = node.first("tileoffset")
        tile = Tile(
            picture,
            described.mark,
            offset.pair("x", "y") if offset else Vec2(),
            _alignment(node.get("objectalignment")),
            node.get("tilerendersize") == "grid",
            node.get("fillmode") == "preserve-aspect-fit",
            text(class_of(described), described.mark),
            properties_of(described, self._warn),
            [shape for group in described.all("objectgroup") for shape in group.all("object")],
        )
        for group in described.all("objectgroup"):
            for part in (group, *group.all("object")):
                self._warn.of_unread(part, "collision shapes", "give them to the tile itself")
        for frame in (described.first("animation") or described).all("frame"):
            if shown := self._picture(frame.whole("tileid"), frame.mark):
                tile.frames.append((shown, frame.whole("duration") / 1000))
        return tile

    def _picture(self, index: int, user: Mark) -> Picture | None:
        """Returns a tile's picture, from an image of its own or else from the tileset's sheet."""
        described = self._described.get(index)
        tile_image = described.first("image") if described else None
        image = tile_image or self._sheet
        if image is not None:
            whole = picture_of(image, self._measure, self._warn)
            if whole is None:
                return None
            _, _, image_width, image_height = whole.region
            if described and tile_image:
                region = [
                    described.whole("x"),
                    described.whole("y"),
                    described.whole("width") or image_width,
                    described.whole("height") or image_height,
                ]
            else:
                region = self._on_sheet(index, image.whole("width") or image_width)
            left, top, width, height = region
            if left + width <= image_width and top + height <= image_height:
                is_whole = bool(tile_image) and region == whole.region
                return Picture(whole.file, region, is_whole, whole.color_key)
        name = self._node.get("name")
        message = f"the tileset '{name}' lacks tiles that the map uses, which are left out"
        self._warn(user, f"{message}; erase them, or check the size of its image")
        return None

    def _on_sheet(self, index: int, sheet_width: int) -> list[int]:
        """Returns the left, top, width and height of a tile on the tileset's sheet."""
        node = self._node
        width, height = node.whole("tilewidth", None, 1), node.whole("tileheight", None, 1)
        margin, spacing = node.whole("margin"), node.whole("spacing")
        columns = node.whole("columns") or (sheet_width - margin + spacing) // (width + spacing)
        row, column = divmod(index, max(columns, 1))
        left, top = margin + column * (width + spacing), margin + row * (height + spacing)
        return [left, top, width, height]


class MissingTileset:
    """A tileset whose file is not there, which matters only to a map that uses its tiles."""

    def __init__(self, error: SceneError) -> None:
        self._error = error

    def tile(self, index: int, user: Mark) -> Tile | None:
        """Raises `SceneError`. Only the first error is shown to the user."""
        error = self._error
        self._error = SceneError(FollowOnProblem("its tileset is missing"))
        raise error


def _alignment(name: str) -> Vec2:
    """Returns a word such as `topright` as fractions of a tile's width and height."""
    if name in ("", "unspecified"):
        name = "bottomleft"
    return Vec2(_fraction(name, "left", "right"), _fraction(name, "top", "bottom"))


def _fraction(name: str, start: str, end: str) -> float:
    if start in name:
        return 0.0
    return 1.0 if end in name else 0.5
