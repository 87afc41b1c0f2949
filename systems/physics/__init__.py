"""Rigid bodies and joints, on pymunk."""

from .body import Body, BodyType
from .collider import Collider, Part, collider_of_outline, outline_of
from .collisions import CollisionBeginEvent, CollisionEndEvent
from .host_constraints import ConstraintMovedEvent
from .impacts import Impact
from .joint import Joint, JointChange, JointEvent, JointType
from .layers import Layers
from .plugin import physics_plugin
from .queries import RayHit
from .service import Physics, SpaceReplacedEvent
from .settling import SettledEvent
from .shape import Shape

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
