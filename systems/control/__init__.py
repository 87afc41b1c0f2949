"""Stock controllers and actuators, written with public names only."""

from .combat import (
    Armoury,
    BeamEvent,
    Cutter,
    DeathEvent,
    Drop,
    Explosive,
    FireEvent,
    Gun,
    HurtEvent,
    Vitals,
    Weapon,
)
from .goals import Brood, Clock, Match, MatchEvent, Occupancy, Referee, TriggerEvent
from .input import Input
from .movement import DriveCommand, Drivetrain, Footing, FuelTank
from .plugin import control_plugin

__all__ = [
    "Armoury",
    "BeamEvent",
    "Brood",
    "Clock",
    "Cutter",
    "DeathEvent",
    "DriveCommand",
    "Drivetrain",
    "Drop",
    "Explosive",
    "FireEvent",
    "Footing",
    "FuelTank",
    "Gun",
    "HurtEvent",
    "Input",
    "Match",
    "MatchEvent",
    "Occupancy",
    "Referee",
    "TriggerEvent",
    "Vitals",
    "Weapon",
    "control_plugin",
]
