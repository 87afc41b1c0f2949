"""Stock controllers and actuators, written with public names only."""

from .gun import FireEvent, Gun, Weapon
from .gunner import Gunner
from .plugin import control_plugin

__all__ = ["FireEvent", "Gun", "Gunner", "Weapon", "control_plugin"]
