"""Decides what each entity looks like, and shares art among those that look the same."""

import dataclasses
import weakref
from typing import Any

import numpy as np

from ....ecs import App
from ....psr import Vec2
from ... import geometry
from ...destruction import Breakable, Destruction, Piece
from ...geometry import Polygons, Window
from ...images import Images, Sprite
from ...materials import Material
from ...physics import Body, Physics, Shape
from ..frame import Detail
from .chunk_map import ChunkMap
from .entity_art import Art, PieceArt, PieceTextures, WholeArt
from .textures import Picture, Texture, material_look, packed


class ArtCache:
    """Everything here is kept only for as long as some entity's art leads to it."""

    def __init__(self, app: App, detail: Detail) -> None:
        self.detail = detail
        self._app = app
        self._images = app.service(Images)
        self._shared: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()
        self._plain = Sprite()

    def _once(self, key: Any, make: Any) -> Any:
        found = self._shared.get(key)
        if found is None:
            found = self._shared[key] = make()
        return found

    @property
    def chunk_maps(self) -> list[ChunkMap]:
        return [each for each in self._shared.values() if isinstance(each, ChunkMap)]

    def art(self, entity: int) -> Art | None:
        """None for an entity that is not drawn."""
        app = self._app
        sprite, body = app.try_component(entity, Sprite), app.try_component(entity, Body)
        if (sprite and not sprite.visible) or (sprite is None and body and body.sensor):
            return None
        sprite = sprite or self._plain
        if (piece := app.try_component(entity, Piece)) is not None:
            breakable = app.service(Destruction).breakable(entity)
            return PieceArt(self._skin(breakable, sprite), breakable.family, piece)
        shape = app.try_component(entity, Shape)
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
        material = (
            app.definition("materials", body.material) if body and body.material else Material()
        )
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
                1 / self._app.service(Physics).pixels_per_unit,
            )
        repeats = bool(sprite.tile and bounds)
        texture: Texture = self._once(
            (self._images.key(sprite, root), repeats),
            lambda: Picture(
                packed(self._images.rgba(sprite, root)), Vec2(*sprite.scale_xy), repeats
            ),
        )
        return texture

    def _skin(self, breakable: Breakable, sprite: Sprite) -> PieceTextures:
        looks = (
            self._images.key(sprite, self._app.root) if sprite.image is not None else sprite.color
        )
        key = (breakable.family.structure, tuple(breakable.materials), looks, sprite.tile)
        skin: PieceTextures = self._once(key, lambda: self._new_skin(breakable, sprite))
        return skin

    def _new_skin(self, breakable: Breakable, sprite: Sprite) -> PieceTextures:
        family, materials = breakable.family, breakable.materials
        bounds = family.asset.bounds
        textures = [self._texture(sprite, materials[0], bounds)]
        if sprite.image is None:  # a region has its material's colour, not the sprite's
            plain = dataclasses.replace(sprite, color=None)
            textures += [self._texture(plain, material, bounds) for material in materials[1:]]
        detail = self.detail.aligned_with(textures[0].box)
        extent = solid = detail.window(bounds)
        fringe = 0
        if (box := textures[0].box) is not None:
            extent = detail.window(box)
            beyond = np.subtract(extent, solid) * (-1, -1, 1, 1)
            fringe = (
                max(int(beyond.max()), 0) + int(4 * max(*sprite.scale_xy) * self.detail.texels) + 1
            )
        chunk_map = self._once(
            (family.structure, detail, extent, bool(fringe)),
            lambda: ChunkMap(family, detail, extent, bool(fringe)),
        )
        laid = breakable.settings.pattern == "bricks"
        mortared = np.array(
            [m.look == "stone" or (laid and index == 0) for index, m in enumerate(materials)]
        )
        procedural = sprite.image is None and all(m.texture is None for m in materials)
        return PieceTextures(textures, mortared, procedural, chunk_map, detail, extent, fringe)

    def forget(self, breakable: Breakable, window: Window) -> None:
        for chunk_map in self.chunk_maps:
            if chunk_map.structure is breakable.family.structure:
                chunk_map.forget(window.grown(1))
