"""Registers the stock parts, and the input that some of them read."""

import pygame

from ...ecs import App, Phase, Transform
from .cutter import BeamEvent, Cutter
from .devices import Device, Keyboard, Mouse
from .drive import Drive
from .drop import Drop, add_dropping
from .explosive import Explosive, Explosives
from .gun import FireEvent, Gun
from .gunner import Gunner
from .health import DeathEvent, Health, HurtEvent
from .input import Input
from .joint_motor import JointMotor
from .navigation import MoveAlongRoute, MoveTo
from .referee import MatchEvent, Referee
from .spawner import Spawner
from .thruster import Thruster
from .timer import Timer
from .trigger_zone import TriggerEvent, TriggerZone
from .walker import Walker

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
}
_EVENTS = {
    "fire": FireEvent,
    "beam": BeamEvent,
    "hurt": HurtEvent,
    "death": DeathEvent,
    "trigger": TriggerEvent,
    "match": MatchEvent,
}


def control_plugin(app: App) -> None:
    devices = Input()
    app.provide(devices)
    app.register_store("input", devices, local=True)
    app.add_system(devices.begin_tick, Phase.INPUT, name="input")
    for name, cls in _PARTS.items():
        app.register_part(name, cls)
    for name, event in _EVENTS.items():
        app.register_event(name, event)
    app.register_component("explosive", Explosive, implies=(Transform,))
    app.register_component("drop", Drop, implies=(Transform,))
    Explosives(app)
    add_dropping(app)


def take_event(app: App, event: pygame.event.Event) -> bool:
    """True if a running part is bound to the event's key or button."""
    code = app.service(Input).take(event)
    return code is not None and any(isinstance(p, Device) and p.takes(code) for p in app.parts())
