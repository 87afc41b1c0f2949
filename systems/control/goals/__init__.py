"""What runs a level: timers, spawners, trigger zones and the referee."""

from .referee import Match as Match, MatchEvent as MatchEvent, Referee as Referee
from .spawner import Brood as Brood, Spawner as Spawner
from .timer import Clock as Clock, Timer as Timer
from .trigger_zone import (
    Occupancy as Occupancy,
    TriggerEvent as TriggerEvent,
    TriggerZone as TriggerZone,
)
