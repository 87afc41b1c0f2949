"""What the physics remembers between ticks, beside the poses."""

import copy
import functools
from dataclasses import dataclass
from typing import Annotated, Any

from ....psr.fields import state
from ....psr.kinds import Summary
from ....psr.plain import Plain
from ....psr.records import record_of
from ..components import Body
from . import arguments


@dataclass
class PhysicsState:
    """The world's `shardkit_physics`."""

    forces: dict[int, list[float]] = state({}, "By entity: x, y and torque, for the next tick.")
    acting: dict[int, list[float]] = state({}, "Those of this tick.")
    pushes: dict[int, list[list[float]]] = state(
        {}, "The last 32 of `forces` at a point of a breakable body: the point, and x and y."
    )
    pushing: dict[int, list[list[float]]] = state({}, "Those of this tick.")
    until_settled: float | None = state(None, "Until `SettledEvent`, if nothing moves.", unit="s")
    joint_events: int = state(0, "So far.")
    host_time: float = state(0.0, "The share of a tick that the host's steps have left over.")
    adopted: list[int] = state([], "The entities that have ever been a host's bodies.")
    groups_made: int = state(0, "By `let_pass`.")
    overrides: Annotated[
        dict[tuple[int, str], tuple[Any, int]],
        Summary("short-lived groups and frictions", lambda own: [[*k, *v] for k, v in own.items()]),
    ] = state({}, "For an entity's group or friction: the value, and the tick at which it ends.")
    shifts: dict[int, list[float]] = state(
        {},
        "How far the game has moved and turned each static or kinematic body since the last step, "
        "and the seconds of the frames in which it did.",
    )
    paces: dict[int, list[float]] = state(
        {}, "Its last shift's velocity and spin, 1 if that was no jump, and the seconds left of it."
    )
    entered: dict[int, list[int]] = state({}, "What came into each sensor in the last tick.")
    adopted_areas: dict[int, float] = state({}, "By which a restore knows `adopted` again.")

    def by_entity(self) -> tuple[dict[int, Any], ...]:
        own = self.forces, self.acting, self.pushes, self.pushing
        return *own, self.shifts, self.paces, self.entered

    def save(self) -> Plain:
        newer: Plain = {"shifts": self.shifts, "paces": self.paces, "entered": self.entered}
        newer |= {"pushes": copy.deepcopy(self.pushes), "pushing": copy.deepcopy(self.pushing)}
        newer["adopted_areas"] = {entity: [own] for entity, own in self.adopted_areas.items()}
        return {
            **{name: [[e, *of] for e, of in own.items()] for name, own in newer.items() if own},
            "forces": [[entity, *force] for entity, force in self.forces.items()],
            "acting": [[entity, *force] for entity, force in self.acting.items()],
            "until_settled": self.until_settled,
            "allowances": [self.groups_made, [[*key, *own] for key, own in self.overrides.items()]],
            "joint_events": self.joint_events,
            "host_time": self.host_time,
            "adopted": list(self.adopted),
        }


def load_state(data: Plain) -> PhysicsState:
    """Raises whatever data of the wrong form leads to."""

    def numbers(name: str, count: int) -> dict[int, list[float]]:
        number = functools.partial(arguments.number, name, min=-1e100, max=1e100)
        return {
            int(row[0]): [number(row[1 + at]) for at in range(count)] for row in data.get(name, ())
        }

    def pushes(name: str) -> dict[int, list[list[float]]]:
        number = functools.partial(arguments.number, name, min=-1e100, max=1e100)
        return {
            int(entity): [[number(each[at]) for at in range(4)] for each in own]
            for entity, *own in data.get(name, ())
        }

    groups_made, overrides = data["allowances"]
    kinds = {name: record_of(Body).fields[name].kind for name in ("group", "friction")}
    return PhysicsState(
        numbers("forces", 3),
        numbers("acting", 3),
        pushes("pushes"),
        pushes("pushing"),
        None if data["until_settled"] is None else float(data["until_settled"]),
        int(data["joint_events"]),
        arguments.number("host_time", data["host_time"], min=-1, max=1),
        sorted(set(map(int, data["adopted"]))),
        int(groups_made),
        {(int(e), name): (kinds[name].parse(own), int(end)) for e, name, own, end in overrides},
        numbers("shifts", 4),
        numbers("paces", 5),
        {int(entity): list(map(int, others)) for entity, *others in data.get("entered", ())},
        {entity: area for entity, (area,) in numbers("adopted_areas", 1).items()},
    )
