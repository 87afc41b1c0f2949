"""Decides what each entity looks like, and shares art among those that look the same."""

import copy
import dataclasses
import math
import operator
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TypeVar

import numpy as np

from ....ecs import App
from ....psr import SceneError, Vec2
from ... import geometry
from ...destruction import Breakable, Destructibles, Piece, TileGrid, may_overlap
from ...fracture import Actor, Family
from ...geometry import Geometry, Polygons
from ...images import Images, Sprite
from ...materials import Material
from ...physics import Body, Physics, Shape
from ..view import Detail
from .entity_art import Art, PieceArt, SharedPieceArt, TileMapArt, WholeArt
from .planets import middle_of_gravity
from .sheet import Sheets
from .skin import Skin
from .textures import ImageTexture, MovedTexture, Texture, procedural_texture, to_argb

T = TypeVar("T")
EntityWithArt = tuple[int, Art, dict[type, Any]]
"""An entity, its art, and its components by their types."""

_SKINS_KEPT = 32
_FRAMES_KEPT = 256
_LARGEST_SHARED = 256
"""The art of a piece is not shared if it is more texels across than this, or if its original
is larger than such a square. Shared art is painted at once, whatever the frame's budget."""
_MOST_CHUNKS_SHARED = 200
"""Nor is it if the asset has more chunks than this, since such a thing seldom has many copies."""
_ALL_CHUNKS = -1
_style_of_sprite = operator.attrgetter(
    "color", "scale", "tile", "flip_x", "flip_y", "color_key", "pixel_art", "region", "tint"
)


