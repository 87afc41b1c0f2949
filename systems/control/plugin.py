"""Registers the stock parts, and the input that some of them read."""

import functools

import pygame

from ...ecs import App, Transform
from ..destruction import SplitEvent
from .combat import (
    BeamEvent,
    Cutter,
    DeathEvent,
    Drop,
    Explosive,
    ExplosiveSystem,
    FireEvent,
    Gun,
    Gunner,
    Health,
    HurtEvent,
    ProjectileSystem,
    add_drops,
    disarm_pieces_of_the_dead,
)
from .goals import (
    Combine,
    Compare,
    Counter,
    FlagValue,
    Latch,
    MatchEvent,
    NumberValue,
    PointValue,
    Referee,
    Spawner,
    Timer,
    TriggerEvent,
    TriggerZone,
    add_lifetimes,
)
from .input import Device, Input, Joystick, Keyboard, Mouse, input_plugin, take_codes
from .movement import Drive, JointMotor, MoveAlongRoute, MoveTo, Thruster, Walker, add_movers

_PARTS = {
    "keyboard": Keyboard,
    "mouse": Mouse,
    "gunner": Gunner,
    "gun": Gun,
    "cutter": Cutter,
    "drive": Drive,
    "move_to": MoveTo,
    "move_along_route": MoveAlongRoute,
    "thruster": Thruster,
    "joint_motor": JointMotor,
    "timer": Timer,
    "trigger_zone": TriggerZone,
    "spawner": Spawner,
    "health": Health,
    "walker": Walker,
    "referee": Referee,
    "joystick": Joystick,
    "compare": Compare,
    "combine": Combine,
    "latch": Latch,
    "counter": Counter,
}
_VALUES = {"number": NumberValue, "flag": FlagValue, "point": PointValue}
_EVENTS = {
    "fire": FireEvent,
    "beam": BeamEvent,
    "hurt": HurtEvent,
    "death": DeathEvent,
    "trigger": TriggerEvent,
    "match": MatchEvent,
}


def control_plugin(app: App) -> None:
    """Registers the stock parts and their components. It needs `destruction_plugin` first."""
    app.add_plugin(input_plugin)
    for name, cls in _PARTS.items():
        app.register_part(name, cls)
    for name, event in _EVENTS.items():
        app.register_event(name, event)
    app.register_component("explosive", Explosive, implies=(Transform,))
    app.register_component("drop", Drop, implies=(Transform,))
    ExplosiveSystem(app)
    app.on(SplitEvent, functools.partial(disarm_pieces_of_the_dead, app))
    add_drops(app)
    ProjectileSystem(app)
    add_lifetimes(app)
    add_movers(app)
    for name, value in _VALUES.items():
        app.register_repository(name, value)


def take_event(app: App, event: pygame.event.Event) -> bool:
    """Passes an event to `Input`, and returns whether a part is bound to its key or button."""
    codes = take_codes(app.service(Input), event)
    if not codes:
        return False
    return any(isinstance(part, Device) and any(map(part.takes, codes)) for part in app.parts())
