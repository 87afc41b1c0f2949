"""Finds the forces in an anchored actor's bonds, by solving a sparse system of springs.

A node is a chunk, or a rigid cluster of chunks. Its three unknowns are its shift in x, its shift in
y and its turn. A bond's three strains are how far it opens, slides and bends.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..geometry import Floats, Ints
from .actor import Actor
from .damage import ActorGraph
from .errors import FractureError
from .partition import component_labels
from .tables import WORLD, Bonds

MAX_NODES = 400
"""A larger actor is solved as about this many rigid clusters of chunks."""
_FEW_NODES = 16
"""The matrix of up to this many nodes is inverted sooner than a sparse one is set up."""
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
        bonds = graph.bonds.rows(self.bonds)
        # An anchor has its one node at both ends, and the far end's motion strains nothing.
        ends = self._node_of_chunk[[bonds.a, np.where(bonds.b == WORLD, bonds.a, bonds.b)]].T
        self._unknowns = (3 * ends[:, :, None] + np.arange(3)).reshape(-1, 6)
        """Each bond has a row, with the numbers of the six unknowns at its ends."""
        strains = self._strains_from_motion(bonds, ends)
        self._forces_from_motion = self._stiffnesses(bonds, ends)[:, :, None] * strains
        self._motion_under = self._inverse_of(
            strains.swapaxes(1, 2) @ self._forces_from_motion, ends
        )

    def _inverse_of(self, blocks: Floats, ends: Ints) -> Callable[[Floats], Floats]:
        """Adds up the bonds' matrices, and returns the function from loads to motion."""
        size = 3 * len(self._centers)
        unknowns = self._unknowns
        diagonal = np.bincount(unknowns.ravel(), blocks.diagonal(0, 1, 2).ravel(), size)
        values = np.append(blocks, self._grounding(ends, diagonal.astype(float)))
        rows = np.append(unknowns.repeat(6), np.arange(size))
        columns = np.append(unknowns.repeat(6, axis=0), np.arange(size))
        if len(self._centers) <= _FEW_NODES:
            matrix = np.bincount(rows * size + columns, values).reshape(size, size)
            return np.linalg.inv(matrix).dot
        # Only here, since importing scipy takes longer than all the rest of a start.
        from scipy.sparse import csc_matrix
        from scipy.sparse.linalg import splu

        factors = splu(
            csc_matrix((values, (rows, columns)), (size, size)),
            permc_spec="MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            options={"SymmetricMode": True},
        )
        solve: Callable[[Floats], Floats] = factors.solve
        return solve

    def _grounding(self, ends: Ints, diagonal: Floats) -> Floats:
        """Returns a trace of stiffness against the ground, to hold islands that have no anchor."""
        return diagonal * 1e-14 + 1e-14

    def _stiffnesses(self, bonds: Bonds, ends: Ints) -> Floats:
        """Returns a row for each bond, with its stiffness in tension, in shear and in bending."""
        far = np.where((bonds.b == WORLD)[:, None], bonds.centroid, self._centers[ends[:, 1]])
        span = np.hypot(*(far - self._centers[ends[:, 0]]).T)
        normal = bonds.length / np.maximum(span, 0.25 * self._unit)
        # A crack leaves less of the bond's depth to resist bending.
        depth = bonds.length * self.healths[self.bonds].clip(0.05, 1) ** 1.5 / self._unit
        return np.array([normal, normal * _SHEAR_STIFFNESS, normal * depth**2 / 12]).T

    def _strains_from_motion(self, bonds: Bonds, ends: Ints) -> Floats:
        """Returns for each bond the matrix from the six unknowns at its ends to its strains."""
        arms = (bonds.centroid[:, None] - self._centers[ends]) / self._unit
        arm_x, arm_y = arms[..., 0], arms[..., 1]
        normal_x, normal_y = bonds.normal.T[:, :, None]
        strains = np.zeros((len(bonds), 3, 2, 3))  # by bond, strain, end and unknown
        strains[:, _OPENING, :, _SHIFT_X] = normal_x
        strains[:, _OPENING, :, _SHIFT_Y] = normal_y
        strains[:, _OPENING, :, _TURN] = arm_x * normal_y - arm_y * normal_x
        strains[:, _SLIDING, :, _SHIFT_X] = -normal_y
        strains[:, _SLIDING, :, _SHIFT_Y] = normal_x
        strains[:, _SLIDING, :, _TURN] = arm_x * normal_x + arm_y * normal_y
        strains[:, _BENDING, :, _TURN] = 1.0
        strains[:, :, 0] *= -1
        strains[bonds.b == WORLD, :, 1] = 0.0
        return strains.reshape(-1, 3, 6)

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
        return BondForces(self.bonds, *self._forces_under(loading[:, None])[:, :, 0])

    def _forces_under(self, loadings: Floats) -> Floats:
        """Returns the normal forces, shears and moments, each with a column for each loading."""
        motion = self._motion_under(loadings)
        forces: Floats = (self._forces_from_motion @ motion[self._unknowns]).swapaxes(0, 1)
        forces[_BENDING] *= self._unit
        return forces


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
