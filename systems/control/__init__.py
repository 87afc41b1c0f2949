"""Stock controllers and actuators, written with public names only."""

from .armament import Armoury, Weapon
from .cutter import BeamEvent, Cutter
from .drive import DriveCommand, Drivetrain
from .drop import Drop
from .explosive import Explosive
from .gun import FireEvent, Gun
from .health import DeathEvent, HurtEvent, Vitals
from .input import Input
from .plugin import control_plugin
from .referee import Match, MatchEvent, Referee
from .spawner import Brood
from .thruster import FuelTank
from .timer import Clock
from .trigger_zone import Occupancy, TriggerEvent
from .walker import Footing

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
