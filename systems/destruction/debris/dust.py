"""What a material throws along the bonds that broke, and along the edge of a crater."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....ecs import App
from ....psr import Vec2, param
from ...geometry import Floats, Ints
from ...images import Color, Images, Sprite
from ...materials import Debris, Material, MaterialName
from ...particles import Particles, ParticleSystem, throw_effect
from ...physics import Physics
from ..model import Breakable, Piece

_MOST_AT_ONCE = 400
"""From one piece."""
_CAP = 4000
"""For each kind of debris."""


@dataclass(frozen=True)
class Puff:
    __shardkit_checked__ = True

    material: MaterialName
    color: Color | None
    segments: NDArray[np.float32]
    """Rows of a start's x and y, in the world, and of those of the way to its end."""
    velocity: Vec2
    palette: tuple[Color, ...] = ()
    """Of pixel art, whose dust is squares of these colours."""
    grain: float = param(0.0, "The side of its pixels.", min=0, max=1e4)

    def __post_init__(self) -> None:
        if self.segments.shape[1:] != (4,):
            raise ValueError("segments are rows of four numbers")


class Dust:
    """A tick's puffs are thrown together, since a throw costs far more than a speck."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._particles = app.service(Particles)
        self._puffs: list[Puff] = []

    @property
    def is_wanted(self) -> bool:
        """By this engine, or by a mirror or a recording."""
        return self._particles.enabled or self._app.is_heard(Puff)

    def along_bonds(self, breakable: Breakable, bonds: Ints, entity: int) -> None:
        if not self.is_wanted:
            return
        table = breakable.family.bonds
        groups = [bonds]
        if len(breakable.materials) > 1:
            kinds = breakable.family.chunks.material[table.a[bonds]]
            groups = [bonds[kinds == kind] for kind in np.unique(kinds)]
        for own in groups:
            ways = table.normal.take(own, axis=0).view(complex)[:, 0] * table.length.take(own) * 1j
            starts = table.centroid.take(own, axis=0).view(complex)[:, 0] - ways / 2
            self._note(breakable, int(table.a[own[0]]), starts, ways, entity)

    def along(
        self, breakable: Breakable, chunk: int, starts: Floats, ends: Floats, entity: int
    ) -> None:
        """The debris of a chunk's material, along segments in the asset's frame of a piece."""
        self._note(breakable, chunk, starts @ (1, 1j), (ends - starts) @ (1, 1j), entity)

    def around(self, breakable: Breakable, entity: int) -> None:
        """Along the edges of a piece that is about to go."""
        if self.is_wanted:
            chunks = breakable.family.actor(self._app.component(entity, Piece).actor).chunk_array
            starts, ends, _ = breakable.family.structure.polygons.select(chunks).edges()
            self.along(breakable, int(chunks[0]), starts, ends, entity)

    def _note(
        self,
        breakable: Breakable,
        chunk: int,
        starts: NDArray[np.complexfloating],
        ways: NDArray[np.complexfloating],
        entity: int,
    ) -> None:
        if not self.is_wanted:
            return
        app, body = self._app, self._physics.body(entity)
        sprite, origin = app.try_component(entity, Sprite), app.component(entity, Piece).origin
        index = int(breakable.family.chunks.material[chunk])
        is_filling = index >= len(breakable.family.asset.materials)
        in_region = index > 0 and sprite and (sprite.image is None or is_filling)
        if breakable.grafts and breakable.grafts[index].sprite:
            sprite, in_region = breakable.grafts[index].sprite, False
        color = app.service(Images).color(sprite, app.root) if sprite and not in_region else None
        turn, segments = complex(*body.rotation_vector), np.empty((len(starts), 2), np.complex64)
        segments[:, 0] = starts * turn + (complex(*body.position) - complex(*origin) * turn)
        segments[:, 1] = ways * turn
        name = breakable.material_name(chunk)
        crisp: tuple[Any, ...] = ()
        if sprite and sprite.pixel_art and sprite.image is not None and not in_region:
            _, colors, grain = app.service(Images).palette(sprite, app.root)
            crisp = colors, min(grain * sprite.scale_xy.x, 1e3)
        self.add(puff := Puff(name, color, segments.view(np.float32), Vec2(*body.velocity), *crisp))
        app.emit(puff)  # for mirrors

    def add(self, puff: Puff) -> None:
        self._puffs.append(puff)

    def clear(self) -> None:
        self._puffs.clear()

    def throw(self, *_: object) -> None:
        if not self._puffs:
            return
        puffs, self._puffs = self._puffs, []
        alike: dict[tuple[str, Color | None, object], list[Puff]] = {}
        for puff in puffs if self._particles.enabled else ():
            alike.setdefault((puff.material, puff.color, (puff.palette, puff.grain)), []).append(
                puff
            )
        for (name, color, _look), own in alike.items():
            material = self._physics.material(name)
            self._throw_alike(material, color or material.color, own)

    def _throw_alike(self, material: Material, color: Color, puffs: list[Puff]) -> None:
        segments = np.concatenate([puff.segments for puff in puffs]).astype(float)
        drifts = np.array([puff.velocity for puff in puffs]) / 2
        drifts = drifts.repeat([len(puff.segments) for puff in puffs], axis=0)
        reached = np.hypot(segments[:, 2], segments[:, 3]).cumsum()
        random, total = self._app.random("particles"), float(reached[-1]) if len(reached) else 0.0
        palette, kinds = puffs[0].palette, material.debris
        if palette:
            pixel = 1 / self._physics.pixels_per_unit
            side = puffs[0].grain * math.ceil(2 * pixel / max(puffs[0].grain, pixel / 100))
            kinds = (
                Debris(
                    "squares", 0.12 / pixel, 90 * pixel, 1, lifetime=0.5, sizes=(side,), alphas=(1,)
                ),
            )
        for debris in kinds if total > 0 else ():
            count = min(int(total * debris.amount + random.random()), _MOST_AT_ONCE * len(puffs))
            at = reached.searchsorted(random.random(count) * total)
            chosen = segments.take(at, axis=0)
            places = chosen[:, :2] + chosen[:, 2:] * random.random((count, 1))
            speeds = random.standard_normal((count, 2)) * debris.speed + drifts.take(at, axis=0)
            lit = Color(*(round(c + (255 - c) * debris.lighten) for c in color[:3]))
            style = ParticleSystem(
                lifetime=debris.lifetime,
                lifetime_spread=0.5,
                colors=palette or debris.colors or (lit,),
                pick_color=bool(palette),
                color_spread=0 if palette else 0.09,
                alphas=debris.alphas,
                sizes=debris.sizes,
                size_spread=0 if palette else 0.5,
                draw=debris.draw,
                additive=debris.additive,
                gravity=debris.gravity,
                cap=_CAP,
            )
            throw_effect(self._app, style, places, speeds, debris.drag)
