"""The loads that no contact or joint reports.

Those are the weight that anchored things put on what they stand on, through any number of others,
and what plugins add, such as the pressure of water.
"""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from ....ecs import App
from ....psr import Point, Vec2
from ...geometry import Floats
from ...physics import Body, Load, Physics
from ..model import Footings

RidersOf = Callable[[int], Collection[int]]
"""It returns the entities that stand on one."""
Loader = Callable[[int], Iterable[tuple[Point, Point]]]
"""It returns a point in the world and a force for each load that it puts on an entity."""


class AddedLoads:
    """Holds the functions that were given to `Destruction.add_loads`."""

    def __init__(self) -> None:
        self.loaders: list[Loader] = []

    def on(self, entity: int) -> list[Load]:
        """Returns all their loads on an entity."""
        return [
            Load(Vec2(point[0], point[1]), Vec2(force[0], force[1]), 0.0, f"loader {number}")
            for number, loader in enumerate(self.loaders)
            for point, force in loader(entity)
        ]


def borne_loads(app: App, carrier: int, riders_of: RidersOf) -> list[Load]:
    """Returns the loads of the anchored things on an entity, with all that those carry."""
    if not riders_of(carrier):
        return []
    physics = app.service(Physics)
    footings = app.service(Footings).by_entity
    loads_on: dict[int, list[Load]] = {}
    for rider in _from_the_top(carrier, riders_of):
        footing = footings.get(rider)
        if footing is None or not footing.has_weight or not len(footing.feet):
            continue
        weight = physics.core.gravity_on(rider) * (app.component(rider, Body).mass or 0.0)
        loads = [Load(physics.middle(rider), weight, 0.0, None), *physics.core.loads_on(rider)]
        for under, load in _shared_among(footing.feet, loads + loads_on.get(rider, []), rider):
            loads_on.setdefault(under, []).append(load)
    return loads_on.get(carrier, [])


def _from_the_top(carrier: int, riders_of: RidersOf) -> list[int]:
    """Returns all that stands on a carrier. Each comes after what stands on it, but in a ring."""
    order = []
    seen = {carrier}
    path = [(carrier, iter(sorted(riders_of(carrier))))]
    while path:
        rider = next((rider for rider in path[-1][1] if rider not in seen), None)
        if rider is None:
            order.append(path.pop()[0])
        else:
            seen.add(rider)
            path.append((rider, iter(sorted(riders_of(rider)))))
    return order[:-1]


def _shared_among(feet: Floats, loads: list[Load], rider: int) -> list[tuple[int, Load]]:
    """Returns each foot's carrier and its load, as if a rigid thing stood on equal springs."""
    carriers, xs, ys, lengths = feet.T
    places = xs + 1j * ys
    shares = lengths / lengths.sum()
    middle = complex(shares @ places)
    pivot = Vec2(middle.real, middle.imag)
    force = sum(complex(*load.force) for load in loads)
    torque = sum((load.point - pivot).cross(load.force) + load.torque for load in loads)
    arms = places - middle
    spreads = lengths**2 / 12
    twist = torque / (shares @ (np.abs(arms) ** 2 + spreads))
    forces = shares * (force + 1j * twist * arms)
    torques = shares * twist * spreads
    rows = zip(carriers.tolist(), places.tolist(), forces.tolist(), torques.tolist(), strict=True)
    return [
        (int(under), Load(Vec2(at.real, at.imag), Vec2(push.real, push.imag), turn, f"on {rider}"))
        for under, at, push, turn in rows
    ]
