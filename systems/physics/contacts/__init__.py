"""What touches what: collisions, impacts and steady loads."""

from .collisions import (
    CollisionBeginEvent as CollisionBeginEvent,
    CollisionEndEvent as CollisionEndEvent,
    Collisions as Collisions,
    Crossing as Crossing,
)
from .force_meter import ForceMeter as ForceMeter
from .impacts import Impact as Impact, find_impacts as find_impacts
from .loads import (
    Forces as Forces,
    Load as Load,
    load_of as load_of,
)
from .rebounds import Rebound as Rebound, SolvedStep as SolvedStep
from .relayed_impacts import relayed_impacts as relayed_impacts
