"""What the physics remembers between ticks, beside the poses."""

import copy
from dataclasses import dataclass
from typing import Annotated, Any

from ....psr.fields import state
from ....psr.kinds import Summary
from ....psr.plain import Plain
from ....psr.records import record_of
from ..components import Body
from . import arguments

_Overrides = dict[tuple[int, str], tuple[Any, int]]


def _rows_of_overrides(overrides: _Overrides) -> list[list[Any]]:
    return [[*key, *override] for key, override in overrides.items()]


@dataclass
class PhysicsState:
    """The world's repository `shardkit_physics`. Most of its tables are by entity."""

    forces: dict[int, list[float]] = state(
        {}, "Each body is pushed by this x, y and torque during the next tick."
    )
    acting: dict[int, list[float]] = state({}, "These are the `forces` of the running tick.")
    pushes: dict[int, list[list[float]]] = state(
        {},
        "These are the last 32 forces that were put on a point of each breakable body. Each has "
        "the point, and the force's x and y.",
    )
    pushing: dict[int, list[list[float]]] = state({}, "These are the `pushes` of the running tick.")
    until_settled: float | None = state(
        None, "A `SettledEvent` is sent after this long, if nothing moves.", unit="s"
    )
    joint_events: int = state(0, "This many joint events have been sent.")
    host_time: float = state(0.0, "The host's steps have left this share of a tick over.")
    adopted: list[int] = state([], "These entities are a host's bodies, or once were.")
    groups_made: int = state(0, "`let_pass` has made this many collision groups.")
    overrides: Annotated[
        _Overrides, Summary("short-lived groups and frictions", _rows_of_overrides)
    ] = state({}, "An entity's group or friction has this value for a while, until the given tick.")
    shifts: dict[int, list[float]] = state(
        {},
        "The game has moved and turned each static or kinematic body this far since the last step. "
        "The last number is the seconds of the frames in which it did.",
    )
    paces: dict[int, list[float]] = state(
        {},
        "Each body's last shift stands for this velocity and spin. Then come 1 if it was no jump, "
        "and the seconds that are left of it.",
    )
    entered: dict[int, list[int]] = state(
        {}, "These entities came into each sensor in the last tick."
    )
    adopted_areas: dict[int, float] = state(
        {}, "A restore knows the `adopted` bodies again by these areas."
    )

    def start_tick(self) -> None:
        """Makes the forces that were gathered for the next tick those of the running one."""
        self.acting = self.forces
        self.forces = {}
        self.pushing = self.pushes
        self.pushes = {}
        self.entered = {}

    def tables_by_entity(self) -> tuple[dict[int, Any], ...]:
        """Returns the tables from which an entity is dropped when its body goes."""
        return (
            self.forces,
            self.acting,
            self.pushes,
            self.pushing,
            self.shifts,
            self.paces,
            self.entered,
        )

    def save(self) -> Plain:
        """Returns the state as plain data."""
        # Older saves lack these tables, so they are left out while empty, and hashes stay the same.
        optional: dict[str, dict[int, Any]] = {
            "shifts": self.shifts,
            "paces": self.paces,
            "entered": self.entered,
            "pushes": copy.deepcopy(self.pushes),
            "pushing": copy.deepcopy(self.pushing),
            "adopted_areas": {entity: [area] for entity, area in self.adopted_areas.items()},
        }
        return {
            **{name: _rows_of(table) for name, table in optional.items() if table},
            "forces": _rows_of(self.forces),
            "acting": _rows_of(self.acting),
            "until_settled": self.until_settled,
            "allowances": [self.groups_made, _rows_of_overrides(self.overrides)],
            "joint_events": self.joint_events,
            "host_time": self.host_time,
            "adopted": list(self.adopted),
        }


def _rows_of(table: dict[int, Any]) -> list[list[Any]]:
    return [[entity, *values] for entity, values in table.items()]


def load_state(data: Plain) -> PhysicsState:
    """Reads what `PhysicsState.save` returned. Data of the wrong form may raise any error."""

    def numbers(name: str, values: Any, count: int) -> list[float]:
        return [arguments.number(name, values[at], min=-1e100, max=1e100) for at in range(count)]

    def table(name: str, count: int) -> dict[int, list[float]]:
        return {int(row[0]): numbers(name, row[1:], count) for row in data.get(name, ())}

    def table_of_pushes(name: str) -> dict[int, list[list[float]]]:
        return {
            int(entity): [numbers(name, push, 4) for push in pushes]
            for entity, *pushes in data.get(name, ())
        }

    groups_made, overrides = data["allowances"]
    fields = record_of(Body).fields
    kinds = {"group": fields["copy_group"].kind, "friction": fields["friction"].kind}
    return PhysicsState(
        forces=table("forces", 3),
        acting=table("acting", 3),
        pushes=table_of_pushes("pushes"),
        pushing=table_of_pushes("pushing"),
        until_settled=None if data["until_settled"] is None else float(data["until_settled"]),
        joint_events=int(data["joint_events"]),
        host_time=arguments.number("host_time", data["host_time"], min=-1, max=1),
        adopted=sorted(set(map(int, data["adopted"]))),
        groups_made=int(groups_made),
        overrides={
            (int(entity), name): (kinds[name].parse(value), int(until))
            for entity, name, value, until in overrides
        },
        shifts=table("shifts", 4),
        paces=table("paces", 5),
        entered={
            int(sensor): list(map(int, visitors)) for sensor, *visitors in data.get("entered", ())
        },
        adopted_areas={entity: area for entity, (area,) in table("adopted_areas", 1).items()},
    )
