"""The stock controllers and actuators. They use only names that any plugin may use."""

from .combat import (
    FIREBALL_STYLES as FIREBALL_STYLES,
    Armoury as Armoury,
    BeamEvent as BeamEvent,
    Cutter as Cutter,
    DeathEvent as DeathEvent,
    Drop as Drop,
    Explosive as Explosive,
    FireEvent as FireEvent,
    FlameEvent as FlameEvent,
    Gun as Gun,
    Health as Health,
    HurtEvent as HurtEvent,
    Projectile as Projectile,
    Vitals as Vitals,
    Weapon as Weapon,
)
from .goals import (
    Brood as Brood,
    Clock as Clock,
    Lifetime as Lifetime,
    Match as Match,
    MatchEvent as MatchEvent,
    Occupancy as Occupancy,
    Referee as Referee,
    TriggerEvent as TriggerEvent,
)
from .input import AnyPad as AnyPad, Input as Input, key_of as key_of
from .movement import (
    DriveCommand as DriveCommand,
    Drivetrain as Drivetrain,
    Footing as Footing,
    FuelTank as FuelTank,
    Mover as Mover,
)
from .plugin import control_plugin as control_plugin
