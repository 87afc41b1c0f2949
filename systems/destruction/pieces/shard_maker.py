"""Turns pieces into shards, which keep their part of the picture but have no entity."""

import cmath
import dataclasses
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pymunk
import shapely

from ....ecs import App, Transform
from ....psr import Vec2
from ...fracture.fusion import Placement
from ...geometry import Floats, Ints, Window
from ...images import Color, Images, Pixels, Sprite
from ...materials import Material, buoyancy_of
from ...physics import Body, Collider, Physics, Shape, new_body, state_of, write_state
from ...shards import (
    MOST_CORNERS,
    NEVER,
    Form,
    Look,
    Motions,
    ShardTable,
    forms_of_outlines,
    padded_outline,
)
from ..families import colliders
from ..model import Breakable, Destructible, Destructibles, Piece, Rubble, tints_of
from .figures import Figures

_WHOLE_IMAGE = 128 * 128
"""Shards keep only the part of an image that they show, if it has more pixels than this."""
_CROP_STEP = 64
_WIDEST = 256.0
"""A piece that is more pixels across than this falls apart into a shard for each chunk."""
_BARE = {Transform, Shape, Body, Collider, Sprite, Destructible, Piece}
_UNMOVED = Placement(0j, 0.0)


class _Cutout(NamedTuple):
    """One shard of a piece."""

    look: Look
    outline: list[complex]
    """This is in the frame of its picture."""
    placement: Placement
    """It takes that frame to the one whose origin is the piece's centre of mass."""


@dataclass(eq=False, slots=True)
class NewShard:
    """A piece that is to be a shard, once the tick has set it moving as it does any piece."""

    body: pymunk.Body
    """It is in no Space. It has the piece's mass, centre of mass and motion."""
    figures: Figures
    chunks: Ints
    cutouts: list[_Cutout]
    parent: int
    expires: int | None
    way_out: Vec2 = Vec2()
    """It leads out of the hole that the piece was freed from."""


class ShardMaker:
    """Describes pieces as shards while their chunks are still there, and later adds them."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._images = app.service(Images)
        self._table = app.service(ShardTable)
        self._destructibles = app.service(Destructibles)

    def describe(
        self,
        breakable: Breakable,
        parent: int,
        sprite: Sprite | None,
        pieces: list[tuple[Ints, Figures, pymunk.Body]],
        expires: int | None,
    ) -> list[NewShard]:
        """Returns a shard for each of some pieces: its chunks, its figures and its `body`."""
        looks = _Looks(self._app, breakable, parent, sprite or Sprite())
        shards = []
        for chunks, figures, body in pieces:
            cutouts = []
            for chunk, ring in _rings_of(breakable, chunks):
                look, placement = looks.of(chunk, ring)
                if placement is not _UNMOVED:
                    ring = placement.inverse().of_rows(ring)
                from_center = Placement(placement.shift - complex(*figures.center), placement.angle)
                cutouts.append(_Cutout(look, padded_outline(ring), from_center))
            shards.append(NewShard(body, figures, chunks, cutouts, parent, expires))
        return shards

    def is_due(self, entity: int) -> bool:
        """Returns whether a piece that kept its entity is now only rubble of a shard's size."""
        app = self._app
        piece = app.try_component(entity, Piece)
        if piece is None:
            return False
        settings = self._destructibles.of(entity).settings
        if not app.component(entity, Collider).area < (settings.rubble.shards or 0):
            return False
        is_rubble = entity != piece.source or settings.destroyed
        is_loose = app.component(entity, Body).type == "dynamic"
        is_bare = _BARE.issuperset(map(type, app.components(entity))) and not app.subsystems(entity)
        holds_something = app.children(entity) or len(self._physics.body(entity).constraints)
        return is_rubble and is_loose and is_bare and self._is_seen(entity) and not holds_something

    def _is_seen(self, entity: int) -> bool:
        sprite = self._app.try_component(entity, Sprite)
        return sprite.visible if sprite else not self._app.component(entity, Body).sensor

    def take_place_of(self, entity: int, fades_now: bool) -> list[NewShard]:
        """Returns the shard that stands for a piece's entity, which is about to go, if it shows."""
        app = self._app
        if not self._is_seen(entity):
            return []
        breakable = self._destructibles.of(entity)
        piece = app.component(entity, Piece)
        collider = app.component(entity, Collider)
        old = self._physics.body(entity)
        figures = Figures(
            collider.area, piece.weight, collider.center + piece.origin, collider.gyration
        )
        place = complex(*old.local_to_world(collider.center))
        motion = complex(*old.velocity), old.angular_velocity
        body = loose_body(old.mass, figures, place, old.angle, *motion)
        expires = piece.expires
        if fades_now:
            fade_ticks = math.ceil(
                min(breakable.settings.rubble.fade, 1e6) * app.settings.tick_rate
            )
            expires = min(expires or NEVER, app.tick + fade_ticks)
        chunks = breakable.actor_of(piece).chunk_array
        sprite = app.try_component(entity, Sprite)
        return self.describe(breakable, entity, sprite, [(chunks, figures, body)], expires)

    def launch(self, shards: list[NewShard]) -> dict[int, NewShard]:
        """Adds the shards to the table, and returns the one that each new slot came from."""
        pairs = [(shard, cutout) for shard in shards for cutout in shard.cutouts]
        if not pairs:
            return {}
        forms = forms_of_outlines(np.array([cutout.outline for _, cutout in pairs]))
        rows = []
        for (shard, cutout), center in zip(pairs, forms.centers.tolist(), strict=True):
            body = shard.body
            x, y, angle, vx, vy, spin = state_of(body)
            arm = cutout.placement(center) * cmath.rect(1, angle)
            place = complex(x, y) + arm
            velocity = complex(vx, vy) + 1j * spin * arm
            density = min(body.mass / shard.figures.area, 1e9)
            rows.append((place, velocity, angle + cutout.placement.angle, spin, density))
        places, velocities, angles, spins, densities = map(np.array, zip(*rows, strict=True))
        forms.measures[:, Form.MASS] *= densities
        expires = np.array([shard.expires or NEVER for shard, _ in pairs])
        looks = [cutout.look for _, cutout in pairs]
        slots = self._table.add(looks, forms, Motions(places, velocities, angles, spins), expires)
        return {slot: shard for slot, (shard, _) in zip(slots.tolist(), pairs, strict=False)}


