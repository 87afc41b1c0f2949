"""What each anchored thing stands on. `support/` works that out, and stress reads it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....psr import Plain
from ....psr.fields import state
from ...geometry import Ints

HOST = 0
"""This stands in place of an entity for a host's own shapes."""
THE_WORLD = -1
"""This stands in place of an entity for what an anchor in the air holds to."""


@dataclass
class Footing:
    """How one anchored thing stands on other fixed matter, which is called its *carriers*.

    An anchor is named by the asset's chunk that it is on, since cuts keep that number. One that is
    neither resting nor leaning holds to the world.
    """

    pose: tuple[float, float, float] = state((0.0, 0.0, 0.0), "It was placed at this pose.")
    resting: NDArray[np.int64] = state(
        np.empty(0, np.int64), "These anchors hold for as long as they touch fixed matter."
    )
    leaning: NDArray[np.int64] = state(
        np.empty(0, np.int64), "These are in the air, and hold only by the resting ones near them."
    )
    feet: NDArray[np.float64] = state(
        np.empty((0, 4)), "Each row has a carrier, and the x, the y and the length of one contact."
    )
    has_weight: bool = state(True, "Its weight bears on its carriers.")

    @property
    def carriers(self) -> set[int]:
        """These are the entities that it touches. They may include `HOST` and `THE_WORLD`."""
        return set(map(int, self.feet[:, 0].tolist()))

    def save(self) -> Plain:
        """Returns it as plain data. Its arrays are never written to, so they are not copied."""
        return [list(self.pose), self.resting, self.leaning, self.feet, self.has_weight]

    @classmethod
    def load(cls, saved: Plain) -> "Footing":
        """Reads what `save` gave. Raises `ValueError`, or whatever wrong data leads to."""
        (x, y, angle), resting, leaning, given_feet, has_weight = saved
        feet = np.asarray(given_feet, float).reshape(-1, 4)
        if not ((np.abs(feet) < 1e15).all() and (feet[:, 3] > 0).all()):
            raise ValueError("what a thing stands on is not valid")
        return cls(
            (float(x), float(y), float(angle)),
            np.asarray(resting, np.int64).ravel(),
            np.asarray(leaning, np.int64).ravel(),
            feet,
            bool(has_weight),
        )


@dataclass
class Footings:
    """The world's `shardkit_footings`."""

    by_entity: dict[int, Footing] = state({}, "Each thing that stands on another has one here.")
    due: list[int] = state([], "The footings of these are looked at in the next tick.")
    fresh: dict[int, int] = state(
        {}, "These have been placed since the last tick, with this many fixed shapes near each."
    )

    def join(self, host: int, guest: int, hosts_cells: Ints, guests_cells: Ints) -> None:
        """Gives a thing the footing of one that is fused to it.

        The cells are the forebears of the fused asset's chunks: the host's, and then the guest's.
        """
        parts = [
            (self.by_entity.get(host), hosts_cells, 0),
            (self.by_entity.get(guest), guests_cells, len(hosts_cells)),
        ]
        standing = [(footing, cells, first) for footing, cells, first in parts if footing]
        if not standing:
            return
        resting = []
        leaning = []
        for footing, cells, first in standing:
            resting.append(first + np.flatnonzero(np.isin(cells, footing.resting)))
            leaning.append(first + np.flatnonzero(np.isin(cells, footing.leaning)))
        self.by_entity[host] = Footing(
            resting=np.concatenate(resting),
            leaning=np.concatenate(leaning),
            has_weight=all(footing.has_weight for footing, _, _ in standing),
        )
