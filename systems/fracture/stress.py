"""The forces in an anchored actor's bonds, from a sparse system of springs."""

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


class BondForces(NamedTuple):
    """A row for each of `bonds`. Bonds inside a cluster are left out."""

    bonds: Ints
    normal: Floats
    """Positive pulls the bond apart."""
    shear: Floats
    moment: Floats


class StressSolver:
    """Good for as long as no bond of the actor breaks. Making one factorises; solving is quick.

    Each chunk, or cluster, has three unknowns, and each bond is a spring in tension, in shear
    and in bending, as stiff as a bar of its length and span. A cracked one bends more easily.
    """

    healths: Floats
    chunks: Ints
    bonds: Ints

    def __init__(self, actor: Actor, healths: Floats | None = None) -> None:
        """`healths` stand in for the family's own, to make again a solver of an earlier time."""
        if not actor.anchored:
            raise FractureError("only an anchored actor has stresses to solve for")
        self._factorise(actor, healths)

    def _factorise(self, actor: Actor, healths: Floats | None) -> None:
        graph = ActorGraph(actor)
        self.healths = graph.bond_health.copy() if healths is None else healths
        self.chunks = actor.chunk_array
        intact = graph.intact_bonds()
        self._node = np.full(len(graph.chunks) + 1, -1)
        self._node[self.chunks] = nodes = _clusters(graph, self.chunks, intact)
        areas, centroids = graph.chunks.area[self.chunks], graph.chunks.centroid[self.chunks]
        sums = [np.bincount(nodes, areas * column) for column in centroids.T]
        self._centers = np.column_stack(sums) / np.bincount(nodes, areas)[:, None]
        ends = self._node[graph.bonds.a[intact]], self._node[graph.bonds.b[intact]]
        self.bonds = intact[ends[0] != ends[1]]
        self._unit = math.sqrt(areas.mean())  # lengths near 1 keep the matrix well conditioned
        # Only here, since importing scipy takes longer than all the rest of a start.
        from scipy.sparse import csr_matrix, diags
        from scipy.sparse.linalg import splu

        strain = csr_matrix(*self._strain_entries(graph))
        self._forces_of = diags(self._stiffnesses(graph, self.healths)) @ strain
        stiffness = (strain.T @ self._forces_of).tocsc()
        self._factors = splu(
            stiffness + diags(self._grounding(graph, stiffness.diagonal()), format="csc"),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )

    def _grounding(self, graph: ActorGraph, diagonal: Floats) -> Floats:
        """A trace of stiffness against the ground, for islands that were never bonded."""
        return diagonal * 1e-14 + 1e-14

    def _stiffnesses(self, graph: ActorGraph, healths: Floats) -> Floats:
        bonds = graph.bonds.rows(self.bonds)
        far = np.where(
            (bonds.b == WORLD)[:, None], bonds.centroid, self._centers[self._node[bonds.b]]
        )
        span = np.hypot(*(far - self._centers[self._node[bonds.a]]).T)
        normal = bonds.length / np.maximum(span, 0.25 * self._unit)
        depth = bonds.length * np.clip(healths[self.bonds], 0.05, 1) ** 1.5 / self._unit
        return np.concatenate([normal, normal * _SHEAR_STIFFNESS, normal * depth**2 / 12])

    def _strain_entries(self, graph: ActorGraph) -> tuple[object, tuple[int, int]]:
        """From the nodes' shifts and turns to each bond's opening, sliding and bending."""
        bonds, count = graph.bonds.rows(self.bonds), len(self.bonds)
        rows, columns, values = [], [], []
        for chunks, sign in ((bonds.a, -1.0), (bonds.b, 1.0)):
            at = np.flatnonzero(chunks != WORLD)
            node = self._node[chunks[at]]
            x, y = (bonds.centroid[at] - self._centers[node]).T / self._unit
            nx, ny = bonds.normal[at].T
            entries = [(0, 0, nx), (0, 1, ny), (0, 2, x * ny - y * nx)]
            entries += [(1, 0, -ny), (1, 1, nx), (1, 2, x * nx + y * ny), (2, 2, np.ones(len(at)))]
            for strain, unknown, value in entries:
                rows.append(strain * count + at)
                columns.append(3 * node + unknown)
                values.append(sign * value)
        shape = 3 * count, 3 * len(self._centers)
        return (np.concatenate(values), (np.concatenate(rows), np.concatenate(columns))), shape

    def loading(
        self, chunks: Ints, points: Floats, forces: Floats, torques: Floats | float = 0.0
    ) -> Floats:
        """Forces at points on chunks, as `solve` takes them. Loadings can be added together."""
        nodes = self._node[chunks]
        arms = points - self._centers[nodes]
        turning = (arms[:, 0] * forces[:, 1] - arms[:, 1] * forces[:, 0] + torques) / self._unit
        totals = [np.bincount(nodes, each, len(self._centers)) for each in (*forces.T, turning)]
        return np.column_stack(totals).ravel().astype(np.float64)

    def solve(self, loading: Floats) -> BondForces:
        """The forces in the bonds under a `loading`."""
        normal, shear, moment = (self._forces_of @ self._factors.solve(loading)).reshape(3, -1)
        return BondForces(self.bonds, normal, shear, moment * self._unit)


def _clusters(graph: ActorGraph, chunks: Ints, intact: Ints) -> Ints:
    """Chunks that are bonded together within one square of a grid."""
    if len(chunks) <= MAX_NODES:
        return np.arange(len(chunks))
    side = math.sqrt(graph.chunks.area[chunks].sum() / MAX_NODES) * 1.2
    squares = (graph.chunks.centroid // side).astype(np.int64) @ [1 << 32, 1]
    a, b = graph.bonds.a[intact], graph.bonds.b[intact]
    inner = (b != WORLD) & (squares[a] == squares[b])
    labels = component_labels(chunks, len(graph.chunks), a[inner], b[inner])[:-1]
    return np.unique(labels, return_inverse=True)[1]
