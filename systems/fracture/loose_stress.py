"""The forces in the bonds of an actor that has no anchor, by inertia relief.

Each chunk is loaded with minus its mass times the acceleration that the loads give the whole. They
then balance, so one chunk can be held still, and the rest solved as for an anchored actor.
"""

import numpy as np
from numpy.typing import NDArray

from ..geometry import Floats, Ints
from .actor import Actor
from .damage import ActorGraph
from .partition import component_labels
from .stress import BondForces, StressSolver

Points = NDArray[np.complexfloating]


class LooseSolver(StressSolver):
    """It depends on which bonds are intact and not on their healths, so instances can share one.

    A response is the normal forces, the shear forces and the moments of `bonds`, end to end.
    """

    def __init__(self, actor: Actor, densities: Floats) -> None:
        """`densities` are by material."""
        table = actor.family.chunks
        self._factorise(actor, np.broadcast_to(1.0, len(actor.family.bonds)))
        chunks, nodes = self.chunks, self._node[self.chunks]
        density = densities[table.material[chunks]]
        self._bounds = np.full((4, len(self._centers)), np.inf) * [[1], [1], [-1], [-1]]
        for side, keep in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
            keep.at(self._bounds[side], nodes, table.bounds[chunks, side])
        self.places: Points = self._centers @ (1, 1j)
        """Of the nodes: the chunks, or their clusters."""
        self.masses = np.bincount(nodes, table.area[chunks] * density)
        self.center = complex(self.masses @ self.places / self.masses.sum())
        self._arms = self.places - self.center
        offsets = np.abs(table.centroid[chunks] @ (1, 1j) - self.places[nodes]) ** 2
        own = (table.second_moment[chunks] + table.area[chunks] * offsets) * density
        self._moments = np.bincount(nodes, own)
        self._moment = self._moments.sum() + self.masses @ np.abs(self._arms) ** 2
        self.span = float(max(np.ptp(self._bounds[::2]), np.ptp(self._bounds[1::2])))
        self.thickness = float(table.area[chunks].sum() / self.span)
        outward = self.masses * self._arms / self.masses.sum()
        self.spinning = self._solved(outward[:, None], np.zeros((len(outward), 1)))[:, 0]
        """The response to a spin of one radian a second, if it has a mass of 1."""

    def _grounding(self, graph: ActorGraph, diagonal: Floats) -> Floats:
        """One node of each island is held."""
        count, ends = len(self._centers), graph.bonds.rows(self.bonds)
        labels = component_labels(np.arange(count), count, self._node[ends.a], self._node[ends.b])
        is_held = np.zeros(count)
        is_held[np.unique(labels[:-1], return_index=True)[1]] = 1.0
        return super()._grounding(graph, diagonal) + is_held.repeat(3)

    def nodes_of(self, chunks: Ints) -> Ints:
        nodes: Ints = self._node[chunks]
        return nodes

    def _nearness(self, points: Points, reaches: Floats) -> Floats:
        """For each point and node: 1 for the nearest, and less for others within reach of it."""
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
        """To loads at points. It has a column for each of the `cases` that they belong to.

        Each is shared among the nodes within its reach, as if they were one rigid piece, and moves
        toward their middle by a third of that, as it does when a corner is crushed.
        """
        nearness = self._nearness(points, reaches)
        masses, moments = nearness * self.masses, nearness * self._moments
        total = masses.sum(axis=1)
        middles = (masses * self.places).sum(axis=1) / total
        offsets = self.places - middles[:, None]
        moment = (moments + masses * (offsets.real**2 + offsets.imag**2)).sum(axis=1)
        levers = points - middles
        levers = levers * np.maximum(1 - reaches / 3 / np.maximum(np.abs(levers), 1e-300), 0)
        twist = (((levers.conj() * forces).imag + torques) / moment)[:, None]
        is_in_case = (cases[:, None] == np.arange(cases.max() + 1)).astype(float)
        pushes = (masses * ((forces / total)[:, None] + 1j * offsets * twist)).T @ is_in_case
        turns = (moments * twist).T @ is_in_case
        arms = self._arms[:, None]
        spin_up = (turns + (arms.conj() * pushes).imag).sum(axis=0) / self._moment
        gains = pushes.sum(axis=0) / self.masses.sum() + 1j * arms * spin_up
        return self._solved(
            pushes - self.masses[:, None] * gains, turns - self._moments[:, None] * spin_up
        )

    def _solved(self, pushes: Points, turns: Floats) -> Floats:
        loading = np.stack([pushes.real, pushes.imag, turns / self._unit], axis=1)
        response: Floats = self._forces_of @ self._factors.solve(
            loading.reshape(-1, turns.shape[1])
        )
        response[2 * len(self.bonds) :] *= self._unit
        return response

    def bond_forces(self, response: Floats) -> BondForces:
        return BondForces(self.bonds, *response.reshape(3, -1))