class ArtCache:
    """Makes the art of entities at one level of detail.

    What it has made lasts for as long as some entity's art leads to it. Only the latest skins and
    frames of animations are kept beyond that, since they are likely to be needed again.
    """

    def __init__(self, app: App, detail: Detail) -> None:
        self.detail = detail
        self.sheets = Sheets()
        self._app = app
        self._images = app.service(Images)
        self._units_per_pixel = 1 / app.service(Physics).pixels_per_unit
        self._default_sprite = Sprite()
        self._default_material = Material()
        self._in_use: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()
        """The outlines, textures, skins and art that exist, by what they were made from."""
        self._recent_skins: dict[Skin, None] = {}
        self._recent_frames: dict[Art, None] = {}
        self._materials: dict[str, Material] = {}
        """The materials that art has been made from, as they were defined then."""

    def at(self, detail: Detail) -> Self:
        """Returns a cache for another detail, which shares with this one all that they make."""
        other = copy.copy(self)
        other.detail = detail
        return other

    def art_of(self, entity: int, detail: Detail) -> Art | None:
        """Returns an entity's art at any detail, or None if it has nothing to show."""
        return next((art for _, art, _ in self.at(detail).arts([entity])), None)

    def is_up_to_date(self) -> bool:
        """Returns whether the scale, and each material that it has drawn, are as they were."""
        if self._units_per_pixel != 1 / self._app.service(Physics).pixels_per_unit:
            return False
        try:
            now = {name: self._app.definition("materials", name) for name in self._materials}
        except SceneError:
            return False
        is_same = now == self._materials
        self._materials.update(now)  # equal ones are then identical, and quick to compare
        return is_same

    def arts(self, entities: Iterable[int]) -> Iterator[EntityWithArt]:
        """Yields those of some entities that have something to show, with their art."""
        skins: dict[object, tuple[Skin, Breakable, bool]] = {}  # a thing's pieces come all at once
        for entity in entities:
            components = {type(component): component for component in self._app.components(entity)}
            sprite = components.get(Sprite)
            body = components.get(Body)
            piece = components.get(Piece)
            grid = components.get(TileGrid)
            is_sensor = body is not None and body.sensor
            is_visible = sprite.visible if sprite else not is_sensor
            if not is_visible:
                continue
            art: Art | None
            if grid:
                art = self._tile_map_art(grid)
            elif piece is None:
                art = self._whole_art(components.get(Shape), sprite or self._default_sprite, body)
            else:
                style = (id(sprite.image), *_style_of_sprite(sprite)) if sprite else None
                key = piece.source, style
                if key not in skins:
                    breakable = self._app.service(Destructibles).of(entity)
                    skin = self._skin(breakable, sprite or self._default_sprite)
                    skins[key] = skin, breakable, _may_share(skin, breakable.family)
                art = self._piece_art(*skins[key], piece)
            if art is not None and not art.window.is_empty:
                yield entity, art, components

    def _material(self, name: str | None) -> Material:
        if not name:
            return self._default_material
        if name not in self._materials:
            self._materials[name] = self._app.definition("materials", name)
        return self._materials[name]

    def _find_or_make(self, key: Any, make: Callable[[], T]) -> T:
        found: T | None = self._in_use.get(key)
        if found is None:
            found = self._in_use[key] = make()
        return found

    def _tile_map_art(self, grid: TileGrid) -> Art | None:
        cell = Shape(box=grid.size)
        arts: list[Art | None] = []
        for kind in grid.kinds:
            is_visible = kind.sprite.visible if kind.sprite else kind.body
            if is_visible:
                sprite = kind.sprite or self._default_sprite
                arts.append(self._whole_art(cell, sprite, Body(material=kind.material)))
            else:
                arts.append(None)
        return TileMapArt(grid, arts, self.detail) if any(arts) else None

    def _piece_art(self, skin: Skin, breakable: Breakable, may_share: bool, piece: Piece) -> Art:
        if not may_share:
            return PieceArt(skin, breakable, piece, self.sheets)
        is_marked = breakable.marks.of(breakable.entities[piece.actor])
        key = None if is_marked else _sharing_key(breakable.family.actor(piece.actor))
        shared: Art | None = skin.shared_art.get((key, piece.origin))
        if shared is not None:
            return shared
        art = PieceArt(skin, breakable, piece, self.sheets)
        if key is None or art.window.is_empty or max(art.window.shape) > _LARGEST_SHARED:
            return art
        shared = skin.shared_art[key, piece.origin] = SharedPieceArt(art)
        return shared

    def _whole_art(self, shape: Shape | None, sprite: Sprite, body: Body | None) -> Art | None:
        """Returns the art of a thing that cannot break, or None if it has no shape and no image."""
        outline = None
        fills_shape = sprite.image is None or sprite.tile
        if fills_shape and shape is not None and not shape.is_traced:
            outline = self._outline(shape)
        elif sprite.image is None:
            return None
        material = self._material(body.material if body else None)
        texture = self._texture(sprite, material, outline.bounds if outline else None)

        def make() -> WholeArt:
            polygons = Polygons.from_geometries([outline]) if outline else None
            return WholeArt(texture, polygons, self.detail, has_dark_edge=sprite.image is None)

        art = self._find_or_make((texture, outline, self.detail), make)
        if sprite.region is not None:  # the frames of an animation come again
            _keep_recent(self._recent_frames, art, _FRAMES_KEPT)
        return art

    def _outline(self, shape: Shape) -> Geometry:
        """Returns the outline to fill. A circle gets a smoother one than it collides with."""
        radius = shape.circle
        if radius and not shape.holes:
            sides = max(geometry.sides_of_circle(radius / self._units_per_pixel), 96)
            return self._find_or_make(radius, lambda: geometry.circle(radius, sides))
        return shape.geometry()

    def _texture(self, sprite: Sprite, material: Material, bounds: Any) -> Texture:
        """Returns the sprite's image, or else the material's texture, or else its look.

        `bounds` are those of the outline that the texture is to fill, if there is one.
        """
        if sprite.image is None and material.texture is not None:
            sprite = Sprite(image=material.texture, scale=sprite.scale, tile=True)
        if sprite.image is None:
            left, top, right, bottom = bounds
            is_tall = bottom - top > (right - left) * 1.01
            has_upright_grain = is_tall and material.look == "wood"
            color = sprite.color or material.color
            return procedural_texture(
                material.look, color, has_upright_grain, self._units_per_pixel
            )
        root = self._app.root
        repeats = bool(sprite.tile and bounds)

        def make() -> ImageTexture:
            pixels = to_argb(self._images.rgba(sprite, root))
            return ImageTexture(pixels, Vec2(*sprite.scale_xy), repeats, sprite.pixel_art)

        return self._find_or_make((self._images.key(sprite, root), repeats, sprite.pixel_art), make)

    def _skin(self, breakable: Breakable, sprite: Sprite) -> Skin:
        """Returns the skin that a destructible shares with all others that look like it."""
        asset = breakable.family.asset
        materials = [self._material(name) for name in breakable.material_names]
        original_materials = tuple(materials[: len(asset.materials)])
        filled_materials = materials[len(asset.materials) :]
        has_image = sprite.image is not None
        look = self._images.key(sprite, self._app.root) if has_image else sprite.color
        pattern = breakable.settings.pattern
        lineage = (asset, original_materials, look, sprite.tile, sprite.pixel_art, pattern)
        has_top = any(material.top for material in materials)
        pulled_to = middle_of_gravity(self._app, breakable) if has_top else None

        def make() -> Skin:
            make_skin = self._fused_skin if breakable.grafts else self._plain_skin
            skin = make_skin(breakable, sprite, materials)
            skin.bands = {
                index: (material.rim, material.top)
                for index, material in enumerate(materials)
                if material.rim or material.top
            }
            skin.texels_per_pixel = self.detail.texels * self._units_per_pixel
            skin.lineage = lineage
            skin.pulled_to = None if pulled_to is None else complex(*skin.detail.texel(pulled_to))
            return skin

        key = (lineage, pulled_to, self.detail, *filled_materials, *breakable.grafts)
        skin = self._find_or_make(key, make)
        _keep_recent(self._recent_skins, skin, _SKINS_KEPT)
        return skin

    def _plain_skin(self, breakable: Breakable, sprite: Sprite, materials: list[Material]) -> Skin:
        """Makes the skin of a thing that has not been fused from others."""
        asset = breakable.family.asset
        originals = materials[: len(asset.materials)]
        filled = materials[len(asset.materials) :]

        textures = [self._texture(sprite, materials[0], asset.bounds)]
        if sprite.image is None:  # a region has its material's colour, not the sprite's
            uncolored = dataclasses.replace(sprite, color=None)
            textures += [self._texture(uncolored, region, asset.bounds) for region in originals[1:]]
        else:
            textures *= len(originals)
        textures += [self._texture(self._default_sprite, fill, asset.bounds) for fill in filled]

        image_box = textures[0].box
        detail = self.detail.aligned_with(image_box)
        extent = solid = detail.window(asset.bounds)
        fringe = 0
        if image_box is not None:
            extent = detail.window(image_box)
            overhangs = np.subtract(extent, solid) * (-1, -1, 1, 1)
            # A traced outline may also cut a few of the image's pixels off a corner.
            tracing_error = int(4 * max(*sprite.scale_xy) * self.detail.texels) + 1
            fringe = max(int(overhangs.max()), 0) + tracing_error

        pattern = breakable.settings.pattern
        is_mortared = [material.look == "stone" for material in materials]
        if pattern == "bricks":
            is_mortared[0] = True
        has_no_image = sprite.image is None and all(m.texture is None for m in originals)
        is_procedural = [has_no_image] * len(originals) + [m.texture is None for m in filled]
        return Skin(
            textures=textures,
            is_mortared=np.array(is_mortared),
            is_procedural=np.array(is_procedural),
            detail=detail,
            extent=extent,
            fringe=fringe,
            has_cracks_between_pieces=pattern == "impact",
        )

    def _fused_skin(self, breakable: Breakable, sprite: Sprite, materials: list[Material]) -> Skin:
        """Makes the skin of a fused thing, in which each graft keeps the look that it had."""
        textures: list[Texture] = []
        is_mortared = []
        is_procedural = []
        for index, (graft, material) in enumerate(zip(breakable.grafts, materials, strict=True)):
            if graft.sprite:
                graft_sprite = graft.sprite
            elif index == 0:
                graft_sprite = sprite
            else:
                graft_sprite = dataclasses.replace(sprite, color=None)
            texture = self._texture(graft_sprite, material, (0, 0, *graft.size))
            if graft.sprite:
                texture = MovedTexture(texture, graft.shift, graft.angle)
            textures.append(texture)
            is_mortared.append(material.look == "stone" or graft.is_laid)
            is_procedural.append(graft_sprite.image is None and material.texture is None)
        detail = self.detail.aligned_with(textures[0].box)
        return Skin(
            textures=textures,
            is_mortared=np.array(is_mortared),
            is_procedural=np.array(is_procedural),
            detail=detail,
            extent=detail.window(breakable.family.asset.bounds),
            fringe=0,
            has_cracks_between_pieces=bool(breakable.shard_sizes.any()),
            stones=breakable.stones,
        )


