"""Rigid bodies and joints, on pymunk."""

from .components import (
    Body,
    BodyType,
    Collider,
    Joint,
    JointChange,
    JointEvent,
    JointType,
    Layers,
    Part,
    Shape,
    collider_of_outline,
    outline_of,
)
from .contacts import CollisionBeginEvent, CollisionEndEvent, Impact
from .plugin import physics_plugin
from .service import Physics, SpaceReplacedEvent
from .space import ConstraintMovedEvent, RayHit
from .stepping import SettledEvent

__all__ = [
    "Body",
    "BodyType",
    "Collider",
    "CollisionBeginEvent",
    "CollisionEndEvent",
    "ConstraintMovedEvent",
    "Impact",
    "Joint",
    "JointChange",
    "JointEvent",
    "JointType",
    "Layers",
    "Part",
    "Physics",
    "RayHit",
    "SettledEvent",
    "Shape",
    "SpaceReplacedEvent",
    "collider_of_outline",
    "outline_of",
    "physics_plugin",
]
