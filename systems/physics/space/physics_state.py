"""What the physics remembers between ticks, beside the poses."""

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
    until_settled: float | None = state(None, "Until `SettledEvent`, if nothing moves.", unit="s")
    joint_events: int = state(0, "So far.")
    host_time: float = state(0.0, "The share of a tick that the host's steps have left over.")
    adopted: list[int] = state([], "The entities that have ever been a host's bodies.")
    groups_made: int = state(0, "By `let_pass`.")
    overrides: Annotated[
        dict[tuple[int, str], tuple[Any, int]],
        Summary("short-lived groups and frictions", lambda own: [[*k, *v] for k, v in own.items()]),
    ] = state({}, "For an entity's group or friction: the value, and the tick at which it ends.")

    def save(self) -> Plain:
        return {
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

    def forces(rows: Plain) -> dict[int, list[float]]:
        force = functools.partial(arguments.number, "force", min=-1e100, max=1e100)
        return {entity: [force(x), force(y), force(torque)] for entity, x, y, torque in rows}

    groups_made, overrides = data["allowances"]
    kinds = {name: record_of(Body).fields[name].kind for name in ("group", "friction")}
    return PhysicsState(
        forces(data["forces"]),
        forces(data["acting"]),
        None if data["until_settled"] is None else float(data["until_settled"]),
        int(data["joint_events"]),
        arguments.number("host_time", data["host_time"], min=-1, max=1),
        sorted(set(map(int, data["adopted"]))),
        int(groups_made),
        {(int(e), name): (kinds[name].parse(own), int(end)) for e, name, own, end in overrides},
    )
