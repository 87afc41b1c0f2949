"""Decides what each entity looks like, and shares art among those that look the same."""

import dataclasses
import operator
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ....ecs import App
from ....psr import SceneError, Vec2
from ... import geometry
from ...destruction import Breakable, Destruction, Piece, TileGrid, may_overlap
from ...fracture import Actor
from ...geometry import Polygons
from ...images import Images, Sprite
from ...materials import Material
from ...physics import Body, Physics, Shape
from ..frame import Detail
from .entity_art import Art, PieceArt, SharedPieceArt, WholeArt
from .painting import Skin
from .sheet import Sheets
from .textures import Picture, Placed, Texture, material_look, packed
from .tile_art import TileArt

_SKINS_KEPT = 32
_FRAMES_KEPT = 256
_LARGEST_SHARED = 256
_MOST_SHARED = 200
"""Chunks. A thing with more seldom has many instances."""
_LOOKS = operator.attrgetter(
    "color", "scale", "tile", "flip_x", "flip_y", "color_key", "pixel_art", "region", "tint"
)


class ArtCache:
    """All but the latest skins are kept only for as long as some entity's art leads to them."""

    def __init__(self, app: App, detail: Detail) -> None:
        self.detail = detail
        self._app = app
        self._images = app.service(Images)
        self._shared: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()
        self._pixel = 1 / app.service(Physics).pixels_per_unit
        self._plain = Sprite()
        self._no_material = Material()
        self.sheets = Sheets()
        self._recent: dict[Skin, None] = {}
        self._frames: dict[Art, None] = {}
        self._materials: dict[str, Material] = {}
        """By name, those that art has been made from, as they were defined then."""

    def check_materials(self) -> bool:
        """Returns whether the scale, and each material that it has drawn, are as they were."""
        if self._pixel != 1 / self._app.service(Physics).pixels_per_unit:
            return False
        try:
            now = {name: self._app.definition("materials", name) for name in self._materials}
        except SceneError:
            return False
        was, self._materials = self._materials, now
        return now == was

    def _material(self, name: str | None) -> Material:
        if not name:
            return self._no_material
        if name not in self._materials:
            self._materials[name] = self._app.definition("materials", name)
        return self._materials[name]

    def _once(self, key: Any, make: Any) -> Any:
        found = self._shared.get(key)
        if found is None:
            found = self._shared[key] = make()
        return found

    def arts(self, entities: Iterable[int]) -> Iterator[tuple[int, Art, dict[type, Any]]]:
        """Of those that are drawn, with their components."""
        skins: dict[object, tuple[Skin, Breakable]] = {}
        for entity in entities:
            own = {type(each): each for each in self._app.components(entity)}
            sprite, body, piece = own.get(Sprite), own.get(Body), own.get(Piece)
            if (sprite and not sprite.visible) or (sprite is None and body and body.sensor):
                continue
            if grid := own.get(TileGrid):
                art: Art | None = self._tile_art(grid)
            elif piece is None:
                art = self._whole_art(own.get(Shape), sprite or self._plain, body)
            else:
                key = piece.source, sprite and (id(sprite.image), *_LOOKS(sprite))
                if key not in skins:
                    breakable = self._app.service(Destruction).breakable(entity)
                    skins[key] = self._skin(breakable, sprite or self._plain), breakable
                art = self._piece_art(*skins[key], piece)
            if art is not None and not art.window.is_empty:
                yield entity, art, own

    def _tile_art(self, grid: TileGrid) -> Art | None:
        shape = Shape(box=grid.size)
        arts = [
            self._whole_art(shape, kind.sprite or self._plain, Body(material=kind.material))
            if (kind.sprite.visible if kind.sprite else kind.body)
            else None
            for kind in grid.kinds
        ]
        return TileArt(grid, arts, self.detail) if any(arts) else None

    def _piece_art(self, skin: Skin, breakable: Breakable, piece: Piece) -> Art:
        is_marked = breakable.marks and breakable.marks.of(breakable.entities[piece.actor])
        key = None if is_marked else _what_is_shared(breakable.family.actor(piece.actor))
        shared: Art | None = skin.shared.get((key, piece.origin))
        if shared is not None:
            return shared
        art = PieceArt(skin, breakable, piece, self.sheets)
        if key is None or art.window.is_empty or max(art.window.shape) > _LARGEST_SHARED:
            return art
        shared = skin.shared[key, piece.origin] = SharedPieceArt(art)
        return shared

    def _whole_art(self, shape: Shape | None, sprite: Sprite, body: Body | None) -> Art | None:
        outline = None
        if shape is not None and not shape.is_traced and (sprite.image is None or sprite.tile):
            round_ = shape.circle and not shape.holes
            outline = (
                self._once(shape.circle, lambda: geometry.circle(shape.circle or 0, 96))
                if round_
                else shape.geometry()
            )
        elif sprite.image is None:
            return None
        material = self._material(body.material if body else None)
        texture = self._texture(sprite, material, outline and outline.bounds)
        art: Art = self._once(
            (texture, outline),
            lambda: WholeArt(
                texture,
                outline and Polygons.from_geometries([outline]),
                self.detail,
                sprite.image is None,
            ),
        )
        if sprite.region is not None:  # the frames of an animation come again
            self._frames[art] = self._frames.pop(art, None)
            if len(self._frames) > _FRAMES_KEPT:
                del self._frames[next(iter(self._frames))]
        return art

    def _texture(self, sprite: Sprite, material: Material, bounds: Any) -> Texture:
        """`bounds` are those of the outline that it is to fill, if any."""
        root = self._app.root
        if sprite.image is None and material.texture is not None:
            sprite = Sprite(image=material.texture, scale=sprite.scale, tile=True)
        if sprite.image is None:
            upright = bounds[3] - bounds[1] > (bounds[2] - bounds[0]) * 1.01
            return material_look(
                material.look,
                sprite.color or material.color,
                upright and material.look == "wood",
                self._pixel,
            )
        repeats = bool(sprite.tile and bounds)
        texture: Texture = self._once(
            (self._images.key(sprite, root), repeats, sprite.pixel_art),
            lambda: Picture(
                packed(self._images.rgba(sprite, root)),
                Vec2(*sprite.scale_xy),
                repeats,
                sprite.pixel_art,
            ),
        )
        return texture

    def _skin(self, breakable: Breakable, sprite: Sprite) -> Skin:
        looks = (
            self._images.key(sprite, self._app.root) if sprite.image is not None else sprite.color
        )
        pattern = breakable.settings.pattern
        asset = breakable.family.asset
        materials = [self._material(name) for name in breakable.material_names]
        lineage = (
            asset,
            tuple(materials[: len(asset.materials)]),
            looks,
            sprite.tile,
            sprite.pixel_art,
            pattern,
        )

        def make() -> Skin:
            make_skin = self._fused_skin if breakable.grafts else self._new_skin
            skin = make_skin(breakable, sprite, materials)
            skin.bands = {at: (m.rim, m.top) for at, m in enumerate(materials) if m.rim or m.top}
            skin.pixel, skin.lineage = self.detail.texels * self._pixel, lineage
            return skin

        skin: Skin = self._once(
            (lineage, *materials[len(asset.materials) :], *breakable.grafts), make
        )
        self._recent[skin] = self._recent.pop(skin, None)
        if len(self._recent) > _SKINS_KEPT:
            del self._recent[next(iter(self._recent))]
        return skin

    def _new_skin(self, breakable: Breakable, sprite: Sprite, materials: list[Material]) -> Skin:
        pattern = breakable.settings.pattern
        laid = pattern == "bricks"
        family = breakable.family
        bounds = family.asset.bounds
        textures = [self._texture(sprite, materials[0], bounds)]
        own = len(family.asset.materials)
        if sprite.image is None:  # a region has its material's colour, not the sprite's
            plain = dataclasses.replace(sprite, color=None)
            textures += [self._texture(plain, material, bounds) for material in materials[1:own]]
        else:
            textures *= own
        textures += [self._texture(self._plain, material, bounds) for material in materials[own:]]
        detail = self.detail.aligned_with(textures[0].box)
        extent = solid = detail.window(bounds)
        fringe = 0
        if (box := textures[0].box) is not None:
            extent = detail.window(box)
            beyond = np.subtract(extent, solid) * (-1, -1, 1, 1)
            fringe = (
                max(int(beyond.max()), 0) + int(4 * max(*sprite.scale_xy) * self.detail.texels) + 1
            )
        mortared = np.array(
            [m.look == "stone" or (laid and index == 0) for index, m in enumerate(materials)]
        )
        procedural = sprite.image is None and all(m.texture is None for m in materials[:own])
        drawn = np.array([procedural] * own + [m.texture is None for m in materials[own:]])
        return Skin(textures, mortared, drawn, detail, extent, fringe, pattern == "impact")

    def _fused_skin(self, breakable: Breakable, sprite: Sprite, materials: list[Material]) -> Skin:
        textures, mortared, drawn = list[Texture](), list[bool](), list[bool]()
        for at, (graft, material) in enumerate(zip(breakable.grafts, materials, strict=True)):
            own = graft.sprite or (dataclasses.replace(sprite, color=None) if at else sprite)
            texture = self._texture(own, material, (0, 0, *graft.size))
            textures.append(Placed(texture, graft.shift, graft.angle) if graft.sprite else texture)
            mortared.append(material.look == "stone" or graft.is_laid)
            drawn.append(own.image is None and material.texture is None)
        detail = self.detail.aligned_with(textures[0].box)
        extent, is_pane = (
            detail.window(breakable.family.asset.bounds),
            bool(breakable.shard_sizes.any()),
        )
        return Skin(
            textures,
            np.array(mortared),
            np.array(drawn),
            detail,
            extent,
            0,
            is_pane,
            breakable.stones,
        )


def _what_is_shared(actor: Actor) -> int | None:
    """Its one chunk, or -1 for all of an unharmed thing. None if no other instance has its like."""
    family = actor.family
    if family.structure is not family.asset.structure or len(family.asset.chunks) > _MOST_SHARED:
        return None
    if may_overlap(family):  # whose pieces are painted apart
        return None
    if actor.size == 1:
        return actor.chunks[0]
    is_whole = actor.size == np.count_nonzero(family.chunks.support)
    return -1 if is_whole and family.bond_healths.min(initial=1) >= 1 else None
