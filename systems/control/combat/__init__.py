"""Health, weapons, explosives and loot."""

from .armament import Armament as Armament, Armoury as Armoury, Weapon as Weapon
from .cutter import BeamEvent as BeamEvent, Cutter as Cutter
from .drop import Drop as Drop, add_dropping as add_dropping
from .explosive import Explosive as Explosive, Explosives as Explosives
from .gun import FireEvent as FireEvent, Gun as Gun
from .gunner import Gunner as Gunner
from .health import (
    DeathEvent as DeathEvent,
    Health as Health,
    HurtEvent as HurtEvent,
    Vitals as Vitals,
)
from .projectile import Projectile as Projectile, Projectiles as Projectiles
