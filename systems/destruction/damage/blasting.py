"""Explosions: damage and a push that fall off with distance."""

import math
from collections.abc import Mapping

import numpy as np
import pymunk

from ....ecs import App
from ....psr import Vec2
from ...fracture import ActorGraph
from ...fracture.programs import falloff
from ...geometry import Floats
from ...physics import Physics, center_of_mass, world_points
from ..model import Breakable, Explosion, Piece, bond_ends
from .blast_occlusion import BlastOcclusion

_CORE = 0.25
"""The share of the radius within which a blast has its full effect."""
MAX_PUSH_SPEED = 1500.0
"""A push adds at most this, in px/s, or specks would leave faster than anything can stop them."""


def share_of(explosion: Explosion, distance: Floats | float) -> Floats:
    return falloff(distance, explosion.radius * _CORE, explosion.radius)


def is_sheltered(cover: BlastOcclusion | None, body: pymunk.Body, *points: Vec2) -> bool:
    return cover is not None and not cover.exposed(body, np.array(points)).any()


def blast(
    explosion: Explosion,
    cover: BlastOcclusion | None,
    breakable: Breakable,
    piece: Piece,
    body: pymunk.Body,
    nearest: Vec2,
) -> float | None:
    """Queues the damage to one piece, whose point nearest to the centre is `nearest`.

    Returns the energy of what it breaks, or None if it does nothing.
    """
    family = breakable.family
    actor = family.actor(piece.actor)
    if breakable.is_final(actor):
        return None
    graph = ActorGraph(actor)
    center, touched = (
        Vec2(*body.world_to_local(p)) + piece.origin for p in (explosion.point, nearest)
    )
    chunk = graph.nearest_chunk(touched)
    gap = math.inf if is_sheltered(cover, body, nearest) else (touched - center).length
    if actor.size == 1 and not actor.anchored:
        if explosion.power is not None and breakable.material(chunk).hardness > explosion.power:
            return None
        resistance = breakable.material(chunk).blast_resistance * breakable.settings.strength
        dealt = explosion.damage * float(share_of(explosion, gap)) / resistance
        if not dealt:
            return None
        family.damage_chunk(chunk, dealt)
        return min(dealt, 1) * breakable.chunk_energy(chunk)
    x, y, reach = *center, explosion.radius
    own = np.array([bond for _, bond in graph.links(chunk)], np.int64)
    bonds = np.union1d(graph.intact_bonds((x - reach, y - reach, x + reach, y + reach)), own)
    bonds = breakable.yielding(bonds, explosion.power)
    # The nearer chunk counts, so that the blast frees whole chunks, however large they are.
    ends = bond_ends(family.bonds, bonds).ravel()
    places = family.chunks.centroid[ends]
    distances = np.hypot(*(places - center).T)
    if cover is not None:
        distances[~cover.exposed(body, world_points(body, places - piece.origin))] = np.inf
    distances[ends == chunk] = gap
    shares = share_of(
        explosion, np.minimum(distances.reshape(2, len(bonds)).min(axis=0), 2 * reach)
    )
    amounts = explosion.damage * shares / breakable.blast_resistances(bonds)
    family.separate()
    return breakable.damage_bonds(bonds[amounts > 0], amounts[amounts > 0])


def push(
    app: App, explosion: Explosion, cover: BlastOcclusion | None, ways_out: Mapping[int, Vec2]
) -> None:
    """After the splits, so that each piece flies its own way."""
    physics = app.service(Physics)
    for body, nearest, distance in physics.near(explosion.point, explosion.radius):
        if body.body_type != pymunk.Body.DYNAMIC or not explosion.reaches(
            app, physics.entity_of(body)
        ):
            continue
        center = center_of_mass(body)
        if not is_sheltered(cover, body, nearest, center):
            size = explosion.impulse * float(share_of(explosion, distance))
            size = math.copysign(
                min(abs(size), MAX_PUSH_SPEED / physics.pixels_per_unit * body.mass), size
            )
            way = (center - explosion.point).normalized()
            if (out := ways_out.get(physics.entity_of(body) or 0, Vec2())).length > 0.1:
                # Out of its crater, rather than deeper into the wall behind it.
                way = (way * 0.8 + out.normalized()).normalized()
            # A little toward the near side, which sets it tumbling.
            at = center + (nearest - center) * 0.3
            body.apply_impulse_at_world_point(way * size, at)
