"""Stock controllers and actuators, written with public names only."""

from .drive import DriveCommand, Drivetrain
from .drop import Drop
from .explosive import Explosive
from .gun import Armoury, FireEvent, Weapon
from .health import DeathEvent, HurtEvent, Vitals
from .input import Input
from .plugin import control_plugin
from .spawner import Brood
from .thruster import FuelTank
from .timer import Clock
from .trigger_zone import Occupancy, TriggerEvent
from .walker import Footing

__all__ = [
    "Armoury",
    "Brood",
    "Clock",
    "DeathEvent",
    "DriveCommand",
    "Drivetrain",
    "Drop",
    "Explosive",
    "FireEvent",
    "Footing",
    "FuelTank",
    "HurtEvent",
    "Input",
    "Occupancy",
    "TriggerEvent",
    "Vitals",
    "Weapon",
    "control_plugin",
]
