"""How splits and cuts become entities and bodies."""

from .breaker import Breaker as Breaker
from .builder import pass_on as pass_on
from .burster import Burster as Burster
from .cuts import Cuts as Cuts, lines_on_pieces as lines_on_pieces
from .decals import (
    drop_bare_tiles as drop_bare_tiles,
    marked_chunks as marked_chunks,
    paint as paint,
    renew_marks as renew_marks,
    wipe_area as wipe_area,
)
from .figures import Moments as Moments, NewPiece as NewPiece
from .fractures import Fractures as Fractures, Outcome as Outcome, find_fractures as find_fractures
from .fuser import Fuser as Fuser
from .impact_cracks import ImpactCracks as ImpactCracks
from .integrity import Integrity as Integrity
from .islands import is_static as is_static, lies_with as lies_with
from .mounts import finish_unmounting as finish_unmounting
from .parenting import hand_over as hand_over
from .picture_burster import PictureBurster as PictureBurster
from .scatter import fling as fling
from .shard_maker import ShardMaker as ShardMaker
from .splitter import Splitter as Splitter
