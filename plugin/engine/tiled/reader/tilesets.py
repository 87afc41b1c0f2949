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
"""The width and height of an image file that is named from a folder."""


@dataclass(frozen=True)
class Picture:
    """An image file, or a part of one."""

    file: Text
    region: list[int]
    is_whole: bool
    color_key: list[int] | None

    @property
    def size(self) -> Vec2:
        return Vec2(*self.region[2:])


@dataclass(eq=False)
class Tile:
    picture: Picture
    mark: Mark
    offset: Vec2
    alignment: Vec2
    """Where an object's origin is in it, from 0 to 1."""
    fits_grid: bool
    keeps_aspect: bool
    class_: Text
    properties: dict[str, Text]
    colliders: list[Node]
    """The objects that the collision editor gave it."""
    frames: list[tuple[Picture, float]] = field(default_factory=list)
    """Each with its seconds."""

    def scale_in(self, size: Vec2) -> Vec2:
        """That at which it is drawn, in the middle of a box of that size."""
        x, y = size.x / self.picture.size.x, size.y / self.picture.size.y
        return Vec2(min(x, y), min(x, y)) if self.keeps_aspect else Vec2(x, y)


def picture_of(image: Node, measure: Measure, warn: Warnings) -> Picture | None:
    """All of an `<image>`, if it can be drawn. Raises `SceneError`."""
    source = image.get("source")
    if not source or source.startswith("data:"):
        warn(image.mark, "an image that is embedded is not drawn; save it as a file")
        return None
    file = text(source, image.mark)
    return Picture(file, [0, 0, *measure(image.folder, file)], True, image.color("trans"))


class Tileset:
    def __init__(self, node: Node, measure: Measure, warn: Warnings) -> None:
        self._node, self._measure, self._warn = node, measure, warn
        self._sheet = node.first("image")
        self._described = {each.whole("id"): each for each in node.all("tile")}
        self._tiles: dict[int, Tile | None] = {}

    def tile(self, index: int, user: Mark) -> Tile | None:
        """None, after a warning, for one that cannot be drawn. Raises `SceneError`."""
        if not self._tiles:
            self._warn_of_unread()
        if index not in self._tiles:
            self._tiles[index] = self._read(index, user)
        return self._tiles[index]

    def _warn_of_unread(self) -> None:
        node, advice = self._node, "select the tiles, and give them to those"
        self._warn.of_unread(node, f"the tileset '{node.get('name')}'", advice)
        # XML has an element around the terrain sets, and JSON has none.
        for terrain_set in (node.first("wangsets") or node).all("wangset"):
            for part in (terrain_set, *terrain_set.all("wangcolor")):
                self._warn.of_unread(part, "terrains", advice)

    def _read(self, index: int, user: Mark) -> Tile | None:
        node = self._node
        own = self._described.get(index) or Node("tile", {}, node.mark)
        if (picture := self._picture(index, user)) is None:
            return None
        offset = node.first("tileoffset")
        tile = Tile(
            picture,
            own.mark,
            offset.pair("x", "y") if offset else Vec2(),
            _alignment(node.get("objectalignment")),
            node.get("tilerendersize") == "grid",
            node.get("fillmode") == "preserve-aspect-fit",
            text(class_of(own), own.mark),
            properties_of(own, self._warn),
            [each for group in own.all("objectgroup") for each in group.all("object")],
        )
        for group in own.all("objectgroup"):
            for part in (group, *group.all("object")):
                self._warn.of_unread(part, "collision shapes", "give them to the tile itself")
        for frame in (own.first("animation") or own).all("frame"):
            if shown := self._picture(frame.whole("tileid"), frame.mark):
                tile.frames.append((shown, frame.whole("duration") / 1000))
        return tile

    def _picture(self, index: int, user: Mark) -> Picture | None:
        own = self._described.get(index)
        image = own and own.first("image")
        if (source := image or self._sheet) is not None:
            if (whole := picture_of(source, self._measure, self._warn)) is None:
                return None
            _, _, wide, high = whole.region
            if own and image:
                region = [own.whole("x"), own.whole("y")]
                region += [own.whole("width") or wide, own.whole("height") or high]
            else:
                region = self._on_sheet(index, source.whole("width") or wide)
            if region[0] + region[2] <= wide and region[1] + region[3] <= high:
                is_whole = bool(image) and region == whole.region
                return Picture(whole.file, region, is_whole, whole.color_key)
        name = self._node.get("name")
        message = f"the tileset '{name}' lacks tiles that the map uses, which are left out"
        self._warn(user, f"{message}; erase them, or check the size of its image")
        return None

    def _on_sheet(self, index: int, sheet_width: int) -> list[int]:
        node = self._node
        width, height = node.whole("tilewidth", None, 1), node.whole("tileheight", None, 1)
        margin, spacing = node.whole("margin"), node.whole("spacing")
        columns = node.whole("columns") or (sheet_width - margin + spacing) // (width + spacing)
        row, column = divmod(index, max(columns, 1))
        left, top = margin + column * (width + spacing), margin + row * (height + spacing)
        return [left, top, width, height]


class MissingTileset:
    """One whose file is not there, which matters only to a map that uses its tiles."""

    def __init__(self, error: SceneError) -> None:
        self._error = error

    def tile(self, index: int, user: Mark) -> Tile | None:
        error, self._error = self._error, SceneError(FollowOnProblem("its tileset is missing"))
        raise error


def _alignment(name: str) -> Vec2:
    name = "bottomleft" if name in ("", "unspecified") else name
    across = 0.0 if "left" in name else 1.0 if "right" in name else 0.5
    return Vec2(across, 0.0 if "top" in name else 1.0 if "bottom" in name else 0.5)
