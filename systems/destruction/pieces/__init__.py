"""How splits and cuts become entities and bodies."""

from .breaking import Breaker as Breaker
from .bursting import Burster as Burster
from .cuts import Cuts as Cuts
from .frames import between as between, placed as placed, to_world as to_world
from .fusing import Fuser as Fuser
from .handing_over import hand_over as hand_over
from .heritage import give_heritage as give_heritage
from .impact_cracks import ImpactCracks as ImpactCracks
from .marking import (
    drop_bare_tiles as drop_bare_tiles,
    marked_chunks as marked_chunks,
    paint as paint,
    renew_marks as renew_marks,
    wipe_area as wipe_area,
)
from .new_piece import NewPiece as NewPiece
from .part_sharing import patch_of as patch_of
from .splitting import Splitter as Splitter
