"""Stock controllers and actuators, written with public names only."""

from .combat import (
    Armoury as Armoury,
    BeamEvent as BeamEvent,
    Cutter as Cutter,
    DeathEvent as DeathEvent,
    Drop as Drop,
    Explosive as Explosive,
    FireEvent as FireEvent,
    Gun as Gun,
    HurtEvent as HurtEvent,
    Vitals as Vitals,
    Weapon as Weapon,
)
from .goals import (
    Brood as Brood,
    Clock as Clock,
    Match as Match,
    MatchEvent as MatchEvent,
    Occupancy as Occupancy,
    Referee as Referee,
    TriggerEvent as TriggerEvent,
)
from .input import Input as Input
from .movement import (
    DriveCommand as DriveCommand,
    Drivetrain as Drivetrain,
    Footing as Footing,
    FuelTank as FuelTank,
)
from .plugin import control_plugin as control_plugin
