"""Finds the forces in an anchored actor's bonds, by solving a sparse system of springs.

A node is a chunk, or a rigid cluster of chunks. Its three unknowns are its shift in x, its shift in
y and its turn. A bond's three strains are how far it opens, slides and bends.
"""

import math
from typing import NamedTuple

import numpy as np

from ..geometry import Floats, Ints
from .actor import Actor
from .damage import ActorGraph
from .errors import FractureError
from .partition import component_labels
from .tables import WORLD

MAX_NODES = 400
"""A larger actor is solved as about this many rigid clusters of chunks."""
_SHEAR_STIFFNESS = 0.4
"""A bond is this many times as stiff in shear as in tension."""

_SHIFT_X, _SHIFT_Y, _TURN = range(3)
_OPENING, _SLIDING, _BENDING = range(3)


class BondForces(NamedTuple):
    """Holds the forces in some bonds, a row for each. Bonds inside a cluster are left out."""

    bonds: Ints
    normal: Floats
    """A positive force pulls the bond apart."""
    shear: Floats
    moment: Floats


class StressSolver:
    """Finds the forces in an anchored actor's bonds, for as long as none of them breaks.

    Making one factorises the system, after which solving is quick. Each bond is a spring in
    tension, in shear and in bending, as stiff as a bar of its length and span. A cracked one bends
    more easily.
    """

    healths: Floats
    """These are the family's bond healths, as they were when the solver was made."""
    chunks: Ints
    """These are the actor's chunks."""
    bonds: Ints
    """These are the intact bonds that it finds forces for."""

    def __init__(self, actor: Actor, healths: Floats | None = None) -> None:
        """Factorises an actor's system. Raises `FractureError` if the actor is not anchored.

        `healths` stand in for the family's own, to make again a solver of an earlier time.
        """
        if not actor.anchored:
            raise FractureError("only an anchored actor has stresses to solve for")
        self._factorise(actor, healths)

    def _factorise(self, actor: Actor, healths: Floats | None) -> None:
        """Groups the chunks into nodes, and builds and factorises their stiffness matrix."""
        graph = ActorGraph(actor)
        self.healths = graph.bond_health.copy() if healths is None else healths
        self.chunks = actor.chunk_array
        intact = graph.intact_bonds()
        nodes = _clusters(graph, self.chunks, intact)
        self._node_of_chunk = np.full(len(graph.chunks) + 1, -1)  # the last is WORLD
        self._node_of_chunk[self.chunks] = nodes
        areas = graph.chunks.area[self.chunks]
        centroids = graph.chunks.centroid[self.chunks]
        weighted_sums = [np.bincount(nodes, areas * column) for column in centroids.T]
        self._centers = np.column_stack(weighted_sums) / np.bincount(nodes, areas)[:, None]
        nodes_a = self._node_of_chunk[graph.bonds.a[intact]]
        nodes_b = self._node_of_chunk[graph.bonds.b[intact]]
        self.bonds = intact[nodes_a != nodes_b]
        self._unit = math.sqrt(areas.mean())  # lengths near 1 keep the matrix well conditioned
        # Only here, since importing scipy takes longer than all the rest of a start.
        from scipy.sparse import csr_matrix, diags
        from scipy.sparse.linalg import splu

        strain = csr_matrix(*self._strain_entries(graph))
        self._forces_from_motion = diags(self._stiffnesses(graph, self.healths)) @ strain
        stiffness = (strain.T @ self._forces_from_motion).tocsc()
        self._factors = splu(
            stiffness + diags(self._grounding(graph, stiffness.diagonal()), format="csc"),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )

    def _grounding(self, graph: ActorGraph, diagonal: Floats) -> Floats:
        """Returns a trace of stiffness against the ground, to hold islands that have no anchor."""
        return diagonal * 1e-14 + 1e-14

    def _stiffnesses(self, graph: ActorGraph, healths: Floats) -> Floats:
        """Returns every bond's stiffness in tension, then in shear, and then in bending."""
        bonds = graph.bonds.rows(self.bonds)
        far = np.where(
            (bonds.b == WORLD)[:, None], bonds.centroid, self._centers[self._node_of_chunk[bonds.b]]
        )
        span = np.hypot(*(far - self._centers[self._node_of_chunk[bonds.a]]).T)
        normal = bonds.length / np.maximum(span, 0.25 * self._unit)
        # A crack leaves less of the bond's depth to resist bending.
        depth = bonds.length * np.clip(healths[self.bonds], 0.05, 1) ** 1.5 / self._unit
        return np.concatenate([normal, normal * _SHEAR_STIFFNESS, normal * depth**2 / 12])

    def _strain_entries(self, graph: ActorGraph) -> tuple[object, tuple[int, int]]:
        """Returns the entries and the shape of the matrix from the unknowns to the strains."""
        bonds = graph.bonds.rows(self.bonds)
        count = len(self.bonds)
        rows = []
        columns = []
        values = []
        for ends, sign in ((bonds.a, -1.0), (bonds.b, 1.0)):
            moving = np.flatnonzero(ends != WORLD)
            nodes = self._node_of_chunk[ends[moving]]
            arm_x, arm_y = (bonds.centroid[moving] - self._centers[nodes]).T / self._unit
            normal_x, normal_y = bonds.normal[moving].T
            entries = [
                (_OPENING, _SHIFT_X, normal_x),
                (_OPENING, _SHIFT_Y, normal_y),
                (_OPENING, _TURN, arm_x * normal_y - arm_y * normal_x),
                (_SLIDING, _SHIFT_X, -normal_y),
                (_SLIDING, _SHIFT_Y, normal_x),
                (_SLIDING, _TURN, arm_x * normal_x + arm_y * normal_y),
                (_BENDING, _TURN, np.ones(len(moving))),
            ]
            for strain, unknown, value in entries:
                rows.append(strain * count + moving)
                columns.append(3 * nodes + unknown)
                values.append(sign * value)
        shape = 3 * count, 3 * len(self._centers)
        return (np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))), shape

    def loading(
        self, chunks: Ints, points: Floats, forces: Floats, torques: Floats | float = 0.0
    ) -> Floats:
        """Returns forces at points on chunks as `solve` takes them. Loadings can be added."""
        nodes = self._node_of_chunk[chunks]
        arms = points - self._centers[nodes]
        turning = (arms[:, 0] * forces[:, 1] - arms[:, 1] * forces[:, 0] + torques) / self._unit
        totals = [np.bincount(nodes, load, len(self._centers)) for load in (*forces.T, turning)]
        return np.column_stack(totals).ravel().astype(np.float64)

    def solve(self, loading: Floats) -> BondForces:
        """Returns the forces in the bonds under a `loading`."""
        motion = self._factors.solve(loading)
        normal, shear, moment = (self._forces_from_motion @ motion).reshape(3, -1)
        return BondForces(self.bonds, normal, shear, moment * self._unit)


def _clusters(graph: ActorGraph, chunks: Ints, intact: Ints) -> Ints:
    """Returns each chunk's node.

    In a large actor, chunks that are bonded together within one square of a grid share a node.
    """
    if len(chunks) <= MAX_NODES:
        return np.arange(len(chunks))
    side = math.sqrt(graph.chunks.area[chunks].sum() / MAX_NODES) * 1.2
    squares = (graph.chunks.centroid // side).astype(np.int64) @ [1 << 32, 1]  # one number for each
    a, b = graph.bonds.a[intact], graph.bonds.b[intact]
    inner = (b != WORLD) & (squares[a] == squares[b])
    labels = component_labels(chunks, len(graph.chunks), a[inner], b[inner])[:-1]
    return np.unique(labels, return_inverse=True)[1]
