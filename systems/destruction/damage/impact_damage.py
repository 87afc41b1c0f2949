"""An impact's energy, spent on the bonds nearest to it."""

import math

import numpy as np

from ....psr import Vec2
from ...fracture import ActorGraph
from ...geometry import Floats, Ints
from ..model import Breakable, Piece, bond_ends

_SPENT = 0.6
"""The share of the energy above the threshold that goes into breaking."""
_BREAKING = 0.65
"""The share of that which breaks bonds outright. The rest cracks those that come next."""
_SNAPPING = 0.6
"""The most of it that may go into breaking a long thing across."""
_STARRING = 3
"""With `pattern: impact`, a blow that could break less than so many chunks' width only cracks."""
_DEPTH = 0.7
"""Distance along the blow counts for this much, so that damage goes deeper than wide."""


def crush(
    breakable: Breakable, piece: Piece, point: Vec2, heading: Vec2, energy: float
) -> tuple[int, float] | None:
    """Queues the damage of a blow in the piece's own frame.

    Returns the chunk that was struck and the energy spent, or None if there is no damage.
    """
    family, thresholds = breakable.family, breakable.thresholds
    actor = family.actor(piece.actor)
    if energy <= min(thresholds) or breakable.is_final(actor):
        return None
    graph = ActorGraph(actor)
    point += piece.origin
    chunk = graph.nearest_chunk(point)
    budget = crushing_budget(breakable, chunk, energy)
    toughness = breakable.toughness(chunk)
    if budget <= 0 or math.isinf(toughness):
        return None
    is_light = budget < _STARRING * breakable.shard_size(chunk) * toughness
    if is_light and breakable.settings.break_speed is None:
        return None
    own = np.array([bond for _, bond in graph.links(chunk)], np.int64)
    if breakable.settings.break_speed is not None:  # which promises that something breaks
        needed = breakable.bond_energies(own).sum() if len(own) else breakable.chunk_energy(chunk)
        budget = max(budget, min(needed / _BREAKING, 1e300))
    if not len(own) and actor.size == 1:
        family.damage_chunk(chunk, budget / breakable.chunk_energy(chunk))
        return chunk, min(budget, breakable.chunk_energy(chunk))
    snapped = (
        0.0
        if actor.anchored or breakable.settings.stress
        else _snap(breakable, graph, actor.chunk_array, heading, budget * _SNAPPING)
    )
    size, budget = breakable.chunk_size, budget - snapped
    reach = (math.sqrt(budget / toughness * size / math.pi) + 2 * size) / _DEPTH
    family.separate()
    by_chunk = not breakable.shard_size(chunk)  # outer shards are too long for that
    bonds = _nearest_first(graph, chunk, own, point, heading, reach, by_chunk)
    return chunk, snapped + _spend(breakable, bonds, budget)


def crushing_budget(breakable: Breakable, chunk: int, energy: float) -> float:
    """The share of a blow on a chunk that goes into breaking. It may be under 0."""
    return float(energy - breakable.thresholds[breakable.family.chunks.material[chunk]]) * _SPENT


def _snap(
    breakable: Breakable, graph: ActorGraph, chunks: Ints, heading: Vec2, budget: float
) -> float:
    """A long, loose thing that is struck side on also breaks across, as a felled chimney does."""
    if len(chunks) < 8:
        return 0.0
    middle = graph.chunks.centroid[chunks].mean(axis=0)
    spreads, axes = np.linalg.eigh(np.cov(graph.chunks.centroid[chunks].T))
    width, length = np.sqrt(12 * np.maximum(spreads, 0) + breakable.chunk_size**2)
    axis = axes[:, 1]
    if length < 3 * width or abs(heading.dot(axis)) > 0.7:
        return 0.0
    bonds = graph.intact_bonds()
    a, b = (
        (graph.chunks.centroid[ends[bonds]] - middle) @ axis
        for ends in (graph.bonds.a, graph.bonds.b)
    )
    costs = breakable.bond_energies(bonds) * graph.bond_health[bonds]
    spent = 0.0
    for share in (0.03, -0.22, 0.27)[: int(length / width / 1.4)]:
        across = (a > share * length) != (b > share * length)
        if spent + costs[across].sum() <= budget:
            spent += breakable.damage_bonds(bonds[across], np.inf)
    return spent


def _nearest_first(
    graph: ActorGraph,
    chunk: int,
    own: Ints,
    point: Vec2,
    heading: Vec2,
    reach: float,
    by_chunk: bool,
) -> Ints:
    """Chunk by chunk, so that the energy frees whole chunks and does not just scar many."""
    near = graph.intact_bonds((point.x - reach, point.y - reach, point.x + reach, point.y + reach))
    bonds = np.union1d(near, own)

    def distance(points: Floats) -> Floats:
        x, y = (points - point).T
        found: Floats = np.hypot(
            (x * heading.x + y * heading.y) * _DEPTH, x * heading.y - y * heading.x
        )
        return found

    a, b = bond_ends(graph.bonds, bonds)
    rank = np.minimum(distance(graph.chunks.centroid[a]), distance(graph.chunks.centroid[b]))
    rank = rank if by_chunk else distance(graph.bonds.centroid[bonds])
    rank[(a == chunk) | (b == chunk)] = -1
    order = np.lexsort((distance(graph.bonds.centroid[bonds]), rank))
    chosen: Ints = bonds[order[rank[order] <= reach]]
    return chosen


def _spend(breakable: Breakable, bonds: Ints, budget: float) -> float:
    health = breakable.family.bond_healths[bonds]
    costs = breakable.bond_energies(bonds) * health
    can_break = np.isfinite(costs)
    bonds, health, costs = bonds[can_break], health[can_break], costs[can_break]
    spent_before = np.cumsum(costs) - costs
    last = 2 - _BREAKING
    shares = np.clip((last - spent_before / budget) / (last - _BREAKING), 0, 1)
    shares = np.minimum(shares, np.maximum(budget * last - spent_before, 0) / costs)
    return breakable.damage_bonds(bonds[shares > 0], (health * shares)[shares > 0])
