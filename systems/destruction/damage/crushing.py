"""Spends an impact's energy on the bonds that are nearest to it."""

import math
from typing import NamedTuple

import numpy as np

from ....psr import Vec2
from ...fracture import ActorGraph
from ...geometry import Floats, Ints
from ..model import Breakable, Piece, bond_ends

_SPENT = 0.6
"""This share of the energy above the threshold goes into breaking."""
_BREAKING = 0.65
"""This share of that breaks bonds outright. The rest cracks those that come next."""
_SNAPPING = 0.6
"""At most this share of it goes into breaking a long thing across."""
_SNAP_PLACES = (0.03, -0.22, 0.27)
"""A long thing breaks across at these shares of its length from its middle, in this order."""
_STARRING = 3
"""With `pattern: impact`, a blow that could break less than so many chunks' width only cracks."""
_DEPTH = 0.7
"""Distance along the blow counts for this much, so that damage goes deeper than wide."""


class Crushed(NamedTuple):
    """The chunk that a blow struck, and the energy that its damage used up."""

    chunk: int
    cost: float


def can_crush(breakable: Breakable, piece: Piece, energy: float) -> bool:
    """Returns False if a blow is too weak to harm a piece, or the piece can break no further."""
    return energy > min(breakable.thresholds) and not breakable.is_final(breakable.actor_of(piece))


def crush(
    breakable: Breakable, piece: Piece, point: Vec2, heading: Vec2, energy: float
) -> Crushed | None:
    """Queues the damage of a blow in the piece's own frame. Returns None if there is none."""
    if not can_crush(breakable, piece, energy):
        return None
    actor = breakable.actor_of(piece)
    graph = ActorGraph(actor)
    point += piece.origin
    chunk = graph.nearest_chunk(point)
    budget = crushing_budget(breakable, chunk, energy)
    toughness = breakable.toughness(chunk)
    if budget <= 0 or math.isinf(toughness):
        return None
    must_break = breakable.settings.break_speed is not None
    only_cracks = budget < _STARRING * breakable.shard_size(chunk) * toughness
    if only_cracks and not must_break:
        return None
    its_bonds = np.array([bond for _, bond in graph.links(chunk)], np.int64)
    if must_break:
        budget = max(budget, _budget_to_free(breakable, chunk, its_bonds))
    if not len(its_bonds) and actor.size == 1:
        breakable.family.damage_chunk(chunk, budget / breakable.chunk_energy(chunk))
        return Crushed(chunk, min(budget, breakable.chunk_energy(chunk)))
    snapping_cost = 0.0
    if not (actor.anchored or breakable.settings.stress):
        snapping_cost = _snap(breakable, graph, actor.chunk_array, heading, budget * _SNAPPING)
    budget -= snapping_cost
    size = breakable.chunk_size
    reach = (math.sqrt(budget / toughness * size / math.pi) + 2 * size) / _DEPTH
    breakable.family.separate()
    box = point.x - reach, point.y - reach, point.x + reach, point.y + reach
    bonds = np.union1d(graph.intact_bonds(box), its_bonds)
    bonds = _nearest_first(breakable, bonds, chunk, point, heading, reach)
    return Crushed(chunk, snapping_cost + _spend(breakable, bonds, budget))


def crushing_budget(breakable: Breakable, chunk: int, energy: float) -> float:
    """Returns the part of a blow's energy that goes into breaking. It may be under 0."""
    return float(energy - breakable.thresholds[breakable.family.chunks.material[chunk]]) * _SPENT


def _budget_to_free(breakable: Breakable, chunk: int, its_bonds: Ints) -> float:
    if len(its_bonds):
        needed = float(breakable.bond_energies(its_bonds).sum())
    else:
        needed = breakable.chunk_energy(chunk)
    return min(needed / _BREAKING, 1e300)


def _snap(
    breakable: Breakable, graph: ActorGraph, chunks: Ints, heading: Vec2, budget: float
) -> float:
    """Breaks a long, loose thing across if it is struck side on, and returns the energy spent."""
    if len(chunks) < 8:
        return 0.0
    centroids = graph.chunks.centroid
    middle = centroids[chunks].mean(axis=0)
    spreads, axes = np.linalg.eigh(np.cov(centroids[chunks].T))
    width, length = np.sqrt(12 * np.maximum(spreads, 0) + breakable.chunk_size**2)
    long_axis = axes[:, 1]
    if length < 3 * width or abs(heading.dot(long_axis)) > 0.7:
        return 0.0
    bonds = graph.intact_bonds()
    along_a = (centroids[graph.bonds.a[bonds]] - middle) @ long_axis
    along_b = (centroids[graph.bonds.b[bonds]] - middle) @ long_axis
    costs = breakable.bond_energies(bonds) * graph.bond_health[bonds]
    spent = 0.0
    for share in _SNAP_PLACES[: int(length / width / 1.4)]:
        is_across = (along_a > share * length) != (along_b > share * length)
        if spent + costs[is_across].sum() <= budget:
            spent += breakable.damage_bonds(bonds[is_across], np.inf)
    return spent


def _nearest_first(
    breakable: Breakable, bonds: Ints, chunk: int, point: Vec2, heading: Vec2, reach: float
) -> Ints:
    """Returns those of the bonds that are within reach, in the order in which they are to break.

    They go chunk by chunk, so that the energy frees whole chunks and does not just scar many.
    """

    def distances(points: Floats) -> Floats:
        x, y = (points - point).T
        along = x * heading.x + y * heading.y
        aside = x * heading.y - y * heading.x
        found: Floats = np.hypot(along * _DEPTH, aside)
        return found

    family = breakable.family
    a, b = bond_ends(family.bonds, bonds)
    to_bond = distances(family.bonds.centroid[bonds])
    if breakable.shard_size(chunk):  # A pane's outer shards are too long to rank by their middles.
        rank = to_bond.copy()
    else:
        centroids = family.chunks.centroid
        rank = np.minimum(distances(centroids[a]), distances(centroids[b]))
    rank[(a == chunk) | (b == chunk)] = -1
    order = np.lexsort((to_bond, rank))
    chosen: Ints = bonds[order[rank[order] <= reach]]
    return chosen


def _spend(breakable: Breakable, bonds: Ints, budget: float) -> float:
    """Breaks the first bonds, cracks the next ones ever less, and returns the energy spent."""
    health = breakable.family.bond_healths[bonds]
    costs = breakable.bond_energies(bonds) * health
    can_break = np.isfinite(costs)
    bonds = bonds[can_break]
    health = health[can_break]
    costs = costs[can_break]
    spent_before = np.cumsum(costs) - costs
    # The damage fades out as far beyond the budget as it starts to fade before it.
    fade_end = 2 - _BREAKING
    shares = np.clip((fade_end - spent_before / budget) / (fade_end - _BREAKING), 0, 1)
    shares = np.minimum(shares, np.maximum(budget * fade_end - spent_before, 0) / costs)
    return breakable.damage_bonds(bonds[shares > 0], (health * shares)[shares > 0])
