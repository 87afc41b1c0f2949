"""What is done around each step of the Space."""

from .columns import Columns as Columns
from .platforms import moving_platforms as moving_platforms
from .reading import drop_runaways as drop_runaways, read_bodies as read_bodies
from .resuming import RestoredContactFilter as RestoredContactFilter
from .settling import (
    CALM_SPEED as CALM_SPEED,
    CALM_TIME as CALM_TIME,
    SettledEvent as SettledEvent,
    is_anything_moving as is_anything_moving,
)
from .sleep_skip import SleepSkip as SleepSkip
from .solver_warmup import SolverWarmup as SolverWarmup
from .squeezing import relieve as relieve, undo_shoves_into_walls as undo_shoves_into_walls
from .sweeping import Crossing as Crossing, Sweeper as Sweeper
