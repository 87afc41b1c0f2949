"""The entity-component-system, with its entities, subsystems, events, scenes and snapshots."""

from .app import App as App, Timeline as Timeline
from .catalog import Box as Box, Draft as Draft, Store as Store
from .loading import ReloadEvent as ReloadEvent, ReloadFailedEvent as ReloadFailedEvent
from .state import CheckpointInfo as CheckpointInfo, Snapshot as Snapshot
from .tick import (
    Change as Change,
    DespawnEvent as DespawnEvent,
    Handle as Handle,
    Order as Order,
    Phase as Phase,
    RestoreEvent as RestoreEvent,
    SpawnEvent as SpawnEvent,
    TickBeginEvent as TickBeginEvent,
    TickEndEvent as TickEndEvent,
)
from .wiring import FieldInfo as FieldInfo
from .world import (
    LARGEST as LARGEST,
    Actuator as Actuator,
    Bounds as Bounds,
    Canvas as Canvas,
    Controller as Controller,
    Live as Live,
    Part as Part,
    PartError as PartError,
    Poses as Poses,
    Settings as Settings,
    Subsystem as Subsystem,
    Transform as Transform,
    columns as columns,
)
