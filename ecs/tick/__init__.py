"""This package decides when things run: events, phases, operations and the host's calls."""

from .arguments import (
    check_function as check_function,
    check_instance as check_instance,
    check_order as check_order,
    listed as listed,
)
from .events import (
    Change as Change,
    DespawnEvent as DespawnEvent,
    EventBus as EventBus,
    Handle as Handle,
    RestoreEvent as RestoreEvent,
    SpawnEvent as SpawnEvent,
    TickBeginEvent as TickBeginEvent,
    TickEndEvent as TickEndEvent,
)
from .journal import (
    CoreJournal as CoreJournal,
    Journal as Journal,
    Log as Log,
    recorded as recorded,
)
from .operations import Operations as Operations, collector_paused as collector_paused
from .order import Order as Order
from .schedule import (
    Phase as Phase,
    Schedule as Schedule,
    Status as Status,
    System as System,
    phase_named as phase_named,
)
