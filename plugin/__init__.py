"""shardkit: an entity-component-system plugin for pygame in which things break.

Names are imported on first use, so that the fracture toolkit loads neither pygame nor pymunk.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .ecs import (
        Actuator,
        App,
        Canvas,
        Change,
        Controller,
        DespawnEvent,
        Draft,
        Handle,
        Part,
        PartError,
        Phase,
        RestoreEvent,
        Settings,
        Snapshot,
        SpawnEvent,
        Store,
        Subsystem,
        TickBeginEvent,
        TickEndEvent,
        Transform,
    )
    from .engine import Engine
    from .psr import (
        REQUIRED,
        CheckpointError,
        EntityRef,
        Kind,
        PrefabName,
        RepositoryManager,
        SceneError,
        ShardkitError,
        Vec2,
        cache,
        creates,
        derived,
        input_port,
        output_port,
        param,
        state,
        uses,
    )
    from .systems.control import FireEvent, Gun, Gunner, Weapon
    from .systems.destruction import Cause, Destructible, Destruction, Piece, SplitEvent
    from .systems.images import Color, Sprite
    from .systems.materials import Material
    from .systems.physics import (
        Body,
        BodyType,
        Collider,
        CollisionBeginEvent,
        CollisionEndEvent,
        Joint,
        JointChange,
        JointEvent,
        JointType,
        Physics,
        Shape,
        SpaceReplacedEvent,
    )
    from .systems.render import Camera, Renderer

__all__ = [
    "REQUIRED",
    "Actuator",
    "App",
    "Body",
    "BodyType",
    "Camera",
    "Canvas",
    "Cause",
    "Change",
    "CheckpointError",
    "Collider",
    "CollisionBeginEvent",
    "CollisionEndEvent",
    "Color",
    "Controller",
    "DespawnEvent",
    "Destructible",
    "Destruction",
    "Draft",
    "Engine",
    "EntityRef",
    "FireEvent",
    "Gun",
    "Gunner",
    "Handle",
    "Joint",
    "JointChange",
    "JointEvent",
    "JointType",
    "Kind",
    "Material",
    "Part",
    "PartError",
    "Phase",
    "Physics",
    "Piece",
    "PrefabName",
    "Renderer",
    "RepositoryManager",
    "RestoreEvent",
    "SceneError",
    "Settings",
    "Shape",
    "ShardkitError",
    "Snapshot",
    "SpaceReplacedEvent",
    "SpawnEvent",
    "SplitEvent",
    "Sprite",
    "Store",
    "Subsystem",
    "TickBeginEvent",
    "TickEndEvent",
    "Transform",
    "Vec2",
    "Weapon",
    "cache",
    "creates",
    "derived",
    "input_port",
    "output_port",
    "param",
    "state",
    "uses",
]

_HOMES = (
    ".psr",
    ".ecs",
    ".systems.images",
    ".systems.materials",
    ".systems.physics",
    ".systems.destruction",
    ".systems.control",
    ".systems.render",
    ".engine",
)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # or a type checker would accept any misspelled name

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            module = importlib.import_module(home, __name__)
            if name in module.__all__:
                globals()[name] = getattr(module, name)
                return globals()[name]
        raise AttributeError(f"module 'shardkit' has no attribute '{name}'")
