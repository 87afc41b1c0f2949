"""Rigid bodies and joints, on pymunk."""

from .body import Body, BodyType
from .collider import Collider, Part, collider_of_outline, outline_of
from .collisions import CollisionBeginEvent, CollisionEndEvent
from .impacts import Impact
from .joint import Joint, JointChange, JointEvent, JointType
from .layers import Layers
from .plugin import physics_plugin
from .service import Physics, SpaceReplacedEvent
from .shape import Shape

__all__ = [
    "Body",
    "BodyType",
    "Collider",
    "CollisionBeginEvent",
    "CollisionEndEvent",
    "Impact",
    "Joint",
    "JointChange",
    "JointEvent",
    "JointType",
    "Layers",
    "Part",
    "Physics",
    "Shape",
    "SpaceReplacedEvent",
    "collider_of_outline",
    "outline_of",
    "physics_plugin",
]
