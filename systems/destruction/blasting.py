"""Explosions: damage and a push that fall off with distance."""

import math
from dataclasses import dataclass

import numpy as np
import pymunk

from ...ecs import LARGEST
from ...psr import Vec2, param
from ..fracture import WORLD, ActorGraph
from ..fracture.programs import falloff
from ..physics import Physics
from .blows import Blow
from .breakable import Breakable
from .destructible import Piece
from .events import Cause

_CORE = 0.25
"""The share of the radius within which a blast has its full effect."""
MAX_PUSH_SPEED = 1500.0
"""A push adds at most this, in px/s, or specks would leave faster than anything can stop them."""


@dataclass
class Explosion:
    point: Vec2 = param(Vec2(), min=-LARGEST, max=LARGEST)
    radius: float = param(1.0, above=0, max=LARGEST)
    damage: float = param(1.0, min=0, max=1e18)
    impulse: float = param(0.0, min=-1e18, max=1e18)

    def share_at(self, distance: object) -> np.ndarray:
        return falloff(distance, self.radius * _CORE, self.radius)


def blast(
    explosion: Explosion, breakable: Breakable, piece: Piece, body: pymunk.Body, nearest: Vec2
) -> Blow | None:
    """Queues the damage to one piece, whose point nearest to the centre is `nearest`."""
    family = breakable.family
    actor = family.actor(piece.actor)
    graph = ActorGraph(actor)
    center, touched = (
        Vec2(*body.world_to_local(p)) + piece.origin for p in (explosion.point, nearest)
    )
    chunk, gap = graph.nearest_chunk(touched), (touched - center).length
    if actor.size == 1 and not actor.anchored:
        material, strength = breakable.material(chunk), breakable.settings.strength
        dealt = (
            explosion.damage
            * float(explosion.share_at(gap))
            / (material.blast_resistance * strength)
        )
        family.damage_chunk(chunk, dealt)
        energy = (
            material.toughness * strength * 2 * math.sqrt(family.chunks.area[chunk]) * min(dealt, 1)
        )
        return Blow(Cause.EXPLOSION, nearest, energy) if dealt else None
    x, y, reach = *center, explosion.radius
    own = np.array([bond for _, bond in graph.links(chunk)], np.int64)
    bonds = np.union1d(graph.intact_bonds((x - reach, y - reach, x + reach, y + reach)), own)
    a, b = family.bonds.a[bonds], family.bonds.b[bonds]
    # The nearer chunk counts, so that the blast frees whole chunks, however large they are.
    places = np.stack(
        [family.chunks.centroid[a], family.chunks.centroid[np.where(b == WORLD, a, b)]]
    )
    distances = np.hypot(*(places - center).T).min(axis=1)
    distances[(a == chunk) | (b == chunk)] = gap
    amounts = explosion.damage * explosion.share_at(distances) / breakable.blast_resistances(bonds)
    bonds, amounts = bonds[amounts > 0], amounts[amounts > 0]
    energies = breakable.bond_energies(bonds) * np.minimum(amounts, family.bond_healths[bonds])
    family.damage_bonds(bonds, amounts)
    return Blow(Cause.EXPLOSION, nearest, float(energies[np.isfinite(energies)].sum()))


def push(explosion: Explosion, physics: Physics) -> None:
    """After the splits, so that each piece flies its own way."""
    for body, nearest, distance in physics.near(explosion.point, explosion.radius):
        if body.body_type == pymunk.Body.DYNAMIC:
            center = Vec2(*body.local_to_world(body.center_of_gravity))
            size = explosion.impulse * float(explosion.share_at(distance))
            size = math.copysign(min(abs(size), MAX_PUSH_SPEED * body.mass), size)
            # A little toward the near side, which sets it tumbling.
            at = center + (nearest - center) * 0.3
            body.apply_impulse_at_world_point((center - explosion.point).normalized() * size, at)
