"""An impact's energy, spent on the bonds nearest to it."""

import math

import numpy as np

from ...psr import Vec2
from ..fracture import WORLD, ActorGraph
from ..geometry import Floats, Ints
from ..physics import Impact
from .blows import Blow, Strike
from .breakable import Breakable
from .destructible import Piece
from .events import Cause

_SPENT = 0.6
"""The share of the energy above the threshold that goes into breaking."""
_DEPTH = 0.7
"""Distance along the blow counts for this much, so that damage goes deeper than wide."""


def crush(
    breakable: Breakable, piece: Piece, impact: Impact, side: int, energy: float
) -> Blow | None:
    """Queues the damage. None if there is none."""
    family, settings = breakable.family, breakable.settings
    thresholds = [
        m.threshold if settings.threshold is None else settings.threshold
        for m in breakable.materials
    ]
    actor = family.actor(piece.actor)
    lone = actor.size == 1 and not actor.anchored
    if energy <= min(thresholds) or (lone and not family.structure.children(actor.chunks[0])):
        return None
    graph = ActorGraph(actor)
    point = impact.local_points[side] + piece.origin
    chunk = graph.nearest_chunk(point)
    budget = (energy - thresholds[family.chunks.material[chunk]]) * _SPENT
    toughness = breakable.material(chunk).toughness * settings.strength
    if budget <= 0 or math.isinf(toughness):
        return None
    if lone:
        whole = toughness * 2 * math.sqrt(family.chunks.area[chunk])
        family.damage_chunk(chunk, budget / whole)
        cost = min(budget, whole)
    else:
        size = breakable.chunk_size
        reach = (math.sqrt(budget / toughness * size / math.pi) + 2 * size) / _DEPTH
        heading = impact.normal.rotated(-math.degrees(impact.bodies[side].angle))
        bonds = _nearest_first(graph, chunk, point, heading, reach)
        cost = _spend(breakable, bonds, budget)
    strike = Strike(impact, side, chunk, cost)
    return Blow(Cause.IMPACT, impact.point, cost, impact.entities[1 - side], [strike])


def _nearest_first(graph: ActorGraph, chunk: int, point: Vec2, heading: Vec2, reach: float) -> Ints:
    """Chunk by chunk, so that the energy frees whole chunks and does not just scar many."""
    near = graph.intact_bonds((point.x - reach, point.y - reach, point.x + reach, point.y + reach))
    bonds = np.union1d(near, np.array([bond for _, bond in graph.links(chunk)], np.int64))

    def distance(points: Floats) -> Floats:
        x, y = (points - point).T
        found: Floats = np.hypot(
            (x * heading.x + y * heading.y) * _DEPTH, x * heading.y - y * heading.x
        )
        return found

    a, b = graph.bonds.a[bonds], graph.bonds.b[bonds]
    b = np.where(b == WORLD, a, b)
    rank = np.minimum(distance(graph.chunks.centroid[a]), distance(graph.chunks.centroid[b]))
    rank[(a == chunk) | (b == chunk)] = -1
    order = np.lexsort((distance(graph.bonds.centroid[bonds]), rank))
    chosen: Ints = bonds[order[rank[order] <= reach]]
    return chosen


def _spend(breakable: Breakable, bonds: Ints, budget: float) -> float:
    """The first two thirds of the budget break bonds, and the rest cracks those that come next."""
    health = breakable.family.bond_healths[bonds]
    costs = breakable.bond_energies(bonds) * health
    can_break = np.isfinite(costs)
    bonds, health, costs = bonds[can_break], health[can_break], costs[can_break]
    spent_before = np.cumsum(costs) - costs
    shares = np.clip((1.35 - spent_before / budget) / 0.7, 0, 1)
    shares = np.minimum(shares, np.maximum(budget * 1.35 - spent_before, 0) / costs)
    breakable.family.damage_bonds(bonds[shares > 0], (health * shares)[shares > 0])
    return float((costs * shares).sum())
