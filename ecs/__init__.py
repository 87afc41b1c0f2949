"""The entity-component-system: entities, subsystems, events, scenes and snapshots."""

from .app import App
from .catalog import Box, Store
from .events import DespawnEvent, Handle, RestoreEvent, SpawnEvent, TickBeginEvent, TickEndEvent
from .inspection import FieldInfo
from .observers import Change
from .parts import Actuator, Canvas, Controller, Part, PartError, Subsystem
from .plan import Draft
from .poses import Poses
from .schedule import Phase
from .settings import LARGEST, Settings
from .snapshot import Snapshot
from .transform import Transform
from .views import Live, columns

__all__ = [
    "LARGEST",
    "Actuator",
    "App",
    "Box",
    "Canvas",
    "Change",
    "Controller",
    "DespawnEvent",
    "Draft",
    "FieldInfo",
    "Handle",
    "Live",
    "Part",
    "PartError",
    "Phase",
    "Poses",
    "RestoreEvent",
    "Settings",
    "Snapshot",
    "SpawnEvent",
    "Store",
    "Subsystem",
    "TickBeginEvent",
    "TickEndEvent",
    "Transform",
    "columns",
]