def loose_body(
    mass: float, figures: Figures, place: complex, angle: float, velocity: complex, spin: float
) -> pymunk.Body:
    """Returns the `body` of a new shard."""
    body = new_body(mass, mass * max(figures.gyration, 1e-12))
    write_state(body, (place.real, place.imag, angle, velocity.real, velocity.imag, spin))
    return body


def _rings_of(breakable: Breakable, chunks: Ints) -> list[tuple[int, Floats]]:
    """Returns a piece's outline, or if that is not a simple one those of its chunks.

    Each comes with a chunk whose material and tint it has.
    """
    structure = breakable.family.structure
    if len(chunks) > 1 and np.ptp(structure.chunks.material[chunks]) == 0:
        bounds = structure.chunks.bounds[chunks]
        if (
            bounds[:, 2:].max(axis=0) - bounds[:, :2].min(axis=0)
        ).max() < _WIDEST * breakable.pixel:
            whole = colliders.united_chunks(structure, chunks).simplify(breakable.pixel / 2)
            is_one_ring = isinstance(whole, shapely.Polygon) and not whole.interiors
            if is_one_ring and 3 < shapely.get_num_coordinates(whole) <= MOST_CORNERS + 1:
                return [
                    (int(chunks[0]), shapely.get_coordinates(shapely.orient_polygons(whole))[:-1])
                ]
    return [(chunk, structure.polygons.rings(chunk)[0]) for chunk in chunks.tolist()]


