"""`Engine`: an `App` with the stock plugins, and what a pygame host needs."""

from .engine import Engine as Engine
from .inspector import Inspector as Inspector
from .mirroring import Authority as Authority, Mirror as Mirror
from .recording import (
    Difference as Difference,
    GifWriter as GifWriter,
    PoseWriter as PoseWriter,
    Recorder as Recorder,
)
from .replaying import Replay as Replay, files_read_by as files_read_by
from .updates import MirrorError as MirrorError
