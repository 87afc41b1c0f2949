"""Each destructible's family in the fracture toolkit: its asset, colliders, joints and saves."""

from .assets import Assets as Assets
from .joint_tracker import JointTracker as JointTracker
from .mirrored_families import MirroredFamilies as MirroredFamilies
from .store import DestructibleStore as DestructibleStore
