"""The forces that the influences last put on each body."""

import numpy as np

from ...geometry import Floats, Ints
from .corners import Points


class SteadyForces:
    """Has a force and a torque for each row of the poses. A sleeper keeps its last."""

    def __init__(self) -> None:
        self._forces: Points = np.zeros(0, complex)
        self._torques: Floats = np.zeros(0)

    def grow(self, count: int) -> None:
        """Adds some rows."""
        self._forces = np.pad(self._forces, (0, count))
        self._torques = np.pad(self._torques, (0, count))

    def of(self, rows: Ints) -> tuple[Points, Floats]:
        """Returns the forces and the torques of some rows."""
        return self._forces.take(rows), self._torques.take(rows)

    def of_one(self, row: int) -> tuple[float, float, float]:
        """Returns the x and the y of one row's force, and its torque."""
        force = self._forces.item(row)
        return force.real, force.imag, self._torques.item(row)

    def put(self, rows: Ints | int, forces: Points | complex, torques: Floats | float) -> None:
        """Notes the forces and the torques of some rows."""
        self._forces[rows] = forces
        self._torques[rows] = torques