def _keep_recent(recent: dict[T, None], item: T, limit: int) -> None:
    """Makes an item the newest of `recent`, and drops the oldest if that makes too many."""
    recent.pop(item, None)
    recent[item] = None
    if len(recent) > limit:
        del recent[next(iter(recent))]


def _may_share(skin: Skin, family: Family) -> bool:
    """Returns whether a family is small, and its chunks look as they do in every other instance."""
    is_cut = family.structure is not family.asset.structure
    if is_cut or len(family.asset.chunks) > _MOST_CHUNKS_SHARED:
        return False
    if may_overlap(family):  # whose pieces are painted apart
        return False
    if family.value_names:  # of which one may be a tint
        return False
    largest_side = _LARGEST_SHARED * min(skin.texels_per_pixel, 1)
    return math.prod(skin.extent.shape) <= largest_side**2


def _sharing_key(actor: Actor) -> int | None:
    """Returns a number for a piece that looks the same in every instance of its asset, or None.

    That is its one chunk, or `_ALL_CHUNKS` for the whole of an unharmed thing.
    """
    family = actor.family
    if actor.size == 1:
        return actor.chunks[0]
    is_whole = actor.size == np.count_nonzero(family.chunks.support)
    return _ALL_CHUNKS if is_whole and family.bond_healths.min(initial=1) >= 1 else None