class _Looks:
    """Works out the looks of the shards that come from one piece, each only once."""

    def __init__(self, app: App, breakable: Breakable, parent: int, sprite: Sprite) -> None:
        self._app = app
        self._breakable = breakable
        self._sprite = sprite
        self._marks = breakable.marks.of(parent)
        self._known: dict[object, Look] = {}

    def of(self, chunk: int, ring: Floats) -> tuple[Look, Placement]:
        """Returns a shard's look, and the placement from its picture's frame to the asset's."""
        breakable = self._breakable
        index = int(breakable.family.chunks.material[chunk])
        sprite = self._sprite_of(index)
        graft = breakable.grafts[index] if breakable.grafts else None
        placement = _UNMOVED
        if graft and graft.sprite:
            placement = Placement(complex(*graft.shift), graft.angle)
        tints = tints_of(breakable.family, np.array([chunk]))
        tint = 0 if tints is None else int(tints[0])
        crop = None
        if sprite.image is not None and not sprite.tile:
            crop = self._crop(sprite, placement.inverse().of_rows(ring))
        marked = self._marked_window(ring) if self._marks and placement is _UNMOVED else None
        key = index, tint, crop, marked
        if key not in self._known:
            left, top, right, bottom = (
                (0, 0, *graft.size) if graft else breakable.family.asset.bounds
            )
            material = breakable.materials[index]
            fields: dict[str, object] = {
                "has_upright_grain": material.look == "wood"
                and bottom - top > (right - left) * 1.01
            }
            if tint:
                fields["tint"] = Color(tint >> 16 & 255, tint >> 8 & 255, tint & 255, tint >> 24)
            if marked:
                fields["decal"] = Pixels(self._marks.read(marked))
                fields["decal_corner"] = Vec2(marked.left, marked.top)
            rubble = breakable.settings.rubble
            self._known[key] = look_of(self._app, sprite, material, rubble, crop, **fields)
        return self._known[key], placement

    def _sprite_of(self, index: int) -> Sprite:
        """Returns the sprite that a material is drawn with. A bare one shows the material."""
        breakable = self._breakable
        sprite = self._sprite
        graft = breakable.grafts[index] if breakable.grafts else None
        if graft and graft.sprite:
            return dataclasses.replace(graft.sprite, layer=sprite.layer)
        is_filling = not graft and index >= len(breakable.family.asset.materials)
        if is_filling or (index and sprite.image is None):
            return Sprite(layer=sprite.layer)
        return sprite

    def _crop(self, sprite: Sprite, ring: Floats) -> Window | None:
        """Returns the part of a large image that an outline needs, which its neighbours share."""
        app = self._app
        width, height = app.service(Images).size(sprite, app.root)
        if width * height <= _WHOLE_IMAGE:
            return None
        pixels = ring / _signed_scale(app, sprite) + (width / 2, height / 2)
        left, top = (np.floor(pixels.min(axis=0) / _CROP_STEP) * _CROP_STEP).astype(int).tolist()
        right, bottom = (np.ceil(pixels.max(axis=0) / _CROP_STEP) * _CROP_STEP).astype(int).tolist()
        crop = Window(left, top, right, bottom).within(Window(0, 0, width, height))
        return Window(0, 0, 1, 1) if crop.is_empty else crop

    def _marked_window(self, ring: Floats) -> Window | None:
        """Returns the pixels around an outline, if a decal shows there."""
        pixels = ring / self._breakable.pixel
        corners = np.append(np.floor(pixels.min(axis=0)), np.ceil(pixels.max(axis=0)))
        window = Window(*corners.astype(int).tolist())
        is_small = max(window.shape) <= 2 * _WIDEST
        return window if is_small and self._marks.showing_in(window) else None


def _signed_scale(app: App, sprite: Sprite) -> Vec2:
    """Returns the way across one of a sprite's pixels in the world, in which y may point up."""
    x, y = sprite.scale_xy
    return Vec2(x, -y if app.service(Physics).is_y_up(app.settings) else y)


def look_of(
    app: App,
    sprite: Sprite,
    material: Material,
    rubble: Rubble,
    crop: Window | None = None,
    **fields: Any,
) -> Look:
    """Returns the look of shards with a sprite and a material, and any further fields."""
    fields |= {"layer": sprite.layer, "drag": rubble.drag, "fade": min(rubble.fade, 1e9)}
    fields |= {"friction": material.friction, "elasticity": material.elasticity}
    fields["buoyancy"] = buoyancy_of(material)
    if sprite.image is None and material.texture is None:
        return Look(color=sprite.color or material.color, shading=material.look, **fields)
    if sprite.image is None:
        sprite = Sprite(image=material.texture, scale=sprite.scale, tile=True)
    images = app.service(Images)
    if crop:
        width, height = images.size(sprite, app.root)
        x, y = _signed_scale(app, sprite)
        fields["middle"] = Vec2(
            (crop.left + crop.right - width) * x / 2, (crop.top + crop.bottom - height) * y / 2
        )
        left, top, _, _ = sprite.region or (0, 0, 0, 0)
        left += width - crop.right if sprite.flip_x else crop.left
        top += height - crop.bottom if sprite.flip_y else crop.top
        down, across = crop.shape
        sprite = dataclasses.replace(sprite, region=(left, top, across, down))
    return Look(
        image=Pixels(images.rgba(sprite, app.root).copy(), repr(images.key(sprite, app.root))),
        scale=Vec2(*(max(side, 1e-9) for side in sprite.scale_xy)),
        repeats=sprite.tile,
        pixel_art=sprite.pixel_art,
        **fields,
    )
