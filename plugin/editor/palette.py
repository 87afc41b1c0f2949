"""The palette of things to place, and the ghost that shows one before it is placed."""

import functools
import math
import warnings
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import pygame

from ..ecs import Transform
from ..ecs.app import core_of
from ..engine import Engine
from ..engine.inspector.painter import ACCENT, DIM, HIGHLIGHT, LINE, TEXT, Painter, Spot
from ..engine.scene_text import SceneFiles
from ..psr import ShardkitError, Vec2
from ..psr.files import tidy
from ..psr.plain import imprint
from ..systems.render import Camera
from .dropped_images import add_image_prefab
from .entities import add
from .geometry import Line, Motion
from .grips import joint_at
from .level import Level
from .snapping import Snapping, Underside, down_at

WIDTH = 164
_TILE = 76, 72
_PICTURE = 68, 50
_JOINTS = "hinge", "rope"
_ROPE = 120.0
_BOX = 120, 60


class Item(NamedTuple):
    """Something that can be placed."""

    name: str
    data: Mapping[str, Any]
    """This is written for it, with a transform."""
    library: str | None = None
    """The scene must include this stock library first."""


def _item_of(name: str, prefab: Mapping[str, Any]) -> Item:
    """Returns the item of a prefab. One that is only a kind of matter is given a box."""
    sprite, destructible = (prefab.get(key) or {} for key in ("sprite", "destructible"))
    has_outline = (
        "shape" in prefab or "image" in sprite or {"asset", "material_map"} & {*destructible}
    )
    is_matter = not prefab.keys().isdisjoint(("body", "destructible", "sprite", "water"))
    needs_shape = is_matter and not has_outline and "animation" not in prefab
    return Item(name, {"prefab": name} | ({"shape": {"box": _BOX}} if needs_shape else {}))


def _plain_items(pixels_per_unit: float) -> list[Item]:
    """Returns a few things that suit a world of any units."""
    side, length = (float(f"{pixels / pixels_per_unit:.2g}") for pixels in (44, 300))
    ledge = {"shape": {"box": [length, side / 2]}, "body": {"type": "static", "material": "stone"}}
    return [
        Item("ledge", ledge),
        Item("crate", {"shape": {"box": [side, side]}, "destructible": {"material": "wood"}}),
        Item("ball", {"shape": {"circle": side / 2}, "body": {"material": "metal"}}),
    ]


