"""What runs a level: timers, spawners, trigger zones and the referee."""

from .logic import (
    Combine as Combine,
    Compare as Compare,
    Counter as Counter,
    FlagValue as FlagValue,
    Latch as Latch,
    NumberValue as NumberValue,
    PointValue as PointValue,
)
from .referee import Match as Match, MatchEvent as MatchEvent, Referee as Referee
from .spawner import Brood as Brood, Spawner as Spawner
from .timer import (
    Clock as Clock,
    Lifetime as Lifetime,
    Timer as Timer,
    add_lifetimes as add_lifetimes,
)
from .trigger_zone import (
    Occupancy as Occupancy,
    TriggerEvent as TriggerEvent,
    TriggerZone as TriggerZone,
)
