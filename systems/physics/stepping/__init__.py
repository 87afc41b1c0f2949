"""What is done around each step of the Space."""

from .columns import Columns as Columns
from .holding import Crossing as Crossing
from .platforms import moving_platforms as moving_platforms
from .reading import drop_runaways as drop_runaways, read_bodies as read_bodies
from .resuming import RestoredContactFilter as RestoredContactFilter
from .settling import (
    CALM_SPEED as CALM_SPEED,
    CALM_TIME as CALM_TIME,
    SettledEvent as SettledEvent,
    is_anything_moving as is_anything_moving,
)
from .solver_warmup import SolverWarmup as SolverWarmup
from .squeezing import (
    deep_overlaps as deep_overlaps,
    may_be_squeezed as may_be_squeezed,
    relieve as relieve,
)
from .sweeping import Sweeper as Sweeper
from .wall_check import (
    keep_out_of_walls as keep_out_of_walls,
    lift_out_of_walls as lift_out_of_walls,
    suspects as suspects,
)
from .wrapping import wrap_around as wrap_around
