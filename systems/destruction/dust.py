"""What a material throws along the bonds that broke."""

import math

import numpy as np
import pymunk

from ...ecs import App
from ...psr import Vec2
from ..geometry import Floats, Ints
from ..images import Color
from ..materials import Material
from ..particles import Particles, ParticleSystem
from .breakable import Breakable

_MOST_AT_ONCE = 400
_CAP = 4000
"""For each kind of debris."""


def throw_along_bonds(
    app: App,
    breakable: Breakable,
    bonds: Ints,
    body: pymunk.Body,
    origin: Vec2,
    color: Color | None,
) -> None:
    rows = breakable.family.bonds.rows(bonds)
    kinds = breakable.family.chunks.material[rows.a]
    for kind in np.unique(kinds).tolist():
        own = rows.rows(kinds == kind)
        halves = own.normal[:, ::-1] * [-0.5, 0.5] * own.length[:, None]
        middles = own.centroid - origin
        tint = None if breakable.family.asset.materials[kind] else color
        throw_along(app, breakable.materials[kind], middles - halves, middles + halves, body, tint)


def throw_along(
    app: App,
    material: Material,
    starts: Floats,
    ends: Floats,
    body: pymunk.Body,
    color: Color | None,
) -> None:
    """Along segments in a body's own frame."""
    particles, lengths = app.service(Particles), np.hypot(*(ends - starts).T)
    if not (particles.enabled and lengths.sum() > 0):
        return
    random = app.random("particles")
    cos, sin = math.cos(body.angle), math.sin(body.angle)
    for debris in material.debris:
        count = min(int(lengths.sum() * debris.amount + random.random()), _MOST_AT_ONCE)
        at = random.choice(len(lengths), count, p=lengths / lengths.sum())
        local = starts[at] + (ends - starts)[at] * random.random((count, 1))
        places = local @ np.array([[cos, sin], [-sin, cos]]) + body.position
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
