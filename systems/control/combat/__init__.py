"""Health, weapons, explosives and loot."""

from .armament import (
    Armament as Armament,
    Armoury as Armoury,
    Weapon as Weapon,
    disarm_pieces_of_the_dead as disarm_pieces_of_the_dead,
)
from .cutter import BeamEvent as BeamEvent, Cutter as Cutter
from .drop import Drop as Drop, add_drops as add_drops
from .explosive import (
    Explosive as Explosive,
    ExplosiveSystem as ExplosiveSystem,
    FlameEvent as FlameEvent,
)
from .fireball import FIREBALL_STYLES as FIREBALL_STYLES
from .gun import FireEvent as FireEvent, Gun as Gun
from .gunner import Gunner as Gunner
from .health import (
    DeathEvent as DeathEvent,
    Health as Health,
    HurtEvent as HurtEvent,
    Vitals as Vitals,
)
from .projectile import Projectile as Projectile, ProjectileSystem as ProjectileSystem
