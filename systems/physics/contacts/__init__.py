"""What touches what: collisions, impacts and steady loads."""

from .collisions import (
    CollisionBeginEvent as CollisionBeginEvent,
    CollisionEndEvent as CollisionEndEvent,
    Collisions as Collisions,
)
from .impact_transfer import relayed as relayed
from .impacts import Impact as Impact, find_impacts as find_impacts
from .loads import Load as Load, loads_on as loads_on
from .rebounds import Rebound as Rebound, SolvedStep as SolvedStep
