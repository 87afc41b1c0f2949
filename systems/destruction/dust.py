"""The particles that a material throws along broken bonds, and along the edge of a crater."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...ecs import App
from ...psr import Vec2, param
from ..geometry import Floats, Ints
from ..images import Color, Images, Sprite
from ..materials import Debris, Material, MaterialName
from ..particles import Particles, ParticleSystem, throw_effect
from ..physics import Physics, Points
from .model import Breakable, Piece

_MOST_AT_ONCE = 400
"""One piece throws at most this many particles in a tick."""
_CAP = 4000
"""Each kind of debris has at most this many particles alive."""


@dataclass(frozen=True)
class Puff:
    """Dust that is to be thrown along some segments. It is also the event that tells a mirror."""

    __shardkit_checked__ = True

    material: MaterialName
    color: Color | None
    segments: NDArray[np.float32]
    """Each row has a start's x and y in the world, and those of the way to its end."""
    velocity: Vec2
    palette: tuple[Color, ...] = ()
    """The dust of pixel art is squares of these colours."""
    grain: float = param(0.0, "The pixels of that art are this wide.", min=0, max=1e4)

    def __post_init__(self) -> None:
        if self.segments.shape[1:] != (4,):
            raise ValueError("segments are rows of four numbers")


class Dust:
    """Collects a tick's puffs and throws them together, since a throw costs more than a speck."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._particles = app.service(Particles)
        self._puffs: list[Puff] = []

    @property
    def is_wanted(self) -> bool:
        """It is true if this engine shows particles, or a mirror or a recording may."""
        return self._particles.enabled or self._app.is_heard(Puff)

    def along_bonds(self, breakable: Breakable, bonds: Ints, entity: int) -> None:
        """Raises dust along some bonds of a piece."""
        if not self.is_wanted:
            return
        table = breakable.family.bonds
        by_material = [bonds]
        if len(breakable.materials) > 1:
            materials = breakable.family.chunks.material[table.a[bonds]]
            by_material = [bonds[materials == material] for material in np.unique(materials)]
        for alike in by_material:
            normals = table.normal.take(alike, axis=0).view(complex)[:, 0]
            ways = normals * table.length.take(alike) * 1j
            starts = table.centroid.take(alike, axis=0).view(complex)[:, 0] - ways / 2
            self._add_puff(breakable, int(table.a[alike[0]]), starts, ways, entity)

    def along_segments(
        self, breakable: Breakable, chunk: int, starts: Floats, ends: Floats, entity: int
    ) -> None:
        """Raises the dust of a chunk's material along segments in the frame of a piece's asset."""
        if self.is_wanted:
            self._add_puff(breakable, chunk, starts @ (1, 1j), (ends - starts) @ (1, 1j), entity)

    def around(self, breakable: Breakable, entity: int) -> None:
        """Raises dust along the edges of a piece that is about to go."""
        if self.is_wanted:
            chunks = breakable.actor_of(self._app.component(entity, Piece)).chunk_array
            starts, ends, _ = breakable.family.structure.polygons.select(chunks).edges()
            self.along_segments(breakable, int(chunks[0]), starts, ends, entity)

    def _add_puff(
        self,
        breakable: Breakable,
        chunk: int,
        starts: NDArray[np.complexfloating],
        ways: NDArray[np.complexfloating],
        entity: int,
    ) -> None:
        app = self._app
        body = self._physics.body(entity)
        origin = app.component(entity, Piece).origin
        turn = complex(*body.rotation_vector)
        segments = np.empty((len(starts), 2), np.complex64)
        segments[:, 0] = starts * turn + (complex(*body.position) - complex(*origin) * turn)
        segments[:, 1] = ways * turn
        sprite = self._sprite_over(breakable, chunk, entity)
        self._raise(breakable.material_name(chunk), sprite, segments, Vec2(*body.velocity))

    def along_cracks(self, material: str, sprite: Sprite, starts: Points, ways: Points) -> None:
        """Raises the dust of a picture that bursts, along segments in the world."""
        if self.is_wanted:
            segments = np.column_stack([starts, ways]).astype(np.complex64)
            self._raise(material, sprite, segments, Vec2())

    def _raise(
        self, material: str, sprite: Sprite | None, segments: NDArray[np.complex64], velocity: Vec2
    ) -> None:
        app = self._app
        color = None
        pixel_art: tuple[Any, ...] = ()
        if sprite:
            color = app.service(Images).color(sprite, app.root)
            if sprite.pixel_art and sprite.image is not None:
                _, palette, grain = app.service(Images).palette(sprite, app.root)
                pixel_art = palette, min(grain * sprite.scale_xy.x, 1e3)
        puff = Puff(material, color, segments.view(np.float32), velocity, *pixel_art)
        self.add(puff)
        app.emit(puff)

    def _sprite_over(self, breakable: Breakable, chunk: int, entity: int) -> Sprite | None:
        """Returns the sprite that a chunk is drawn with, or None if it shows its bare material."""
        material = int(breakable.family.chunks.material[chunk])
        if breakable.grafts and breakable.grafts[material].sprite:
            return breakable.grafts[material].sprite
        sprite = self._app.try_component(entity, Sprite)
        if sprite is None or material == 0:
            return sprite
        is_filling = material >= len(breakable.family.asset.materials)
        return None if sprite.image is None or is_filling else sprite

    def add(self, puff: Puff) -> None:
        """Keeps a puff for the next `throw`."""
        self._puffs.append(puff)

    def clear(self) -> None:
        """Drops the puffs that have not been thrown."""
        self._puffs.clear()

    def throw(self, *_: object) -> None:
        """Turns the puffs that have been collected into particles."""
        if not self._puffs:
            return
        puffs, self._puffs = self._puffs, []
        if not self._particles.enabled:
            return
        by_look: dict[object, list[Puff]] = {}
        for puff in puffs:
            look = puff.material, puff.color, puff.palette, puff.grain
            by_look.setdefault(look, []).append(puff)
        for alike in by_look.values():
            self._throw_alike(alike)

    def _throw_alike(self, puffs: list[Puff]) -> None:
        """Throws particles from random places along the segments of puffs that look the same."""
        first = puffs[0]
        material = self._physics.material(first.material)
        segments = np.concatenate([puff.segments for puff in puffs]).astype(float)
        drifts = np.array([puff.velocity for puff in puffs]) / 2
        drifts = drifts.repeat([len(puff.segments) for puff in puffs], axis=0)
        lengths_so_far = np.hypot(segments[:, 2], segments[:, 3]).cumsum()
        random = self._app.random("particles")
        length = float(lengths_so_far[-1]) if len(lengths_so_far) else 0.0
        if not length > 0:
            return
        for debris in self._kinds_of_debris(material, first):
            count = min(int(length * debris.amount + random.random()), _MOST_AT_ONCE * len(puffs))
            rows = lengths_so_far.searchsorted(random.random(count) * length)
            chosen = segments.take(rows, axis=0)
            places = chosen[:, :2] + chosen[:, 2:] * random.random((count, 1))
            speeds = random.standard_normal((count, 2)) * debris.speed + drifts.take(rows, axis=0)
            style = _style_of(debris, first.color or material.color, first.palette)
            throw_effect(self._app, style, places, speeds, debris.drag)

    def _kinds_of_debris(self, material: Material, puff: Puff) -> tuple[Debris, ...]:
        """Returns the material's own, or for pixel art squares of a whole number of its pixels."""
        if not puff.palette:
            return material.debris
        pixel = 1 / self._physics.pixels_per_unit
        side = puff.grain * math.ceil(2 * pixel / max(puff.grain, pixel / 100))
        amount = 0.12 / pixel
        return (Debris("squares", amount, 90 * pixel, 1, lifetime=0.5, sizes=(side,), alphas=(1,)),)


@functools.lru_cache(64)
def _style_of(debris: Debris, color: Color, palette: tuple[Color, ...]) -> ParticleSystem:
    lightened = Color(*(round(level + (255 - level) * debris.lighten) for level in color[:3]))
    return ParticleSystem(
        lifetime=debris.lifetime,
        lifetime_spread=0.5,
        colors=palette or debris.colors or (lightened,),
        pick_color=bool(palette),
        color_spread=0 if palette else 0.09,
        alphas=debris.alphas,
        sizes=debris.sizes,
        size_spread=0 if palette else 0.5,
        draw=debris.draw,
        additive=debris.additive,
        gravity=debris.gravity,
        cap=_CAP,
        lands=True,
    )
