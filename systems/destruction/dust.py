"""What a material throws along the bonds that broke."""

import numpy as np

from ...ecs import App
from ..geometry import Floats, Ints
from ..images import Color, Images, Sprite
from ..particles import Particles, ParticleSystem
from ..physics import Physics
from ..physics.census import world_points
from .breakable import Breakable
from .destructible import Piece

_MOST_AT_ONCE = 400
_CAP = 4000
"""For each kind of debris."""


def throw_along_bonds(app: App, breakable: Breakable, bonds: Ints, entity: int) -> None:
    rows = breakable.family.bonds.rows(bonds)
    kinds = breakable.family.chunks.material[rows.a]
    for kind in np.unique(kinds).tolist():
        own = rows.rows(kinds == kind)
        halves = own.normal[:, ::-1] * [-0.5, 0.5] * own.length[:, None]
        throw_along(
            app, breakable, int(own.a[0]), own.centroid - halves, own.centroid + halves, entity
        )


def throw_along(
    app: App, breakable: Breakable, chunk: int, starts: Floats, ends: Floats, entity: int
) -> None:
    """The debris of a chunk's material, along segments in the asset's frame of a piece."""
    particles, lengths = app.service(Particles), np.hypot(*(ends - starts).T)
    if not (particles.enabled and lengths.sum() > 0):
        return
    random, material = app.random("particles"), breakable.material(chunk)
    body, origin = app.service(Physics).body(entity), app.component(entity, Piece).origin
    sprite = app.try_component(entity, Sprite)
    in_region = breakable.family.chunks.material[chunk] > 0 and sprite and sprite.image is None
    color = app.service(Images).color(sprite, app.root) if sprite and not in_region else None
    for debris in material.debris:
        count = min(int(lengths.sum() * debris.amount + random.random()), _MOST_AT_ONCE)
        at = random.choice(len(lengths), count, p=lengths / lengths.sum())
        local = starts[at] + (ends - starts)[at] * random.random((count, 1))
        places = world_points(body, local - origin)
        speeds = random.standard_normal((count, 2)) * debris.speed + body.velocity * 0.5
        base = color or material.color
        lit = Color(*(round(c + (255 - c) * debris.lighten) for c in base[:3]))
        style = ParticleSystem(
            lifetime=debris.lifetime,
            lifetime_spread=0.5,
            colors=debris.colors or (lit,),
            color_spread=0.09,
            alphas=debris.alphas,
            sizes=debris.sizes,
            size_spread=0.5,
            draw=debris.draw,
            additive=debris.additive,
            gravity=debris.gravity,
            cap=_CAP,
        )
        particles.throw(style, places, speeds, debris.drag)
