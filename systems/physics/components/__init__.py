"""What a scene file can say of physics: shapes, bodies, colliders and joints."""

from .body import (
    ALL_LAYERS as ALL_LAYERS,
    BURST_LAYER as BURST_LAYER,
    HEAVIEST as HEAVIEST,
    LIGHTEST as LIGHTEST,
    OWN_GROUP as OWN_GROUP,
    Body as Body,
    BodyType as BodyType,
    Follower as Follower,
    Layers as Layers,
    fill_in as fill_in,
    group_of as group_of,
)
from .collider import (
    Collider as Collider,
    Part as Part,
    collider_of_outline as collider_of_outline,
    collider_of_shape as collider_of_shape,
    outline_of as outline_of,
)
from .joint import (
    PLACEMENT as PLACEMENT,
    Joint as Joint,
    JointChange as JointChange,
    JointEvent as JointEvent,
    JointType as JointType,
)
from .shape import OUTLINES as OUTLINES, Shape as Shape
