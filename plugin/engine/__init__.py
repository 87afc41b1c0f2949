"""`Engine`: an `App` with the stock plugins, and what a pygame host needs."""

from .engine import Engine
from .inspector.inspector import Inspector
from .mirroring import Authority, Mirror
from .recording import Difference, GifWriter, PoseWriter, Recorder
from .replaying import Replay
from .tiled import MapProperties
from .updates import MirrorError

__all__ = [
    "Authority",
    "Difference",
    "Engine",
    "GifWriter",
    "Inspector",
    "MapProperties",
    "Mirror",
    "MirrorError",
    "PoseWriter",
    "Recorder",
    "Replay",
]