class Palette:
    """Lists the scene's prefabs, the starters and the stock prefabs, and places the chosen one."""

    def __init__(self, level: Level, snapping: Snapping) -> None:
        self.chosen: Item | None = None
        self.items: list[Item] = []
        self.scroll = 0
        self._level = level
        self._snapping = snapping
        self._version = -1
        self._known: object = None
        self._studio = Engine()
        """Each item is spawned here to have its picture taken, and the chosen one as a ghost."""
        self._pictures: dict[str, pygame.Surface | None] = {}
        self._ghost: int | None = None
        self._underside = Underside([], False, 0.0)
        self._pose = Motion()
        self._stock = self._stock_items()

    def close(self) -> None:
        """Closes its engine."""
        self._studio.close()

    def _stock_items(self) -> list[Item]:
        """Returns the starters, and those stock prefabs that are things by themselves."""
        studio = self._studio
        starters = SceneFiles(
            studio, tidy(Path(str(resources.files("shardkit.assets"))) / "starters.yaml")
        )
        starters.open(starters.path)
        items = [
            Item(name, data, "props" if "prefab" in data else None)
            for name, data in starters.layout(starters.path).data["entities"].items()
        ]
        libraries = core_of(studio).catalog.libraries
        prefabs = []
        for library in "props", "weapons", "vehicles", "figures":
            known = set(studio.prefabs)
            studio.define_from(libraries[library])
            prefabs += [
                Item(name, {"prefab": name}, library)
                for name, data in studio.prefabs.items()
                if name not in known and "shape" in data and "joint" not in data
            ]
        return [prefabs[0], *items, *prefabs[1:]]  # The ground comes first.

    def follow_level(self) -> None:
        """Lists the items anew if the scene's definitions have changed."""
        level = self._level
        if level.problems or self._version == level.version:
            return
        self._version = level.version
        physics = level.engine.physics
        sections = core_of(level.engine).current.definitions.sections
        known = imprint(sections), physics.pixels_per_unit, physics.is_y_up(level.engine.settings)
        if known == self._known:
            return
        self._known = known
        prefabs = level.engine.prefabs
        written = dict.fromkeys(  # The main file's come first.
            str(name)
            for path in reversed(level.files.in_order)
            for name in level.files.layout(path).data.get("prefabs") or ()
        )
        # Stock things are made for pixels, with y down.
        suits_stock = physics.pixels_per_unit == 1 and not physics.is_y_up(level.engine.settings)
        self.items = [_item_of(name, prefabs[name]) for name in written if name in prefabs]
        self.items += [
            item._replace(library=None) if item.data.get("prefab") in prefabs else item
            for item in (self._stock if suits_stock else _plain_items(physics.pixels_per_unit))
            if item.name not in written
        ]
        self.items += [Item(name, {}) for name in _JOINTS if name not in written]
        chosen = self.chosen and self.chosen.name
        self._set_up_studio()
        self.choose(next((item for item in self.items if item.name == chosen), None))

    def _set_up_studio(self) -> None:
        level = self._level
        self._studio.close()
        self._studio = studio = Engine(plugins=level.plugins)
        self._pictures = {}
        self._ghost = None
        core_of(studio).catalog.unsaved_texts = {level.files.path: "include: stock"}
        studio.load_scene(level.files.path)
        studio.settings.y_up = level.engine.physics.is_y_up(level.engine.settings)
        studio.settings.pixels_per_unit = level.engine.physics.pixels_per_unit
        with level.files.in_place_of_disk(studio), warnings.catch_warnings(action="ignore"):
            studio.define_from(level.files.path)

    def _spawn(self, item: Item) -> int | None:
        """Spawns an item in the studio, or returns None if it cannot be there alone."""
        prefab = self._studio.prefabs.get(item.data.get("prefab", ""), {})
        unseen = [key for key in ("subsystems", "rules") if key in prefab]  # They name others.
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._studio.spawn(**{**item.data, "transform": {}, "remove": unseen})
        except ShardkitError:
            return None

    def _take_picture(self, item: Item) -> pygame.Surface | None:
        studio = self._studio
        entity = self._spawn(item)
        if entity is None:
            return None
        picture = None
        if box := studio.bounds(entity):
            picture = pygame.Surface(_PICTURE, pygame.SRCALPHA)
            camera = Camera(size=_PICTURE, y_up=bool(studio.settings.y_up))
            camera.frame(box, margin=2)
            # Something very long and thin would vanish, so only its middle is shown.
            thinnest = max(min(box[2] - box[0], box[3] - box[1]), 1e-9)
            largest = 1.2 * studio.physics.pixels_per_unit
            camera.zoom = min(max(camera.zoom, 4 / thinnest), largest)
            studio.draw(picture, camera)
            if not picture.get_bounding_rect():  # It is a place, as a force zone is.
                pygame.draw.rect(picture, DIM, picture.get_rect().inflate(-12, -12), 1)
        studio.despawn(entity)
        return picture

    def choose(self, item: Item | None) -> None:
        """Takes an item in hand, or with None puts it down."""
        if self._ghost is not None:
            self._studio.despawn(self._ghost)
        self.chosen = item
        self._ghost = None

    def aim(self, point: Vec2, reach: float) -> Line:
        """Moves the ghost to where a click at a point would put it, and returns its underside."""
        engine, studio = self._level.engine, self._studio
        upright = Vec2(0, -1 if studio.settings.y_up else 1)
        if self._ghost is None and self.chosen is not None and self.chosen.data:
            self._ghost = self._spawn(self.chosen)
            self._underside = Underside.of(studio, [self._ghost] if self._ghost else [], upright)
        snapping = self._snapping
        pose = Motion(snapping.point(point, 1 / engine.physics.pixels_per_unit))
        if snapping.to_ground and not snapping.is_suspended and self._ghost is not None:
            if (
                engine.physics.core.influences.has_gravity
                and (down := down_at(engine, pose.shift)).length
            ):
                pose = pose._replace(
                    angle=round(math.remainder(down.angle - upright.angle, 360), 1)
                )
            # One that is put half into the ground is meant to stand on it.
            above = reach + self._underside.height * 0.6
            drop = self._underside.drop(engine, pose, (above, 2 * reach), ())
            pose = pose._replace(shift=pose.shift + (drop or Vec2()))
        self._pose = pose
        if self._ghost is not None:
            transform = studio.component(self._ghost, Transform)
            transform.position = pose.shift
            transform.angle = pose.angle
        return [pose.of(each) for each in self._underside.points] if self._ghost else []

    def draw_ghost(self, surface: pygame.Surface, camera: Camera) -> None:
        """Draws the chosen item where it is aimed."""
        if self._ghost is not None:
            self._studio.draw(surface, camera)
        pygame.draw.circle(surface, ACCENT, camera.to_screen(self._pose.shift), 3)

    def place(self) -> None:
        """Adds the chosen item where it is aimed. Raises `ShardkitError` if that is refused."""
        level, item, pose = self._level, self.chosen, self._pose
        if item is None:
            return
        if not item.data:
            length = _ROPE / level.engine.physics.pixels_per_unit
            add(level, item.name, joint_at(level, item.name, pose.shift, length))
            return
        transform = {"position": pose.shift} | ({"angle": pose.angle} if pose.angle else {})
        first = {"prefab": item.data["prefab"]} if "prefab" in item.data else {}
        add(level, item.name, first | {"transform": transform} | dict(item.data), item.library)

    def take_image(self, image: Path) -> None:
        """Makes a prefab of an image, and chooses that. Raises `ShardkitError` if it is none."""
        name = add_image_prefab(self._level, image, {item.name for item in self.items})
        self.follow_level()
        self.choose(next(item for item in self.items if item.name == name))

    def _tiles(self, area: pygame.Rect) -> Iterator[tuple[Item, pygame.Rect]]:
        rows = (len(self.items) + 1) // 2
        self.scroll = max(0, min(self.scroll, rows - area.height // (_TILE[1] + 4)))
        for index, item in enumerate(self.items[2 * self.scroll :]):
            row, column = divmod(index, 2)
            corner = area.left + 4 + column * (_TILE[0] + 4), area.top + 4 + row * (_TILE[1] + 4)
            if corner[1] < area.bottom:
                yield item, pygame.Rect(corner, _TILE)

    def draw(self, painter: Painter, area: pygame.Rect) -> None:
        """Draws a tile for each item. At most one new picture is taken in a frame."""
        may_take_picture = self._ghost is None
        for item, tile in self._tiles(area):
            if item.name not in self._pictures and may_take_picture:
                self._pictures[item.name] = self._take_picture(item)
                may_take_picture = False
            is_chosen = self.chosen is not None and item.name == self.chosen.name
            painter.fill(
                HIGHLIGHT if is_chosen or tile.collidepoint(painter.pointer) else LINE, tile
            )
            if picture := self._pictures.get(item.name):
                painter.surface.blit(picture, tile.move(4, 3))
            elif item.name in _JOINTS:
                _draw_joint(painter.surface, item.name, tile.move(0, -8).center)
            label = pygame.Rect(tile.left, tile.bottom - 19, tile.width + 4, 18)
            painter.text(item.name, label, ACCENT if is_chosen else TEXT)
            hint = f"{item.name}: click here, and then in the level. Shift places several."
            painter.add_region(
                f"place {item.name}", tile, functools.partial(self._toggle, item), hint=hint
            )

    def _toggle(self, item: Item, _: Spot) -> None:
        self.choose(None if item == self.chosen else item)


def _draw_joint(surface: pygame.Surface, kind: str, middle: tuple[int, int]) -> None:
    x, y = middle
    ends = [(x - 14, y + 16), (x + 14, y - 16)] if kind == "rope" else [middle, middle]
    pygame.draw.lines(surface, TEXT, False, ends, 2)
    for end in ends:
        pygame.draw.circle(surface, ACCENT, end, 5 if kind == "rope" else 10, 2)
