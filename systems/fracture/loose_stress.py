"""Finds the forces in the bonds of an actor that has no anchor, by inertia relief.

Each chunk is loaded with minus its mass times the acceleration that the loads give the whole. The
loads then balance, so one chunk can be held still, and the rest solved as for an anchored actor.
"""

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats, Ints
from .actor import Actor
from .partition import component_labels
from .stress import BondForces, StressSolver

Points = NDArray[np.complexfloating]
"""These are points or vectors, each as the complex number x + iy."""


class LooseSolver(StressSolver):
    """Finds the forces in a free actor's bonds.

    It depends on which bonds are intact and not on their healths, so instances of an asset can
    share one. A response is the normal forces, the shear forces and the moments of `bonds`, end to
    end in one column.
    """

    def __init__(self, actor: Actor, densities: Floats) -> None:
        """Factorises an actor's system, given the density of each of its family's materials."""
        table = actor.family.chunks
        self._factorise(actor, np.broadcast_to(1.0, len(actor.family.bonds)))
        chunks = self.chunks
        nodes = self._node_of_chunk[chunks]
        density = densities[table.material[chunks]]
        self._bounds = np.full((4, len(self._centers)), np.inf) * [[1], [1], [-1], [-1]]
        """Its four rows are the left, top, right and bottom of each node."""
        for side, keep in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
            keep.at(self._bounds[side], nodes, table.bounds[chunks, side])
        self.places: Points = self._centers @ (1, 1j)
        """These are the centres of the nodes, which are the chunks or their clusters."""
        self.masses = np.bincount(nodes, table.area[chunks] * density)
        self.center = complex(self.masses @ self.places / self.masses.sum())
        self._arms = self.places - self.center
        squared_offsets = np.abs(table.centroid[chunks] @ (1, 1j) - self.places[nodes]) ** 2
        chunk_inertias = (
            table.second_moment[chunks] + table.area[chunks] * squared_offsets
        ) * density
        self._node_inertias = np.bincount(nodes, chunk_inertias)
        self._inertia = self._node_inertias.sum() + self.masses @ np.abs(self._arms) ** 2
        self.span = float((self._bounds[2:].max(axis=1) - self._bounds[:2].min(axis=1)).max())
        """This is the longer side of the actor's box."""
        self.thickness = float(table.area[chunks].sum() / self.span)
        centrifugal = self.masses * self._arms / self.masses.sum()
        no_turns = np.zeros((len(centrifugal), 1))
        self.spinning = self._solve_balanced(centrifugal[:, None], no_turns)[:, 0]
        """This is the response to a spin of one radian a second, if the actor has a mass of 1."""

    def _grounding(self, ends: Ints, diagonal: Floats) -> Floats:
        """Returns stiffnesses against the ground that hold one node of each island still."""
        count = len(self._centers)
        islands = component_labels(np.arange(count), count, *ends.T)
        _, first_of_each_island = np.unique(islands[:-1], return_index=True)
        holding = np.zeros(count)
        holding[first_of_each_island] = 1.0
        return super()._grounding(ends, diagonal) + holding.repeat(3)

    def nodes_of(self, chunks: Ints) -> Ints:
        """Returns the node that each chunk belongs to."""
        nodes: Ints = self._node_of_chunk[chunks]
        return nodes

    def _nearness(self, points: Points, reaches: Floats) -> Floats:
        """Returns a weight for each point and node, which is 1 for the point's nearest node.

        It falls to 0 for nodes that are a reach farther. The distance to a node is a blend of those
        to its box and to its centre.
        """
        left, top, right, bottom = self._bounds
        x, y = points.real[:, None], points.imag[:, None]
        outside = np.maximum(np.maximum(left - x, x - right), np.maximum(top - y, y - bottom))
        distances = 0.7 * np.maximum(outside, 0) + 0.3 * np.abs(points[:, None] - self.places)
        farther = distances - distances.min(axis=1)[:, None]
        nearness: Floats = np.maximum(1 - farther / (reaches[:, None] + self._unit * 1e-6), 0)
        return nearness

    def respond(
        self, points: Points, forces: Points, torques: Floats | float, reaches: Floats, cases: Ints
    ) -> Floats:
        """Returns the response to loads at points, with a column for each case.

        `cases` numbers the case that each load belongs to. A load is shared among the nodes within
        its reach, as if they were one rigid patch. It moves toward their middle by a third of the
        reach, as it does when a corner is crushed.
        """
        pushes, turns = self._spread_loads(points, forces, torques, reaches, cases)
        arms = self._arms[:, None]
        angular_acceleration = (turns + (arms.conj() * pushes).imag).sum(axis=0) / self._inertia
        accelerations = pushes.sum(axis=0) / self.masses.sum() + 1j * arms * angular_acceleration
        return self._solve_balanced(
            pushes - self.masses[:, None] * accelerations,
            turns - self._node_inertias[:, None] * angular_acceleration,
        )

    def _spread_loads(
        self, points: Points, forces: Points, torques: Floats | float, reaches: Floats, cases: Ints
    ) -> tuple[Points, Floats]:
        """Returns the force and the torque on each node, with a column for each case."""
        nearness = self._nearness(points, reaches)  # a row for each load, a column for each node
        masses = nearness * self.masses
        inertias = nearness * self._node_inertias
        patch_masses = masses.sum(axis=1)
        middles = (masses * self.places).sum(axis=1) / patch_masses
        offsets = self.places - middles[:, None]
        patch_inertias = (inertias + masses * (offsets.real**2 + offsets.imag**2)).sum(axis=1)
        levers = points - middles
        levers = levers * np.maximum(1 - reaches / 3 / np.maximum(np.abs(levers), 1e-300), 0)
        # Each node takes what it needs to accelerate with its patch.
        angular = (((levers.conj() * forces).imag + torques) / patch_inertias)[:, None]
        linear = (forces / patch_masses)[:, None] + 1j * offsets * angular
        is_in_case = (cases[:, None] == np.arange(cases.max() + 1)).astype(float)
        return (masses * linear).T @ is_in_case, (inertias * angular).T @ is_in_case

    def _solve_balanced(self, pushes: Points, turns: Floats) -> Floats:
        """Returns the response to forces and torques on the nodes that add up to nothing."""
        cases = turns.shape[1]
        loadings: Floats = np.concatenate([pushes.real, pushes.imag, turns / self._unit], axis=1)
        return self._forces_under(loadings.reshape(-1, cases)).reshape(-1, cases)

    def bond_forces(self, response: Floats) -> BondForces:
        """Returns one column of a response as `BondForces`."""
        return BondForces(self.bonds, *response.reshape(3, -1))
