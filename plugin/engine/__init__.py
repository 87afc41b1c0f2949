"""`Engine`: an `App` with the stock plugins, and what a pygame host needs."""

from .engine import Engine
from .inspector import Inspector
from .mirroring.authority import Authority
from .mirroring.errors import MirrorError
from .mirroring.mirror import Mirror
from .recording.exports import GifWriter, PoseWriter
from .recording.fingerprints import Difference
from .recording.recorder import Recorder
from .recording.replay import Replay
from .tiled import MapProperties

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
